"""What chairs, stools, benches and tables stand on. Each support fills the space under a Deck."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .sketch import PROUD, ROUND, SHARP, Sketch, Vector, around, mix

SIDEWAYS, UP = (1, 0, 0), (0, 0, 1)
_TENON = 0.005  # how far a support reaches into what it carries


@dataclass(frozen=True)
class Deck:
    """The underside of a seat or a top: supports may reach it within +-x and +-y, at height z."""

    x: float
    y: float
    z: float
    bar: float  # the thickness of legs and posts
    section: float  # their roundness
    slope: float = 0  # by which it falls to the rear
    narrowing: float = 0  # the share by which it is narrower at the rear, and wider in front

    def hip(self, x: float, y: float) -> tuple[float, float, float]:
        """Where a leg ends."""
        return x, y, self.z - self.slope * y + _TENON


Support = Callable[[Sketch, Deck], None]


def four_legs(
    s: Sketch,
    deck: Deck,
    aprons: float = 0.7,
    shelf: bool = False,
    stance: str = "",
    stretchers: float = 0.18,
) -> None:
    """Straight, raked, splayed or bowed legs, with the chances of aprons and stretchers as given."""
    low = deck.z < 0.55
    stance = stance or s.pick(
        {"straight": 3, "raked": 6 * (low and deck.x < 0.3 and not shelf), "splayed": 2 - (deck.x > 0.4),
         "bowed": 0.6 * (not shelf)}
    )  # fmt: skip
    x, y, bar = deck.x - deck.bar / 2, deck.y - deck.bar / 2, deck.bar
    spread = deck.z * s.between(0.05, 0.24 if low else 0.16) if stance in ("splayed", "bowed") else 0
    rake = deck.z * s.between(0.08, 0.36) if stance == "raked" else 0
    inset = min(spread * s.between(0.1, 0.9), 0.35 * min(x, y))
    taper = s.maybe(0.5, 0.12, 0.33) if bar > 0.027 else 0
    bend = s.pick({-1: 1, 1: 1}) * s.between(0.05, 0.11) if stance == "bowed" else 0
    x, y = x - inset, y - inset
    stride = spread * s.between(0.6, 2) if deck.x < 0.35 else spread  # to the front and the rear
    ahead, behind = x * (1 + 0.8 * deck.narrowing), x * (1 - deck.narrowing)
    front = (ahead + spread, -y - stride - rake * s.maybe(0.5, 0.2, 0.6), 0), deck.hip(ahead, -y)
    rear = (behind + spread, y + stride + rake, 0), deck.hip(behind, y)
    for (foot, hip), side in ((front, -1), (rear, 1)):
        towards = (1, side, 0) if bend else (0, 1, 0)
        curve = bend or (0.08 if rake and side > 0 else 0)
        s.rod("Leg", foot, hip, bar / (1 + taper), section=deck.section, taper=taper, bend=curve,
              towards=towards)  # fmt: skip
    if s.chance(aprons) and not deck.slope:
        height, board = s.between(0.035, 0.05 + 0.08 * min(deck.z, 0.75)), min(0.022, 0.6 * bar)
        level = deck.z - height / 2 + PROUD
        for half, at in ((ahead, -y), (behind, y)):
            s.box("Apron", (0, at, level), (2 * half, board, height), axis="x")
        s.box("Apron", ((ahead + behind) / 2, 0, level), (board, 2 * y, height), axis="y",
              turn=math.atan2(ahead - behind, 2 * y))  # fmt: skip
    if shelf:
        right, rear_y, level = mix(*rear, s.between(0.2, 0.4))
        s.box("Shelf", (0, 0, level), (2 * right + bar / 4, 2 * rear_y + bar / 4, 0.02))
    elif not bend and (deck.z > 0.55 > 2 * deck.x or s.chance(stretchers)):
        _stretchers(s, deck, front, rear)


def _stretchers(s: Sketch, deck: Deck, front: tuple[Vector, Vector], rear: tuple[Vector, Vector]) -> None:
    pattern = s.pick({"ring": 3 * (deck.x < 0.4), "h": 2, "sides": 0.7})
    level, bar = s.between(0.16, 0.56), max(0.012, deck.bar * s.between(0.42, 0.58))
    ahead, behind = mix(*front, level), mix(*rear, level)
    s.rod("Stretcher", ahead, behind, bar, section=deck.section, towards=UP)
    lift = s.maybe(0.5, 0.08, 0.16)
    crossings = {
        "ring": [mix(*front, level + lift), mix(*rear, level + lift)],
        "h": [mix(ahead, behind, 0.5)],
        "sides": [],
    }
    for x, y, z in crossings[pattern]:
        s.rod("Stretcher", (-x, y, z), (x, y, z), 0.85 * bar, section=deck.section)


def three_legs(s: Sketch, deck: Deck) -> None:
    """Under a round top, whose radius is 1.41 times the deck's."""
    reach = (1.3 * deck.y - deck.bar) * s.between(0.7, 0.9)
    spread, taper = max(1.25 * deck.y, 0.3 * deck.z) * s.between(1, 1.2) / reach, s.maybe(0.6, 0.1, 0.3)
    for x, y in _spokes(3, reach):
        s.rod("Leg", (x * spread, y * spread, 0), deck.hip(x, y), deck.bar / (1 + taper),
              section=deck.section, taper=taper, towards=(x, y, 0))  # fmt: skip
    if deck.z > 0.55 and s.chance(0.6):
        level = s.between(0.25, 0.4)
        for x, y in _spokes(3, reach * (spread + (1 - spread) * level)):
            s.rod("Stretcher", (0, 0, level * deck.z), (x, y, level * deck.z), 0.5 * deck.bar,
                  section=ROUND, towards=UP)  # fmt: skip


