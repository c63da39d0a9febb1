"""Tables and desks."""

from collections.abc import Callable

from . import supports
from .sketch import ROUND, SHARP, Sketch
from .supports import Deck

Support = Callable[[Sketch, Deck], None]


def table(s: Sketch) -> None:
    s.pick({_oblong: 6, _round: 2.5, _desk: 2.5})(s)


def _top(s: Sketch, size: tuple[float, float, float], outline: float, overhang: float) -> Deck:
    width, depth, height = size
    thickness = s.between(0.02, 0.045) + s.maybe(0.15, 0.01, 0.04)
    s.box("Top", (0, 0, height - thickness / 2), (width, depth, thickness), outline=outline,
          edges=s.pick({SHARP: 3, 0.2: 1}))  # fmt: skip
    flat = 2 ** (-outline / 2)
    bar = s.between(0.028, 0.045 + 0.055 * min(depth, 0.9))
    x, y = (flat * width / 2 - overhang * width, flat * depth / 2 - min(overhang * width, 0.1 * depth))
    return Deck(x, y, height - thickness, bar, s.pick({SHARP: 2, ROUND: 1}))


def _legs(s: Sketch, deck: Deck) -> None:
    supports.four_legs(s, deck, aprons=0.6, shelf=0.35 if deck.z < 0.6 or deck.y < 0.24 else 0.03)


def _twin_pedestals(s: Sketch, deck: Deck) -> None:
    x, thickness, outline = 0.6 * deck.x, s.between(0.07, 0.2), s.pick({ROUND: 1, SHARP: 1})
    s.box("Base", (x, 0, 0.018), (min(0.5 * deck.x, 1.5 * deck.y), 1.5 * deck.y, 0.036), outline=outline)
    s.rod("Column", (x, 0, 0.02), (x, 0, deck.z + 0.008), thickness, section=outline)


def _plinth(s: Sketch, deck: Deck) -> None:
    share = s.between(0.45, 0.9)
    s.box("Base", (0, 0, deck.z / 2 + 0.002), (2 * share * deck.x, 2 * share * deck.y, deck.z + 0.004))


def _frame(s: Sketch, deck: Deck) -> None:
    """The edges of a box, in thin steel."""
    bar = s.between(0.02, 0.04)
    x, y = deck.x - bar / 2, deck.y - bar / 2
    for side in (-1, 1):
        s.rod("Leg", (x, side * y, 0), (x, side * y, deck.z + 0.008), bar)
    for role, level in (
        ("Apron", deck.z - bar / 2 + 0.003),
        ("Stretcher", 0.45 * bar + s.maybe(0.5, 0.06, 0.15)),
    ):
        for side in (-1, 1):
            s.box(role, (0, side * y, level), (2 * x, 0.9 * bar, 0.9 * bar), axis="x")
        s.box(role, (x, 0, level), (0.9 * bar, 2 * y, 0.9 * bar), axis="y")


def _oblong(s: Sketch) -> None:
    dining = s.between(1.1, 2.4), s.between(0.7, 1.1), s.between(0.7, 0.78)
    coffee = s.between(0.8, 1.35), s.between(0.45, 0.8), s.between(0.33, 0.5)
    console = s.between(0.9, 1.6), s.between(0.33, 0.5), s.between(0.72, 0.88)
    side = s.between(0.42, 1.05)
    square = side, side, s.between(0.42, 0.78)
    size = s.pick({dining: 5, coffee: 2.5, console: 1, square: 2})
    outline = s.pick({SHARP: 8, s.between(0.1, 0.3): 2, s.between(0.6, ROUND): size is not square})
    bases: dict[Support, float] = {
        _legs: 10, supports.sled: 1.4, supports.slabs: 1.4, supports.trestle: 2,
        supports.crossed_legs: 0.7, supports.pedestal: 2.5 if size is square else 0.3,
        supports.star: 1.2 * (size is square), _twin_pedestals: size is dining,
        _plinth: 1.5 * (size is not dining), _frame: 1.5,
    }  # fmt: skip
    s.pick(bases)(s, _top(s, size, outline, s.maybe(0.75, 0.01, 0.09)))


