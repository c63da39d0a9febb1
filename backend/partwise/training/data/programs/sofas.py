"""Upholstered seating: sofas, corner sofas and armchairs."""

from dataclasses import dataclass, replace

from . import supports
from .sketch import ROUND, Sketch, Span, around, right_half

_STEP = 0.012  # between upholstered surfaces that would otherwise lie in one plane
_REVEAL = 0.04  # by which the back stands out behind the arms


@dataclass(frozen=True)
class _Body:
    x: float  # half the width between the arms
    y: float  # half the depth
    base: str
    floor: float  # the underside
    deck: float  # the top of the base
    seat: float  # the top of the seat cushions
    top: float  # of the back
    back: float  # its thickness
    lean: float
    arm: float  # its thickness, or 0
    elbow: float  # the top of the arms
    rolled: bool
    cushion: float  # the thickness of loose back cushions, or 0
    edges: float
    soft: float  # the cushions' roundness

    @property
    def frame_top(self) -> float:
        return self.top - 0.08 * bool(self.cushion)


def armchair(s: Sketch, winged: bool) -> None:
    top = s.between(0.95, 1.3) if winged else s.between(0.66, 1.1)
    body = _body(
        s, s.between(0.21, 0.33), s.between(0.29, 0.46), top, s.between(0.06, 0.13 if winged else 0.2)
    )
    body = replace(body, cushion=body.cushion * (not winged and s.chance(0.6)))
    _straight(s, body, 1)
    if winged:
        height, reach = body.top - body.elbow + 0.03, s.between(0.24, 0.34)
        rear = body.y + body.lean * (body.top - body.floor) / 2
        centre = body.x + 0.025, rear - reach / 2 - 0.03, body.top - height / 2 - 0.025
        s.box("Side", centre, (0.075, reach, height), axis="x", edges=0.5, outline=0.4, lean=body.lean,
              turn=s.between(0.15, 0.3))  # fmt: skip


def sofa(s: Sketch) -> None:
    families = {
        "straight": 7,
        "loveseat": 2,
        "chesterfield": 1,
        "chaise": 1.6,
        "corner": 1.8,
        "chaise longue": 0.4,
    }
    family = s.choose("family", families)
    seats = s.choose("seats", {1: 1, 2: 2, 3: 5, 4: 1.2, 5: 1.5, 6: 0.8})
    row = {4: 3, 5: 3, 6: 4}[seats] if family == "corner" else seats
    pitch = s.between(0.5, 0.66) if family == "loveseat" else s.between(0.54, 0.8 if row < 4 else 0.7)
    if family == "corner":
        pitch = s.between(0.68, 0.84)
    y = s.between(0.72, 0.88) if family == "chaise longue" else s.between(0.39, 0.53)
    body = _body(s, row * pitch / 2, y, s.between(0.68, 0.96), s.between(0.07, 0.26))
    if family == "chesterfield":
        top = s.between(0.68, 0.79)
        body = replace(body, top=top, elbow=top - 0.035, lean=0, rolled=True, cushion=0, arm=body.back)
        _straight(s, body, seats)
        roll = body.back + 0.07
        size = 2 * body.x + 1.2 * body.arm, roll, roll
        s.box("Back", (0, body.y - body.back / 2 + 0.006, top - 0.25 * roll), size,
              axis="x", edges=0.12, outline=ROUND)  # fmt: skip
    elif family in ("chaise", "corner"):
        _sectional(s, replace(body, rolled=False, lean=0), row, seats - row)
    else:
        _straight(s, body, 1 if s.chance(0.15) else seats)
    if body.arm and seats > 1 and family != "corner" and s.chance(0.35):
        side = s.between(0.34, 0.44)
        at = body.x - 0.21, body.y - body.back - body.cushion - 0.1, body.seat + 0.42 * side
        s.box("Pillow", at, (side, 0.13, side), axis="y", edges=ROUND, outline=0.35, lean=0.35, turn=-0.45)


def _body(s: Sketch, x: float, y: float, top: float, arm: float) -> _Body:
    base, armed = s.choose("base", {"legs": 6, "plinth": 1.8, "sled": 0.6}), s.switch("arms", 0.86)
    floor = 0.025 if base == "plinth" else s.between(0.1, 0.19)
    if base == "legs" and s.chance(0.4):
        floor = s.between(0.04, 0.09) if x > 0.4 else s.between(0.05, 0.25)
    seat, edges = max(s.between(0.39, 0.48), floor + 0.22), s.between(0.07, 0.26)
    cushion = s.maybe(0.7, 0.12, 0.19)
    elbow = min(seat + s.between(0.14, 0.28), top - 0.08 * bool(cushion) - 0.05)
    return _Body(
        x, y, base, floor, seat - s.between(0.09, 0.15), seat, top, s.between(0.11, 0.2),
        s.maybe(0.6, 0.06, 0.2), arm * armed, max(elbow, seat + 0.13), s.chance(0.25), cushion, edges,
        edges + s.between(0.1, 0.22),
    )  # fmt: skip


def _straight(s: Sketch, body: _Body, seats: int) -> None:
    _frame(s, body)
    pitch = 2 * body.x / seats
    for at in right_half(seats, pitch):
        _seat(s, body, (at - pitch / 2, at + pitch / 2), (-body.y, body.y - 0.7 * body.back))
        _back_cushion(s, body, at, pitch)
    if body.arm:
        _arm(s, body, 1, single=False)
    _feet(s, body)


