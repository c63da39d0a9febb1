"""The rounded blocks that Complete and Decompose fit."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from partwise.completion.meshing import block_mesh, united
from partwise.core.transforms import translation
from partwise.parts.decomposition import contacts
from partwise.parts.decomposition.blocks.shapes import Blocks, nearness
from scipy.spatial.transform import Rotation

QUICK = settings(max_examples=25, deadline=None, derandomize=True)
FAR = np.array([[-9.0] * 3, [9.0] * 3])
sizes, shares, slight = st.floats(0.004, 0.3), st.floats(0, 1), st.floats(-0.3, 0.3)
straight = st.tuples(sizes, sizes, sizes, shares, shares).map(lambda shape: np.float32([*shape, 0, 0, 0]))
deformed = st.tuples(sizes, sizes, sizes, shares, shares, slight, slight, slight).map(np.float32)


def boxes(*rows):
    """From centres and half sizes."""
    shapes = [[*half, 0, 0, 0, 0, 0] for _, half in rows]
    return Blocks(np.float32(shapes), np.float32([translation(centre) for centre, _ in rows]))


def assert_is_one_solid(mesh):
    solid = trimesh.Trimesh(*mesh, process=False)
    assert (solid.is_watertight, solid.is_winding_consistent, solid.body_count) == (True, True, 1)
    assert solid.volume > 0


@QUICK
@given(deformed)
def test_a_blocks_mesh_is_closed_and_lies_on_it(shape):
    mesh = block_mesh(shape)
    assert_is_one_solid(mesh)
    distances = Blocks(shape[None], np.eye(4)[None]).distances(mesh.vertices)
    assert np.abs(distances).max() < 0.25 * shape[:2].min()


@QUICK
@given(straight)
def test_normals_and_slopes_are_the_distances_derivatives(shape):
    points = np.random.default_rng(0).normal(0, 1, (3, 200)) * shape[:3, None]
    shapes, nudge = np.tile(shape[:, None].astype(float), 200), 1e-7
    near = nearness(shapes, points)
    for axis in range(3):
        moved = nearness(shapes, points + nudge * np.eye(3)[:, axis, None])
        assert np.median(np.abs((moved.distance - near.distance) / nudge - near.normal[axis])) < 1e-3
    for number in range(3, 5):
        changed = nearness(shapes + nudge * np.eye(8)[:, number, None], points)
        assert np.median(np.abs((near.distance - changed.distance) / nudge - near.slopes[number])) < 1e-3


def test_a_lengthened_bar_keeps_its_curve_and_its_taper():
    bar = Blocks(np.float32([[0.02, 0.02, 0.2, 0, 0, 0.2, 0.2, 0.1]]), np.eye(4, dtype=np.float32)[None])
    longer = bar.extended(np.float32([[[0, 0], [0, 0], [0, 0.1]]]))
    middle = bar.surface()[0].T
    assert np.abs(longer.distances(middle[np.abs(middle[:, 2]) < 0.15])).max() < 0.001
    assert longer.surface()[0, 2].max() == pytest.approx(0.3, abs=0.01)


@QUICK
@given(st.integers(0, 10**6), st.integers(2, 7))
def test_scattered_blocks_are_joined_into_one_solid(seed, count):
    random = np.random.default_rng(seed)
    blocks = boxes(
        *zip(random.uniform(-0.3, 0.3, (count, 3)), random.uniform(0.02, 0.12, (count, 3)), strict=True)
    )
    blocks.poses[:, :3, :3] = Rotation.random(count, rng=random).as_matrix()
    joined, groups = contacts.join(blocks, np.arange(count))
    mesh = united(joined, None, FAR, {})
    assert_is_one_solid(mesh)
    assert len(groups) == len(joined.shapes)
    assert trimesh.Trimesh(*mesh).body_count == len(trimesh.Trimesh(*mesh).split())
    assert (joined.distances(blocks.poses[:, :3, 3]).min(axis=0) < 0).all()


def test_short_legs_are_lengthened_to_the_top_and_to_the_floor():
    feet = [((x, y, 0.25 + 0.03 * (y > 0)), (0.02, 0.02, 0.2)) for x in (-0.3, 0.3) for y in (-0.2, 0.2)]
    table = boxes(((0, 0, 0.52), (0.35, 0.25, 0.01)), *feet)
    assert not contacts.stands(table)
    mended, groups = contacts.join(contacts.stand(table, 0.05), np.array([0, 1, 2, 1, 2]))
    assert len(groups) == 5
    assert mended.surface()[1:, 2].min(axis=1) == pytest.approx(0.05, abs=1e-4)
    assert mended.surface()[1:, 2].max(axis=1) == pytest.approx(0.52, abs=0.01)


def test_separate_things_are_not_joined():
    pair = boxes(((-0.2, 0, 0), (0.1, 0.1, 0.1)), ((0.2, 0, 0), (0.1, 0.1, 0.1)))
    np.testing.assert_array_equal(contacts.join(pair, np.arange(2), np.arange(2))[0].shapes, pair.shapes)
