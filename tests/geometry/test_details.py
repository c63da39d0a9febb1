"""Parts as a workshop would make them, and what they are made of."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from helpers import program_pieces
from hypothesis import given, settings
from hypothesis import strategies as st
from partwise import Assembly, PartwiseError, resize
from partwise.core.capture import from_linear, to_linear
from partwise.core.details import Detail, part_meshes, surface
from partwise.core.finishes import BARE, COLOURS, MATERIALS, TURNINGS, Finish
from partwise.core.openings import Opening, opened
from partwise.core.palettes import dress, dress_like, refinish
from partwise.core.patterns import PATTERNS
from partwise.core.shading import maps, shading
from partwise.core.transforms import X, rotation, translation
from partwise.parts.bedding import made_up
from partwise.parts.contacts import corners
from partwise.parts.reveals import stepped

STYLES = (
    BARE,
    "board",
    "knob",
    "pull",
    *TURNINGS,
    "padded",
    "bolster",
    "seat",
    "cushion",
    "pillow",
    "mattress",
    "cover",
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.tuples(*[st.floats(0.001, 1.5)] * 3), st.tuples(*[st.floats(0.03, 2)] * 2), st.sampled_from(STYLES),
    st.sampled_from((-1, 1)), st.sampled_from((0.2, 0.5, 1, 2, 4)),
)  # fmt: skip
def test_any_shape_in_any_style_is_closed_and_stays_in_its_box(halves, exponents, style, side, resolution):
    mesh, uvs, _ = surface(np.array([*halves, *exponents, 0, 0, 0]), Detail(style, side, 7), resolution)
    solid = trimesh.Trimesh(*mesh, process=False)
    assert solid.is_watertight
    assert solid.is_winding_consistent
    assert solid.volume > (0 if style == "pull" else 0.05) * 8 * np.prod(halves)
    swell = {"cushion": (1, 1, 1.25), "pillow": (1, 1, 1.45)}.get(style, 1)
    assert (np.abs(mesh.vertices) <= np.multiply(halves, swell) + (0.05 if style == "cover" else 0.004)).all()
    assert np.isfinite(uvs).all()


@pytest.mark.parametrize("halves", [(1, 0.45, 0.01), (0.009, 0.2, 1), (0.02, 0.02, 0.36)])
def test_a_bevel_is_two_millimetres_whatever_the_board(halves):
    vertices = surface(np.array([*halves, 0.05, 0.05, 0, 0, 0]), Detail("board")).mesh.vertices
    for axis in range(3):
        flat = vertices[vertices[:, axis] > halves[axis] - 1e-9]
        assert np.delete(halves - flat.max(axis=0), axis) == pytest.approx(0.002, abs=3e-4)


def test_no_mattress_shows_through_its_cover():
    for drawn in program_pieces("bed", 6):
        shapes = drawn.shapes.copy()
        shapes[np.equal(drawn.shape_roles(), "Cover"), :3] -= 0.03
        bed = dress(made_up(replace(drawn, shapes=shapes)))
        meshes = dict(zip(bed.roles[::-1], part_meshes(bed)[::-1], strict=True))
        mattress, cover = meshes["Mattress"].vertices, trimesh.Trimesh(*meshes["Cover"])
        low, high = cover.bounds + np.array([(0, 0, 0.07), (0, -0.1, 0)])
        if bed.roles.count("Mattress") == 1 and high[0] > mattress[:, 0].max():
            assert cover.contains(mattress[((low < mattress) & (mattress < high))[:, 1:].all(axis=1)]).all()


def test_a_seat_is_crowned_on_top_and_flat_below():
    vertices = surface(np.array([0.3, 0.3, 0.07, 0.1, 0.1, 0, 0, 0]), Detail("seat", -1)).mesh.vertices
    near_rim = vertices[np.abs(vertices[:, :2]).max(axis=1) > 0.27, 2]
    assert (vertices[:, 2].min(), near_rim.max()) == pytest.approx((-0.07, 0.07), abs=0.001)
    assert near_rim.min() > -0.056


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_tiles_without_a_seam(pattern):
    tiles = maps(pattern)
    for image in (
        image.astype(int) for image in (tiles.colour, tiles.surface, tiles.normal) if image is not None
    ):
        for lines in (image, image.swapaxes(0, 1)):
            steps = np.abs(lines - np.roll(lines, 1, axis=0)).mean(axis=(1, 2))
            assert steps[0] <= 1.3 * steps[1:].max() + 0.1


@pytest.mark.parametrize("material", MATERIALS)
def test_maps_and_factors_give_the_finishs_colour(material):
    look = shading(Finish.of(material))
    image = maps(look.pattern).colour if look.pattern else None
    mean = 1 if image is None else to_linear(image).mean(axis=(0, 1), dtype=float)
    assert from_linear(mean * np.array(look.colour)) == pytest.approx(MATERIALS[material].colour, abs=6)


def finishes_by_role(piece):
    return dict(zip(piece.shape_roles(), piece.finishes, strict=True))


def test_a_seed_picks_a_palette_and_wishes_overrule_it():
    (sofa,) = program_pieces("sofa", 1)
    assert dress(sofa, 3).finishes == dress(sofa, 3).finishes
    assert len({finishes_by_role(dress(sofa, seed))["Seat"] for seed in range(20)}) > 8
    wished = finishes_by_role(dress(sofa, 3, ["velvet", "brass"], ["green"]))
    assert (wished["Seat"], wished["Leg"]) == (Finish("velvet", COLOURS["green"]), Finish.of("brass"))
    for materials, colours in ((["cheese"], []), ([], ["#12"])):
        with pytest.raises(PartwiseError, match="must be"):
            dress(sofa, 0, materials, colours)


def test_finishes_last_through_edits_and_json():
    sofa, other = program_pieces("sofa", 2)
    sofa = dress(sofa, 1, ["leather", "oak"])
    for same in (resize(sofa, (2.4, 0, 0)), Assembly.from_json(sofa.to_json()), dress_like(other, sofa)):
        assert [finishes_by_role(same)[role].name for role in ("Seat", "Leg")] == [
            finishes_by_role(sofa)["Seat"].name,
            "Oak",
        ]


def test_a_new_wood_leaves_the_cloth_and_a_new_cloth_the_wood():
    sofa = dress(program_pieces("sofa", 1)[0], 1, ["fabric", "oak"], ["blue"])
    walnut, velvet = (finishes_by_role(refinish(sofa, material)) for material in ("walnut", "velvet"))
    assert (walnut["Leg"].material, walnut["Seat"].material) == ("walnut", "fabric")
    assert (velvet["Leg"].material, velvet["Seat"]) == ("oak", Finish("velvet", COLOURS["blue"]))


def test_doors_and_drawers_open_outwards_with_their_handles():
    for cabinet in program_pieces("cabinet", 12):
        openings = [
            Opening(cabinet, part) for part, role in enumerate(cabinet.roles) if role in ("Door", "Front")
        ]
        moving = sorted(part for opening in openings for part in opening.parts)
        assert moving == [n for n, role in enumerate(cabinet.roles) if role in ("Door", "Front", "Handle")]
        after = opened(cabinet, 0.7)
        assert (after.poses[moving, 1, 3] < cabinet.poses[moving, 1, 3] - 0.03).all()
        assert after.roles.count("Drawer") == 4 * cabinet.roles.count("Front")
        for opening in filter(lambda opening: opening.is_drawer, openings):
            assert cabinet.plus(opening.box()).bounds() == pytest.approx(cabinet.bounds())


def test_flush_faces_are_set_apart_and_the_top_and_the_feet_stay():
    halves = (0.5, 0.3, 0.02), (0.02, 0.3, 0.37), (0.49, 0.3, 0.01)
    shapes = np.array([(*half, 0.05, 0.05, 0, 0, 0) for half in halves])
    places = (0, 0, 0.72), (-0.48, 0, 0.37), (0.48, 0, 0.37), (0, 0, 0.3)
    roles = ("Top", "Side", "Side", "Shelf")
    table = Assembly("", shapes, np.array(list(map(translation, places))), np.array([0, 1, 1, 2]), roles)
    after = stepped(table)
    reach, centres = after.shapes[after.assignment, :3], after.poses[:, :3, 3]
    (top, _, side, shelf), lowest = centres + reach, (centres - reach)[:, 2]
    assert top == pytest.approx((0.5, 0.3, 0.74))
    assert ((top - side > 0.0005) & (top - side < 0.005)).all()
    assert abs(side[1] - shelf[1]) > 0.0005
    assert lowest[1:3] == pytest.approx(0)
    assert stepped(after).poses == pytest.approx(after.poses)


def test_padded_frames_are_never_nearly_flush_and_an_arm_ends_inside_its_roll():
    shapes = np.array(
        [(0.06, 0.4, 0.25, 0.1, 0.1), (0.085, 0.085, 0.43, 0.15, 1), (0.5, 0.08, 0.3, 0.1, 0.1)]
    )
    poses = np.array([translation(place) for place in ((0.5, 0, 0.35), (0.52, 0, 0.55), (0.057, 0.35, 0.45))])
    poses[1] @= rotation(X, np.pi / 2)
    sofa = Assembly("sofa", np.pad(shapes, ((0, 0), (0, 3))), poses, np.arange(3), ("Arm", "Arm", "Back"))
    low, high = corners(stepped(sofa))
    assert high[0, 2] == pytest.approx(0.55)
    assert low[0, 0] - low[1, 0] > 0.011
    assert high[0, 0] - high[2, 0] > 0.011
