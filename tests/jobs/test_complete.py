"""Complete, with the bundled weights."""

import numpy as np
import pytest
import torch
import trimesh
from helpers import box, chair_without_a_leg, gaps, plain_chair, points_on, public_data, snowman
from partwise.core.capture import Capture
from partwise.core.errors import Doubt, Notice, PartwiseError
from partwise.core.mesh import Mesh, join
from partwise.core.transforms import X, Z, apply, rotation, scaling, translation
from partwise.geometry.points import normalising
from partwise.io.read import read_scan
from partwise.jobs.complete import complete
from partwise.jobs.edit import resize, variations
from partwise.models.pack import bundled_pack
from partwise.parts.joinery import is_sound
from partwise.scans.frames import find_frames
from partwise.scans.scan import Scan
from partwise.training.data.camera import depth_views

SCAN, LEG = chair_without_a_leg()
TRUTH = points_on(plain_chair(), 60000)
RANDOM = np.random.default_rng(0)


def assert_is_the_chair(points):
    assert (gaps(LEG, points) < 0.025).mean() > 0.9
    assert (gaps(points, TRUTH) > 0.035).mean() < 0.03


@pytest.mark.parametrize(
    ("placing", "up"),
    [
        (np.eye(4), "z"),
        (translation((4.5e6, 6e5, 200)) @ rotation(Z, 2.2), "z"),
        (scaling(1000) @ rotation(X, -np.pi / 2) @ rotation(Z, 4), "y"),
    ],
)
def test_the_missing_leg_comes_back_in_the_scans_own_coordinates(placing, up):
    scan = apply(placing, SCAN)
    (result,) = complete(scan, up=up)
    np.testing.assert_array_equal(result.points[~result.added], scan)
    back = np.linalg.inv(placing)
    assert_is_the_chair(apply(back, result.points))
    assert_is_the_chair(points_on(result.mesh.moved(back)))
    solid = trimesh.Trimesh(*result.mesh.moved(back), process=False)
    assert solid.is_watertight
    assert solid.volume > 0


def test_the_mesh_is_built_of_flat_boards_and_its_parts_can_be_edited():
    (result,) = complete(SCAN + RANDOM.normal(0, 0.002, SCAN.shape))
    solid, piece = trimesh.Trimesh(*result.mesh), result.parts.moved(np.linalg.inv(result.base))
    assert (solid.is_watertight, solid.body_count) == (True, 1)
    assert len(solid.faces) < 1000
    assert solid.area_faces[np.abs(solid.face_normals).max(axis=1) > 0.999].sum() > 0.9 * solid.area
    assert sorted(piece.roles) == ["Back", "Leg", "Leg", "Leg", "Leg", "Seat"]
    assert len(piece.shapes) <= 4
    assert is_sound(piece)
    assert np.ptp(resize(piece, (0.6, 0, 0)).bounds()[:, 0]) == pytest.approx(0.6, rel=0.02)
    legs = [part for part, role in enumerate(piece.roles) if role == "Leg"]
    (varied,) = variations(piece, [0], keep=legs)
    np.testing.assert_allclose(varied.poses[:4], piece.poses[legs])
    assert np.ptp(varied.bounds(), axis=0) == pytest.approx(np.ptp(piece.bounds(), axis=0), rel=0.25)


def test_a_moulded_shell_keeps_its_own_surface():
    across, along = RANDOM.uniform(-1, 1, (2, 25000))
    angle, dish = np.pi / 4 * (1 + np.tanh(4 * along)), 0.06 * across**2
    y, z = 0.2 - np.logaddexp(0, -10 * along) / 23, 0.45 + np.logaddexp(0, 10 * along) / 23
    shell = np.column_stack([0.23 * across, y - dish * np.sin(angle), z + dish * np.cos(angle)])
    legs = join([box((x, y, 0.24), (0.03, 0.03, 0.48)) for x in (-0.18, 0.18) for y in (-0.18, 0.13)])
    (result,) = complete(np.vstack([shell, points_on(legs, 6000)]), category="chair")
    assert np.quantile(gaps(shell, points_on(result.mesh, 100000)), 0.95) < 0.012
    assert trimesh.Trimesh(*result.mesh, process=False).body_count == 1
    assert 500 < len(result.mesh.faces) < 10000


