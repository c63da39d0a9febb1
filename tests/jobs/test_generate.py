"""Generate, with the bundled weights."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import gaps, points_on
from partwise.core.card import categories, read_card
from partwise.core.errors import PartwiseError
from partwise.geometry.distance import part_distances
from partwise.jobs.generate import generate, generate_many, generate_sized
from partwise.models.pack import bundled_pack
from partwise.parts import joinery
from partwise.training.data.programs import draw


@pytest.mark.parametrize("category", categories(read_card()))
def test_pieces_hold_together_and_stand_on_the_floor(category):
    for seed in range(8):
        piece = generate(category, seed)
        assert joinery.is_sound(piece)
        assert piece.mesh().vertices[:, 2].min() == pytest.approx(0, abs=1e-4)
        linear = piece.poses[:, :3, :3]
        assert linear @ linear.transpose(0, 2, 1) == pytest.approx(
            np.tile(np.eye(3), (len(linear), 1, 1)), abs=1e-5
        )


def test_chairs_have_a_seat_at_sitting_height_and_a_back_behind_it():
    for seed in range(20):
        piece = generate("chair", seed)
        seat = piece.part_meshes()[piece.roles.index("Seat")].vertices
        points = piece.mesh().vertices
        assert 0.33 < seat[:, 2].max() < 0.8
        assert points[:, 2].max() > seat[:, 2].max() + 0.12
        assert points[points[:, 2].argmax(), 1] > -0.02


def test_legs_share_shapes():
    pieces = [generate("table", seed) for seed in range(20)]
    legs = [piece.assignment[np.array(piece.roles) == "Leg"] for piece in pieces]
    four = [shapes for shapes in legs if len(shapes) == 4]
    assert len(four) > 5
    assert np.mean([len(set(shapes)) == 1 for shapes in four]) > 0.8


def test_a_seed_gives_one_piece_and_seeds_differ():
    assert generate("Sofa", 4).to_json() == generate("sofa", 4).to_json()
    assert len({generate("sofa", seed).shapes.tobytes() for seed in range(10)}) == 10


def test_decoded_points_lie_on_their_parts_and_cover_the_piece():
    _, (piece, (points, parts)) = generate_sized("chair", [0, 1], (0.6, 0, 0), True, bundled_pack())
    distances = part_distances(piece.shapes[piece.assignment], piece.poses, points)
    assert np.abs(distances[parts, np.arange(len(points))]).max() < 0.002
    assert np.quantile(gaps(points_on(piece.mesh()), points), 0.95) < 0.03


@pytest.mark.parametrize(("category", "seed", "cause"), [("piano", 0, "chair, table"), ("chair", -1, "seed")])
def test_bad_requests_say_what_is_allowed(category, seed, cause):
    with pytest.raises(PartwiseError, match=cause):
        generate(category, seed)


def test_joinery_lengthens_short_legs_and_reattaches_loose_parts():
    pieces = (draw("table", seed) for seed in range(500))
    table = next(piece for piece in pieces if piece.roles == ("Top", *["Leg"] * 4))
    poses = table.poses.copy()
    poses[0, 2, 3] += 0.016
    poses[1:3, 2, 3] += 0.005
    broken = replace(table, poses=poses)
    assert not joinery.is_sound(broken)
    mended = joinery.finish(broken)
    assert joinery.is_sound(mended)
    assert [leg.vertices[:, 2].min() for leg in mended.part_meshes()[1:]] == pytest.approx([0] * 4, abs=1e-6)


def test_a_seed_gives_the_same_piece_in_a_batch_as_alone():
    seeds = range(70)
    for seed, piece in zip(seeds, generate_many("chair", seeds), strict=True):
        alone = generate("chair", seed)
        assert piece.roles == alone.roles
        np.testing.assert_allclose(piece.poses, alone.poses, atol=1e-4)
        np.testing.assert_allclose(piece.shapes, alone.shapes, atol=1e-4)
