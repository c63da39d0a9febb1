"""Backs and arms of chairs, stools and benches."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from .sketch import PROUD, ROUND, SHARP, Sketch, mix, right_half
from .supports import UP


@dataclass(frozen=True)
class Back:
    """The leaning plane of a back, which rises from (y, z) at the rear of the seat."""

    x: float  # half its width
    y: float
    z: float
    height: float
    lean: float
    bar: float
    section: float
    padded: bool = False
    flare: float = 0  # the share by which it widens to the top

    def at(self, x: float, up: float, behind: float = 0) -> tuple[float, float, float]:
        sin, cos = math.sin(self.lean), math.cos(self.lean)
        wider = 1 + self.flare * up / self.height
        return x * wider, self.y + up * sin + behind * cos, self.z + up * cos - behind * sin

    @property
    def post(self) -> float:
        return min(self.bar, 0.05) - PROUD

    @property
    def post_x(self) -> float:
        return self.x - self.bar / 2


Style = Callable[[Sketch, Back], None]


def _posts(s: Sketch, back: Back, extra: float = 0) -> None:
    foot, head = back.at(back.post_x, -0.012), back.at(back.post_x, back.height + extra)
    s.rod("Post", foot, head, back.post, section=back.section)


def _across(
    s: Sketch, role: str, back: Back, up: float, height: float, sag: float,
    thickness: float = 0, edges: float = SHARP, overhang: float = 0,
) -> None:  # fmt: skip
    """A board from post to post whose middle lies `sag` behind them."""
    post = back.at(back.post_x, up)[0]
    size = 2 * (post + overhang), thickness or min(0.018, 0.7 * back.post), height
    s.box(role, back.at(0, up, sag), size, axis="x", lean=back.lean,
          bend=-sag * (post + overhang) / post**2, edges=min(edges, 0.3), outline=edges)  # fmt: skip


def _frame(s: Sketch, back: Back, sag: float, low_rail: bool, capped: float = 0.35) -> tuple[float, float]:
    """Posts and rails; returns the heights between which an infill spans."""
    crest, cap = min(s.between(0.04, 0.11), 0.3 * back.height), s.chance(capped)
    _posts(s, back, -crest / 2 if cap else s.between(0.004, 0.03))
    top = back.height - crest / 2
    thickness, overhang = (back.post + 2 * PROUD, back.post / 2 + 0.014) if cap else (0.8 * back.post, 0)
    _across(s, "Rail", back, top, crest, sag, thickness, s.pick({SHARP: 2, 0.3: 1}), overhang)
    if not low_rail:
        return -0.012, top
    bottom = min(s.between(0.06, 0.13), 0.22 * back.height)
    _across(s, "Rail", back, bottom, 0.035, sag, 0.8 * back.post)
    return bottom, top


def _uprights(s: Sketch, back: Back, count: int, rods: bool, low_rail: bool, capped: float) -> None:
    sag = s.maybe(0.65, 0.012, 0.05)
    bottom, top = _frame(s, back, sag, low_rail, capped)
    pitch = 2 * back.post_x / (count + 1)
    rod = min(s.between(0.011, 0.017), 0.65 * back.post)
    width = rod if rods else pitch * s.between(0.35, 0.72)
    for x in right_half(count, pitch):
        behind = sag * (1 - (x / back.post_x) ** 2)
        foot, head = back.at(x, bottom, behind * low_rail), back.at(x, top, behind)
        head_at_length = mix(foot, head, (top - bottom) / math.dist(foot, head))  # so that all share a shape
        s.rod("Slat", foot, head_at_length, rod if rods else 0.011, width=width,
              section=ROUND if rods else SHARP)  # fmt: skip


def spindles(s: Sketch, back: Back) -> None:
    count = s.count(4, 7) if back.x < 0.35 else min(round(back.x / s.between(0.05, 0.07)), 14)
    _uprights(s, back, count, True, s.chance(0.4 * (back.section != ROUND)), 0.65)


def slats(s: Sketch, back: Back) -> None:
    count = s.count(3, 6) if back.x < 0.35 else min(round(back.x / s.between(0.055, 0.08)), 14)
    _uprights(s, back, count, False, s.chance(0.75), 0.3)


def splat(s: Sketch, back: Back) -> None:
    _uprights(s, back, 1, False, s.chance(0.4), 0.4)


def cross(s: Sketch, back: Back) -> None:
    bottom, top = _frame(s, back, 0, low_rail=True)
    for side in (-1, 1):
        x, behind = side * (back.post_x - 0.014), side * 0.002
        s.rod("Slat", back.at(-x, bottom, behind), back.at(x, top, behind), 0.011, width=0.028)


def ladder(s: Sketch, back: Back) -> None:
    count, sag = s.count(2 + (back.height > 0.5), 4 if back.height > 0.36 else 2), s.maybe(0.6, 0.012, 0.04)
    pitch = back.height / (count + s.between(0.15, 0.9))
    height = pitch * s.between(0.3, 0.68)
    _posts(s, back, s.between(0.004, 0.035))
    for index in range(count):
        _across(s, "Rail", back, back.height - height / 2 - index * pitch, height, sag)


def panel(s: Sketch, back: Back) -> None:
    """A board or a pad between two posts."""
    height = back.height * s.between(0.33, 0.95)
    thickness = max(s.between(0.046, 0.06), back.post + 0.014) if back.padded else 0
    _posts(s, back, -0.03 if back.padded else PROUD)
    sag = min(s.maybe(0.8, 0.015, 0.09), 0.38 * back.post_x)
    edges, overhang = (s.between(0.2, 0.45), back.post / 2 + 0.008) if back.padded else (SHARP, 0)
    _across(s, "Back", back, back.height - height / 2, height, sag, thickness, edges, overhang)


def medallion(s: Sketch, back: Back) -> None:
    """An oval on two short posts."""
    gap = s.between(0.04, 0.1)
    height, x = back.height - gap, 0.55 * back.x
    s.rod("Post", back.at(x, -0.012), back.at(x, gap + 0.3 * height), 0.022, width=0.032, section=0.3)
    s.box("Back", back.at(0, gap + height / 2), (2 * back.x, 0.055 if back.padded else 0.032, height),
          axis="y", edges=0.35, outline=s.between(0.6, ROUND), lean=back.lean)  # fmt: skip


def slab(s: Sketch, back: Back) -> None:
    """A flat back, as wide as the seat; it may curve back towards its top."""
    free = not s.labels().arms  # arms need its edges where they expect them
    thickness = s.between(0.046, 0.09) if back.padded else s.between(0.016, 0.036)
    edges, narrowing = s.between(0.08, 0.35) if back.padded else SHARP, s.maybe(0.6 * free, -0.17, 0.1)
    width = 2 * (back.x - PROUD) / (1 - narrowing)
    s.rod("Back", back.at(0, -0.012), back.at(0, back.height), thickness, width=width, ends=edges,
          section=max(edges, s.maybe(0.5, 0.1, 0.3)), taper=narrowing,
          bend=s.maybe(0.55 * free, -0.08, 0.16))  # fmt: skip


def shell(s: Sketch, back: Back) -> None:
    """One curved sheet that rises from the seat."""
    sag, height = back.x * s.between(0.08, 0.55), back.height + 0.03
    thickness = s.between(0.046, 0.065) if back.padded else s.between(0.014, 0.03)
    s.box("Back", back.at(0, height / 2 - 0.03), (2 * back.x, thickness, height), axis="x",
          bend=-sag / back.x, edges=s.between(0.15, 0.55), outline=0.25, lean=back.lean)  # fmt: skip


def pad(s: Sketch, back: Back) -> None:
    """An office chair's back: a pad on a spine, perhaps with a headrest."""
    gap = s.between(0.02, 0.38 * back.height if back.height < 0.55 else 0.1)
    thickness = s.between(0.046, 0.085) if back.padded else s.between(0.02, 0.034)
    half, height = back.x * s.between(0.88, 1.08), back.height - gap
    s.box("Back", back.at(0, gap + height / 2, -0.01), (2 * half, thickness, height), axis="x",
          bend=-s.between(0.03, 0.32), edges=s.between(0.2, 0.55), outline=0.4, lean=back.lean)  # fmt: skip
    headrest = s.maybe(0.25, 0.12, 0.18) if back.height > 0.52 and back.padded else 0
    reach = back.height + 0.3 * headrest if headrest else gap + height / 2
    behind = thickness / 2 - 0.008
    s.rod("Post", back.at(0, -0.015, 0), back.at(0, reach, behind), 0.026, width=s.between(0.05, 0.09),
          section=0.3)  # fmt: skip
    if headrest:
        s.box("Cushion", back.at(0, reach + 0.01, behind - 0.028), (0.27, 0.06, headrest), edges=0.5,
              lean=back.lean)  # fmt: skip