def test_the_gaps_between_slats_stay_open():
    legs = [box((x, y, 0.22), (0.04, 0.04, 0.44)) for x in (-0.2, 0.2) for y in (-0.2, 0.2)]
    posts = [box((x, 0.2, 0.68), (0.04, 0.04, 0.48)) for x in (-0.2, 0.2)]
    slats = [box((x, 0.2, 0.67), (0.036, 0.014, 0.42)) for x in np.linspace(-0.132, 0.132, 5)]
    boards = [box((0, 0, 0.45), (0.46, 0.46, 0.04)), box((0, 0.2, 0.89), (0.4, 0.025, 0.06))]
    chair = join([*legs, *posts, *slats, *boards])
    scan = points_on(chair.only(chair.area_vectors() @ (0.3, -1, 0.5) > 0)[0])
    (result,) = complete(scan + np.random.default_rng(0).normal(0, 0.0015, scan.shape))
    across = np.column_stack([np.linspace(-0.132, 0.132, 9), np.full((9, 2), (0.195, 0.67))])
    distances = gaps(across, points_on(result.mesh, 200000))
    assert distances[::2].max() < 0.0055 < distances[1::2].min()


def test_an_end_that_was_sliced_off_comes_back_as_the_other_ends_mirror_image():
    pedestals = [box((x, 0, 0.35), (0.36, 0.6, 0.7)) for x in (-0.52, 0.52)]
    desk = points_on(join([box((0, 0, 0.72), (1.5, 0.66, 0.04)), *pedestals]), 40000)
    (result,) = complete(desk[desk[:, 0] < 0.6])
    assert result.mesh.vertices[:, 0].max() == pytest.approx(0.75, abs=0.015)


def test_single_views_gain_most_of_the_hidden_surface():
    chair = plain_chair().moved(normalising(TRUTH))
    truth = points_on(chair)
    for view in depth_views(chair, 3, np.random.default_rng(0)):
        hidden = truth[gaps(truth, view) > 0.02]
        assert (gaps(hidden, complete(view)[0].points) < 0.02).mean() > 0.7


@pytest.mark.parametrize("heading", [0.3, 2.0, 4.4])
def test_the_frame_finder_finds_the_front_and_the_box(heading):
    scan = Scan(apply(rotation(Z, heading), SCAN), np.eye(4))
    (frame,) = find_frames(scan, "", None, 1, bundled_pack().frame_finder, RANDOM).each
    corners = apply(
        np.linalg.inv(scan.to_upright @ rotation(Z, heading)) @ rotation(Z, frame.heading), frame.box
    )
    assert np.cos(frame.heading - heading) > np.cos(np.radians(2))
    assert corners == pytest.approx(np.array([TRUTH.min(0), TRUTH.max(0)]), abs=0.03)


def test_floor_strays_and_invalid_returns_are_left_out():
    floor = np.column_stack([RANDOM.uniform(-0.9, 0.9, (15000, 2)), RANDOM.normal(0, 0.002, 15000)])
    strays = np.vstack([RANDOM.uniform((0.5, -1, 0.2), (1, 1, 1), (30, 3)), [[1e7, 0, 0]]])
    placing = translation((2, 1, 0.5)) @ rotation(X, 0.3)
    placed = apply(placing, np.vstack([SCAN, floor, strays]))
    (result,) = complete(np.vstack([placed, np.zeros((500, 3)), np.full((9, 3), np.nan)]))
    points = apply(np.linalg.inv(placing), result.points)
    assert_is_the_chair(points)
    assert gaps(points[~result.added], SCAN).max() < 0.02


def test_a_pedestals_plate_is_not_taken_for_the_floor():
    table = join([box((0, 0, 0.01), (0.6, 0.6, 0.02)), box((0, 0, 0.35), (0.08, 0.08, 0.7))])
    for shape in (table, join([table, box((0, 0, 0.71), (0.7, 0.7, 0.03))])):
        scan = points_on(shape)
        assert (~complete(scan, force=True)[0].added).sum() == len(scan)


