"""Stools and benches."""

from functools import partial

from . import backs, supports
from .backs import Back
from .chairs import seat, seat_thickness
from .sketch import ROUND, SHARP, Sketch, around
from .supports import Deck, Support

_STOOL_HEIGHTS = {"low": (0.3, 0.54), "counter": (0.58, 0.68), "bar": (0.72, 0.82)}


def stool(s: Sketch) -> None:
    family = s.choose("family", {"low": 3, "counter": 2, "bar": 3, "ottoman": 1.5})
    top = s.choose("top", {"round": 3, "square": 2.5, "rectangular": 2})
    outline = ROUND if top == "round" else s.pick({0.08: 2, s.between(0.15, 0.35): 1})
    if family == "ottoman":
        _ottoman(s, top, outline)
        return
    kind = s.choose("back", {"none": 5, "solid": 3, "ladder": 0.8, "spindle": 0.7})
    base = s.choose(
        "base", {"legs": 8, "pedestal": 1.6, "sled": 1, "crossed": 1, "casters": 0.6, "panels": 1}
    )
    legs, padded = s.number("legs", {4: 2, 3: 1.2}), s.switch("upholstered", 0.45)
    width, level = s.between(0.3, 0.4) + 0.06 * (kind != "none"), s.between(*_STOOL_HEIGHTS[family])
    thickness = seat_thickness(s, padded, 0.09)
    half = seat(s, (width, width, thickness), level, outline) * width / 2
    bar, section = s.between(0.02, 0.044), s.pick({SHARP: 1, ROUND: 1.5})
    stance = "splayed" if half < 0.22 * level or s.chance(0.5) else "straight"
    four = partial(supports.four_legs, aprons=0.4 * (bar > 0.028), stance=stance, stretchers=0.6)
    support: Support = supports.three_legs if legs == 3 else four if legs else supports.BASES[base]
    support(s, Deck(half, half, level - 0.85 * thickness, bar, section))
    if kind != "none":
        style = backs.OPEN.get(kind) or s.pick({backs.panel: 1, backs.shell: 1})
        x, y = (0.47 * width, width / 2 - 0.02) if style is backs.shell else (half, half - bar / 2)
        height = s.between(0.16 if kind == "solid" else 0.26, 0.38)
        style(s, Back(x, y, level - 0.008, height, s.between(0.05, 0.22), bar, section, padded))


def _ottoman(s: Sketch, top: str, outline: float) -> None:
    depth, level = s.between(0.38, 0.7), s.between(0.34, 0.47)
    width = depth * (s.between(1.3, 1.9) if top == "rectangular" else 1)
    legs = s.choose("base", {"legs": 3, "plinth": 2}) == "legs"
    floor, lid = s.between(0.05, 0.22) if legs else 0.025, s.maybe(0.5, 0.07, 0.12)
    flat = seat(s, (width, depth, lid or level - floor), level, outline)
    if lid:
        x, y = around(width / 2 - 0.012), around(depth / 2 - 0.012)
        s.block("Base", x, y, (floor, level - lid + 0.02), edges=0.1, outline=outline)
    if legs:
        supports.feet(s, flat * width / 2, flat * depth / 2, floor + 0.015)
    else:
        s.box("Base", (0, 0, 0.03), (0.86 * width, 0.86 * depth, 0.06), outline=outline)


def bench(s: Sketch) -> None:
    family, seats = (
        s.choose("family", {"dining": 4, "garden": 2.5, "hall": 1.5}),
        s.choose("seats", {2: 3, 3: 3, 4: 1}),
    )
    kind = s.choose(
        "back", {"none": 1 if family == "garden" else 6, "spindle": 1.2, "slat": 2, "ladder": 2, "solid": 1.5}
    )
    base = s.choose("base", {"legs": 6, "panels": 2, "sled": 1.5, "crossed": 0.7, "trestle": 0.9})
    padded, armed = s.switch("upholstered", 0.35), s.switch("arms", 0.75 if family == "garden" else 0.4)
    width, top = seats * s.between(0.44, 0.6), s.between(0.4, 0.5)
    depth = s.between(0.3, 0.44) + 0.1 * (kind != "none")
    thickness, bar = seat_thickness(s, padded), s.between(0.038, 0.065)
    section = s.pick({SHARP: 3, ROUND: 1 + 4 * (kind == "spindle")})
    x, y = width / 2 - 0.012, depth / 2 - 0.006
    if family == "garden":
        _planks(s, width, depth, top, thickness, x - bar / 2)
    else:
        flat = seat(s, (width, depth, thickness), top, s.between(SHARP, 0.1))
        x, y = flat * width / 2, flat * depth / 2
    inset = s.maybe(0.5 * (kind == "none" and family == "dining"), 0.04, 0.18)
    deck = Deck(x - inset, y, top - (1 if family == "garden" else 0.85) * thickness, bar, section)
    if family == "hall":
        (supports.panels if base == "panels" else supports.four_legs)(s, deck, shelf=True)
    elif family == "garden" and base == "legs":
        supports.four_legs(s, deck, aprons=1, stance="straight")
    else:
        supports.BASES[base](s, deck)
    if kind != "none":
        back = Back(
            x, y - 0.03, top - 0.008, s.between(0.32, 0.5), s.between(0.05, 0.24), bar, section, padded
        )
        backs.OPEN.get(kind, backs.panel)(s, back)
        if armed:
            backs.arms(s, back, x, -y, {"rest": 1})


def _planks(s: Sketch, width: float, depth: float, top: float, thickness: float, bearers: float) -> None:
    count, gap = s.count(3, 5), s.between(0.008, 0.016)
    pitch = (depth + gap) / count
    for index in range(count):
        s.box(
            "Seat",
            (0, (index - (count - 1) / 2) * pitch, top - thickness / 2),
            (width, pitch - gap, thickness),
        )
    s.box("Rail", (bearers, 0, top - thickness - 0.008), (0.026, depth - 0.03, 0.03), axis="y")
