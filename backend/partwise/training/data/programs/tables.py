"""Tables and desks."""

from dataclasses import replace

from . import fronts, supports
from .fronts import GAP, SLAB, Face
from .sketch import PROUD, ROUND, SHARP, Sketch, Span, around
from .supports import Deck

_FAMILIES = {
    "dining": 10, "coffee": 5, "side": 1.1, "console": 0.6, "cafe": 0.6, "bar": 0.3, "desk": 1.4,
    "corner desk": 0.2, "nest": 0.35,
}  # fmt: skip
_BASES = {
    "legs": 11, "trestle": 1.7, "pedestal": 1.5, "star": 0.8, "sled": 1.3, "crossed": 0.6, "panels": 1.4,
    "frame": 1.3, "plinth": 1,
}  # fmt: skip
# The ranges of an oblong top's width and depth, of a round or square one's width, and of the height.
_SIZES: dict[str, tuple[Span, Span, Span, Span]] = {
    "dining": ((1.1, 2.7), (0.72, 1.15), (0.8, 1.5), (0.72, 0.78)),
    "coffee": ((0.8, 1.45), (0.45, 0.8), (0.55, 1.15), (0.31, 0.49)),
    "side": ((0.45, 0.75), (0.3, 0.5), (0.34, 0.62), (0.42, 0.67)),
    "console": ((0.8, 1.7), (0.27, 0.46), (0, 0), (0.72, 0.9)),
    "cafe": ((0, 0), (0, 0), (0.55, 0.85), (0.71, 0.77)),
    "bar": ((1.0, 1.8), (0.5, 0.75), (0.55, 0.8), (0.98, 1.12)),
    "desk": ((0.95, 2.0), (0.5, 0.85), (0, 0), (0.72, 0.78)),
    "corner desk": ((1.3, 2.0), (0.55, 0.75), (0, 0), (0.72, 0.78)),
    "nest": ((0.5, 0.7), (0.36, 0.44), (0.42, 0.55), (0.48, 0.62)),
}


def table(s: Sketch) -> None:
    family = s.choose("family", _FAMILIES)
    tops = {"rectangular": 6, "square": 1.5, "round": 2.4, "oval": 1}
    top = "rectangular" if family == "corner desk" else s.choose("top", tops)
    widths, depths, sides, heights = _SIZES[family]
    if top in ("round", "square"):
        width = depth = s.between(*sides)
    else:
        depth = s.between(*depths)
        width = s.between(max(widths[0], 1.25 * depth), widths[1])
    height, thickness = s.between(*heights), s.between(0.018, 0.042) + s.maybe(0.15, 0.01, 0.04)
    if family == "nest":
        _nest(s, width, depth, height)
        return
    outline = {"round": ROUND, "oval": s.between(0.8, ROUND)}.get(top, max(SHARP, s.maybe(0.2, 0.1, 0.25)))
    central = {"pedestal": 5.0, "star": 3.0} if top == "round" or family == "cafe" else {}
    base = s.choose("base", _BASES | central | ({"panels": 10} if family == "desk" else {}))
    legs = s.number("legs", {4: 2, 3: 1.5 if family == "side" else 0.5})
    shelf = bool(s.number("shelves", {0: 2, 1: 1}))
    drawers = s.number("drawers", {0: 2.5 if "desk" in family else 7, 1: 1.2, 2: 1.2, 3: 1.4, 4: 0.6, 6: 1})
    s.box("Top", (0, 0, height - thickness / 2), (width, depth, thickness), outline=outline,
          edges=s.pick({SHARP: 3, 0.2: 1}))  # fmt: skip
    flat = 2 ** (-outline / 2)
    overhang = (
        s.maybe(0.7 * (family != "corner desk"), 0.01, 0.09)
        * (0.25 if drawers or top == "round" else 1)
        * width
    )
    bar = s.between(0.024, 0.04 + 0.06 * min(depth, 0.9)) * (0.8 if width < 0.7 else 1)
    x, y = flat * width / 2 - overhang - PROUD, flat * depth / 2 - min(overhang, 0.1 * depth) - PROUD
    deck = Deck(x, y, height - thickness, bar, s.pick({SHARP: 2, ROUND: 1}))
    if "desk" in family and base == "panels" and drawers != 1:
        _panelled_desk(s, deck, drawers, height if family == "corner desk" else 0)
        return
    _stand(s, deck, base, legs, shelf, bool(drawers), outline)
    if drawers:
        _hung_drawers(s, deck, drawers, min(bar, 0.02) if base != "legs" else bar)


