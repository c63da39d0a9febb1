"""Room, and Complete with surroundings, with the bundled weights, on a room that no simulation made."""

import json
import re

import numpy as np
import pytest
import trimesh
from helpers import (
    DINING_CHAIRS,
    bare_room,
    box,
    dining_room,
    gaps,
    overlap,
    plain_chair,
    points_on,
    public_data,
    seen_from_above,
)
from partwise.app.cli import main
from partwise.core.capture import Capture
from partwise.core.errors import Doubt, PartwiseError
from partwise.core.mesh import Mesh, join
from partwise.core.transforms import X, Z, apply, rotation, scaling, translation
from partwise.io.read import read_scan
from partwise.io.write import write_points
from partwise.jobs.complete import complete
from partwise.jobs.room import room
from partwise.models.pack import bundled_pack
from partwise.rooms.designs import designs
from partwise.rooms.sightings import Sighting
from partwise.scans.glance import glance
from partwise.scans.picking import pick
from plyfile import PlyData

POINTS, THINGS = dining_room()
COLOURS = np.array([(40, 60, 200), *[(200, 40, 30)] * 3, (30, 160, 40), (9, 9, 9), (180, 180, 180)], np.uint8)
RANDOM = np.random.default_rng(1)
CAMERA = (
    translation((0, 0, 3)) @ rotation(X, np.radians(135)) @ rotation(Z, 0.4)
)  # Y down, pitched by 45 degrees


def piece_on(result, thing, things=THINGS):
    number = np.bincount(result.labels[things == thing] + 1).argmax() - 1
    assert overlap(result.labels == number, things == thing) > 0.75
    return result.pieces[number]


def surface(piece):
    return points_on(piece.assembly.moved(piece.pose).mesh())


@pytest.mark.parametrize(
    "placing",
    [
        translation((4.5e6, 6e5, 200)) @ rotation(Z, 2.2),
        scaling(1000) @ rotation(X, -np.pi / 2),
        CAMERA,
        scaling(7.3),
    ],
    ids=["surveyed", "millimetres, Y up", "a camera's axes", "no unit"],
)
def test_every_piece_is_found_and_stands_in_its_place(placing):
    result, back = room(apply(placing, POINTS)), np.linalg.inv(placing)
    assert sorted(piece.category for piece in result.pieces) == ["chair"] * 4 + ["table"]
    for thing in range(5):
        made = apply(back, surface(piece_on(result, thing)))
        assert (gaps(POINTS[thing == THINGS], made) < 0.05).mean() > 0.8
        assert made[:, 2].min() == pytest.approx(0, abs=0.03)
    for thing, (_, _, heading) in enumerate(DINING_CHAIRS, 1):
        side = back[:3, :3] @ piece_on(result, thing).pose[:3, 0]
        assert np.cos(np.arctan2(side[1], side[0]) - heading) > 0.98
    assert (result.labels[(THINGS == -1) | (THINGS == 5)] >= 0).mean() < 0.01


def test_a_slender_chair_is_not_of_the_design_of_an_armchair_that_holds_it():
    def seen(points):
        points = RANDOM.permutation(points)
        return Sighting("chair", np.eye(4), points, None, np.empty((0, 3)), len(points), 1, 1)

    chair = points_on(plain_chair())
    armchair = np.vstack([chair + np.array([x, 0, 0]) for x in (-0.18, 0, 0.18)])
    assert [sorted(design) for design in designs([seen(armchair), seen(chair), seen(chair)])] == [[0], [1, 2]]


def test_a_well_seen_chair_mends_its_twin_and_each_keeps_its_colour():
    kept = (THINGS != 1) | (POINTS[:, 2] > 0.4) & (
        POINTS[:, 1] > 0.5
    )  # the table hides its front and its legs
    result = room(Capture.cloud(POINTS[kept], COLOURS[THINGS[kept]]))
    chairs = [piece_on(result, thing, THINGS[kept]) for thing in range(1, 5)]
    assert len({chair.design for chair in chairs}) == 1
    assert (gaps(POINTS[THINGS == 1], surface(chairs[0])) < 0.05).mean() > 0.85
    for thing, chair in enumerate(chairs, 1):
        assert (chair.colours == COLOURS[thing]).all()