def trailing_legs(s: Sketch, deck: Deck) -> None:
    """Upright boards in front, and two that run from the knees to the floor far behind."""
    x, y, board = deck.x - deck.bar / 2, deck.y - deck.bar, s.between(0.075, 0.11)
    s.rod("Leg", (x, -y, 0), deck.hip(x, -y), board, width=deck.bar)
    knee, heel = deck.hip(x, -y)[2] - board / 2, y + s.between(0.25, 0.42)
    s.rod("Leg", (x - 0.6 * deck.bar, heel, 0.47 * board), (x - 0.6 * deck.bar, -y, knee), board, width=0.028,
          towards=UP)  # fmt: skip
    s.box("Apron", (0, -y, knee), (2 * x, 0.022, board - 2 * PROUD), axis="x")
    _bearer(s, deck, x - 0.6 * deck.bar, y, 0.05)


def sled(s: Sketch, deck: Deck, flared: float = 0.5) -> None:
    """A loop on either side, closed along the floor."""
    bar = min(deck.bar, s.between(0.02, 0.055))
    x, y, flare = deck.x - bar / 2, deck.y - bar / 2, s.maybe(flared, 0.02, 0.11)
    for side in (-1, 1):
        s.rod("Leg", (x, side * (y + flare), bar / 3), deck.hip(x, side * y), bar, section=deck.section)
    _runner(s, x, y + flare + bar / 2 + PROUD, bar, deck.section)
    _bearer(s, deck, x, y, bar)
    if deck.z > 0.55 > 2 * deck.x:  # a rest for the feet
        rest = (-y - 0.65 * flare, 0.35 * deck.z)
        s.rod("Stretcher", (-x, *rest), (x, *rest), 0.7 * bar, section=deck.section)
    elif s.chance(0.3):
        s.rod("Stretcher", (-x, 0, bar / 2), (x, 0, bar / 2), 0.7 * bar, section=deck.section)


