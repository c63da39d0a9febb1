"""UVs without overlap, and the textures that are baked into them."""

import numpy as np
import pytest
from helpers import plain_chair, points_on
from hypothesis import given, settings
from hypothesis import strategies as st
from partwise.completion.texture import textured
from partwise.core.assembly import Assembly
from partwise.core.mesh import Mesh
from partwise.core.superquadric import tessellate
from partwise.core.transforms import X, Z, rotation, translation
from partwise.geometry.atlas import pack, unwrap
from uv_checks import overlap_share


def spiral_ramp():
    """Three turns, all facing up: one chart would lie on itself."""
    angles = np.linspace(0, 6 * np.pi, 100).repeat(2)
    radii, inner = np.tile((0.3, 0.5), 100), np.arange(0, 198, 2)[:, None]
    faces = np.vstack([inner + np.array([0, 1, 3]), inner + np.array([0, 3, 2])])
    return Mesh(np.column_stack([radii * np.cos(angles), radii * np.sin(angles), angles / 50]), faces)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_no_two_faces_of_a_lumpy_shape_share_a_place(seed):
    random = np.random.default_rng(seed)
    shape = np.append(
        random.uniform(0.05, 0.5, 3), [*random.uniform(0.05, 1.5, 2), *random.uniform(-0.5, 0.5, 3)]
    )
    vertices, faces = tessellate(shape).moved(rotation(X, random.random()) @ rotation(Z, random.random()))
    uvs = unwrap(Mesh(vertices + random.normal(0, 0.002, vertices.shape), faces), 0.01).uvs
    assert 0 < uvs.min() < uvs.max() < 1
    assert overlap_share(uvs) < 1e-3


def test_a_chart_that_winds_over_itself_is_cut():
    assert overlap_share(unwrap(spiral_ramp(), 0.01).uvs) < 1e-3


@given(st.lists(st.tuples(st.floats(0, 90), st.floats(0, 30)), min_size=1, max_size=40))
@settings(max_examples=30, deadline=None)
def test_packed_rectangles_lie_apart(sizes):
    places, side = pack(np.array(sizes))
    ends = places + np.ceil(sizes) + 2
    assert ends.max() <= side
    assert ((places[:, None] < ends) & (places < ends[:, None])).all(axis=2).sum() == len(sizes)


def test_each_texel_lies_where_its_uvs_say():
    mesh = plain_chair()
    atlas = unwrap(mesh, 0.01)
    texels = atlas.texels()
    places = atlas.image(texels, texels.positions(mesh))
    u, v = (atlas.uvs.mean(axis=1) * atlas.side).astype(int).T
    assert np.linalg.norm(places[-1 - v, u] - mesh.vertices[mesh.faces].mean(axis=1), axis=1).max() < 0.03


def test_a_hidden_part_looks_like_its_twin_and_a_hidden_face_like_its_part():
    shapes = np.array([[0.3, 0.3, 0.04, 0.05, 0.05, 0, 0, 0], [0.03, 0.03, 0.2, 0.05, 0.05, 0, 0, 0]])
    poses = np.array([translation(place) for place in ((0, 0, 0.44), (0.2, -0.2, 0.2), (0.2, 0.2, 0.2))])
    piece = Assembly("", shapes, poses, np.array([0, 1, 1]), ("Top", "Leg", "Leg"))

    def colours_at(points):
        striped = np.where(points[:, 2:] % 0.2 < 0.1, (220, 0, 0), (250, 250, 250))
        return np.where(points[:, 2:] > 0.4, (0, 0, 200), striped).astype(np.uint8)

    points = points_on(piece.mesh())
    points = points[(points[:, 2] > 0.475) | ((points[:, 1] < 0) & (points[:, 2] < 0.37))]
    surface, texels = textured(piece.mesh(), points, colours_at(points), piece)
    places = texels.mesh.vertices
    right = np.abs(texels.colours.astype(int) - colours_at(places)).max(axis=1) < 30
    assert right[(places[:, 1] > 0) & (places[:, 2] < 0.35)].mean() > 0.9
    assert right[places[:, 2] > 0.401].mean() > 0.97
    assert surface.textures[0].uvs.shape == (len(surface.mesh.faces), 3, 2)


def test_a_highlight_stays_where_it_was_seen_and_is_not_mirrored():
    board = Assembly(
        "", np.array([[0.4, 0.3, 0.05, 0.05, 0.05, 0, 0, 0]]), np.eye(4)[None], np.zeros(1, int), ("Top",)
    )
    points = points_on(board.mesh())
    points = points[(points[:, 0] > 0) & (points[:, 2] > 0.045)]
    shines = np.linalg.norm(points[:, :2] - (0.2, 0), axis=1, keepdims=True) < 0.08
    _, texels = textured(board.mesh(), points, np.where(shines, 255, (90, 50, 20)).astype(np.uint8), board)
    bright = texels.mesh.vertices[texels.colours[:, 2] > 60]
    assert np.linalg.norm(bright - (0.2, 0, 0.05), axis=1).max() == pytest.approx(0.08, abs=0.025)


def test_a_box_is_shaded_with_sharp_edges():
    import trimesh

    cube = trimesh.creation.box()
    normals = Mesh(cube.vertices, cube.faces).corner_normals()
    assert normals == pytest.approx(np.repeat(cube.face_normals[:, None], 3, axis=1))
