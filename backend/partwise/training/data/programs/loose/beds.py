"""Beds on platforms and on rails, with canopies, bunks and bedside tables."""

from .. import supports
from ..sketch import ROUND, SHARP, Sketch, right_half
from .blocks import block, cubbies, rim


def bed(s: Sketch) -> None:
    x, y = s.between(0.42, 1.0), s.between(0.93, 1.1)
    ledge = s.between(0, 0.05) + s.maybe(0.25, 0.03, 0.25)
    floor = s.maybe(0.65, 0.04, 0.35)
    deck = floor + s.between(0.04 if floor else 0.1, 0.28 if floor < 0.2 else 0.14)
    top = _berth(s, x, y, ledge, floor, deck)
    wide, front = x + ledge, -y - ledge
    head = s.maybe(0.9, top + 0.08, top + 0.8)
    kind = s.pick({"boards": 6, "posts": 3, "canopy": 0.6, "bunk": 0.6 * (x < 0.7)})
    if kind == "boards":
        wings = s.maybe(0.2, 0.1, 0.55)
        _board(s, wide + wings, y, s.maybe(0.4, 0, deck), head, s.maybe(0.25, 0.05, 0.3))
        foot = s.maybe(0.5, 0, floor), s.maybe(0.35, deck, top + 0.3)
        _board(s, wide, front, *foot, -s.maybe(0.25, 0.1, 0.3))
        if s.chance(0.12):  # a head with shelves in it
            cubbies(s, (-wide, wide), (y, y + s.between(0.15, 0.35)), (0, top + 0.45), 2, True)
        if s.chance(0.15):  # the mattress lies sunk in its frame
            rim(s, wide + 0.05, y + ledge + 0.05, (floor, top - s.between(0, 0.08)), ledge + 0.05)
        if wings > 0.25:
            block(s, "Carcass", (wide, wide + wings), (y - 0.4, y), (s.maybe(0.5, 0.1, 0.3), 0.4), twin=True)
        if floor and s.chance(0.65):
            supports.feet(s, wide - s.maybe(0.3, 0.05, 0.2), y, floor)
        elif floor:
            inset = s.between(0.05, 0.3)
            block(s, "Base", (inset - wide, wide - inset), (front + inset, y - 0.05), (0, floor))
        return
    heights = (max(head, top), s.between(deck, top + 0.3)) if kind == "posts" else (s.between(1.6, 2.1),) * 2
    bar, rails, bars = s.between(0.03, 0.1), s.count(1, 3), s.pick({0: 1, s.count(4, 11): 1})
    for at, height in zip((y, front), heights, strict=True):
        s.rod("Leg", (wide, at, 0), (wide, at, height), bar, section=s.pick({SHARP: 1, ROUND: 1}))
        crest = min(height - 0.04, top + 0.6)
        for rail in range(1 if bars else rails):
            level = crest - rail * (crest - deck) / rails
            block(s, "Rail", (-wide, wide), (at - 0.012, at + 0.012), (level - 0.09 / rails, level))
        for place in right_half(bars, 2 * wide / (bars + 1)):
            s.rod("Slat", (place, at, floor), (place, at, crest - 0.02), 0.022)
    if kind == "canopy":
        rim(s, wide + 0.02, y + 0.02, (heights[0] - 0.06, heights[0]), 0.04)
    if kind == "bunk":
        _berth(s, x, y, ledge, heights[0] - 0.5, heights[0] - 0.36)


def _berth(s: Sketch, x: float, y: float, ledge: float, floor: float, deck: float) -> float:
    """A base and its bedding. Returns the height of the mattress."""
    wide = x + ledge
    if ledge < 0.05 and s.chance(0.5):
        rim(s, wide, y + ledge, (floor, deck), s.between(0.02, 0.05))
        block(s, "Panel", (-wide, wide), (-y, y), (deck - 0.04, deck - 0.02))
    else:
        block(s, "Base", (-wide, wide), (-y - ledge, y), (floor, deck))
    top = deck + s.between(0.06, 0.28) + s.maybe(0.15, 0.1, 0.2)
    block(s, "Mattress", (-x, x), (-y, y), (deck - 0.03, top), edges=s.between(0.05, 0.25))
    for row in range(s.pick({0: 3, 1: 5, 2: 2})):
        lean = s.maybe(0.6, 0.1, 1.1)
        for at in right_half(1 if x < 0.6 else 2, x):
            s.box("Pillow", (at, y - 0.22 - 0.2 * row, top + 0.03 + 0.14 * lean), (0.6, 0.4, 0.14),
                  edges=0.9, outline=0.35, lean=-lean)  # fmt: skip
    if s.chance(0.25):  # a cover that hangs over the sides
        span = (-y, y - s.between(0.4, 1.2))
        block(s, "Cushion", (-wide, wide), span, (top - 0.02, top + 0.03), edges=0.1)
        block(s, "Cushion", (wide, wide + 0.02), span, (floor + s.between(0, deck - floor), top), twin=True)
    elif s.chance(0.2):  # a rumpled duvet
        for _ in range(s.count(2, 5)):
            size = 2 * x * s.between(0.7, 1.12), s.between(0.5, 1.3), s.between(0.12, 0.3)
            s.box("Cover", (s.between(-0.06, 0.06), s.between(0.45 - y, 0.1), top - 0.02), size, edges=0.8,
                  outline=0.4, turn=s.between(-0.2, 0.2), single=True)  # fmt: skip
    return top


def _board(s: Sketch, x: float, y: float, bottom: float, top: float, lean: float) -> None:
    if top > bottom + 0.05:
        thickness = s.between(0.025, 0.1) + s.maybe(0.15, 0.05, 0.2)
        height = top - bottom
        s.box("Back", (0, y + lean * height / 2, bottom + height / 2), (2 * x, thickness, height),
              axis="y", outline=s.pick({SHARP: 4, s.between(0.2, 0.6): 1}), lean=lean)  # fmt: skip