def cantilever(s: Sketch, deck: Deck) -> None:
    """Two legs at the front of their runners."""
    bar, swell = min(max(deck.bar, 0.02), 0.045), s.maybe(0.35, 0.1, 0.35)
    x, y = deck.x - bar / 2, deck.y - bar / 2
    s.rod("Leg", (x, -y, bar / 3), deck.hip(x, -y), bar, section=deck.section, bend=swell)
    behind = y + s.between(0, 0.08)
    s.rod("Runner", (x, -deck.y - PROUD, bar / 2), (x, behind + bar / 2, bar / 2), bar, width=bar + PROUD,
          section=deck.section, towards=UP)  # fmt: skip
    _bearer(s, deck, x, y, bar)
    s.rod("Stretcher", (-x, behind - PROUD, bar / 2), (x, behind - PROUD, bar / 2), 0.82 * bar,
          section=deck.section)  # fmt: skip


def folded_sheet(s: Sketch, deck: Deck) -> None:
    """A shell that runs on from the knees to the floor, and back along it."""
    sheet, tuck = s.between(0.018, 0.032), s.maybe(0.7, 0.1, 1.5) * deck.y
    s.rod("Panel", (0, tuck - deck.y + sheet, sheet / 2), deck.hip(0, -deck.y), sheet, width=2 * deck.x)
    s.block("Base", around(deck.x + PROUD), (-deck.y, deck.y + 0.06), (0, sheet), outline=0.3)


def trestle(s: Sketch, deck: Deck) -> None:
    """At either end a post on a foot, with a beam between them."""
    bar = min(max(deck.bar, 0.035), 0.075)
    x, depth = deck.x - bar / 2, min(bar * s.between(1, 3.5), deck.y)
    at = s.pick({0.0: 3, 0.5 * deck.y: deck.y < 0.42})
    s.rod("Leg", (x, at, bar / 3), deck.hip(x, at), depth, width=bar, section=min(deck.section, 0.3))
    _runner(s, x, deck.y, bar, SHARP)
    _bearer(s, deck, x, deck.y, bar)
    level = deck.z * s.between(0.25, 0.7)
    s.rod("Stretcher", (-x, at, level), (x, at, level), 0.55 * bar, width=bar * s.between(0.8, 1.6))


def _runner(s: Sketch, x: float, reach: float, bar: float, section: float) -> None:
    s.rod("Runner", (x, -reach, bar / 2), (x, reach, bar / 2), bar, width=bar + 2 * PROUD, section=section,
          towards=UP)  # fmt: skip


def _bearer(s: Sketch, deck: Deck, x: float, y: float, bar: float) -> None:
    ends = [(x, at, deck.hip(x, at)[2] - bar / 2 - PROUD) for at in (-y, y)]
    s.rod("Apron", ends[0], ends[1], bar, width=bar - 2 * PROUD, towards=UP)


def rockers(s: Sketch, deck: Deck) -> None:
    x, y, bar = deck.x - deck.bar / 2, deck.y - deck.bar / 2, deck.bar
    reach, bend, middle = y + s.between(0.15, 0.24), s.between(0.14, 0.22), 0.09
    for at in (-y, y):
        rise = bend * (at - middle) ** 2 / reach + 0.018
        s.rod("Leg", (x, at, rise), deck.hip(x, at), bar, section=deck.section)
    tip = 0.018 + bend * reach
    s.rod("Runner", (x, middle - reach, tip), (x, middle + reach, tip), 0.036, width=bar + 2 * PROUD,
          bend=bend, towards=UP)  # fmt: skip
    for at in (-y, y):
        s.rod("Stretcher", (-x, at, deck.z / 2), (x, at, deck.z / 2), bar / 2, section=deck.section)


def crossed_legs(s: Sketch, deck: Deck) -> None:
    """An X on either side, as on folding chairs and picnic tables."""
    bar = min(deck.bar, 0.06)
    x, y, spread = deck.x - bar / 2, deck.y - bar, s.between(0.02, 0.09)
    for side in (-1, 1):
        at = x - (side > 0) * 0.4 * bar  # one leg passes behind the other
        foot, hip = (at, side * (y + spread), bar / 4), (at, -side * y, deck.z - bar / 3)
        s.rod("Leg", foot, hip, bar, width=0.8 * bar, section=deck.section)
    s.block("Apron", (x - bar, x + bar / 2), around(deck.y), (deck.z - bar, deck.z + PROUD), axis="y")
    s.rod("Stretcher", (-x, 0, 0.54 * deck.z), (x, 0, 0.54 * deck.z), 0.6 * bar, section=deck.section)


