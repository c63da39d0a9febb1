"""Backs and arms of chairs and benches."""

import math
from dataclasses import dataclass

from .sketch import ROUND, SHARP, Sketch, right_half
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

    def at(self, x: float, up: float, behind: float = 0) -> tuple[float, float, float]:
        sin, cos = math.sin(self.lean), math.cos(self.lean)
        return x, self.y + up * sin + behind * cos, self.z + up * cos - behind * sin

    @property
    def post_x(self) -> float:
        return self.x - self.bar / 2


def _posts(s: Sketch, back: Back, extra: float = 0) -> None:
    foot, head = back.at(back.post_x, -0.025), back.at(back.post_x, back.height + extra)
    s.rod("Post", foot, head, min(back.bar, 0.045), section=back.section)


def _across(
    s: Sketch, role: str, back: Back, up: float, height: float, sag: float,
    thickness: float = 0.018, edges: float = SHARP, overhang: float = 0,
) -> None:  # fmt: skip
    """A board from post to post whose middle lies `sag` behind them."""
    half = back.post_x + overhang
    s.box(role, back.at(0, up, sag), (2 * half, thickness, height), axis="x", lean=back.lean,
          bend=-sag * half / back.post_x**2, edges=min(edges, 0.3), outline=edges)  # fmt: skip


def _frame(s: Sketch, back: Back, sag: float, low_rail: bool) -> tuple[float, float]:
    """Posts and rails; returns the heights between which an infill spans."""
    crest, capped = s.between(0.04, 0.1), s.chance(0.35)
    _posts(s, back, -crest / 2 if capped else s.maybe(0.4, 0.01, 0.04))
    top = back.height - crest / 2
    thickness, overhang = (min(back.bar, 0.045) + 0.004, back.bar / 2 + 0.012) if capped else (0.02, 0)
    _across(s, "Rail", back, top, crest, sag, thickness, s.pick({SHARP: 2, 0.3: 1}), overhang)
    if not low_rail:
        return -0.02, top
    bottom = s.between(0.06, 0.13)
    _across(s, "Rail", back, bottom, 0.035, sag)
    return bottom, top


def slats(s: Sketch, back: Back) -> None:
    """Upright slats, spindles, or one broad splat."""
    low_rail = s.chance(0.7)
    sag = s.maybe(0.6, 0.012, 0.03) if low_rail else 0
    bottom, top = _frame(s, back, sag, low_rail)
    count = s.count(1, 7) if back.x < 0.35 else 7
    pitch = 2 * back.post_x / (count + 1)
    spindles = count > 2 and s.chance(0.45)
    width = s.between(0.013, 0.018) if spindles else pitch * s.between(0.35, 0.7)
    for x in right_half(count, pitch):
        behind = sag * (1 - (x / back.post_x) ** 2)
        foot, head = back.at(x, bottom, behind), back.at(x, top, behind)
        s.rod("Slat", foot, head, width if spindles else 0.012, width=width,
              section=ROUND if spindles else SHARP)  # fmt: skip


def cross(s: Sketch, back: Back) -> None:
    bottom, top = _frame(s, back, 0, low_rail=True)
    for side in (-1, 1):
        x = side * (back.post_x - 0.01)
        s.rod("Slat", back.at(-x, bottom), back.at(x, top), 0.014, width=0.028)


def ladder(s: Sketch, back: Back) -> None:
    count, sag = s.count(2, 4), s.maybe(0.6, 0.012, 0.04)
    pitch = back.height / (count + s.between(0.1, 0.9))
    height = pitch * s.between(0.3, 0.65)
    _posts(s, back, s.maybe(0.6, 0.01, 0.04))
    for index in range(count):
        _across(s, "Rail", back, back.height - height / 2 - index * pitch, height, sag)


