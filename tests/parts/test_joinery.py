"""The last pass, on the programs' pieces with errors such as a network makes."""

from dataclasses import replace

import numpy as np
import pytest
from partwise.core.options import FURNITURE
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
