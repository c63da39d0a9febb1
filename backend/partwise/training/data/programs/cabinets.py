"""Cabinets: hollow cases of boards, closed by doors and drawers."""

from dataclasses import dataclass
from itertools import pairwise

from . import fronts, supports
from .fronts import GAP, SLAB, Face, cells
from .sketch import PROUD, Sketch, Span, around

_DRAWERS = {0: 3.0, 1: 1.5, 2: 2, 3: 2, 4: 1.3, 5: 1, 6: 1.3, 8: 0.6}
_DOORS = {0: 3.0, 1: 1.2, 2: 3, 3: 1.5, 4: 1.2}
_BOARD = 0.018  # of shelves and dividers


@dataclass(frozen=True)
class _Case:
    x: float  # half the width, to the middle of a side
    y: float  # half the depth
    face: Face
    across: Span  # what the fronts cover
    up: Span


def cabinet(s: Sketch) -> None:
    families = {
        "nightstand": 2,
        "chest": 2,
        "sideboard": 2.5,
        "tv unit": 1.3,
        "cupboard": 1.2,
        "wardrobe": 1.8,
    }
    family = s.choose("family", families)
    doors, drawers = s.choose("doors", _DOORS), s.choose("drawers", _DRAWERS)
    stacked = family in ("sideboard", "tv unit") and doors == 2 and (drawers > 1 or family == "tv unit")
    columns = 2 if drawers > 5 or (drawers == 4 and s.chance(0.3)) else 1
    bays = doors + stacked if doors else drawers if family == "tv unit" else columns
    case = _case(s, *_size(s, family, bays, drawers // columns))
    if stacked:
        _stack_between_doors(s, case, drawers)
    elif doors:
        _band_and_doors(s, case, drawers, doors, low=family == "wardrobe")
    elif family == "tv unit" or drawers == 1:
        _drawers_and_niche(s, case, drawers, low=family == "tv unit")
    else:
        fronts.drawers(s, case.face, case.across, case.up, columns, drawers // columns)
        _shelves(s, case, _joints(case.up, drawers // columns))
        _dividers(s, case, _joints(case.across, columns), case.up)


def _size(s: Sketch, family: str, bays: int, rows: int) -> tuple[float, float, float]:
    if family == "nightstand":
        return s.between(0.36, 0.62), s.between(0.32, 0.46), s.between(0.42 + 0.03 * rows, 0.68)
    if family == "chest":
        width = s.between(0.5, 1.1) if bays == 1 else s.between(1.0, 1.7)
        return width, s.between(0.38, 0.55), 0.16 + max(rows, 2.5) * s.between(0.17, 0.26)
    if family == "sideboard":
        return 0.2 + bays * s.between(0.38, 0.56), s.between(0.36, 0.52), s.between(0.62, 0.95)
    if family == "tv unit":
        return 0.5 + bays * s.between(0.3, 0.48), s.between(0.33, 0.48), s.between(0.4, 0.62)
    if family == "cupboard":
        return bays * s.between(0.36, 0.52) + 0.06, s.between(0.3, 0.52), s.between(0.72, 1.65)
    return bays * s.between(0.42, 0.58) + 0.04, s.between(0.5, 0.64), s.between(1.75, 2.35)


def _case(s: Sketch, width: float, depth: float, height: float) -> _Case:
    """Top, sides, bottom, back, and legs or a plinth. Fronts lie inside the boards or over their edges."""
    x, y, board, inset = width / 2, depth / 2, s.between(0.018, 0.03), s.chance(0.5)
    legs = s.choose("base", {"legs": 1.3 if height < 1.3 else 0.5, "plinth": 1}) == "legs"
    floor = (
        s.between(0.06, min(0.24, 0.4 * height) if height < 1.3 else 0.14) if legs else s.between(0.04, 0.1)
    )
    under, lip = height - s.between(board, 0.034), PROUD + s.maybe(0.45, 0.006, 0.022)
    front = -y if inset else -y + SLAB
    s.block("Top", around(x + lip), (-y - lip, y + PROUD), (under, height))
    s.block("Side", (x - board, x), (front, y), (floor, under + 0.005))
    s.block(
        "Bottom",
        around(x - board / 2),
        (front + inset * PROUD, y - PROUD),
        (floor + PROUD, floor + PROUD + board),
    )
    s.block("Back", around(x - board / 2), (y - 0.018, y - 2 * PROUD), (floor + 0.01, under + 0.005))
    if legs:
        supports.feet(s, x, y - 0.01, floor + PROUD)
    else:
        s.block(
            "Base",
            around(x - s.between(0.006, 0.035)),
            (-y + s.between(0.025, 0.06), y - 0.012),
            (0, floor + 0.01),
        )
    reach, bottom = (
        (x - board - GAP, floor + PROUD + board + GAP) if inset else (x - PROUD, floor + 2 * PROUD)
    )
    face = Face.drawn(s, -y + SLAB + inset * 0.002)
    return _Case(x - board / 2, y, face, around(reach), (bottom, under - GAP))


def _joints(span: Span, count: int) -> list[float]:
    return [(first[1] + second[0]) / 2 for first, second in pairwise(cells(span, count))]


def _shelves(s: Sketch, case: _Case, levels: list[float]) -> None:
    for level in sorted(levels):
        s.block(
            "Shelf", around(case.x), (case.face.y, case.y - 0.012), (level - _BOARD / 2, level + _BOARD / 2)
        )


def _dividers(s: Sketch, case: _Case, places: list[float], z: Span) -> None:
    for x in (x for x in places if x > -GAP):
        s.block(
            "Divider",
            (x - _BOARD / 2, x + _BOARD / 2),
            (case.face.y - 0.0025, case.y - 0.012),
            (z[0] - 0.008, z[1] + 0.008),
        )


def _stack_between_doors(s: Sketch, case: _Case, drawers: int) -> None:
    """Without drawers, the middle stays open."""
    middle = case.across[1] * s.between(0.3, 0.42)
    fronts.doors(s, case.face, (middle + GAP / 2, case.across[1]), case.up, 1)
    rows, stack = max(drawers, 2), case.up if drawers > 1 else cells(case.up, 2)[0]
    if drawers:
        fronts.drawers(s, case.face, around(middle - GAP / 2), stack, 1, drawers)
    _shelves(s, case, _joints(case.up, rows))
    _dividers(s, case, [middle], case.up)


def _band_and_doors(s: Sketch, case: _Case, drawers: int, doors: int, low: bool) -> None:
    """The drawers lie in a band above the doors or, if it is `low`, beneath them."""
    (bottom, top), levels = case.up, []
    opening = case.up
    if drawers:
        columns = drawers if 2 * case.x / drawers > 0.3 else 2 if drawers == 4 else 1
        rows = drawers // columns
        height = rows * (s.between(0.17, 0.25) if low else min(s.between(0.12, 0.18), 0.33 * (top - bottom)))
        joint = bottom + height if low else top - height
        lower, upper = (bottom, joint - GAP / 2), (joint + GAP / 2, top)
        band, opening = (lower, upper) if low else (upper, lower)
        fronts.drawers(s, case.face, case.across, band, columns, rows)
        levels = [joint, *_joints(band, rows)]
    fronts.doors(s, case.face, case.across, opening, doors)
    inside = [top - 0.32] if low else _joints(opening, max(round((opening[1] - opening[0]) / 0.33), 2))
    _shelves(s, case, levels + inside)
    _dividers(s, case, _joints(case.across, {3: 3, 4: 2}.get(doors, 1)), opening)


def _drawers_and_niche(s: Sketch, case: _Case, drawers: int, low: bool) -> None:
    bottom, top = case.up
    joint = bottom + (top - bottom) * s.between(0.48, 0.62)
    fronts.drawers(s, case.face, case.across, (bottom, joint) if low else (joint, top), drawers, 1)
    _shelves(s, case, [joint])
    _dividers(s, case, _joints(case.across, drawers), case.up)