OPEN: dict[str, Style] = {"spindle": spindles, "slat": slats, "ladder": ladder, "cross": cross}
FRAMED = (*OPEN.values(), splat, panel)  # these have a post on either side


def arms(s: Sketch, back: Back, x: float, front: float, styles: dict[str, float]) -> None:
    """Beside a seat of half width `x`. A "rest" joins the back's posts; a "wing" rises to the back."""
    rise, bar = min(s.between(0.15, 0.29), 0.85 * back.height), min(back.bar, 0.04) - PROUD
    style = s.pick(styles)
    post, rear, level = back.at(back.post_x, rise)
    if style in ("side", "wing"):
        board = s.between(0.046, 0.08) if back.padded else s.between(0.016, 0.03)
        taper, height = s.between(0.15, 0.35) * (style == "wing"), rise + 0.03
        s.box("Arm", (x, (front + rear) / 2 + 0.015, back.z + height / 2 - 0.03 + height * taper / 4),
              (board, rear - front - 0.02, height), axis="y", taper=(taper, 0),
              lean=-taper * height / (rear - front), edges=s.between(0.1, 0.35), outline=0.25)  # fmt: skip
        return
    at = x - bar / 2 - PROUD if style == "rest" else x + bar / 4
    ahead = front + s.between(0.02, 0.16)
    behind = rear if style == "rest" else back.y - s.between(0.04, 0.1)
    out, swept = s.maybe(0.8, 0.01, 0.07), s.maybe(0.5, -0.02, 0.06)
    for y in {"rest": [ahead], "loop": [ahead, behind], "tee": [(ahead + behind) / 2]}[style]:
        head = at + out, y + swept * (y == ahead), level
        s.rod("Arm post", (at, y, back.z - 0.014), head, bar, section=back.section)
    tail = (post, behind, level) if style == "rest" else (at + out, behind + bar, level)
    s.rod("Arm", tail, (at + out, ahead + swept - s.between(0.025, 0.04), level), s.between(0.018, 0.036),
          width=bar + s.between(0.006, 0.035), section=s.pick({back.section: 1, 0.4: 1}), ends=0.12,
          towards=UP)  # fmt: skip
