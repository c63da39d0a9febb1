"""Chairs, stools and benches: a seat on a support, with or without a back."""

from collections.abc import Callable

from . import backs, sofas, supports
from .backs import Back
from .sketch import ROUND, SHARP, Sketch
from .supports import Deck

Support = Callable[[Sketch, Deck], None]
BackStyle = Callable[[Sketch, Back], None]

FRAMED_BACKS: dict[BackStyle, float] = {backs.slats: 4, backs.ladder: 2, backs.panel: 3, backs.cross: 0.6}


def chair(s: Sketch) -> None:
    s.pick(
        {_wooden: 6.5, _tubular: 3, _office: 3.5, _moulded: 3.2, _tub: 1.8, _lounge: 2.2, sofas.armchair: 2.5}
    )(s)


def _seat(s: Sketch, size: tuple[float, float, float], top: float, outline: float) -> float:
    """Draws the seat, padded if it is thick. Returns the share of it that is flat beneath."""
    edges = s.between(0.2, 0.5) if size[2] > 0.04 else s.pick({SHARP: 1, 0.3: 1})
    s.box("Seat", (0, 0, top - size[2] / 2), size, edges=edges, outline=outline)
    return 2 ** (-outline / 2) * (1 - 0.1 * edges)


def _chair(
    s: Sketch, support: Support, style: BackStyle, bar: float, section: float, arms: float,
    padding: float, scale: float = 1, low: bool = False,
) -> None:  # fmt: skip
    width, depth = scale * s.between(0.37, 0.58), scale * s.between(0.36, 0.56)
    top = s.between(0.32, 0.42) if low else s.between(0.39, 0.53) + s.maybe(0.1, 0.1, 0.26)
    thickness = s.between(0.05, 0.13) if s.chance(padding) else s.between(0.022, 0.038)
    framed, armed = style in FRAMED_BACKS, s.chance(arms)
    outline = s.between(SHARP, 0.22) if framed or style is backs.upholstered else s.between(0.2, 0.55)
    flat = _seat(s, (width, depth, thickness), top, outline)
    support(s, Deck(flat * width / 2, flat * depth / 2, top - 0.85 * thickness, bar, section))
    height = s.between(0.26, 0.6) + s.maybe(0.35, 0.05, 0.3)
    x = width / 2 * (flat if framed else 1)
    rear = depth / 2 * flat - bar / 2 if framed else depth / 2 - 0.018
    lean = s.between(0.2, 0.55) if low else s.between(0.0, 0.33)
    back = Back(x, rear, top - thickness / 4, height, lean, bar, section)
    style(s, back)
    if armed:
        backs.arms(s, back, x if framed else width / 2 - 0.008, -flat * depth / 2, framed)


def _wooden(s: Sketch) -> None:
    bases: dict[Support, float] = {
        supports.four_legs: 14, supports.rockers: 1.2, supports.crossed_legs: 0.8, supports.slabs: 1.2,
    }  # fmt: skip
    style = s.pick(FRAMED_BACKS | {backs.upholstered: 2.5})
    bar, section = s.between(0.03, 0.052) + s.maybe(0.15, 0.01, 0.03), s.pick({SHARP: 3, 0.3: 1, ROUND: 2})
    _chair(s, s.pick(bases), style, bar, section, arms=0.33, padding=0.45)


def _tubular(s: Sketch) -> None:
    bases: dict[Support, float] = {
        _bare_legs: 4, supports.sled: 2, supports.cantilever: 2.5, supports.crossed_legs: 0.7,
    }  # fmt: skip
    style = s.pick({backs.panel: 5, backs.ladder: 1, backs.upholstered: 1.5})
    bar, section = s.between(0.018, 0.027), s.pick({ROUND: 4, SHARP: 1})
    _chair(s, s.pick(bases), style, bar, section, arms=0.4, padding=0.5, scale=1.04)


def _office(s: Sketch) -> None:
    style = s.pick({backs.pad: 3, backs.upholstered: 1, backs.shell: 1})
    _chair(s, supports.swivel, style, s.between(0.024, 0.036), 0.5, arms=0.7, padding=0.9, scale=1.08)


def _moulded(s: Sketch) -> None:
    bases: dict[Support, float] = {
        _bare_legs: 6,
        supports.sled: 1,
        supports.pedestal: 1.3,
        supports.star: 1.2,
    }
    style = s.pick({backs.shell: 4, backs.upholstered: 2, backs.pad: 0.6})
    _chair(s, s.pick(bases), style, s.between(0.018, 0.04), ROUND, arms=0.25, padding=0.45,
           scale=s.between(1, 1.22))  # fmt: skip


