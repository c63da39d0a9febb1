"""Desks made up end by end, and tables with deep aprons, hollows and unusual legs."""

import math

from .. import supports
from ..sketch import ROUND, SHARP, Sketch, right_half
from ..supports import Deck
from .blocks import Span, block, cubbies, rim

_ENDS = {"drawers": 4, "hanging": 1.5, "cubbies": 1.3, "board": 3, "legs": 1.5, "loop": 0.7, "foot": 1}


def table_or_desk(s: Sketch) -> None:
    s.pick({_desk: 3, _table: 2})(s)


def _desk(s: Sketch) -> None:
    x, y, z = s.between(0.38, 1.1), s.between(0.22, 0.52), s.between(0.68, 0.77)
    top, lip = z + s.between(0.018, 0.05), s.maybe(0.6, 0.005, 0.06)
    wing = s.maybe(0.2, 0.4, 1.4)
    block(s, "Top", (-x - lip, x + lip), (-y - lip / 2, y + lip / 2), (z, top))
    unit, alike = min(s.between(0.28, 0.52), 0.68 * x), s.chance(0.55) and not wing
    _end(s, (x - unit, x), (-y, y), z, alike)
    if wing:
        inner = min(s.between(0.42, 0.7), x) - x
        block(s, "Top", (-x - lip, inner), (-y - wing, -y), (z, top))
        _wing_supports(s, (-x, inner), (-y - wing, y), z)
        if s.chance(0.4):  # the inner corner is filled
            s.box("Top", (inner, -y, (z + top) / 2), (0.5, 0.5, top - z), turn=math.pi / 4, single=True)
    elif not alike:
        _end(s, (unit * s.between(0.7, 1) - x, -x), (-y, y), z, False)
    if s.chance(0.6):
        at = y - s.maybe(0.45, 0.02, 0.6 * y)
        block(s, "Panel", (-x, x), (at - 0.02, at), (s.maybe(0.65, 0.05, 0.5), z))
    if s.chance(0.4):
        reach = s.pick({x: 1, x - unit: 1})
        block(s, "Carcass", (-reach, reach), (-y, y), (z - s.between(0.05, 0.16), z))
    elif s.chance(0.2):
        block(s, "Shelf", (unit - x, x - unit), (-y - s.maybe(0.4, 0.05, 0.2), 0.05), (z - 0.1, z - 0.08))
    if s.chance(0.28):
        _hutch(s, x, (y - s.between(0.16, 0.36), y), (top, top + s.between(0.12, 1.1)))


def _wing_supports(s: Sketch, x: Span, y: Span, z: float) -> None:
    if s.chance(0.3):
        for at in ((x[0] + 0.04, y[0] + 0.04), (x[1] - 0.04, y[0] + 0.04), (x[0] + 0.04, y[1] - 0.04)):
            s.rod("Leg", (*at, 0), (*at, z), 0.05, single=True)
        return
    block(s, "Side", x, (y[0], y[0] + s.pick({0.025: 3, 0.4: 2})), (0, z))
    block(s, "Side", (x[0], x[0] + 0.025), (s.pick({y[1] - 0.06: 1, y[1] - 0.6: 1, y[0]: 1}), y[1]), (0, z))


def _end(s: Sketch, x: Span, y: Span, z: float, twin: bool) -> None:
    """What carries one end. `x` runs from the inside outwards."""
    bar = s.between(0.022, 0.07)
    outer = (x[1] - math.copysign(bar, x[1]), x[1])
    kind, middle = s.pick(_ENDS), (y[0] + s.between(0.45, 0.9) * (y[1] - y[0]))
    if kind == "drawers":
        plinth, inset = s.maybe(0.4, 0.03, 0.1), s.between(0.0, 0.05)
        block(s, "Carcass", x, (y[0], y[1] - s.maybe(0.2, 0.05, 0.25)), (plinth, z), twin=twin)
        if plinth:
            block(s, "Base", x, (y[0] + inset, y[1] - inset), (0, plinth), twin=twin)
    elif kind == "cubbies":
        cubbies(s, x, y, (0, z), s.count(1, 3), s.chance(0.6), twin)
    elif kind == "foot":
        block(s, "Leg", outer, (middle - s.between(0.04, 0.25), middle), (0, z), twin=twin)
    elif kind == "board" or (kind == "hanging" and s.chance(0.5)):
        block(s, "Side", outer, y, (0, z), twin=twin)
    else:
        for ends in ((y[0], y[0] + bar), (y[1] - bar, y[1])):
            block(s, "Leg", outer, ends, (0, z), twin=twin)
    if kind in ("loop", "foot"):
        block(s, "Runner", outer, y, (0, 0.7 * bar), twin=twin)
    if kind == "hanging":
        block(s, "Carcass", x, y, (s.between(0.12, 0.55), z), twin=twin)


