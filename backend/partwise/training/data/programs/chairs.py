"""Chairs: a seat on a support, with a back and perhaps arms."""

from dataclasses import dataclass
from functools import partial

from . import backs, sofas, supports
from .backs import Back, Style
from .sketch import ROUND, SHARP, Sketch, Span, Vector
from .supports import Deck, Support

_FAMILIES = {
    "dining": 9.5, "windsor": 0.45, "shell": 3.6, "office": 2.6, "lounge": 2.8, "tub": 1.9, "club": 0.5,
    "wing": 0.45, "rocking": 0.7, "folding": 0.85, "child": 0.4,
}  # fmt: skip
_BACKS = {"solid": 6.5, "slat": 1.9, "spindle": 0.9, "ladder": 1.5, "cross": 0.45}


@dataclass(frozen=True)
class _Chair:
    """The ranges that a family's chairs are drawn from, in metres and radians."""

    support: Support
    solid_backs: dict[Style, float]
    bar: float
    section: float
    arms: float = 0.27  # the chance of them
    padding: float = 0.4
    width: Span = (0.36, 0.58)
    depth: Span = (0.72, 1.3)  # times the width
    seat: Span = (0.4, 0.52)
    back: Span = (0.28, 0.68)
    lean: Span = (0.02, 0.34)
    outline: Span = (SHARP, 0.25)
    slope: float = 0
    flare: float = 0
    narrowed: float = 0.6  # the chance that a seat on legs narrows to the rear
    forward: float = 0  # the share of the seat's depth by which the back rises before its rear


def chair(s: Sketch) -> None:
    family = s.choose("family", _FAMILIES)
    if family in ("club", "wing"):
        sofas.armchair(s, winged=family == "wing")
    elif family == "tub":
        _tub(s)
    else:
        plans = {"dining": _dining, "windsor": _windsor, "shell": _shell, "office": _office,
                 "lounge": _lounge, "rocking": _rocking, "folding": _folding, "child": _child}  # fmt: skip
        _build(s, plans[family](s))


def seat(
    s: Sketch, size: Vector, top: float, outline: float, slope: float = 0, narrowing: float = 0
) -> float:
    """Draws the seat, padded if it is thick. Returns the share of it that is flat beneath."""
    edges = s.between(0.15, 0.45) if size[2] > 0.04 else s.pick({SHARP: 1, 0.3: 1})
    centre = 0, 0, top - size[2] / 2
    if narrowing:  # only a shape's own z axis tapers, and its two exponents then change places
        s.box("Seat", centre, size, axis="y", edges=outline, outline=min(edges, 0.25), taper=(0, -narrowing),
              lean=slope)  # fmt: skip
    else:
        s.box("Seat", centre, size, edges=edges, outline=outline, lean=slope)
    return 2 ** (-outline / 2) * (1 - 0.1 * edges) - 0.01


def seat_thickness(s: Sketch, padded: bool, thickest: float = 0.12) -> float:
    return 0.048 + (thickest - 0.048) * s.between(0, 1) ** 2 if padded else s.between(0.02, 0.036)