def _stand(s: Sketch, deck: Deck, base: str, legs: int, shelf: bool, boxed: bool, outline: float) -> None:
    """If it is `boxed`, drawers will hang between the supports."""
    if legs == 3:
        supports.three_legs(s, deck)
    elif legs:
        stretchers = 0.2 + 0.6 * (deck.z > 0.9)
        supports.four_legs(s, deck, 0.65 * (not boxed), shelf, "straight" * boxed, stretchers)
    elif base in ("panels", "frame"):
        (supports.panels if base == "panels" else supports.frame)(s, deck, shelf)
    elif base == "sled":
        supports.sled(s, deck, flared=0.4 * (not boxed))
    elif base == "plinth":
        supports.plinth(s, deck, outline)
    elif base == "pedestal" and deck.x > 1.7 * deck.y and deck.x > 0.6:
        _twin_pedestals(s, deck)
    else:
        supports.BASES[base](s, replace(deck, x=0.85 * deck.x) if base == "trestle" else deck)


def _twin_pedestals(s: Sketch, deck: Deck) -> None:
    x, thickness, outline = 0.6 * deck.x, s.between(0.07, 0.2), s.pick({ROUND: 1, SHARP: 1})
    s.box("Base", (x, 0, 0.018), (min(0.5 * deck.x, 1.5 * deck.y), 1.5 * deck.y, 0.036), outline=outline)
    s.rod("Column", (x, 0, 0.02), deck.hip(x, 0), thickness, section=outline)


def _hung_drawers(s: Sketch, deck: Deck, count: int, leg: float) -> None:
    """A shallow case under the top, with the drawers side by side between legs so thick."""
    bottom, x, y = deck.z - s.between(0.085, 0.14), deck.x - leg / 2, deck.y - 0.008
    face = Face.drawn(s, -deck.y + SLAB - PROUD - 0.002 * (leg <= 0.02) * 3)
    s.block("Side", (x - 0.014, x + 0.002), (face.y, y), (bottom, deck.z + PROUD))
    s.block("Back", around(x - 0.006), (y - 0.019, y - PROUD), (bottom + PROUD, deck.z + PROUD))
    s.block("Bottom", around(x - 0.006), (face.y - 0.002, y - 0.01), (bottom + 0.006, bottom + 0.018))
    fronts.drawers(s, face, around(deck.x - leg - GAP), (bottom + PROUD, deck.z - GAP), count, 1)


def _panelled_desk(s: Sketch, deck: Deck, drawers: int, wing_height: float) -> None:
    """With a stack of drawers at one end or both. A corner desk has a second top of `wing_height`."""
    twin = drawers == 6 or (drawers == 4 and not wing_height and s.chance(0.5))
    side, unit = 1 if twin else s.pick({-1: 1, 1: 1}), min(s.between(0.34, 0.48), 0.6 * deck.x)
    x, y, board, up = deck.x, deck.y, 0.022, (0, deck.z + 0.005)
    depth = (SLAB - y, y)
    s.block("Side", (x - board, x), depth, up)
    drop = deck.z * s.between(0.35, 0.9)
    s.block("Panel", around(x - board / 2), (y - 0.05, y - 0.032), (deck.z - drop, deck.z + PROUD))
    if drawers:
        inner, floor, single = (
            x - unit,
            s.between(0.04, 0.1) + s.maybe(0.5 * (drawers < 3), 0.15, 0.3),
            not twin,
        )
        between = side * (inner + board / 2), side * (x - board / 2)
        s.block(
            "Side",
            (side * inner, side * (inner + board)),
            depth,
            (floor * (floor > 0.15), up[1]),
            single=single,
        )
        s.block(
            "Bottom", between, (depth[0] + PROUD, y - PROUD), (floor + PROUD, floor + 0.021), single=single
        )
        s.block("Back", between, (y - 0.02, y - 0.006), (floor + 0.008, deck.z + PROUD), single=single)
        left, right = sorted((side * (inner + PROUD), side * (x - PROUD)))
        fronts.drawers(
            s, Face.drawn(s, depth[0]), (left, right), (floor, deck.z - GAP), 1, drawers // (1 + twin), single
        )
    if wing_height:
        length, wing = s.between(0.6, 1.1), s.between(0.45, 0.6)
        across, end = (-side * (x + 0.01), -side * (x - wing)), -y - length
        s.block("Top", across, (end, 0.02 - y), (deck.z + 0.002, wing_height - 0.002), single=True)
        s.block(
            "Panel",
            (across[0] + side * 0.016, across[1] - side * 0.012),
            (end + 0.02, end + 0.044),
            (0, deck.z + 0.006),
            single=True,
        )


def _nest(s: Sketch, width: float, depth: float, height: float) -> None:
    """Each table is drawn a little way out of the one before, whose legs guide it."""
    bar, section, board = s.between(0.022, 0.034), s.pick({SHARP: 2, ROUND: 1}), s.between(0.018, 0.026)
    x, y, middle, step, pull = width / 2, depth / 2, 0.0, s.between(0.06, 0.09), s.between(0.08, 0.14)
    for _ in range(s.count(2, 3)):
        s.block("Top", around(x), (middle - y, middle + y), (height - board, height))
        for side in (-1, 1):
            at = x - bar / 2 - 0.006, middle + side * (y - bar / 2 - 0.006)
            s.rod("Leg", (*at, 0), (*at, height - board + 0.005), bar, section=section)
        x, y, middle, height = x - bar - 0.002, y - 0.02, middle - pull, height - step
