import numpy as np
import pytest
import trimesh
from helpers import box, gaps, points_on
from hypothesis import given
from hypothesis import strategies as st
from partwise.core import superquadric
from partwise.core.mesh import Mesh, join
from partwise.core.transforms import MIRROR, Z, apply, rotation, upright
from partwise.geometry.distance import signed_distance
from partwise.geometry.envelope import Envelope
from partwise.geometry.frame import MARGIN, Frame
from partwise.geometry.points import distances, thin
from partwise.geometry.solid import Solid
from scipy.special import beta

size, exponent, slight = st.floats(0.002, 1), st.floats(0.05, 1.5), st.floats(-0.5, 0.5)
shapes = st.tuples(size, size, size, exponent, exponent, slight, slight, slight).map(np.array)
CLOUD = np.random.default_rng(0).uniform(-1, 1, (500, 3))


def as_trimesh(mesh):
    return trimesh.Trimesh(*mesh, process=False)


def test_sphere_has_a_spheres_radius_area_and_volume():
    mesh = superquadric.tessellate(np.array([0.5, 0.5, 0.5, 1, 1, 0, 0, 0]), resolution=8)
    assert np.linalg.norm(mesh.vertices, axis=1) == pytest.approx(0.5)
    assert mesh.area() == pytest.approx(np.pi, rel=0.005)
    assert as_trimesh(mesh).volume == pytest.approx(np.pi / 6, rel=0.005)
    assert mesh.normals() == pytest.approx(2 * mesh.vertices, abs=0.03)


def test_sharp_shape_is_a_box():
    mesh = box((0, 0, 0), (1, 0.6, 0.02))
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx((1, 0.6, 0.02))
    assert as_trimesh(mesh).volume == pytest.approx(0.012, rel=0.025)


@given(size, size, size, exponent, exponent)
def test_volume_matches_the_closed_form(a, b, c, profile, section):
    mesh = superquadric.tessellate(np.array([a, b, c, profile, section, 0, 0, 0]), resolution=8)
    exact = (
        2 * a * b * c * profile * section * beta(profile / 2 + 1, profile) * beta(section / 2, section / 2)
    )
    assert as_trimesh(mesh).volume == pytest.approx(exact, rel=0.01)


@given(shapes)
def test_meshes_are_closed_and_face_outward_even_when_mirrored(shape):
    for mesh in (superquadric.tessellate(shape), superquadric.tessellate(shape).moved(MIRROR)):
        solid = as_trimesh(mesh)
        assert solid.is_watertight
        assert solid.is_winding_consistent
        assert solid.volume > 0


@given(shapes)
def test_meshed_and_projected_points_satisfy_the_implicit_equation(shape):
    inside = CLOUD * shape[:3]
    for points in (superquadric.tessellate(shape).vertices, superquadric.project(shape, inside)):
        x, y, z = np.abs(np.array(superquadric.undeform(shape, *points.T)).T / shape[:3]).T
        profile, section = shape[3:5]
        value = (x ** (2 / section) + y ** (2 / section)) ** (section / profile) + z ** (2 / profile)
        assert value == pytest.approx(1, abs=1e-3)


def test_taper_and_bend_move_the_ends_as_documented():
    shape = np.array([0.1, 0.1, 0.5, 0.05, 0.05, 0.5, -0.25, 0.2])
    x, y, z = superquadric.deform(shape, np.array([0.1, 0.1]), np.array([0.1, 0.1]), np.array([0.5, -0.5]))
    assert np.array([x, y, z]) == pytest.approx(np.array([[0.25, 0.15], [0.075, 0.125], [0.5, -0.5]]))


def test_distance_is_exact_for_a_sphere_a_cylinder_and_a_board():
    def distance(*numbers):
        return signed_distance(np.array([*numbers, 0, 0, 0]), *CLOUD.T)

    def corner(excess):
        return np.linalg.norm(excess.clip(0), axis=1) + excess.max(axis=1).clip(max=0)

    assert distance(0.4, 0.4, 0.4, 1, 1) == pytest.approx(np.linalg.norm(CLOUD, axis=1) - 0.4, abs=1e-5)
    radial = np.column_stack([np.hypot(*CLOUD[:, :2].T) - 0.5, np.abs(CLOUD[:, 2]) - 0.01])
    assert distance(0.5, 0.5, 0.01, 0.01, 1) == pytest.approx(corner(radial), abs=1e-3)
    assert distance(0.6, 0.3, 0.01, 0.01, 0.01) == pytest.approx(
        corner(np.abs(CLOUD) - (0.6, 0.3, 0.01)), abs=3e-3
    )


def test_samples_follow_area():
    points = points_on(join([box((0, 0, 0), (1, 1, 1)), box((5, 0, 0), (2, 2, 2))]))
    assert (points[:, 0] > 2).mean() == pytest.approx(0.8, abs=0.002)


@given(st.floats(0.02, 0.5))
def test_thinning_leaves_no_point_far_from_a_kept_one(spacing):
    kept = CLOUD[thin(CLOUD, spacing)]
    assert gaps(CLOUD, kept).max() <= spacing * np.sqrt(3)
    assert len(kept) <= (2 / spacing + 1) ** 3


@given(st.floats(0.03, 0.3), st.floats(-1e5, 1e5), st.integers(0, 9))
def test_an_envelope_holds_what_is_near_and_nothing_far(reach, offset, seed):
    random = np.random.default_rng(seed)
    cloud, asked = random.random((40, 3)) + offset, random.uniform(-0.6, 1.6, (20_000, 3)) + offset
    held, away = Envelope(cloud, reach).holds(asked), distances(asked, cloud) / reach
    assert held[away < 0.55].all()
    assert not held[away > 1.7].any()
    assert not Envelope(cloud, reach).holds(np.array([[1e300, offset, offset], [-1e300] * 3])).any()


def test_a_soup_with_flipped_and_buried_faces_is_one_solid():
    outer, buried = box((0, 0, 0), (1, 1, 1)), box((0, 0, 0), (0.4, 0.4, 0.4))
    solid = Solid.of_mesh(
        join([Mesh(outer.vertices, outer.faces[:, ::-1]), buried]), np.random.default_rng(0)
    )
    assert np.abs(solid.surface).max(axis=1).min() > 0.45
    probes = np.array([[0, 0, 0.47], [0, 0, 0.53], [0, 0, 0.2]])
    assert solid.signed_distance(probes) == pytest.approx([-0.03, 0.03, -0.04], abs=0.005)


@given(st.floats(-7, 7))
def test_a_frames_box_fills_the_cube_up_to_the_margin(heading):
    frame = Frame(heading, np.array([[1, 2, 3], [2, 4, 3.5]]))
    corners = apply(rotation(Z, heading), frame.box)
    assert apply(frame.to_cube(), corners) * MARGIN == pytest.approx(np.array([[-1] * 3, [1] * 3]))


@pytest.mark.parametrize("axis", ["x", "y", "z"])
@pytest.mark.parametrize("sign", [1, -1])
def test_any_axis_can_be_up(axis, sign):
    turn = upright(axis if sign > 0 else f"-{axis}")[:3, :3]
    assert turn[:, "xyz".index(axis)] * sign == pytest.approx((0, 0, 1))
    assert np.linalg.det(turn) == pytest.approx(1)
