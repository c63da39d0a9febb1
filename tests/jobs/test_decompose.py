import numpy as np
import pytest
from helpers import box, gaps, plain_chair, points_on
from partwise.core.capture import Capture
from partwise.core.errors import Notice, PartwiseError
from partwise.core.mesh import Mesh, join
from partwise.core.superquadric import tessellate
from partwise.core.transforms import X, Z, rotation, scaling, translation
from partwise.jobs.complete import complete
from partwise.jobs.decompose import cut, decompose
from partwise.parts.joinery import is_sound
from partwise.scans.specks import without_specks
from partwise.training.data.sources import program_piece
from score_grouping import groups_are_right

CHAIR = plain_chair()
RANDOM = np.random.default_rng(0)


def error(piece, mesh):
    fitted, truth = points_on(piece.mesh(), 60000), points_on(mesh, 60000)
    return (gaps(fitted, truth).mean() + gaps(truth, fitted).mean()) / 2


def soup(mesh):
    """Loose triangles, half of them flipped, around a buried box."""
    corners = join([mesh, box((0, 0, 0.45), (0.2, 0.2, 0.01))])
    faces = np.arange(corners.faces.size).reshape(-1, 3)
    faces[::2] = faces[::2, ::-1]
    vertices = corners.vertices[corners.faces].reshape(-1, 3)
    return Mesh(vertices + RANDOM.normal(0, 1e-4, vertices.shape), faces)


INPUTS = {
    "mesh": CHAIR,
    "soup": soup(CHAIR),
    "points": Mesh.cloud(points_on(CHAIR, 30000)),
    "noisy points": Mesh.cloud(points_on(CHAIR, 30000) + RANDOM.normal(0, 0.002, (30000, 3))),
    "sparse points": Mesh.cloud(points_on(CHAIR, 3000)),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_a_chair_is_a_seat_a_back_and_legs_that_share_shapes(kind):
    piece = decompose(INPUTS[kind]).assembly
    assert sorted(piece.roles) == ["Back", "Leg", "Leg", "Leg", "Leg", "Seat"]
    assert len(piece.shapes) <= (3 if kind == "mesh" else 4)
    assert error(piece, CHAIR) < 0.007


@pytest.mark.parametrize("kind", ["mesh", "points"])
def test_the_result_lies_on_the_input_in_any_place_heading_and_unit(kind):
    placing = translation((5e5, 4e6, 30)) @ scaling(39.37) @ rotation(X, -np.pi / 2) @ rotation(Z, 2.1)
    result = decompose(INPUTS[kind].moved(placing), up="y")
    assert error(result.assembly, CHAIR.moved(placing)) < 0.007 * 39.37
    for pose in (*result.assembly.poses, result.base):
        assert pose[:3, :3] @ pose[:3, :3].T == pytest.approx(np.eye(3), abs=1e-5)
    assert result.base[:3, 3] == pytest.approx(placing[:3, 3], abs=0.5)


def test_every_input_point_gets_its_part_and_strays_get_none():
    points = np.vstack([INPUTS["points"].vertices, [[3, 3, 3], [np.nan, 0, 0]]])
    result = decompose(points)
    roles = np.array(result.assembly.roles)[result.labels[:-2]]
    assert set(roles[points[:-2, 2] < 0.4]) == {"Leg"}
    assert set(roles[points[:-2, 2] > 0.8]) == {"Back"}
    assert result.labels[-2:].tolist() == [-1, -1]


def test_sheets_without_thickness_become_thin_boards():
    square = Mesh(np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]]))
    for sheets in ([square], [square, square.moved(rotation(X, np.pi / 2))]):
        piece = decompose(join(sheets)).assembly
        assert len(piece.poses) == len(sheets)
        assert error(piece, join(sheets)) < 0.01


def test_bent_tapered_and_turned_repeats_share_one_shape_in_an_unknown_kind_of_object():
    blade = tessellate(np.array([0.03, 0.05, 0.3, 0.1, 0.3, -0.3, -0.3, 0.15]))
    turns = [rotation(Z, 2 * np.pi * n / 3) @ translation((0.3, 0, 0)) @ rotation(X, 0.3) for n in range(3)]
    thing = join([blade.moved(turn) for turn in turns])
    piece = decompose(points_on(thing, 40000)).assembly
    assert (len(piece.poses), len(piece.shapes)) == (3, 1)
    assert abs(piece.shapes[0, 7]) == pytest.approx(0.15, abs=0.03)
    assert np.abs(piece.shapes[0, 5:7]) == pytest.approx(0.3, abs=0.08)


def test_more_detail_gives_more_parts_and_less_error():
    mesh = join([CHAIR, *(box((x, 0, 0.48), (0.05, 0.3, 0.025)) for x in (-0.1, 0.1))])
    coarse, fine = (decompose(points_on(mesh, 40000), detail).assembly for detail in (1, 9))
    assert len(coarse.poses) < len(fine.poses)
    assert error(fine, mesh) < error(coarse, mesh)


def test_repeats_of_program_pieces_are_found():
    randoms = map(np.random.default_rng, range(500, 520))
    assert sum(groups_are_right(program_piece(random), random, False) for random in randoms) >= 17