def test_a_corner_sofa_is_not_filled_in():
    seats = [box((0, 1.5, 0.22), (2.6, 0.9, 0.44)), box((-0.85, 0.4, 0.22), (0.9, 1.3, 0.44))]
    backs = [box((0, 1.83, 0.42), (2.6, 0.24, 0.84)), box((-1.18, 0.85, 0.42), (0.24, 2.2, 0.84))]
    scan = seen_from_above(join(seats + backs), RANDOM)
    pieces = room(np.vstack([bare_room(RANDOM), scan])).pieces
    made = np.vstack([surface(piece) for piece in pieces])
    assert {piece.category for piece in pieces} == {"sofa"}
    assert ((made[:, 0] > -0.2) & (made[:, 1] < 0.85)).mean() < 0.01
    assert (gaps(scan, made) < 0.08).mean() > 0.75


def test_a_mesh_counts_by_its_faces_and_invalid_points_keep_their_rows():
    shell = [box((0, 0, -0.01), (4, 4, 0.02)), box((0, 2, 1.2), (4, 0.02, 2.4))]
    mesh = join([plain_chair(), *shell])
    result = room(Mesh(np.vstack([mesh.vertices, [[np.nan] * 3]]), mesh.faces))
    assert [piece.category for piece in result.pieces] == ["chair"]
    assert (result.labels[: len(plain_chair().vertices)] == 0).mean() > 0.7
    assert (result.labels[len(plain_chair().vertices) :] == -1).all()
    assert len(result.labels) == len(mesh.vertices) + 1


def test_a_hall_wider_than_a_tile_has_each_piece_once():
    places = [(x, y, 0) for x in np.arange(-8, 9, 2.0) for y in (-1, 1)]
    chairs = [seen_from_above(plain_chair(), RANDOM) + place for place in places]
    result = room(np.vstack([RANDOM.uniform((-9.5, -2, 0), (9.5, 2, 0.005), (90000, 3)), *chairs]))
    assert len(result.pieces) == len(places)
    assert gaps(places, [piece.pose[:3, 3] for piece in result.pieces]).max() < 0.08


def test_one_piece_can_be_asked_for_as_another_kind_or_where_none_was_seen():
    (bench,) = room(POINTS, at=(0.5, 0.1, 0.75), category="bench").pieces
    assert bench.category == "bench"
    assert np.ptp(bench.assembly.bounds(), axis=0) == pytest.approx((1.6, 0.9, 0.75), abs=0.08)
    crate = seen_from_above(box((1.7, -1.2, 0.14), (0.3, 0.3, 0.28)), RANDOM)
    (stool,) = room(np.vstack([POINTS, crate]), at=(1.7, -1.2, 0.28), category="stool").pieces
    assert stool.pose[:3, 3] == pytest.approx((1.7, -1.2, 0), abs=0.06)
    for mistake, message in ({"at": (-1.7, 1.3, 0)}, "Nothing stands"), ({"category": "bed"}, "which point"):
        with pytest.raises(PartwiseError, match=message):
            room(POINTS, **mistake)


def test_the_command_writes_its_three_files_and_none_for_a_bare_room(tmp_path, capsys):
    write_points(tmp_path / "dining.ply", POINTS, COLOURS[THINGS.clip(max=3)])
    out = tmp_path / "out"
    write_points(tmp_path / "bare.ply", bare_room(RANDOM))
    assert main(["room", str(tmp_path / "dining.ply"), str(tmp_path / "bare.ply"), "--out", str(out)]) == 0
    assert "Found 4 chairs, 1 table." in capsys.readouterr().out
    assert json.loads((out / "bare.json").read_text())["pieces"] == []
    assert not (out / "bare.glb").exists()
    rows, scene = PlyData.read(out / "dining.ply")["vertex"], trimesh.load(out / "dining.glb")
    np.testing.assert_array_equal(rows["x"], POINTS[:, 0])
    pieces = json.loads((out / "dining.json").read_text())["pieces"]
    for piece in pieces:
        x, z, y = scene.graph[f"{piece['category']}_{piece['piece']}"][0][:3, 3]
        assert (x, -y, z) == pytest.approx(piece["place"], abs=1e-4)
        assert POINTS[rows["piece"] == piece["piece"], :2].mean(axis=0) == pytest.approx((x, -y), abs=0.15)
    assert len(scene.geometry) == sum({p["design"]: len(p["assembly"]["shapes"]) for p in pieces}.values())