def _round(s: Sketch) -> None:
    width = s.between(0.45, 1.35)
    height = s.between(0.7, 0.78) if s.chance(0.6) else s.between(0.36, 0.62)
    bases: dict[Support, float] = {
        _legs: 3,
        supports.pedestal: 3,
        supports.star: 2.5,
        supports.three_legs: 1.2,
    }
    s.pick(bases)(s, _top(s, (width, width, height), ROUND, s.between(0.005, 0.03)))


def _desk(s: Sketch) -> None:
    width, depth, height = s.between(1.1, 1.9), s.between(0.55, 0.85), s.between(0.72, 0.78)
    deck = _top(s, (width, depth, height), SHARP, s.maybe(0.6, 0.003, 0.02))
    layout = s.pick({"twin": 3, "one": 4, "open": 2.5})
    side, unit = s.pick({-1: 1, 1: 1}), min(s.between(0.34, 0.48), 0.3 * width)
    if layout == "twin":
        _drawers(s, deck, deck.x - unit / 2, unit, 0, single=False)
    elif layout == "one" and s.chance(0.6):
        _drawers(s, deck, side * (deck.x - unit / 2), unit, 0, single=True)
        s.box("Side", (-side * (deck.x - 0.014), 0, deck.z / 2 + 0.002),
              (0.028, 2 * deck.y, deck.z + 0.004), single=True)  # fmt: skip
    elif layout == "one":
        supports.four_legs(s, deck, aprons=0.3)
        _drawers(
            s, deck, side * (deck.x - unit / 2 - deck.bar), unit, deck.z * s.between(0.35, 0.7), single=True
        )
        return
    else:
        s.box("Side", (deck.x - 0.014, 0, deck.z / 2 + 0.002), (0.028, 2 * deck.y, deck.z + 0.004))
    if layout == "open" or s.chance(0.65):
        drop = deck.z * s.between(0.35, 0.95)
        s.box("Panel", (0, deck.y - 0.03, deck.z - drop / 2), (2 * deck.x - 0.02, 0.02, drop))
    extra = s.pick({"none": 6, "hutch": 1.3, "return": 1.3})
    if extra == "hutch":
        _hutch(s, deck, height)
    elif extra == "return":
        length, wing = s.between(0.6, 1.1), s.between(0.45, 0.6)
        x, y = -side * (width - wing) / 2, -(depth + length) / 2 + 0.01
        s.box("Top", (x, y, (height + deck.z) / 2), (wing, length, height - deck.z), single=True)
        s.box("Panel", (x, y - length / 2 + 0.03, deck.z / 2 + 0.002), (wing - 0.03, 0.028, deck.z + 0.004),
              single=True)  # fmt: skip


def _drawers(s: Sketch, deck: Deck, x: float, width: float, bottom: float, single: bool) -> None:
    height = deck.z - bottom
    s.box("Carcass", (x, 0.008, bottom + height / 2 + 0.002), (width, 2 * deck.y - 0.016, height + 0.004),
          single=single)  # fmt: skip
    count = 2 if bottom else 3
    pitch = (height - 0.05) / count
    for index in range(count):
        level = deck.z - 0.015 - (index + 0.5) * pitch
        s.box("Front", (x, 0.01 - deck.y, level), (width - 0.035, 0.03, pitch - 0.012), single=single)
        s.box("Handle", (x, -deck.y - 0.012, level), (0.11, 0.022, 0.014), axis="x", outline=0.5,
              single=single)  # fmt: skip


def _hutch(s: Sketch, deck: Deck, top: float) -> None:
    height, depth = s.between(0.25, 0.85), s.between(0.22, 0.32)
    y = deck.y - depth / 2
    s.box("Post", (deck.x - 0.012, y, top + height / 2 - 0.004), (0.024, depth, height))
    for share in (1, 0.55) if height > 0.5 else (1,):
        s.box("Shelf", (0, y, top + share * height - 0.016), (2 * deck.x - 0.02, depth, 0.024))
    if s.chance(0.6):
        s.box("Back", (0, deck.y - 0.008, top + height / 2 - 0.006), (2 * deck.x - 0.02, 0.014, height))