def test_a_whole_object_gains_little_and_a_mesh_counts_by_its_faces():
    (result,) = complete(plain_chair())
    assert result.added.mean() < 0.02
    assert gaps(TRUTH, result.points[~result.added]).max() < 0.02


@pytest.mark.parametrize("method", ["sample", "similarity", "reconstruction"])
def test_each_papers_method_brings_back_some_of_the_leg(method):
    (result,) = complete(SCAN, method)
    assert (gaps(LEG, result.points[result.added]) < 0.06).mean() > 0.5
    assert np.median(gaps(result.mesh.vertices, TRUTH)) < 0.04


def test_samples_differ_and_repeat_with_their_seed():
    lower = SCAN[SCAN[:, 2] < 0.3]
    first, second = complete(lower, "sample", samples=2, seed=5)
    assert gaps(points_on(first.mesh), points_on(second.mesh)).max() > 0.02
    np.testing.assert_array_equal(complete(lower, "sample", samples=2, seed=5)[0].points, first.points)


@pytest.mark.parametrize("height", [0.3, 9], ids=["scaffolded", "plain"])
def test_the_first_is_the_same_however_many_follow(height):
    scan, threads = SCAN[SCAN[:, 2] < height], torch.get_num_threads()
    alone, first = (complete(scan, samples=count)[0].mesh.vertices for count in (1, 3))
    assert gaps(alone, first).max() < 0.002  # the number of threads may change the rounding
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize(
    "scan", [SCAN[:99], np.empty((0, 3)), np.ones((5000, 3)), np.full((500, 3), np.nan), Mesh.cloud(SCAN[:3])]
)
def test_too_few_points_are_refused_with_advice(scan):
    with pytest.raises(PartwiseError, match="at least 100"):
        complete(scan)


@pytest.mark.parametrize("flat", [(1, 1, 0), (1, 0, 1), (0, 0, 1), (1, 0, 0)])
def test_a_plane_or_a_line_is_refused_with_advice(flat):
    with pytest.raises(PartwiseError, match="flat"):
        complete(RANDOM.uniform(1, 2, (3000, 3)) * flat)


def sheet(first, second, count=15000):
    """Points on the axis-aligned rectangle between two corners."""
    return RANDOM.uniform(np.minimum(first, second), np.maximum(first, second), (count, 3))


@pytest.mark.parametrize("surroundings", [[], [sheet((-1, -1, 0), (1, 1, 0))]])
def test_a_scan_on_its_side_is_completed_as_it_lies(surroundings):
    lying = rotation(X, -np.pi / 2)
    with pytest.warns(Notice, match="lies on its side") as heard:
        (result,) = complete(apply(lying, np.vstack([SCAN, *surroundings])))
    assert heard[0].filename == __file__
    assert_is_the_chair(apply(lying.T, result.points))


def test_the_wall_behind_it_and_a_thing_beside_it_are_left_out():
    floor, wall = sheet((-1, -1, 0), (1, 0.4, 0)), sheet((-1, 0.4, 0), (1, 0.4, 1.2))
    bin_ = points_on(box((0.8, -0.5, 0.1), (0.15, 0.15, 0.2)), 1500)
    (result,) = complete(np.vstack([SCAN, floor, wall, bin_]))
    assert_is_the_chair(result.points)
    assert len(result.observed.left_out) >= 31500 - 50
    assert result.mesh.vertices[:, 2].min() == pytest.approx(0, abs=0.01)


def test_an_upright_wardrobe_is_not_said_to_lie_on_its_side(recwarn):
    (result,) = complete(points_on(box((0, 0, 1), (1.1, 0.58, 2))))
    assert result.observed.up == pytest.approx((0, 0, 1))
    assert not [warning for warning in recwarn if warning.category is Notice]


def test_a_room_a_snowman_and_a_mug_are_doubted_unless_forced():
    handle = trimesh.creation.torus(0.028, 0.006).apply_transform(
        translation((0.045, 0, 0)) @ rotation(X, np.pi / 2)
    )
    mug = trimesh.creation.annulus(0.037, 0.041, 0.1) + handle
    places = [(-2, 1, 0), (0.3, -1.5, 0), (1.8, 1.2, 0), (2, -1, 0)]
    room = np.vstack([sheet((-3, -2, 0), (3, 2, 0), 60000), *(SCAN[::3] + place for place in places)])
    for scan in (room, snowman(), Mesh(mug.vertices, mug.faces)):
        with pytest.raises(Doubt):
            complete(scan)
        assert complete(scan, force=True)


