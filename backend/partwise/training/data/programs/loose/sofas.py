"""Sofas that turn corners, that curve, or whose arms and back lean out."""

import math

from .. import supports
from ..sketch import ROUND, Sketch, right_half
from .blocks import block


def sofa(s: Sketch) -> None:
    s.pick({_sectional: 5, _leaning: 4, _curved: 1})(s)


def _leaning(s: Sketch) -> None:
    x, y, seat = s.between(0.55, 1.35), s.between(0.33, 0.55), s.between(0.3, 0.48)
    floor, edges = min(s.maybe(0.75, 0.02, 0.32), seat - 0.08), s.between(0.05, 0.5)
    block(s, "Base", (-x, x), (-y, y), (floor, seat), edges / 2)
    height, wall = s.between(0.22, 0.62) + seat - floor, s.between(0.06, 0.3)
    lean = s.maybe(0.75, 0.05, 0.45)
    s.box("Back", (0, y - wall / 2 + lean * height / 3, floor + height / 2), (2 * x, wall, height), axis="y",
          edges=edges, outline=s.between(0.05, 0.6), lean=lean)  # fmt: skip
    count, thick = s.count(2, 4), s.maybe(0.5, 0.1, 0.25)
    for at in right_half(count, 2 * x / count) if thick else ():
        rise = height - seat + floor + 0.08
        s.box("Cushion", (at, y - wall - thick / 4, seat + rise / 2 - 0.02), (2 * x / count, thick, rise),
              edges=0.45, lean=lean + 0.1)  # fmt: skip
    elbow, arm = seat + s.between(0.04, 0.32), s.between(0.05, 0.34)
    kind = s.pick({"flared": 4, "roll": 2, "open": 2, "none": 1.5})
    if kind == "flared":
        s.rod("Arm", (x, 0, floor), (x + s.maybe(0.6, 0.03, 0.2), 0, elbow), 2 * y * s.between(0.75, 1),
              width=arm, ends=edges, section=edges / 2, taper=s.between(-0.1, 0.1))  # fmt: skip
    elif kind == "roll":
        block(s, "Arm", (x - 0.05, x + arm / 2), (-y, y), (floor, elbow - 0.05), twin=True)
        s.rod("Arm", (x + arm / 3, -y, elbow - 0.06), (x + arm / 3, y, elbow - 0.06), 0.08 + arm / 2,
              section=ROUND, towards=supports.UP)  # fmt: skip
    elif kind == "open":
        bar = s.between(0.02, 0.09)
        block(s, "Arm", (x, x + 1.3 * bar), (-y, y), (elbow + 0.05, elbow + 0.05 + bar), twin=True)
        for at in (-y, y - bar):
            block(s, "Leg", (x - 0.01, x + bar), (at, at + bar), (0, elbow + 0.06), twin=True)
    if floor and kind != "open":
        supports.feet(s, x - s.maybe(0.3, 0.05, 0.3), y, floor + 0.02)


def _curved(s: Sketch) -> None:
    """Segments along an arc that opens to the front."""
    radius, length, depth = s.between(1.2, 3.5), s.between(1.6, 3.2), s.between(0.65, 0.95)
    floor, seat, wall = s.maybe(0.5, 0.03, 0.15), s.between(0.36, 0.46), s.between(0.1, 0.28)
    top, fall, edges = seat + s.between(0.25, 0.45), s.maybe(0.5, 0.05, 0.2), s.between(0.1, 0.4)
    step = length / radius / 7
    for angle in right_half(7, step):
        crest = top - fall * (angle / step / 3) ** 2
        rings = ("Base", radius - depth / 2, depth, seat), ("Back", radius, wall, crest)
        for role, reach, thick, high in rings:
            centre = reach * math.sin(angle), reach * math.cos(angle) - radius, (floor + high) / 2
            s.box(role, centre, (1.15 * step * radius, thick, high - floor), axis="x", edges=0.1,
                  outline=edges, turn=-angle)  # fmt: skip
    for reach in (radius - depth + 0.1, radius) if floor else ():
        at = reach * math.sin(3 * step), reach * math.cos(3 * step) - radius
        s.rod("Leg", (*at, 0), (*at, floor + 0.03), 0.05)


def _sectional(s: Sketch) -> None:
    x, depth = s.between(0.7, 1.9), s.between(0.7, 1.05)
    floor, seat, wall = s.maybe(0.6, 0.02, 0.2), s.between(0.34, 0.48), s.between(0.08, 0.32)
    top, edges = seat + s.between(0.22, 0.5), s.between(0.05, 0.25)
    low, high = (floor, seat), (floor, top)
    block(s, "Base", (-x, x), (-depth, 0), low, edges / 2)
    block(s, "Back", (-x, x), (-wall, 0), high, edges)
    arm, width = (floor, min(top, seat + s.between(0.05, 0.35))), s.between(0.06, 0.3)
    for side, turns in ((1, 0.6 * (x > 1)), (-1, 0.2 * (x > 1.4))):
        end = -depth - s.maybe(turns, 0.4, 1.9)
        span, outer = (side * (x - depth), side * x), (side * (x - wall), side * x)
        if end < -depth:
            block(s, "Base", span, (end, 0), low, edges / 2)
        if end < -depth and s.chance(0.7):
            block(s, "Back", outer, (end + s.maybe(0.3, 0.2, 0.6), 0), high, edges)
            if s.chance(0.5):
                block(s, "Arm", span, (end, end + width), arm, edges)
        elif width < 0.27:
            block(s, "Arm", (side * (x - width), side * x), (-depth, 0), arm, edges)
        for y in (-0.08, end + 0.08) if floor else ():
            s.rod("Leg", (side * (x - 0.08), y, 0), (side * (x - 0.08), y, floor + 0.02), 0.05, single=True)
    for _ in range(s.pick({0: 1, s.count(2, 6): 1})):
        size = s.between(0.35, 0.55)
        s.box("Pillow", (s.between(0.3 - x, x - 0.3), -wall - 0.08, seat + 0.4 * size), (size, 0.15, size),
              axis="y", edges=ROUND, outline=0.35, lean=0.3, turn=s.between(-0.3, 0.3),
              single=True)  # fmt: skip
