"""Beds, with the foot end to the front."""

from . import supports
from .sketch import ROUND, SHARP, Sketch, right_half


def bed(s: Sketch) -> None:
    x, y = s.pick({0.45: 1, 0.7: 2.2}) + s.between(0, 0.25), s.between(0.97, 1.1)
    floor = s.maybe(0.7, 0.06, 0.24)
    deck, rim = (
        floor + s.between(0.1, 0.22) + 0.08 * (not floor),
        s.between(0.01, 0.05) + s.maybe(0.15, 0.05, 0.14),
    )
    s.box("Base", (0, 0, (floor + deck) / 2), (2 * (x + rim), 2 * y + 0.04, deck - floor))
    thickness = s.between(0.16, 0.28)
    top = deck + thickness - 0.04
    s.box("Mattress", (0, 0, top - thickness / 2), (2 * x, 2 * y, thickness), edges=s.between(0.15, 0.4),
          outline=s.between(0.06, 0.16))  # fmt: skip
    if s.chance(0.8):
        count, lean = 1 if x < 0.62 else 2, s.maybe(0.5, 0.15, 0.7)
        width = min(s.between(0.55, 0.72), 1.9 * x / count)
        for at in right_half(count, x):
            s.box("Pillow", (at, y - 0.24, top + 0.035 + 0.14 * lean), (width, 0.42, 0.14),
                  edges=0.9, outline=0.35, lean=-lean)  # fmt: skip
    head = top + s.between(0.2, 0.75)
    foot = s.maybe(0.45, top - 0.06, min(top + 0.3, head))
    ends = [(y + 0.03, head), (-y - 0.03, foot)]
    if s.chance(0.4):
        _posted_ends(s, x + rim, ends, deck)
        return
    board, edges = s.between(0.035, 0.1), s.pick({SHARP: 2, s.between(0.1, 0.3): 1})
    for at, height in ends:
        if height:
            s.box("Panel", (0, at, (floor + height) / 2), (2 * (x + rim) + 0.03, board, height - floor),
                  axis="y", edges=0.1, outline=edges)  # fmt: skip
    if floor:
        supports.feet(s, x + rim, y + 0.02, floor)


def _posted_ends(s: Sketch, x: float, ends: list[tuple[float, float]], deck: float) -> None:
    bar, section, barred = s.between(0.045, 0.08), s.pick({SHARP: 2, ROUND: 1}), s.chance(0.5)
    finial = s.between(0.0, 0.1)
    for y, height in ends:
        s.rod("Leg", (x, y, 0), (x, y, height + finial if height else deck), bar, section=section)
        if not height:
            continue
        if not barred:
            s.box("Panel", (0, y, (deck + height) / 2 - 0.04), (2 * x, 0.03, height - deck + 0.04), axis="y")
            continue
        s.box("Rail", (0, y, height - 0.04), (2 * x, 0.035, 0.06), axis="x", outline=section)
        for at in right_half(6, 2 * x / 7):
            s.rod("Slat", (at, y, deck - 0.06), (at, y, height - 0.04), 0.026,
                  width=0.026 if section == ROUND else 0.07, section=section)  # fmt: skip