def _lounge(s: Sketch) -> None:
    bases: dict[Support, float] = {
        supports.four_legs: 4,
        supports.sled: 2,
        supports.cantilever: 1,
        supports.star: 1,
    }
    style = s.pick({backs.upholstered: 4, backs.shell: 1.5, backs.panel: 1, backs.slats: 1})
    bar, section = s.between(0.025, 0.05), s.pick({SHARP: 1, ROUND: 1})
    _chair(s, s.pick(bases), style, bar, section, arms=0.6, padding=0.85, scale=s.between(1.2, 1.4), low=True)


def _tub(s: Sketch) -> None:
    """A back that curves round into the arms."""
    width, depth, top = s.between(0.5, 0.76), s.between(0.46, 0.66), s.between(0.38, 0.52)
    thickness, wall = s.between(0.06, 0.17), s.between(0.04, 0.1)
    flat = _seat(s, (width, depth, thickness), top, s.between(0.4, 0.55))
    bases: dict[Support, float] = {
        _bare_legs: 4,
        supports.pedestal: 1.5,
        supports.star: 1,
        supports.swivel: 1,
    }
    deck = Deck(flat * width / 2, flat * depth / 2, top - 0.85 * thickness, s.between(0.025, 0.045), ROUND)
    s.pick(bases)(s, deck)
    bottom, rise, lean = top - 0.8 * thickness, s.between(0.17, 0.26), s.between(0.05, 0.2)
    height = rise + s.maybe(0.75, 0.05, 0.5) + top - bottom
    behind, arm = depth / 2 + lean * height / 2 - 0.01, top + rise - bottom
    s.box("Back", (0, behind, bottom + height / 2), (width + wall / 2, wall, height), axis="x",
          bend=-s.between(0.3, 0.42), edges=0.25, outline=0.3, lean=lean)  # fmt: skip
    s.box("Arm", (width / 2 - 0.005, -0.02, bottom + arm / 2), (wall, 0.85 * depth, arm), axis="y",
          edges=0.3, outline=0.35, taper=(s.maybe(0.6, 0.05, 0.2), 0))  # fmt: skip


def _bare_legs(s: Sketch, deck: Deck) -> None:
    supports.four_legs(s, deck, aprons=0.1)


def stool(s: Sketch) -> None:
    width, top = s.between(0.3, 0.42), s.pick({0.42: 1, 0.66: 1.5}) + s.between(0, 0.12)
    thickness, outline = s.between(0.025, 0.09), s.pick({ROUND: 3, 0.1: 2, 0.4: 1})
    half = _seat(s, (width, width, thickness), top, outline) * width / 2
    bases: dict[Support, float] = {
        supports.four_legs: 6, supports.three_legs: 2 * (outline == ROUND), supports.pedestal: 1.5,
        supports.sled: outline < ROUND, supports.swivel: 0.5,
    }  # fmt: skip
    section = s.pick({SHARP: 1, ROUND: 1.5})
    s.pick(bases)(s, Deck(half, half, top - 0.85 * thickness, s.between(0.024, 0.044), section))


def bench(s: Sketch) -> None:
    width, depth, top = s.between(0.95, 1.8), s.between(0.33, 0.5), s.between(0.42, 0.48)
    thickness, bar = s.between(0.03, 0.09), s.between(0.04, 0.065)
    section = s.pick({SHARP: 3, ROUND: 1})
    flat = _seat(s, (width, depth, thickness), top, s.between(SHARP, 0.12))
    x, y = flat * width / 2, flat * depth / 2
    bases: dict[Support, float] = {
        supports.four_legs: 5, supports.slabs: 2, supports.sled: 1.5, supports.crossed_legs: 0.7,
    }  # fmt: skip
    s.pick(bases)(s, Deck(x - s.maybe(0.4, 0.04, 0.15), y, top - 0.85 * thickness, bar, section))
    if s.chance(0.5):
        back = Back(x, y - 0.025, top - thickness / 4, s.between(0.33, 0.48), s.between(0.05, 0.22),
                    bar, section)  # fmt: skip
        s.pick({backs.slats: 2, backs.ladder: 3, backs.panel: 1})(s, back)
        if s.chance(0.55):
            backs.arms(s, back, x, -y, framed=True)
