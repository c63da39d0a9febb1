"""Upholstered seating: sofas, corner sofas and armchairs."""

from dataclasses import dataclass

from . import supports
from .sketch import ROUND, Sketch, right_half


@dataclass(frozen=True)
class _Body:
    x: float  # half the width between the arms
    y: float  # half the depth
    floor: float  # the underside
    deck: float  # the top of the base
    seat: float  # the top of the seat cushions
    top: float
    back: float  # its thickness
    edges: float
    soft: float  # the cushions' roundness


def armchair(s: Sketch) -> None:
    body = _body(s, s.between(0.22, 0.36), s.between(0.3, 0.47), s.between(0.66, 1.2))
    arm = _upholster(s, body, seats=1, armless=0.15)
    if arm and body.top > 0.95 and s.chance(0.6):
        height = body.top - body.seat - 0.12
        s.box("Side", (body.x + 0.03, body.y - 0.15, body.top - height / 2 - 0.01),
              (0.07, 0.27, height), edges=0.4)  # fmt: skip


def sofa(s: Sketch) -> None:
    seats = s.pick({2: 4, 3: 5, 4: 1})
    pitch = s.between(0.52, 0.8 if seats < 4 else 0.66)
    body = _body(s, seats * pitch / 2, s.between(0.39, 0.52), s.between(0.64, 0.95))
    _upholster(s, body, seats if s.chance(0.8) else 1, armless=0.1)
    if seats > 2 and s.chance(0.3):
        _chaise(s, body, pitch)
    elif s.chance(0.3):
        size = s.between(0.32, 0.42)
        s.box("Pillow", (body.x - 0.2, body.y - body.back - 0.2, body.seat + 0.42 * size),
              (size, 0.13, size), axis="y", edges=ROUND, outline=0.35, lean=0.4, turn=-0.45)  # fmt: skip


def _body(s: Sketch, x: float, y: float, top: float) -> _Body:
    floor = s.pick({0.0: 1, 0.03: 2, 0.1: 2, 0.17: 1 if x > 0.4 else 3.5})
    floor += s.between(0, 0.05) * (floor > 0)
    seat, edges = s.between(0.39, 0.47), s.between(0.07, 0.3)
    soft = edges + s.between(0.08, 0.22)
    return _Body(x, y, floor, seat - s.between(0.09, 0.16), seat, top, s.between(0.1, 0.22), edges, soft)


def _upholster(s: Sketch, body: _Body, seats: int, armless: float) -> float:
    """Draws base, back, cushions, arms and feet. Returns the thickness of the arms."""
    arm = 0 if s.chance(armless) else s.between(0.07, 0.16 if seats == 1 else 0.26)
    x, y, pitch = body.x, body.y, 2 * body.x / seats
    s.box("Base", (0, 0, (body.floor + body.deck) / 2), (2 * x + arm, 2 * y - 0.02, body.deck - body.floor),
          edges=min(body.edges, 0.15))  # fmt: skip
    cushioned, lean = s.chance(0.65 if x > 0.4 else 0.4), s.maybe(0.6, 0.04, 0.2)
    top = body.top - (s.between(0.03, 0.13) if cushioned else 0)
    height, bottom = top - body.floor - lean * body.back, body.floor + lean * body.back / 2
    s.box("Back", (0, y - body.back / 2 + lean * height / 3, bottom + height / 2),
          (2 * x + arm * s.pick({1: 1, 1.9: 1}), body.back, height), axis="x", lean=lean,
          edges=body.edges / 2 + 0.03, outline=body.edges + s.maybe(0.4, 0.1, 0.3))  # fmt: skip
    depth, thick = 2 * y - 0.7 * body.back + 0.02, body.seat - body.deck + 0.02
    for at in right_half(seats, pitch):
        s.box("Seat", (at, depth / 2 - y - 0.02, body.seat - thick / 2), (pitch + 0.006, depth, thick),
              edges=body.soft, outline=body.soft / 2)  # fmt: skip
    if cushioned:
        height, thick, slope = (
            body.top - body.seat + 0.03,
            s.between(0.12, 0.19),
            lean + s.between(0.06, 0.16),
        )
        for at in right_half(seats, pitch):
            s.box("Cushion", (at, y - body.back - thick / 5 + lean * 0.3, body.top - height / 2),
                  (pitch, thick, height), axis="y", edges=body.soft + 0.15, outline=body.soft / 2 + 0.05,
                  lean=slope)  # fmt: skip
    if arm:
        _arms(s, body, arm, min(body.seat + s.between(0.1, 0.28), top))
    if body.floor:
        supports.feet(s, x + 0.7 * arm - 0.01, y - 0.03, body.floor + 0.01)
    return arm


def _arms(s: Sketch, body: _Body, thickness: float, top: float) -> None:
    at, rolled = body.x + thickness / 2 - 0.005, s.chance(0.3)
    s.box("Arm", (at, 0, (body.floor + top) / 2), (thickness, 2 * body.y, top - body.floor), axis="y",
          edges=body.edges / 2 + 0.03, outline=body.edges + s.maybe(0.3, 0.1, 0.3))  # fmt: skip
    if rolled:
        roll = thickness + s.between(0.03, 0.06)
        s.box("Arm", (at + 0.018, -0.006, top - 0.35 * roll), (roll, 2 * body.y, roll), axis="y",
              edges=0.15, outline=ROUND)  # fmt: skip


def _chaise(s: Sketch, body: _Body, pitch: float) -> None:
    """One seat drawn out to the front, which a back along its side turns into a corner sofa."""
    side, corner = s.pick({-1: 1, 1: 1}), s.chance(0.45)
    length = s.between(0.7, 1.4) if corner else s.between(0.5, 0.85)
    x, y = side * (body.x - pitch / 2), -body.y - length / 2 + 0.02
    s.box("Base", (x, y, (body.floor + body.deck) / 2), (pitch, length + 0.04, body.deck - body.floor),
          edges=min(body.edges, 0.15), single=True)  # fmt: skip
    thick = body.seat - body.deck + 0.02
    s.box("Seat", (x, y - 0.02, body.seat - thick / 2), (pitch + 0.006, length, thick),
          edges=body.soft, outline=body.soft / 2, single=True)  # fmt: skip
    if corner:
        height = body.top - body.floor - 0.05
        s.box("Side", (side * (body.x + body.back / 2 - 0.01), -length / 2 + 0.01, body.floor + height / 2),
              (body.back, 2 * body.y + length, height), axis="y", edges=body.edges / 2 + 0.03,
              outline=body.edges, single=True)  # fmt: skip
    if body.floor:
        for offset in (-1, 1):
            at = (x + offset * (pitch / 2 - 0.07), y - length / 2 + 0.07)
            s.rod("Leg", (*at, 0), (*at, body.floor + 0.02), 0.05, section=0.5, single=True)