def _build(s: Sketch, plan: _Chair) -> None:
    kind, padded = s.choose("back", _BACKS), s.switch("upholstered", plan.padding)
    armed, style = s.switch("arms", plan.arms), backs.OPEN.get(kind) or s.pick(plan.solid_backs)
    framed, outline = style in backs.FRAMED, s.between(*plan.outline)
    width = s.about(*plan.width) + 0.03 * armed + 0.05 * outline * framed
    depth, top = min(max(width * s.about(*plan.depth), 0.34), 1.0), s.between(*plan.seat)
    thickness = seat_thickness(s, padded, 0.1 if kind != "solid" else 0.16)
    narrowing = s.maybe(plan.narrowed, 0.04, 0.15) if s.labels().base == "legs" and outline < 0.3 else 0
    flat = seat(s, (width, depth, thickness), top, outline, plan.slope, narrowing)
    x, y, tucked = flat * width / 2, flat * depth / 2, 1 - s.maybe(0.4 * (not framed), 0.03, 0.2)
    under = top - 0.85 * thickness
    plan.support(s, Deck(tucked * x, tucked * y, under, plan.bar, plan.section, plan.slope, narrowing))
    square = framed or style is backs.slab
    half = (x if square else width / 2 * s.between(0.85, 1.05)) * (1 - narrowing)
    rear = (y - plan.bar / 2 if square else depth / 2 - 0.02) - s.maybe(0.6 * (not framed), 0, 0.06)
    rear -= plan.forward * depth
    usual = s.chance(
        0.3 * (0.42 < top < 0.55 and not plan.forward)
    )  # most chairs are twice as tall as their seats
    height = max(
        top * s.about(0.7, 1.05) if usual else s.about(*plan.back),
        0.32 * (kind != "solid" or style is backs.medallion),
    )
    level = top - min(thickness / 4, 0.012) - plan.slope * rear
    flare = plan.flare or s.maybe(0.4 * framed, 0.03, 0.2)
    back = Back(half, rear, level, height, s.about(*plan.lean), plan.bar, plan.section, padded, flare)
    style(s, back)
    sides = 0.9 * (style in (backs.slab, backs.shell) and not narrowing)
    loops = 2.5 * (outline < 0.5 and not narrowing and not plan.forward)
    if armed and framed:
        backs.arms(s, back, x * (1 + narrowing / 2), -y, {"rest": 9, "loop": loops})
    elif armed:
        styles = {"loop": loops, "tee": 2.5 * (style is backs.pad) + 0.1, "side": sides, "wing": sides}
        styles["rest"] = 3 * (style is backs.slab)
        backs.arms(s, back, width / 2 - 0.012, -y, styles)


def _timber(s: Sketch) -> tuple[float, float]:
    return s.between(0.028, 0.048) + s.maybe(0.1, 0.005, 0.015), s.pick({SHARP: 3, 0.3: 1, ROUND: 2})


def _tube(s: Sketch) -> tuple[float, float]:
    return s.between(0.017, 0.026), s.pick({ROUND: 4, SHARP: 1})


_bare_legs = partial(supports.four_legs, aprons=0.08, stretchers=0.12)


def _dining(s: Sketch) -> _Chair:
    base = s.choose("base", {"legs": 15, "sled": 0.9, "cantilever": 1.8, "panels": 0.5})
    steel = base in ("sled", "cantilever") or s.chance(0.22)
    support = _bare_legs if steel and base == "legs" else supports.BASES[base]
    solid: dict[Style, float] = {backs.panel: 3, backs.slab: 5.5, backs.medallion: 0.8, backs.splat: 0.7}
    outline = (0.5, ROUND) if base == "legs" and s.chance(0.12) else (SHARP, 0.25)
    high = base == "legs" and s.chance(0.07)
    if base == "legs" and not steel and s.chance(0.3):  # square and upright, as in a farmhouse kitchen
        legs = partial(supports.four_legs, aprons=0.8, stance="straight", stretchers=0.4)
        return _Chair(legs, {backs.slab: 3, backs.panel: 1}, s.between(0.032, 0.07), SHARP, arms=0.25,
                      width=(0.32, 0.6), back=(0.26, 0.85), lean=(-0.02, 0.1), outline=(SHARP, 0.07),
                      narrowed=0)  # fmt: skip
    return _Chair(support, solid, *(_tube(s) if steel else _timber(s)), outline=outline,
                  seat=(0.55, 0.75) if high else (0.4, 0.52), back=(0.18, 0.55 if steel or high else 0.85),
                  lean=(0, 0.4), slope=s.maybe(0.4 * (base != "panels"), 0.02, 0.13))  # fmt: skip


