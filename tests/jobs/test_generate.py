"""Generate, with the bundled weights."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import gaps, points_on
from partwise.core.card import categories, read_card
from partwise.core.errors import PartwiseError
from partwise.jobs.generate import generate, generate_many, generate_sized
from partwise.models.pack import bundled_pack
from partwise.parts import joinery
from partwise.training.data.programs import draw
from scipy import ndimage
from scipy.spatial import ConvexHull
from trimesh import Trimesh, triangles


def holds_together(piece):
    """Its surface, drawn into cells of 1/150 of the diagonal, is one region. A gap of two cells parts it."""
    points = points_on(piece.mesh(), 400_000)
    cells = ((points - points.min(axis=0)) * 150 / np.linalg.norm(np.ptp(points, axis=0))).astype(int)
    grid = np.zeros(cells.max(axis=0) + 1, bool)
    grid[tuple(cells.T)] = True
    return ndimage.label(ndimage.binary_fill_holes(grid), np.ones((3, 3, 3)))[1] == 1


def stands(piece):
    """Its centre of mass is over the polygon of what is within 1% of the floor."""
    solid = Trimesh(*piece.mesh(), process=False)
    feet = solid.vertices[solid.vertices[:, 2] < 0.01 * solid.scale, :2]
    return bool((ConvexHull(feet).equations @ [*solid.center_mass[:2], 1] < 0).all())


def distances_to(mesh, points):
    corners = mesh.vertices[mesh.faces]
    nearest = (
        triangles.closest_point(corners, np.tile(point, (len(corners), 1))) - point for point in points
    )
    return np.array([np.linalg.norm(offsets, axis=1).min() for offsets in nearest])


@pytest.mark.parametrize("category", categories(read_card()))
def test_pieces_hold_together_and_stand_on_the_floor(category):
    for seed in range(8):
        piece = generate(category, seed)
        assert holds_together(piece), seed
        assert stands(piece), seed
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
    for number, mesh in enumerate(piece.part_meshes(resolution=4)):
        assert distances_to(mesh, points[parts == number][::10]).max(initial=0) < 0.002
    assert np.quantile(gaps(points_on(piece.mesh()), points), 0.95) < 0.03


@pytest.mark.parametrize(("category", "seed", "cause"), [("piano", 0, "chair, table"), ("chair", -1, "seed")])
def test_bad_requests_say_what_is_allowed(category, seed, cause):
    with pytest.raises(PartwiseError, match=cause):
        generate(category, seed)


def plain_table():
    pieces = (draw("table", seed) for seed in range(500))
    return next(piece for piece in pieces if piece.roles == ("Top", *["Leg"] * 4))


def test_joinery_lengthens_short_legs_and_reattaches_loose_parts():
    table = plain_table()
    poses = table.poses.copy()
    poses[0, 2, 3] += 0.016
    poses[1:3, 2, 3] += 0.005
    broken = replace(table, poses=poses)
    assert distances_to(broken.part_meshes()[0], broken.part_meshes()[3].vertices).min() > 0.002
    mended = joinery.finish(broken)
    top, *legs = mended.part_meshes()
    assert all(leg.vertices[:, 2].max() > top.vertices[:, 2].min() for leg in legs)
    assert [leg.vertices[:, 2].min() for leg in legs] == pytest.approx([0] * 4, abs=1e-6)


def test_a_floating_top_and_a_table_on_two_legs_are_unsound():
    table = plain_table()
    poses = table.poses.copy()
    poses[0, 2, 3] += 0.06
    floating, lame = replace(table, poses=poses), table.only([0, 1, 2])
    assert (holds_together(table), stands(table), joinery.is_sound(table)) == (True, True, True)
    assert (holds_together(floating), joinery.is_sound(floating)) == (False, False)
    assert (stands(lame), joinery.is_sound(lame)) == (False, False)


def test_a_seed_gives_the_same_piece_in_a_batch_as_alone():
    seeds = range(70)
    for seed, piece in zip(seeds, generate_many("chair", seeds), strict=True):
        alone = generate("chair", seed)
        assert piece.roles == alone.roles
        np.testing.assert_allclose(piece.poses, alone.poses, atol=1e-4)
        np.testing.assert_allclose(piece.shapes, alone.shapes, atol=1e-4)