def folding_legs(s: Sketch, deck: Deck, forward: float, lean: float) -> None:
    """The front legs go on from a back that rises `forward` of the seat's rear. The others prop them."""
    bar, x, pivot = deck.bar, deck.x - deck.bar / 2, deck.y * (1 - 2 * forward) - deck.bar / 2
    toe = min(pivot - deck.z * math.tan(lean), -0.85 * deck.y)
    heel, inner = deck.y + s.between(0.02, 0.1) + 0.4 * max(lean - 0.4, 0), x - 0.45 * bar
    legs = ((x, toe, bar / 4), deck.hip(x, pivot)), ((inner, heel, bar / 4), deck.hip(inner, -0.4 * deck.y))
    for foot, hip in legs:
        s.rod("Leg", foot, mix(foot, hip, 0.985), bar, width=0.8 * bar, section=deck.section)
    for foot, hip in legs:
        right, y, z = mix(foot, hip, s.between(0.15, 0.35))
        s.rod("Stretcher", (-right, y, z), (right, y, z), 0.6 * bar, section=deck.section)


def panels(s: Sketch, deck: Deck, shelf: bool = False) -> None:
    """A board at either end."""
    board = s.between(0.02, 0.06)
    x = deck.x - board / 2 - PROUD
    s.block("Side", (x - board / 2, x + board / 2), around(deck.y - PROUD), (0, deck.z + _TENON))
    if shelf:
        s.box("Shelf", (0, 0, deck.z * s.between(0.15, 0.45)), (2 * x, 1.9 * deck.y, 0.022))
    elif s.chance(0.7):
        height, at = deck.z * s.between(0.2, 0.7), s.pick({0.0: 1, deck.y - 0.03: 2})
        s.box("Panel", (0, at, deck.z - height / 2 + PROUD), (2 * x, 0.02, height))


def frame(s: Sketch, deck: Deck, shelf: bool = False) -> None:
    """The edges of a box, in thin steel."""
    bar = s.between(0.02, 0.04)
    x, y, rail = deck.x - bar / 2 - PROUD, deck.y - bar / 2 - PROUD, bar - 2 * PROUD
    for side in (-1, 1):
        s.rod("Leg", (x, side * y, 0), deck.hip(x, side * y), bar)
    low = 0.5 * rail + s.maybe(0.9 if shelf else 0.5, 0.06, 0.15)
    for role, level in (("Apron", deck.z - rail / 2 + PROUD), ("Stretcher", low)):
        for side in (-1, 1) if role == "Apron" or deck.z < 0.68 or shelf else (1,):  # knees need the front
            s.box(role, (0, side * y, level), (2 * x, rail, rail), axis="x")
        s.box(role, (x, 0, level), (rail, 2 * y, rail), axis="y")
    if shelf:
        s.box("Shelf", (0, 0, low + rail / 2 + 0.005), (2 * x, 2 * y, 0.018))


def plinth(s: Sketch, deck: Deck, outline: float = SHARP) -> None:
    share = s.between(0.5, 0.92) * 2 ** (outline / 2)
    s.box("Base", (0, 0, (deck.z + _TENON) / 2), (2 * share * deck.x, 2 * share * deck.y, deck.z + _TENON),
          outline=outline)  # fmt: skip


