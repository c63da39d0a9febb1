"""Generating from wishes, changing one, holding some, and matching sets, with the bundled weights."""

from itertools import combinations

import numpy as np
import pytest
from partwise.core import details
from partwise.core.lengths import lengths_of, seat_height
from partwise.core.mesh import join
from partwise.core.wishes import Wishes
from partwise.jobs.edit import features, variations
from partwise.jobs.prompts import change, generate, generate_many, matching
from partwise.jobs.sets import dining_set
from partwise.parts import joinery

pytestmark = pytest.mark.filterwarnings("error::partwise.core.errors.Notice")


def size(piece):
    return np.ptp(piece.bounds(), axis=0)


def called(piece, *roles):
    return piece.only([part for part, name in enumerate(piece.roles) if name in roles])


@pytest.mark.parametrize(
    ("prompt", "counts"),
    [
        ("armless swivel chair on casters", {"Arm": 0, "Caster": 5}),
        ("ladder-back chair with arms", {"Arm": 2, "Slat": 0, "Back": 0, "Post": 2}),
        ("three-legged stool", {"Leg": 3, "Back": 0}),
        ("bookcase with six shelves", {"Shelf": 6}),
        ("sideboard with two doors and three drawers", {"Door": 2, "Front": 3}),
        ("bunk bed", {"Mattress": 2}),
    ],
)
def test_pieces_have_the_parts_that_were_asked_for(prompt, counts):
    pieces = list(generate_many(prompt=prompt, seeds=range(4)))
    for piece in pieces:
        assert {role: piece.roles.count(role) for role in counts} == counts
        assert joinery.is_sound(piece)
    assert len({tuple(size(piece).round(2)) for piece in pieces}) == 4


@pytest.mark.parametrize(
    "wishes",
    [
        Wishes("chair", width=0.5, height=0.9, seat_height=0.47),
        Wishes("table", width=2.1, depth=0.95),
        Wishes("sofa", width=2.3, seat_height=0.42),
        Wishes("cabinet", width=0.8, depth=0.45, height=1.1),
    ],
)
def test_sizes_are_exact(wishes):
    for piece in generate_many(wishes=wishes, seeds=range(3)):
        wanted = wishes.without("category").given()
        assert {name: lengths_of(piece)[name] for name in wanted} == pytest.approx(wanted, abs=0.005)


@pytest.mark.parametrize(
    ("prompt", "wish", "role", "count", "kept"),
    [
        ("wooden dining chair with arms", "no arms", "Arm", 0, ("Seat", "Leg")),
        ("spindle-back chair without arms", "with arms", "Arm", 2, ("Seat", "Slat")),
        ("bookcase with four shelves", "five shelves", "Shelf", 5, ("Top", "Side")),
        ("round cafe table on four legs", "pedestal base", "Column", 1, ("Top",)),
    ],
)
def test_changing_one_wish_keeps_the_rest(prompt, wish, role, count, kept):
    piece = generate(prompt=prompt, seed=1)
    result = change(piece, wish)
    assert result.roles.count(role) == count
    assert joinery.is_sound(result)
    np.testing.assert_allclose(called(result, *kept).poses, called(piece, *kept).poses, atol=0.002)
    assert called(result, *kept).finishes == called(piece, *kept).finishes


def test_variations_hold_the_family_the_size_and_the_materials():
    piece = generate(prompt="walnut sideboard", seed=2)
    for relative in variations(piece, range(3), 1, hold=("family", "size", "materials")):
        assert features(relative).family == "sideboard"
        assert size(relative) == pytest.approx(size(piece), abs=0.01)
        assert called(relative, "Top").finishes == called(piece, "Top").finishes
    assert len({features(free).family for free in variations(piece, range(6), 1, hold=())}) > 1


@pytest.mark.parametrize("category", ["table", "stool", "bench", "cabinet"])
def test_a_matching_piece_has_the_same_legs(category):
    chair = generate(prompt="walnut Windsor chair")
    own, other = called(chair, "Leg"), called(matching(chair, category), "Leg")
    assert other.shapes[0, 3:7] == pytest.approx(own.shapes[0, 3:7])
    assert other.finishes[0].material == "walnut"


@pytest.mark.parametrize(
    ("prompt", "seats"), [("oak dining chair", 6), ("round dining table, 120 cm wide", 4), ("bar table", 2)]
)
def test_a_dining_set_has_one_chair_at_each_place(prompt, seats):
    (table, _), *chairs = dining_set(generate(prompt=prompt), seats)
    assert len(chairs) == seats
    assert len({id(chair) for chair, _ in chairs}) == 1
    assert size(table)[2] - seat_height(chairs[0][0]) == pytest.approx(0.29, abs=0.01)
    for chair, pose in chairs:
        assert pose[:2, 1] @ pose[:2, 3] > 0  # it faces the table
        assert chair.moved(pose).bounds()[0, 2] == pytest.approx(0, abs=1e-6)
    assert min(np.linalg.norm(a[:2, 3] - b[:2, 3]) for (_, a), (_, b) in combinations(chairs, 2)) > 0.5


def test_a_low_bed_has_its_height_with_its_pillows():
    for bed in generate_many(prompt="low platform bed, 60 cm high", seeds=range(12)):
        assert join(details.part_meshes(bed)).vertices[:, 2].max() == pytest.approx(0.6, abs=0.015)
