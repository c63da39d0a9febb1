"""The last pass, on the programs' pieces with errors such as a network makes."""

from dataclasses import replace

import numpy as np
import pytest
from partwise.core.options import FURNITURE
from partwise.core.transforms import rotation
from partwise.parts import contacts, joinery
from partwise.training.data.programs import draw


def shaken(category, seed, metres=0.003):
    """Mirrored twins stay so."""
    piece, random = draw(category, seed), np.random.default_rng(seed)
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    shapes[:, :3] += random.normal(0, metres, (len(shapes), 3)) * (shapes[:, :3] > 0.05)
    mirrored = np.linalg.det(poses) < 0
    errors = random.normal(0, metres, (len(poses), 3))[np.cumsum(~mirrored) - 1]
    errors[:, 0] *= np.sign(poses[:, 0, 3])
    poses[:, :3, 3] += errors
    return replace(piece, shapes=shapes, poses=poses)


@pytest.mark.parametrize("category", FURNITURE)
def test_shaken_pieces_are_made_sound_and_keep_their_size(category):
    finished = [joinery.finish(shaken(category, seed), by_roles=True) for seed in range(20)]
    assert sum(map(joinery.is_sound, finished)) >= 19
    for seed, piece in enumerate(finished):
        assert piece.bounds() == pytest.approx(draw(category, seed).bounds(), abs=0.025)


def test_fronts_hang_in_one_plane_with_even_gaps():
    for seed in range(20):
        piece = joinery.finish(shaken("cabinet", seed), by_roles=True)
        fronts = piece.only([part for part, role in enumerate(piece.roles) if role in ("Front", "Door")])
        assert np.ptp(fronts.poses[:, 1, 3]) < 1e-6
        gaps = np.subtract(*contacts.overlaps(fronts)).max(axis=2)[np.triu_indices(len(fronts.roles), 1)]
        assert gaps[gaps < 0.03] == pytest.approx(0.003, abs=0.001)


def test_slats_stand_at_equal_distances():
    chairs = [piece for seed in range(60) if (piece := shaken("chair", seed)).roles.count("Slat") > 3]
    assert chairs
    for chair in chairs:
        places = joinery.finish(chair, by_roles=True).poses[np.equal(chair.roles, "Slat"), 0, 3]
        assert np.ptp(np.diff(np.sort(places))) < 0.002


def called(piece, role):
    return piece.only([part for part, name in enumerate(piece.roles) if name == role])


@pytest.mark.parametrize(("category", "role"), [("cabinet", "Door"), ("sofa", "Seat")])
def test_narrow_doors_and_cushions_grow_to_fill_their_frame(category, role):
    for piece in (piece for seed in range(12) if role in (piece := draw(category, seed)).roles):
        shapes = piece.shapes.copy()
        shapes[np.equal(piece.shape_roles(), role), 0] -= 0.035
        finished = joinery.finish(replace(piece, shapes=shapes), by_roles=True)
        assert called(finished, role).bounds() == pytest.approx(called(piece, role).bounds(), abs=0.025)
        widths = [contacts.boxes(called(one, role))[:, 3] for one in (finished, piece)]
        assert widths[0] == pytest.approx(widths[1], abs=0.02)


@pytest.mark.parametrize(("degrees", "mended"), [(8, True), (30, False)])
def test_a_crooked_back_is_straightened_or_refused(degrees, mended):
    chair = next(piece for seed in range(99) if (piece := draw("chair", seed)).roles.count("Back") == 1)
    poses, back = chair.poses.copy(), chair.roles.index("Back")
    poses[back, :3, :3] = rotation(1, np.radians(degrees))[:3, :3] @ poses[back, :3, :3]
    finished = joinery.finish(replace(chair, poses=poses), by_roles=True)
    assert joinery.is_sound(finished) == mended
    assert np.allclose(finished.poses[back], chair.poses[back], atol=0.02) == mended