def _sectional(s: Sketch, body: _Body, row: int, turned: int) -> None:
    """One end is drawn out to the front: as a chaise, or as so many `turned` seats with a back."""
    side, pitch = s.pick({-1: 1, 1: 1}), 2 * body.x / row
    length = turned * s.between(0.6, 0.78) if turned else s.between(0.55, 0.8)
    end, rear = -body.y - length, body.y - 0.7 * body.back
    wing = side * (body.x - pitch), side * body.x
    _frame(s, body)
    across = wing[0] + side * _STEP, wing[1] - side * 0.045
    s.block("Base", across, (end + 0.02, 0), (body.floor + 0.012, body.deck - _STEP),
            edges=min(body.edges, 0.12), single=True)  # fmt: skip
    for index in range(row):
        at = side * (body.x - (index + 0.5) * pitch)
        _seat(
            s,
            body,
            (at - pitch / 2, at + pitch / 2),
            (-body.y if index or turned else end, rear),
            single=True,
        )
    for at in right_half(row, pitch):
        _back_cushion(s, body, at, pitch)
    for index in range(turned):
        span = end + index * length / turned, end + (index + 1) * length / turned
        _seat(s, body, wing, span, single=True)
        if body.cushion:
            height = body.top - body.seat + 0.03
            s.box("Cushion", (side * (body.x - 0.4 * body.cushion), sum(span) / 2, body.top - height / 2),
                  (length / turned, body.cushion, height), axis="y", edges=body.soft + 0.15,
                  outline=body.soft / 2 + 0.05, lean=0.1, turn=-side * 1.5708, single=True)  # fmt: skip
    if turned:
        s.block("Side", (side * (body.x - 0.02), side * (body.x + body.back)), (end, body.y + 0.02),
                (body.floor, body.frame_top + 0.02), axis="y", edges=0.05, outline=body.edges,
                single=True)  # fmt: skip
    if body.arm:
        _arm(s, body, -side if turned else 1, single=bool(turned))
    _feet(s, body)
    if body.base == "legs":
        for x in (wing[0] + side * 0.07, wing[1] - side * 0.1):
            s.rod(
                "Leg", (x, end + 0.09, 0), (x, end + 0.09, body.floor + 0.03), 0.045, section=0.6, single=True
            )
    else:
        s.block(
            "Runner", (wing[0] + side * 0.05, wing[1] - side * 0.08), (end + 0.07, 0), (0, 0.055), single=True
        )


def _frame(s: Sketch, body: _Body) -> None:
    """The base and the back, which end inside the arms."""
    x, lean = body.x + body.arm / 2, body.lean
    s.block("Base", around(x - 0.03), (0.02 - body.y, body.y - 0.045), (body.floor + 0.004, body.deck),
            edges=min(body.edges, 0.12))  # fmt: skip
    bottom = body.floor + _STEP + lean * body.back / 2
    height = body.frame_top - bottom
    s.box("Back", (0, body.y - body.back / 2 + lean * height / 2, bottom + height / 2),
          (2 * x - 0.024 * bool(body.arm), body.back, height), axis="x", lean=lean,
          edges=body.edges / 3 + 0.03, outline=body.edges + s.maybe(0.4, 0.1, 0.3))  # fmt: skip


def _seat(s: Sketch, body: _Body, x: Span, y: Span, single: bool = False) -> None:
    s.block("Seat", x, (y[0] - 0.012, y[1] - 0.012), (body.deck - 0.025, body.seat), edges=body.soft,
            outline=body.soft / 2, single=single)  # fmt: skip


def _back_cushion(s: Sketch, body: _Body, x: float, width: float) -> None:
    if body.cushion:
        height = body.top - body.seat + 0.03
        y = body.y - body.back - 0.3 * body.cushion + body.lean * (body.top - height / 2 - body.floor)
        s.box("Cushion", (x, y, body.top - height / 2), (width - 0.004, body.cushion, height), axis="y",
              edges=body.soft + 0.15, outline=body.soft / 2 + 0.05, lean=body.lean + 0.1)  # fmt: skip


def _arm(s: Sketch, body: _Body, side: int, single: bool) -> None:
    depth = min(2 * body.y - _REVEAL, 1.05)  # a chaise longue's arms stop short of its foot
    x, y = side * (body.x + body.arm / 2 - 0.012), body.y - _REVEAL - depth / 2
    s.box("Arm", (x, y, (body.floor + body.elbow) / 2), (body.arm, depth, body.elbow - body.floor), axis="y",
          edges=body.edges / 2 + 0.03, outline=body.edges + s.maybe(0.3, 0.1, 0.3),
          single=single)  # fmt: skip
    if body.rolled:
        roll = body.arm + 0.07
        s.box("Arm", (x + side * 0.006, y - 0.004, body.elbow - 0.25 * roll), (roll, depth + 0.03, roll),
              axis="y", edges=0.15, outline=ROUND, single=single)  # fmt: skip


def _feet(s: Sketch, body: _Body) -> None:
    x, y = body.x + 0.7 * body.arm * (body.y < 0.6) - 0.035, body.y - 0.05
    if body.base == "legs":
        supports.feet(s, x, y, body.floor + 0.02)
    elif body.base == "sled":
        supports.sled(s, supports.Deck(x - 0.03, y - 0.03, body.floor + 0.02, 0.024, ROUND), flared=0)
    else:
        s.block("Runner", around(x - 0.03), around(y - 0.03), (0, 0.06))
