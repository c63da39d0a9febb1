"""Edits that know how furniture is built, on the programs' pieces."""

import numpy as np
import pytest
from partwise.core.errors import PartwiseError
from partwise.core.lengths import seat_height
from partwise.core.resizing import carried_by
from partwise.jobs.edit import resize
from partwise.parts import contacts
from partwise.training.data.programs import draw, draw_labelled


def size(piece):
    return np.ptp(piece.bounds(), axis=0)


def called(piece, role):
    return piece.only([part for part, name in enumerate(piece.roles) if name == role])


def drawn(category, count, **labels):
    pieces = (draw_labelled(category, seed) for seed in range(2000))
    wanted = (piece for piece, own in pieces if labels.items() <= own.given().items())
    return [next(wanted) for _ in range(count)]


@pytest.mark.parametrize("category", ["chair", "stool", "bench", "sofa"])
def test_a_seat_rises_with_what_is_above_it(category):
    for seed in range(8):
        piece = draw(category, seed)
        raised = resize(piece, (0, 0, 0), seat_height(piece) + 0.05)
        assert seat_height(raised) == pytest.approx(seat_height(piece) + 0.05, abs=0.002)
        assert size(raised) == pytest.approx(size(piece) + np.array([0, 0, 0.05]), abs=0.005)
        assert contacts.holds_together(raised)


def test_a_table_has_no_seat_height():
    with pytest.raises(PartwiseError, match="no seat"):
        resize(draw("table", 0), (0, 0, 0), 0.5)


def test_a_longer_sofa_gains_a_cushion_and_keeps_its_arms():
    sofas = drawn("sofa", 6, family="straight", arms=True, seats=3)
    for sofa in (sofa for sofa in sofas if sofa.roles.count("Seat") == 3):
        longer = size(sofa) + np.array([size(called(sofa, "Seat"))[0] / 3, 0, 0])
        assert resize(sofa, longer).roles == sofa.roles
        result = resize(sofa, longer, rebuild=True)
        assert result.roles.count("Seat") == 4
        assert called(result, "Seat").shapes == pytest.approx(called(sofa, "Seat").shapes, abs=0.01)
        assert called(result, "Arm").shapes == pytest.approx(called(sofa, "Arm").shapes, abs=0.005)


@pytest.mark.parametrize(
    ("category", "labels", "role", "ratios"),
    [
        ("shelf", {"shelves": 4}, "Shelf", (1, 1, 1.5)),
        ("chair", {"back": "spindle"}, "Slat", (1.4, 1, 1)),
        ("bench", {"back": "slat"}, "Slat", (1.4, 1, 1)),
        ("bed", {"family": "frame", "headboard": "slatted"}, "Slat", (1.4, 1, 1)),
    ],
)
def test_rows_gain_and_lose_parts(category, labels, role, ratios):
    for piece in drawn(category, 4, **labels):
        fewer, more = (resize(piece, size(piece) * np.power(ratios, n), rebuild=True) for n in (-1, 1))
        assert fewer.roles.count(role) < piece.roles.count(role) < more.roles.count(role)
        assert contacts.holds_together(fewer)
        assert contacts.holds_together(more)


@pytest.mark.parametrize(("category", "role"), [("table", "Top"), ("chair", "Seat")])
def test_legs_follow_a_top_or_a_seat(category, role):
    for piece in drawn(category, 5, base="legs", family="dining"):
        wanted = size(called(piece, role))[:2] * (1.3, 1.1)
        result = carried_by(piece, piece.roles.index(role), wanted)
        assert size(called(result, role))[:2] == pytest.approx(wanted, rel=0.01)
        assert size(called(result, "Leg"))[0] > 1.15 * size(called(piece, "Leg"))[0]
        assert size(result)[2] == pytest.approx(size(piece)[2], abs=0.001)