def test_an_asymmetric_desk_is_not_mirrored():
    pedestal, side = box((0.48, 0, 0.36), (0.42, 0.66, 0.72)), box((-0.68, 0, 0.36), (0.03, 0.66, 0.72))
    desk = join([box((0, 0, 0.735), (1.4, 0.7, 0.03)), pedestal, side])
    placing = normalising(desk.vertices)
    for view in depth_views(desk.moved(placing), 8, np.random.default_rng(1))[::7]:  # from the front
        (result,) = complete(apply(np.linalg.inv(placing), view))
        x, y, z = np.vstack([result.points, points_on(result.mesh)]).T
        assert ((x > -0.6) & (x < -0.2) & (y < 0.1) & (z < 0.5)).mean() < 0.002


def test_alternatives_differ_where_the_scan_says_nothing_and_agree_where_it_does():
    lower = SCAN[SCAN[:, 2] < 0.5]
    results = complete(lower, samples=5)
    np.testing.assert_array_equal(results[0].points, complete(lower)[0].points)
    assert all(np.quantile(gaps(lower, points_on(result.mesh)), 0.95) < 0.025 for result in results)
    assert max(gaps(points_on(result.mesh), points_on(results[0].mesh)).max() for result in results) > 0.06


def test_bare_legs_get_a_seat_that_joins_them():
    (result,) = complete(TRUTH[TRUTH[:, 2] < 0.38], category="chair")
    islands = trimesh.Trimesh(*result.mesh, process=False).split(only_watertight=False)
    assert max(island.area for island in islands) > 0.97 * result.mesh.area()
    assert result.mesh.vertices[:, 2].max() > 0.6


def test_a_mirrored_leg_takes_its_twins_colour():
    rear_left_leg = (SCAN[:, 0] < -0.1) & (SCAN[:, 1] > 0.1) & (SCAN[:, 2] < 0.43)
    colours = np.where(rear_left_leg[:, None], (255, 0, 0), (0, 0, 255)).astype(np.uint8)
    (result,) = complete(Capture.cloud(SCAN, colours))
    np.testing.assert_array_equal(result.colours[~result.added], colours)
    on_leg = result.added & (gaps(result.points, LEG) < 0.02) & (result.points[:, 2] < 0.35)
    assert (result.colours[on_leg] == (255, 0, 0)).all(axis=1).mean() > 0.95


def test_a_box_that_misses_the_scan_and_an_unknown_category_are_refused():
    with pytest.raises(PartwiseError, match="inside the box"):
        complete(SCAN, box=translation((5, 0, 0)))
    with pytest.raises(PartwiseError, match="no category 'lamp'"):
        complete(SCAN, category="lamp")


@pytest.mark.filterwarnings("ignore::partwise.Notice")
def test_a_real_laser_scan_of_a_table_gets_its_hidden_legs():
    (result,) = complete(read_scan(public_data("scans/table_on_floor.pcd")))
    heights = result.mesh.vertices @ result.observed.up
    feet = result.mesh.vertices[heights < heights.min() + 0.15]
    assert np.ptp(heights) == pytest.approx(0.72, abs=0.15)
    assert np.linalg.svd(feet - feet.mean(axis=0))[1][1] / len(feet) ** 0.5 > 0.2


@pytest.mark.filterwarnings("ignore::partwise.Notice")
def test_a_rough_phone_scan_of_a_chair_becomes_a_sound_and_symmetric_one():
    (result,) = complete(read_scan(public_data("scans/phone_lidar_chair.obj")))
    inward = np.linalg.inv(result.base)
    piece, points = result.parts.moved(inward), points_on(result.mesh.moved(inward))
    assert is_sound(piece)
    assert "Seat" in piece.roles
    assert np.quantile(gaps(points * (-1, 1, 1), points), 0.99) < 0.025
    assert np.median(gaps(apply(inward, result.observed.points), points)) < 0.02
