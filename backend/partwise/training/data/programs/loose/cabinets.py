"""Chests and bedside tables as blocks: with mouldings, bowed fronts, open bays or a mirror."""

from .. import supports
from ..sketch import SHARP, Sketch
from ..supports import Deck
from .blocks import block, cubbies


def cabinet(s: Sketch) -> None:
    x, y = s.pick({s.between(0.18, 0.36): 1, s.between(0.36, 0.95): 1.3}), s.between(0.17, 0.3)
    height = s.between(0.38, 0.8) if x < 0.36 and s.chance(0.75) else s.between(0.6, 1.45)
    floor = s.maybe(0.6, 0.02, 0.15) + s.maybe(0.25, 0.1, 0.5) * height
    lip, outline = s.maybe(0.65, 0.005, 0.04), s.pick({SHARP: 5, s.between(0.1, 0.4): 1})
    s.box("Top", (0, 0, height), (2 * (x + lip), 2 * (y + lip), s.between(0.015, 0.05)), outline=outline)
    bay = s.maybe(0.35, 0.3, 0.75) * (height - floor)
    closed = (floor + bay, height) if s.chance(0.6) else (floor, height - bay)
    s.box("Carcass", (0, 0, sum(closed) / 2), (2 * x, 2 * y, closed[1] - closed[0]), outline=outline)
    if bay:
        block(s, "Shelf", (-x, x), (-y, y), (floor, floor + 0.02))
        cubbies(s, (0.01 - x, x - 0.01), (-y, y), (floor, height), 1, s.chance(0.7))
    if floor > 0.16:
        supports.four_legs(s, Deck(x, y, floor, s.between(0.025, 0.06), SHARP), 0, s.chance(0.35))
    elif floor:
        supports.feet(s, x, y, floor)
    elif s.chance(0.4):
        block(s, "Base", (-x - lip, x + lip), (-y - lip, y), (0, s.between(0.05, 0.12)))
    if x > 0.36 and s.chance(0.15):
        half = x * s.between(0.5, 1)
        block(s, "Back", (-half, half), (y - 0.03, y), (height, height + s.between(0.08, 0.9)))