def _hutch(s: Sketch, x: float, y: Span, z: Span) -> None:
    backed, split = s.chance(0.65), x * s.between(-0.6, 0.6)
    cubbies(s, (-x, x), y, z, s.count(1, 2) if z[1] - z[0] > 0.45 else 1, backed)
    if s.chance(0.5):
        cubbies(s, (split, x), y, z, s.count(1, 4), False, twin=split > 0.2 * x)
    elif s.chance(0.5):
        block(s, "Carcass", (-x, x), y, (z[1] - (z[1] - z[0]) * s.between(0.3, 0.55), z[1]))


def _table(s: Sketch) -> None:
    y, z = s.between(0.2, 0.55), s.pick({s.between(0.3, 0.5): 1, s.between(0.55, 0.8): 1.3})
    x, outline = y * (1 + s.maybe(0.65, 0.2, 1.7)), s.pick({SHARP: 3, ROUND: 1})
    thickness = s.between(0.012, 0.04) + s.maybe(0.25, 0.01, 0.07)
    s.box("Top", (0, 0, z + thickness / 2), (2 * x, 2 * y, thickness), outline=outline)
    flat, inset = 2 ** (-outline / 2), s.maybe(0.7, 0.01, 0.2 * y)
    bar = s.pick({s.between(0.012, 0.03): 1, s.between(0.03, 0.1): 3})
    deck = Deck(
        flat * x - inset * s.between(1, x / y), flat * y - inset, z, bar, s.pick({SHARP: 3, ROUND: 2})
    )
    s.pick({_aproned: 6, _open_box: 1, _turned_column: 2 * (x < 1.5 * y), _fins: 1})(s, deck)


def _aproned(s: Sketch, deck: Deck) -> None:
    x, y, z = deck.x - deck.bar / 5, deck.y - deck.bar / 5, deck.z
    supports.four_legs(s, deck, aprons=0, shelf=s.chance(0.2))
    drop = (z - s.between(0.03, 0.26 * z), z)
    if s.chance(0.6):
        rim(s, x, y, drop, s.between(0.008, 0.03))
    elif s.chance(0.6):
        block(s, "Carcass", (-x, x), (-y, y), drop)
    if s.chance(0.2):
        level = s.between(0.15, 0.8) * z
        rim(s, x, y, (level, level + 0.025), 0.02)
        for at in right_half(s.pick({0: 1, 9: 1}), x / 5):
            block(s, "Slat", (at - x / 16, at + x / 16), (-y, y), (level, level + 0.02), twin=True)


def _open_box(s: Sketch, deck: Deck) -> None:
    floor = s.maybe(0.6, 0.05, deck.z - 0.12)
    cubbies(s, (-deck.x, deck.x), (-deck.y, deck.y), (floor, deck.z), s.count(1, 2), s.chance(0.3))
    if floor:
        supports.feet(s, deck.x, deck.y, floor)


def _turned_column(s: Sketch, deck: Deck) -> None:
    foot, waist = 2 * deck.y * s.between(0.55, 1), s.between(0.04, 0.16)
    knee, shoulder = deck.z * s.between(0.05, 0.4), deck.z * s.between(0.45, 0.95)
    for low, high, below, above in (
        (0, knee, foot, waist),
        (knee, shoulder, waist, waist),
        (shoulder, deck.z, waist, waist + s.maybe(0.6, 0.05, deck.y)),
    ):
        s.rod("Column", (0, 0, low), (0, 0, high + 0.005), (below + above) / 2, section=ROUND,
              taper=(above - below) / (above + below))  # fmt: skip


def _fins(s: Sketch, deck: Deck) -> None:
    """Boards that point at the middle."""
    inner, board = s.maybe(0.6, 0.3, 0.75), s.between(0.015, 0.05)
    reach, middle = math.hypot(deck.x, deck.y), (1 + inner) / 2
    for side in (-1, 1):
        s.box("Side", (middle * deck.x, side * middle * deck.y, deck.z / 2),
              ((1 - inner) * reach, board, deck.z), turn=side * math.atan2(deck.y, deck.x))  # fmt: skip