def _windsor(s: Sketch) -> _Chair:
    support = partial(supports.four_legs, aprons=0, stance="splayed", stretchers=0.8)
    return _Chair(support, {}, s.between(0.026, 0.036), ROUND, arms=0.35, width=(0.42, 0.5),
                  seat=(0.42, 0.48), back=(0.36, 0.66), lean=(0.12, 0.26), outline=(0.3, 0.55),
                  flare=s.between(0.08, 0.3))  # fmt: skip


def _shell(s: Sketch) -> _Chair:
    base = s.choose("base", {"legs": 6, "sled": 1, "cantilever": 1.3, "pedestal": 1.3, "star": 1})
    slope = s.maybe(0.7 * (base != "cantilever"), 0.03, 0.22)
    legs = partial(_bare_legs, stance=s.pick({"splayed": 3, "": 1}))
    special: dict[str, Support] = {"legs": legs, "cantilever": supports.folded_sheet}
    support = special.get(base, supports.BASES[base])
    return _Chair(support, {backs.shell: 4, backs.slab: 2, backs.pad: 0.5}, s.between(0.016, 0.034), ROUND,
                  arms=0.28, padding=0.25, width=(0.36, 0.66), seat=(0.36, 0.52), back=(0.2, 0.56),
                  lean=(0.03, 0.5), slope=slope, outline=(0.2, 0.6))  # fmt: skip


def _office(s: Sketch) -> _Chair:
    support = supports.BASES[s.choose("base", {"casters": 5, "star": 1})]
    return _Chair(support, {backs.pad: 3.5, backs.slab: 1, backs.shell: 1}, s.between(0.024, 0.038), 0.5,
                  arms=0.75, padding=0.7, width=(0.4, 0.62), seat=(0.42, 0.58), back=(0.3, 0.88),
                  lean=(-0.04, 0.36), slope=s.maybe(0.5, 0.02, 0.16), outline=(0.2, 0.55))  # fmt: skip


def _lounge(s: Sketch) -> _Chair:
    base = s.choose("base", {"legs": 4, "sled": 1.6, "cantilever": 0.9, "star": 1})
    if base == "legs" and s.chance(0.4):  # for the garden
        return _Chair(supports.trailing_legs, {backs.slab: 1}, s.between(0.04, 0.055), SHARP, arms=0.9,
                      padding=0.1, width=(0.48, 0.62), seat=(0.29, 0.36), back=(0.6, 0.85), lean=(0.3, 0.55),
                      slope=s.between(0.14, 0.24), outline=(SHARP, 0.07), narrowed=0)  # fmt: skip
    if base != "star" and s.chance(0.25):  # to lie back in
        return _Chair(supports.BASES[base] if base != "legs" else partial(_bare_legs, stance="raked"),
                      {backs.slab: 1}, s.between(0.024, 0.045), s.pick({SHARP: 1, ROUND: 1}), arms=0.35,
                      padding=0.6, width=(0.5, 0.66), depth=(1, 1.7), seat=(0.28, 0.4), back=(0.5, 0.85),
                      lean=(0.45, 0.85), slope=s.between(0.08, 0.24), narrowed=0)  # fmt: skip
    raked = partial(_bare_legs, stance=s.pick({"raked": 2, "splayed": 1}))
    support = raked if base == "legs" else supports.BASES[base]
    return _Chair(support, {backs.slab: 5, backs.shell: 1.5, backs.panel: 1}, s.between(0.022, 0.05),
                  s.pick({SHARP: 1, ROUND: 1}), arms=0.6, padding=0.72, width=(0.48, 0.8), seat=(0.3, 0.43),
                  back=(0.3, 0.8), lean=(0.1, 0.58), slope=s.maybe(0.75, 0.04, 0.28))  # fmt: skip


