"""What chairs, stools, benches and tables stand on. Each support fills the space under a Deck."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from .sketch import ROUND, SHARP, Sketch, Vector, mix

SIDEWAYS, UP = (1, 0, 0), (0, 0, 1)


@dataclass(frozen=True)
class Deck:
    """The underside of a seat or a top: supports may reach it within +-x and +-y, at height z."""

    x: float
    y: float
    z: float
    bar: float  # the thickness of legs and posts
    section: float  # their roundness


def four_legs(s: Sketch, deck: Deck, aprons: float = 0.6, shelf: float = 0.0) -> None:
    """Straight, splayed or curved legs, with the chances of aprons and a low shelf as given."""
    stance = s.pick(
        {"straight": 5, "raked": 1.5 if deck.z < 0.55 else 0, "splayed": 2 - (deck.x > 0.4), "bowed": 0.6}
    )
    x, y, bar = deck.x - deck.bar / 2, deck.y - deck.bar / 2, deck.bar
    spread = deck.z * s.between(0.07, 0.26 if deck.z < 0.55 else 0.2) if stance in ("splayed", "bowed") else 0
    rake = deck.z * s.between(0.1, 0.22) if stance == "raked" else 0
    inset = min(spread * s.between(0.2, 0.9), 0.3 * min(x, y))
    taper = s.maybe(0.5, 0.12, 0.33) if bar > 0.027 else 0
    bend = s.pick({-1: 1, 1: 1}) * s.between(0.05, 0.11) if stance == "bowed" else 0
    x, y = x - inset, y - inset
    front = (x + spread, -y - spread, 0), (x, -y, deck.z + 0.008)
    rear = (x + spread, y + spread + rake, 0), (x, y, deck.z + 0.008)
    for (foot, hip), side in ((front, -1), (rear, 1)):
        towards = (1, side, 0) if bend else (0, 1, 0)
        curve = bend or (0.08 if rake and side > 0 else 0)
        s.rod("Leg", foot, hip, bar / (1 + taper), section=deck.section, taper=taper, bend=curve,
              towards=towards)  # fmt: skip
    if s.chance(aprons):
        height, board = s.between(0.035, 0.05 + 0.08 * deck.z), min(0.022, 0.7 * bar)
        level = deck.z - height / 2 + 0.003
        for side in (-1, 1):
            s.box("Apron", (0, side * y, level), (2 * x, board, height), axis="x")
        s.box("Apron", (x, 0, level), (board, 2 * y, height), axis="y")
    if bend:
        return
    if s.chance(shelf):
        right, rear_y, level = mix(*rear, s.between(0.2, 0.45))
        s.box("Shelf", (0, 0, level), (2 * right + bar / 3, 2 * rear_y + bar / 3, 0.02))
    elif deck.z > 0.55 > 2 * deck.x or s.chance(0.4 if deck.z < 0.55 else 0.25):
        _stretchers(s, deck, front, rear)


def _stretchers(s: Sketch, deck: Deck, front: tuple[Vector, Vector], rear: tuple[Vector, Vector]) -> None:
    pattern = s.pick({"ring": 3, "h": 2, "sides": 1})
    level, bar = s.between(0.2, 0.48), max(0.014, deck.bar * s.between(0.42, 0.6))
    ahead, behind = mix(*front, level), mix(*rear, level)
    s.rod("Stretcher", ahead, behind, bar, section=deck.section, towards=UP)
    lift = s.maybe(0.5, 0.08, 0.16)
    crossings = {
        "ring": [mix(*front, level + lift), mix(*rear, level + lift)],
        "h": [mix(ahead, behind, 0.5)],
        "sides": [],
    }
    for x, y, z in crossings[pattern]:
        s.rod("Stretcher", (-x, y, z), (x, y, z), bar, section=deck.section)


def sled(s: Sketch, deck: Deck) -> None:
    """A loop on either side, closed along the floor."""
    bar = min(deck.bar, s.between(0.02, 0.045))
    x, y, flare = deck.x - bar / 2, deck.y - bar / 2, s.maybe(0.5, 0.02, 0.11)
    for side in (-1, 1):
        foot, hip = (x, side * (y + flare), bar / 3), (x, side * y, deck.z + 0.008)
        s.rod("Leg", foot, hip, bar, section=deck.section)
    _runner(s, x, y + flare + bar / 2, bar, deck.section)
    s.box("Apron", (x, 0, deck.z - bar / 2 + 0.003), (bar, 2 * y, bar), axis="y")
    if s.chance(0.35):
        s.rod("Stretcher", (-x, 0, bar / 2), (x, 0, bar / 2), bar, section=deck.section)


def cantilever(s: Sketch, deck: Deck, side: int = -1) -> None:
    """Two legs at one end of their runners: the front (-1), the back (1) or the middle (0)."""
    bar = min(max(deck.bar, 0.024), 0.05)
    x, y = deck.x - bar / 2, deck.y - bar / 2
    depth = bar if side < 0 else bar * s.between(1, 2.2)
    at = side * (y - (depth - bar) / 2)
    s.rod("Leg", (x, at, bar / 3), (x, at, deck.z + 0.008), depth, width=bar, section=deck.section)
    _runner(s, x, deck.y, bar, deck.section)
    s.box("Apron", (x, 0, deck.z - bar / 2 + 0.003), (bar, 2 * y, bar), axis="y")
    at, level = (y, bar / 2) if side < 0 else (at, deck.z * s.between(0.2, 0.8))
    s.rod("Stretcher", (-x, at, level), (x, at, level), bar, section=deck.section)


def trestle(s: Sketch, deck: Deck) -> None:
    cantilever(s, deck, side=s.pick({0: 2, 1: 1}))


def _runner(s: Sketch, x: float, reach: float, bar: float, section: float) -> None:
    s.rod("Runner", (x, -reach, bar / 2), (x, reach, bar / 2), bar, section=section, towards=UP)


def rockers(s: Sketch, deck: Deck) -> None:
    x, y, bar = deck.x - deck.bar / 2, deck.y - deck.bar / 2, deck.bar
    reach, bend, middle = y + s.between(0.15, 0.22), s.between(0.14, 0.22), 0.05
    for at in (-y, y):
        rise = bend * (at - middle) ** 2 / reach + 0.018
        s.rod("Leg", (x, at, rise), (x, at, deck.z + 0.008), bar, section=deck.section)
    tip = 0.018 + bend * reach
    s.rod("Runner", (x, middle - reach, tip), (x, middle + reach, tip), 0.036, width=bar,
          bend=bend, towards=UP)  # fmt: skip
    for at in (-y, y):
        s.rod("Stretcher", (-x, at, deck.z / 2), (x, at, deck.z / 2), bar / 2, section=deck.section)


def crossed_legs(s: Sketch, deck: Deck) -> None:
    """An X on either side, as on folding chairs and picnic tables."""
    bar = min(deck.bar, 0.06)
    x, y = deck.x - bar / 2, deck.y - bar / 2
    for side in (-1, 1):
        foot, hip = (x, side * (y + 0.03), bar / 4), (x, -side * y, deck.z - bar / 8)
        s.rod("Leg", foot, hip, bar, section=deck.section)
    s.box("Apron", (x, 0, deck.z - bar / 2 + 0.003), (bar, 2 * deck.y, bar), axis="y")
    s.rod("Stretcher", (-x, 0, deck.z / 2), (x, 0, deck.z / 2), 0.7 * bar, section=deck.section)


def slabs(s: Sketch, deck: Deck, shelf: float = 0.3) -> None:
    """A board at either end."""
    board = s.between(0.02, 0.06)
    x = deck.x - board / 2
    s.box("Side", (x, 0, deck.z / 2 + 0.002), (board, 2 * deck.y, deck.z + 0.004))
    if s.chance(shelf):
        s.box("Shelf", (0, 0, deck.z * s.between(0.12, 0.55)), (2 * x, 1.9 * deck.y, 0.022))
    elif s.chance(0.7):
        height, at = deck.z * s.between(0.2, 0.75), s.pick({0.0: 1, deck.y - 0.03: 2})
        s.box("Panel", (0, at, deck.z - height / 2), (2 * x, 0.02, height))


def pedestal(s: Sketch, deck: Deck) -> None:
    """A column on a disc or a plate."""
    height, cone = s.between(0.018, 0.045), s.maybe(0.5, 0.1, 0.4)
    radius = min(deck.x, deck.y) * s.between(0.95, 1.2) if deck.x < 0.3 else deck.y * s.between(0.6, 0.95)
    outline = s.pick({ROUND: 3, SHARP: 1})
    length = max(radius, 0.55 * deck.x)
    size = (2 * length / (1 + cone), 2 * radius / (1 + cone), height)
    s.box("Base", (0, 0, height / 2), size, outline=outline, taper=(-cone, -cone))
    thickness = s.between(0.045, 0.06 + 0.25 * deck.y)
    s.rod("Column", (0, 0, height / 2), (0, 0, deck.z + 0.008), thickness, section=outline,
          taper=-s.maybe(0.3, 0.1, 0.3))  # fmt: skip


def star(s: Sketch, deck: Deck, casters: float = 0.0) -> None:
    """A column on three to five spokes."""
    wheel = s.maybe(casters, 0.045, 0.062)
    spokes = 5 if wheel else s.pick({3: 1 if deck.x > 0.3 else 0, 4: 3, 5: 1})
    reach = s.between(0.26, 0.4) if deck.y < 0.3 else deck.y * s.between(0.9, 1.15)
    bar, section = s.between(0.026, 0.045), s.pick({0.3: 1, ROUND: 1})
    tip = wheel + 0.4 * bar
    hub = tip + (s.between(0.01, 0.07) if wheel else s.between(0.0, 0.35 * deck.z))
    column = s.between(0.042, 0.06 if wheel else 0.09)
    s.rod("Column", (0, 0, max(hub - bar, 0)), (0, 0, deck.z + 0.008), column, section=ROUND)
    arch = -0.9 * (hub - tip) / reach * s.between(0, 0.5)
    for x, y in _spokes(spokes, reach):
        s.rod("Spoke", (0, 0, hub), (x, y, tip), bar, section=section, taper=-0.15, bend=arch,
              towards=UP)  # fmt: skip
        if wheel:
            s.box("Caster", (0.94 * x, 0.94 * y, wheel / 2 + 0.001), (0.04, wheel, wheel + 0.002),
                  axis="x", edges=0.4, outline=ROUND)  # fmt: skip
    if wheel:
        s.box("Base", (0, 0, deck.z - 0.018), (0.18, 0.22, 0.044), edges=0.2)


def swivel(s: Sketch, deck: Deck) -> None:
    star(s, deck, casters=0.8)


def three_legs(s: Sketch, deck: Deck) -> None:
    reach = 1.25 * min(deck.x, deck.y) - deck.bar
    spread, taper = 1 + s.between(0.1, 0.35), s.maybe(0.6, 0.1, 0.3)
    for x, y in _spokes(3, 0.9 * reach):
        s.rod("Leg", (x * spread, y * spread, 0), (x, y, deck.z + 0.008), deck.bar,
              section=deck.section, taper=taper, towards=(x, y, 0))  # fmt: skip


def _spokes(count: int, reach: float) -> Iterator[tuple[float, float]]:
    """The ends with x >= 0 of evenly spread spokes."""
    for index in range((count + 1) // 2):
        angle = math.pi * (2 * index + 1 - count % 2) / count
        yield reach * math.sin(angle), reach * math.cos(angle)


def feet(s: Sketch, x: float, y: float, height: float, middle: float = 0.0) -> None:
    """Short legs under a sofa, a bed or a cabinet that spans +-x and `middle` +-y."""
    bar, section = s.between(0.035, 0.07), s.pick({SHARP: 1, ROUND: 1})
    taper, inset = s.maybe(0.5, 0.15, 0.35), bar / 2 + s.between(0.01, 0.04)
    for side in (-1, 1):
        at = (x - inset, middle + side * (y - inset))
        s.rod("Leg", (*at, 0), (*at, height + 0.015), bar, section=section, taper=taper)