def panel(s: Sketch, back: Back) -> None:
    """A board or a pad between two posts."""
    height, padded = back.height * s.between(0.3, 0.88), s.chance(0.5)
    thickness, edges = (s.between(0.035, 0.055), s.between(0.2, 0.45)) if padded else (0.018, SHARP)
    _posts(s, back, -0.02 if padded else 0)
    _across(s, "Back", back, back.height - height / 2, height, s.maybe(0.7, 0.015, 0.05), thickness,
            edges, back.bar / 2 if padded else 0)  # fmt: skip


def upholstered(s: Sketch, back: Back) -> None:
    thickness, edges = s.between(0.045, 0.13), s.between(0.1, 0.35)
    taper = (s.maybe(0.5, -0.2, 0.12), -s.maybe(0.6, 0.1, 0.3))
    s.box("Back", back.at(0, back.height / 2 - 0.025), (2 * back.x, thickness, back.height + 0.05),
          edges=edges, outline=s.between(0.15, 0.4), taper=taper, lean=back.lean)  # fmt: skip


def shell(s: Sketch, back: Back) -> None:
    """One curved sheet that rises from the seat."""
    sag, height = s.between(0.02, 0.09), back.height + 0.04
    s.box("Back", back.at(0, height / 2 - 0.04), (2 * back.x, s.between(0.016, 0.04), height),
          axis="x", bend=-sag / back.x, edges=s.between(0.15, 0.5), outline=0.25, lean=back.lean)  # fmt: skip


def pad(s: Sketch, back: Back) -> None:
    """An office chair's back: a pad on a spine, perhaps with a headrest."""
    gap, thickness = s.between(0.02, 0.3 * back.height), s.between(0.035, 0.08)
    half, height = back.x * s.between(0.7, 1.05), back.height - gap
    s.box("Back", back.at(0, gap + height / 2, -0.01), (2 * half, thickness, height), axis="x",
          bend=-s.between(0.03, 0.2), edges=s.between(0.25, 0.7), outline=0.4, lean=back.lean)  # fmt: skip
    headrest = s.maybe(0.3, 0.12, 0.17) if back.height > 0.52 else 0
    reach = back.height + headrest / 2 if headrest else gap + height / 2
    behind = thickness / 2 - 0.01
    s.rod("Post", back.at(0, -0.03, 0), back.at(0, reach, behind), 0.026, width=s.between(0.05, 0.09),
          section=0.3)  # fmt: skip
    if headrest:
        s.box("Cushion", back.at(0, reach + 0.02, behind - 0.025), (0.27, 0.055, headrest),
              edges=0.5, lean=back.lean)  # fmt: skip


def arms(s: Sketch, back: Back, x: float, front: float, framed: bool) -> None:
    """Arms beside a seat of half width `x`. If the back is `framed` by posts, they join those."""
    rise, bar = min(s.between(0.15, 0.28), 0.7 * back.height), min(back.bar, 0.036)
    style = s.pick({"rest": 4 if framed else 0, "loop": 2, "tee": 0 if framed else 3, "side": 1})
    level, rear = back.z + rise, back.at(0, rise)[1]
    if style == "side":
        board = s.between(0.025, 0.07)
        s.box("Arm", (x, (front + rear) / 2 + 0.01, back.z + rise / 2 - 0.025),
              (board, rear - front - 0.02, rise + 0.05), edges=s.between(0.1, 0.3))  # fmt: skip
        return
    at = x - bar / 2 if style == "rest" else x + bar / 4
    ahead = front + s.between(0.03, 0.12)
    behind = rear if style == "rest" else back.y - s.between(0.04, 0.1)
    posts = {"rest": [ahead], "loop": [ahead, behind], "tee": [(ahead + behind) / 2]}[style]
    for y in posts:
        s.rod("Arm post", (at, y, back.z - 0.03), (at, y, level), bar, section=back.section)
    s.rod("Arm", (back.post_x if style == "rest" else at, behind + bar / 2, level),
          (at, ahead - s.between(0.02, 0.04), level), s.between(0.022, 0.036),
          width=s.between(bar, 0.07), section=s.pick({back.section: 1, 0.4: 1}), ends=0.12,
          towards=UP)  # fmt: skip
