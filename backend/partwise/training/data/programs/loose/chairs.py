"""Chairs moulded from one curved sheet."""

import math
from itertools import pairwise

from .. import supports
from ..sketch import ROUND, Sketch
from ..supports import Deck


def moulded_chair(s: Sketch) -> None:
    x, y, z = s.between(0.2, 0.33), s.between(0.2, 0.3), s.between(0.33, 0.5) + s.maybe(0.1, 0.1, 0.3)
    sheet = s.between(0.008, 0.025) + s.maybe(0.5, 0.01, 0.07)
    s.pick({_profile: 3, _bucket: 2})(s, x, y, z, sheet)
    bases: dict[supports.Support, float] = {
        supports.four_legs: 4, supports.sled: 2, supports.cantilever: 2,
        supports.casters: 3, supports.star: 1.0, supports.pedestal: 1,
    }  # fmt: skip
    s.pick(bases)(s, Deck(0.85 * x, 0.8 * y, z - sheet / 2, s.between(0.012, 0.04), ROUND))


def _profile(s: Sketch, x: float, y: float, z: float, sheet: float) -> None:
    """A strip that runs from the knees, along the seat and up the back."""
    dip, lean, height = s.between(0, 0.06), s.between(0.03, 0.5), s.between(0.3, 0.8)
    path = [(-y - 0.04, z + dip - s.between(0.01, 0.08)), (0.04 - y, z + dip), (y - 0.07, z), (y, z + 0.06)]
    for _ in range(3):
        lean += s.between(-0.12, 0.16)
        path.append((path[-1][0] + math.sin(lean) * height / 3, path[-1][1] + math.cos(lean) * height / 3))
    narrowing, gap = s.maybe(0.5, 0.02, 0.1), s.pick({None: 3, 3: 1})
    for index, (start, end) in enumerate(pairwise(path)):
        width = 2 * x * (0.2 if index == gap else 1 - narrowing * max(index - 2, 0))
        across = (0, start[1] - end[1], end[0] - start[0])
        s.rod("Back", (0, *start), (0, *end), sheet, width=width, towards=across)
    if s.chance(0.45):
        bar, elbow = s.between(0.018, 0.04), z + s.between(0.17, 0.26)
        loop = [
            (x, -0.5 * y, z),
            (x + 0.03, -0.7 * y, elbow),
            (x, path[4][0], elbow + s.between(-0.02, 0.04)),
        ]
        for first, last in pairwise(loop):
            s.rod("Arm", first, last, bar, section=ROUND, towards=(1, 0, 0))


def _bucket(s: Sketch, x: float, y: float, z: float, sheet: float) -> None:
    """Staves around a seat, which fall from the back to the arms."""
    cushion = sheet + s.maybe(0.5, 0.03, 0.3 * z)
    s.box("Seat", (0, 0, z - sheet + cushion / 2), (2 * x, 2 * y, cushion), outline=0.75, edges=0.4)
    back, arm = s.between(0.22, 0.75), s.between(0.06, 0.28)
    sweep, flare, fall = s.between(1.2, 2.3), s.between(0, 0.45), s.between(1.2, 5)
    for stave in range(9):
        angle = sweep * stave / 8
        height = cushion + arm + (back - arm) * math.exp(-((1.5 * stave / 8) ** fall))
        out = math.sin(angle), math.cos(angle)
        foot = (0.97 * x * out[0], 0.97 * y * out[1], z - sheet)
        head = (foot[0] + flare * height * out[0], foot[1] + flare * height * out[1], foot[2] + height)
        s.rod("Back", foot, head, sheet, width=(x + flare * height) * sweep / 6.5, towards=(*out, 0),
              bend=-0.3 * flare)  # fmt: skip