def pedestal(s: Sketch, deck: Deck) -> None:
    """A column on a disc or a plate."""
    height, cone = s.between(0.018, 0.045), s.maybe(0.5, 0.1, 0.4)
    radius = min(deck.x, deck.y) * s.between(0.95, 1.25) if deck.x < 0.3 else deck.y * s.between(0.65, 0.95)
    radius, outline = max(radius, 0.24 * deck.z), s.pick({ROUND: 4, SHARP: 1})
    length = max(radius, 0.55 * deck.x)
    size = (2 * length / (1 + cone), 2 * radius / (1 + cone), height)
    s.box("Base", (0, 0, height / 2), size, outline=outline, taper=(-cone, -cone))
    thickness = s.between(0.045, 0.05 + 0.3 * deck.y)
    s.rod("Column", (0, 0, height / 2), deck.hip(0, 0), thickness, section=outline,
          taper=-s.maybe(0.4, 0.1, 0.4))  # fmt: skip
    if deck.z > 0.56 and deck.x < 0.2:
        rest = (-0.15, deck.z - 0.42)
        s.rod("Stretcher", (0, 0, rest[1]), (0, *rest), 0.016, section=ROUND, towards=UP)
        s.rod("Stretcher", (-0.13, *rest), (0.13, *rest), 0.022, section=ROUND)


def star(s: Sketch, deck: Deck, wheel: float = 0) -> None:
    """A column on three to five spokes."""
    spokes = 5 if wheel else s.pick({3: deck.x > 0.3 and deck.x == deck.y, 4: 3, 5: 1})
    reach = s.between(0.29, 0.42) if deck.y < 0.33 else deck.y * s.between(0.9, 1.15)
    reach = max(reach, 0.5 * deck.x, 0.33 * deck.z)
    bar, section = s.between(0.022, 0.058), s.pick({0.3: 1, ROUND: 1})
    tip = wheel + (0.25 if wheel else 0.4) * bar
    hub = tip + (s.between(0.0, 0.16) if wheel else s.between(0.01, 0.35 * deck.z))
    column = s.between(0.042, 0.065 if wheel else 0.09)
    s.rod("Column", (0, 0, max(hub - bar, 0)), deck.hip(0, 0), column, section=ROUND)
    arch = -0.9 * (hub - tip) / reach * s.between(0, 0.5)
    for x, y in _spokes(spokes, reach):
        s.rod("Spoke", (0, 0, hub), (x, y, tip), bar, section=section, taper=-0.15, bend=arch,
              towards=UP)  # fmt: skip
        if wheel:
            s.box("Caster", (0.97 * x, 0.97 * y, wheel / 2 + 0.002), (0.04, wheel, wheel + 0.004),
                  axis="x", edges=0.4, outline=ROUND)  # fmt: skip
    if wheel:
        height, reach = s.between(0.04, 0.11), deck.y * s.between(0.9, 1.7)
        s.box("Base", (0, 0, deck.z + 0.004 - height / 2), (deck.x * s.between(0.7, 1.5), reach, height),
              edges=0.2, lean=deck.slope)  # fmt: skip


def casters(s: Sketch, deck: Deck) -> None:
    star(s, deck, wheel=s.between(0.045, 0.062))


def _spokes(count: int, reach: float) -> Iterator[tuple[float, float]]:
    """The ends with x >= 0 of evenly spread spokes."""
    for index in range((count + 1) // 2):
        angle = math.pi * (2 * index + 1 - count % 2) / count
        yield reach * math.sin(angle), reach * math.cos(angle)


def feet(s: Sketch, x: float, y: float, height: float) -> None:
    """Short legs under a sofa, a bed or a cabinet that spans +-x and +-y."""
    bar, section = s.between(0.03, 0.06) + 0.02 * (height < 0.08), s.pick({SHARP: 1, ROUND: 1.3})
    taper, splay = s.maybe(0.6, 0.15, 0.35), height * s.maybe(0.4 * (height > 0.11), 0.12, 0.25)
    inset = 0.7 * bar + splay + s.between(0.008, 0.03)
    for side in (-1, 1):
        foot = (x - inset + splay, side * (y - inset + splay), 0)
        s.rod("Leg", foot, (x - inset, side * (y - inset), height + 0.008), bar, section=section, taper=taper)


BASES: dict[str, Support] = {
    "legs": four_legs, "sled": sled, "cantilever": cantilever, "trestle": trestle, "rockers": rockers,
    "crossed": crossed_legs, "panels": panels, "frame": frame, "plinth": plinth, "pedestal": pedestal,
    "star": star, "casters": casters,
}  # fmt: skip