def _rocking(s: Sketch) -> _Chair:
    return _Chair(supports.rockers, {backs.slab: 1, backs.panel: 1}, s.between(0.03, 0.045),
                  s.pick({SHARP: 1, ROUND: 1}), arms=0.8, padding=0.3, width=(0.45, 0.56), seat=(0.33, 0.46),
                  back=(0.5, 0.85), lean=(0.15, 0.55), slope=s.maybe(0.7, 0.05, 0.25))  # fmt: skip


def _folding(s: Sketch) -> _Chair:
    bar, section = s.between(0.02, 0.036), s.pick({SHARP: 1, ROUND: 1})
    if s.chance(0.2):  # a director's chair
        return _Chair(supports.crossed_legs, {backs.panel: 1}, bar, section, arms=0.6, padding=0.12,
                      width=(0.38, 0.5), back=(0.32, 0.48), lean=(0.1, 0.3))  # fmt: skip
    is_low = s.chance(0.25)  # a deck chair
    lean, forward = s.between(0.55, 0.8) if is_low else s.between(0.32, 0.52), s.between(0.1, 0.35)
    return _Chair(partial(supports.folding_legs, forward=forward, lean=lean), {backs.panel: 1}, bar, section,
                  arms=0.2, padding=0.12, width=(0.44, 0.58) if is_low else (0.36, 0.48),
                  seat=(0.28, 0.38) if is_low else (0.42, 0.48), back=(0.55, 0.8) if is_low else (0.34, 0.52),
                  lean=(lean, lean), slope=s.between(0.1, 0.28) * is_low, forward=forward)  # fmt: skip


def _child(s: Sketch) -> _Chair:
    s.scale = s.between(0.58, 0.78)
    support = supports.BASES[s.choose("base", {"legs": 4, "panels": 1})]
    return _Chair(support, {backs.panel: 3, backs.slab: 1}, s.between(0.042, 0.06),
                  s.pick({SHARP: 1, ROUND: 1}), arms=0.2, padding=0.15, width=(0.42, 0.52), seat=(0.41, 0.47),
                  back=(0.33, 0.45), lean=(0, 0.15))  # fmt: skip


def _tub(s: Sketch) -> None:
    """A back that curves round into the arms."""
    width, depth, top = s.about(0.42, 0.76), s.about(0.42, 0.64), s.between(0.34, 0.52)
    base = s.choose("base", {"legs": 4, "pedestal": 1.6, "star": 2, "casters": 0.5, "plinth": 1})
    thickness, wall = top - 0.06 if base == "plinth" else s.between(0.048, 0.2), s.between(0.046, 0.1)
    outline, slope = s.between(0.4, 0.55), s.maybe(0.6 * (base != "plinth"), 0.04, 0.25)
    flat = seat(s, (width, depth, thickness), top, outline, slope)
    under, bar = top - 0.85 * thickness, s.between(0.025, 0.045)
    special: dict[str, Support] = {"legs": _bare_legs, "plinth": partial(supports.plinth, outline=outline)}
    (special.get(base) or supports.BASES[base])(
        s, Deck(flat * width / 2, flat * depth / 2, under, bar, ROUND, slope)
    )
    bottom, rise, lean = top - 0.8 * thickness, s.between(0.12, 0.27), slope + s.between(0.03, 0.25)
    height, arm = rise + 0.02 + s.maybe(0.8, 0.06, 0.5) + top - bottom, top + rise - bottom
    middle = Back(0, depth / 2 - 0.02, bottom - slope * depth / 2, height, lean, 0, 0).at(0, height / 2)
    s.box("Back", middle, (width + wall / 2, wall, height), axis="x", bend=-s.between(0.3, 0.42),
          edges=s.between(0.2, 0.45), outline=0.3, lean=lean)  # fmt: skip
    s.box("Arm", (width / 2 - 0.005, slope * arm / 2 - 0.02, bottom + arm / 2), (wall, 0.85 * depth, arm),
          axis="y", edges=0.3, outline=0.35, taper=(s.maybe(0.6, 0.05, 0.3), 0), lean=slope)  # fmt: skip