def selection(thing, margin):
    own = POINTS[thing == THINGS]
    return ((own.min(axis=0) - margin < POINTS) & (own.max(axis=0) + margin > POINTS)).all(axis=1)


def kept_by(result, points):
    return gaps(points, result.observed.points) < 1e-6


@pytest.mark.parametrize(
    ("thing", "placing"), [(0, np.eye(4)), (1, np.eye(4)), (2, scaling(100)), (3, CAMERA)]
)
@pytest.mark.filterwarnings("ignore::partwise.Notice")
def test_complete_takes_the_piece_that_a_selection_holds_and_spares_its_neighbours(thing, placing):
    inside = selection(thing, 0.4)
    scan, things = apply(placing, POINTS[inside]), THINGS[inside]
    (result,) = complete(scan)
    kept = kept_by(result, scan)
    assert kept[things == thing].mean() > 0.93
    assert kept[things != thing].mean() < 0.04
    assert len(result.observed.left_out) == (~kept).sum()
    made = apply(np.linalg.inv(placing), result.mesh.vertices)
    assert made[:, 2].min() == pytest.approx(0, abs=0.02)
    assert np.quantile(gaps(made, POINTS[thing == THINGS]), 0.97) < 0.06
    assert re.match(
        f"Taken for a {'chair' if thing else 'table'} of .*% of it was scanned", result.observed.summary
    )


def test_a_room_is_refused_with_its_pieces_and_pointing_at_one_completes_it():
    with pytest.raises(Doubt, match="several pieces") as refusal:
        complete(
            np.vstack(
                [POINTS, POINTS[THINGS >= 0] + (3.5, 0, 0), bare_room(RANDOM)[:30000] + np.array([3, 0, 0])]
            )
        )
    assert re.search(r"the chair at -?\d", str(refusal.value))
    assert overlap(kept_by(complete(POINTS, at=(0.38, 0.75, 0.47))[0], POINTS), THINGS == 2) > 0.85
    with pytest.raises(Doubt, match="at that point"):
        complete(POINTS, at=(-1.7, 1.3, 0))


def test_nothing_is_added_inside_the_wall_behind_a_cabinet():
    cabinet = seen_from_above(box((0, 1.85, 0.45), (1.1, 0.28, 0.9)), RANDOM)
    shell = bare_room(RANDOM)
    shell = shell[(np.abs(shell[:, 0]) > 0.55) | (shell[:, 1] < 1.7) | (shell[:, 2] > 0.9)]
    scan = np.vstack(
        [shell[(np.abs(shell - (0, 1.8, 0.6)) < (1, 0.7, 0.8)).all(axis=1)], cabinet[cabinet[:, 1] < 1.97]]
    )
    (result,) = complete(scan)
    assert result.mesh.vertices[:, 1].max() < 2.015
    assert result.mesh.vertices[:, 2].min() > -0.015


def test_walls_without_a_floor_are_not_handed_on_as_a_lone_piece():
    shell, pack = bare_room(np.random.default_rng(0)), bundled_pack()
    walls = shell[(shell[:, 1] > 0) & (shell[:, 2] > 0.3)]
    with pytest.raises(Doubt, match="No furniture"):
        pick(walls, walls, glance(walls, "z", pack.glancer), None, False, pack)


@pytest.mark.filterwarnings("ignore::partwise.Notice")
def test_a_real_phone_scan_with_all_its_ground_gives_its_chair():
    (result,) = complete(read_scan(public_data("scans/phone_lidar_chair.obj")), up="y")
    assert result.observed.summary.startswith("Taken for a chair")
    assert (np.ptp(result.mesh.vertices, axis=0) < 1.2).all()
