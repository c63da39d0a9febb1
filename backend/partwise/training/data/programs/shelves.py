"""Bookcases, cube shelves, racks and ladder shelves."""

from . import supports
from .sketch import PROUD, ROUND, SHARP, Sketch, around, right_half

_LEVELS = {1: 0.5, 2: 1.6, 3: 2, 4: 2, 5: 2.4, 6: 1.6, 7: 0.7, 8: 0.5}


def shelf(s: Sketch) -> None:
    family = s.choose("family", {"bookcase": 5, "cube": 2, "rack": 2, "ladder": 1})
    levels = s.choose("shelves", _LEVELS)
    pitch = s.between(min(0.27, 1.9 / levels), min(0.43, 2.35 / levels))
    {"bookcase": _bookcase, "cube": _cubes, "rack": _rack, "ladder": _ladder}[family](s, levels, pitch)


def _bookcase(s: Sketch, levels: int, pitch: float) -> None:
    x = s.between(0.2, 0.6) + s.maybe(0.3, 0.1, 0.5)
    columns = 1 if x < 0.42 else s.count(1 + (x > 0.58), 2 + (x > 0.58))
    _case(s, x, levels, pitch, columns, kick=s.between(0.04, 0.09), backed=s.chance(0.8))


def _cubes(s: Sketch, levels: int, pitch: float) -> None:
    columns = s.count(1 + (levels == 1), 4)
    _case(s, columns * pitch / 2 + 0.01, levels, pitch, columns, kick=0, backed=s.chance(0.25))


def _case(s: Sketch, x: float, levels: int, pitch: float, columns: int, kick: float, backed: bool) -> None:
    legs = s.choose("base", {"panels": 4, "legs": 1}) == "legs"
    y, board = s.between(0.13, 0.21) + 0.004 * levels, s.between(0.018, 0.036)
    foot = s.between(0.08, 0.18) if legs else 0
    floor = foot + (PROUD if legs or not kick else kick)
    under, lip = floor + levels * pitch, PROUD + s.maybe(0.25 * bool(kick), 0.006, 0.02)
    s.block("Top", around(x + lip), (-y - lip, y + PROUD), (under, under + board))
    s.block("Side", (x - board, x), around(y), (foot, under + 0.005))
    inner = around(x - board / 2)
    for level in range(levels):
        z = floor + level * pitch
        s.block("Shelf", inner, (PROUD - y, y - 0.008), (z, z + board))
    for at in right_half(columns - 1, (2 * x - board) / columns):
        s.block(
            "Divider",
            (at - board / 2, at + board / 2),
            (2 * PROUD - y, y - 0.012),
            (floor + 0.008, under + 0.005),
        )
    if backed:
        s.block("Back", inner, (y - 0.016, y - 0.004), (floor + PROUD, under + 0.005))
    if legs:
        supports.feet(s, x, y, floor)
    elif kick:
        s.block("Base", inner, (0.018 - y, 0.036 - y), (0, floor + 0.005))


def _rack(s: Sketch, levels: int, pitch: float) -> None:
    x, y = s.between(0.26, 0.8), s.between(0.15, 0.24)
    board, bar, floor = s.between(0.018, 0.036), s.between(0.022, 0.045), s.between(0.05, 0.14)
    section, under = s.pick({SHARP: 3, ROUND: 1}), floor + levels * pitch
    for level in range(levels):
        s.block(
            "Shelf",
            around(x - 0.006),
            around(y - 0.006),
            (floor + level * pitch, floor + level * pitch + board),
        )
    s.block("Top", around(x + 0.006), around(y + 0.006), (under, under + board))
    for side in (-1, 1):
        at = (x - bar / 2, side * (y - bar / 2))
        s.rod("Leg", (*at, 0), (*at, under + 0.005), bar, section=section)
    for side in (-1, 1) if s.chance(0.35) else ():
        reach, behind = side * (x - bar / 2), y - bar / 2 + side * 0.002
        s.rod("Stretcher", (-reach, behind, floor + board), (reach, behind, under - 0.02), 0.008, width=0.018)


def _ladder(s: Sketch, levels: int, pitch: float) -> None:
    """Its front legs lean back, so that the shelves grow shallower."""
    x, y, bar = s.between(0.25, 0.45), s.between(0.19, 0.26), s.between(0.03, 0.045)
    floor, crown = s.between(0.1, 0.22), s.between(0.1, 0.16)
    height = floor + (levels - 0.35) * pitch
    s.rod("Leg", (x, -y, 0), (x, y - crown, height), bar, width=0.024)
    s.rod("Leg", (x, y, 0), (x, y, height), bar, width=0.024)
    for level in range(levels):
        z = floor + level * pitch
        s.block("Shelf", around(x), (-y + (2 * y - crown) * z / height - bar, y + 0.008), (z, z + 0.022))