def test_a_sofa_keeps_its_small_feet():
    feet = [box((x, y, 0.03), (0.06, 0.06, 0.06)) for x in (-0.85, 0.85) for y in (-0.35, 0.35)]
    sofa = join([box((0, 0, 0.25), (2, 0.9, 0.4)), box((0, 0.35, 0.65), (2, 0.2, 0.4)), *feet])
    piece = decompose(points_on(sofa, 50000)).assembly
    assert piece.roles.count("Leg") == 4
    assert is_sound(piece)


def test_parts_take_the_inputs_colours():
    points = INPUTS["points"].vertices
    colours = np.where(points[:, 2:] < 0.42, (200, 0, 0), (0, 0, 200)).astype(np.uint8)
    piece = decompose(Capture.cloud(points, colours)).assembly
    reddish = {
        role: np.argmax(look.colour) == 0
        for role, look in zip(piece.shape_roles(), piece.finishes, strict=True)
    }
    assert reddish == {"Leg": True, "Seat": False, "Back": False}


def test_a_mesh_is_cut_along_its_parts_and_keeps_its_faces_and_uvs():
    uvs = RANDOM.random((len(CHAIR.faces), 3, 2))
    chair = Capture(CHAIR.moved(translation((5e5, 0, 0)) @ rotation(Z, 1)), uvs=uvs)
    pieces = cut(chair, decompose(chair))
    assert sorted(pieces) == ["Back", "Leg", "Leg 2", "Leg 3", "Leg 4", "Seat"]
    assert {len(piece.mesh.faces) for piece in pieces.values()} == {len(CHAIR.faces) // 6}
    assert sum(piece.uvs.sum() for piece in pieces.values()) == pytest.approx(uvs.sum())
    with pytest.raises(PartwiseError, match="no faces"):
        cut(Capture(INPUTS["points"]), decompose(chair))


def test_a_completion_becomes_parts():
    points = INPUTS["points"].vertices
    (whole,) = complete(points[(points[:, 0] < 0.1) | (points[:, 2] > 0.4)])
    assert decompose(whole.mesh).assembly.roles.count("Leg") == 4


@pytest.mark.parametrize(
    ("shape", "detail", "cause"), [(CHAIR, 11, "detail"), (CHAIR.vertices[:5], 5, "at least 100")]
)
def test_bad_input_says_what_is_wrong(shape, detail, cause):
    with pytest.raises(PartwiseError, match=cause):
        decompose(shape, detail)


def test_points_beside_a_mesh_count_and_a_stray_vertex_does_not():
    top, leg = box((0, 0, 0.7), (1, 1, 0.05)), box((0, 0, 0.35), (0.1, 0.1, 0.7))
    assert len(decompose(join([top, Mesh.cloud(points_on(leg, 5000))])).assembly.poses) == 2
    assert len(decompose(join([top, Mesh.cloud(np.array([[900.0, 0, 0]]))])).assembly.poses) == 1


def speck(place, side=0.01):
    return box(place, (side, side, side))


def spiked(mesh):
    """One vertex of a small face is misplaced."""
    corners = np.array([[0, 0, 0.47], [0.01, 0, 0.47], [0, 300, 0]])
    return join([mesh, Mesh(corners, np.array([[0, 1, 2]]))])


SPECKED = {
    "at 5 m": join([CHAIR, speck((5, 0, 0))]),
    "at 100 m": join([speck((0, 100, 0)), CHAIR]),
    "at 1,000 m below": join([CHAIR, speck((0, 0, -1000))]),
    "large": join([CHAIR, speck((100, 0, 0), 0.2)]),
    "many": join([CHAIR, *map(speck, np.random.default_rng(1).normal(0, 200, (30, 3)))]),
    "a spike": spiked(CHAIR),
}


@pytest.mark.parametrize("kind", SPECKED)
def test_far_faces_are_left_out_and_the_user_is_told(kind):
    with pytest.warns(Notice, match="left out"):
        result = decompose(SPECKED[kind])
    assert len(result.assembly.poses) == 6
    assert error(result.assembly, CHAIR) < 0.007
    assert ((result.labels == -1) == (np.abs(SPECKED[kind].vertices).max(axis=1) > 1)).all()


@pytest.mark.filterwarnings("ignore::partwise.Notice")
@pytest.mark.parametrize("far", [speck((100, 0, 0)), Mesh.cloud(points_on(speck((0, 1000, 0)), 3000))])
def test_a_speck_far_from_a_cloud_is_left_out(far):
    assert error(decompose(join([INPUTS["points"], far])).assembly, CHAIR) < 0.007


@pytest.mark.parametrize(
    "shape",
    [
        join([box((0, 0, 0), (1, 1, 1)), box((0, 0, 4.5), (0.005, 0.005, 8))]),  # an aerial
        join([CHAIR, speck((0, 0, 1.3))]),
        join([CHAIR, CHAIR.moved(translation((4, 0, 0)))]),
        join([CHAIR.moved(translation((3 * n, 0, 0))) for n in range(6)]),
    ],
)
def test_what_is_thin_or_near_or_large_is_no_speck(shape):
    assert without_specks(shape) is shape


def test_things_far_apart_are_refused():
    with pytest.raises(PartwiseError, match="far apart"):
        decompose(join([CHAIR, CHAIR.moved(translation((1000, 0, 0)))]))


def test_a_flat_cloud_is_one_board():
    assert len(decompose(RANDOM.random((5000, 3)) * (1, 0.5, 0)).assembly.poses) == 1
