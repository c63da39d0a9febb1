"""Furniture that stands together. A group's back is to +Y, where a wall may be."""

from collections.abc import Callable

import numpy as np

from ....core.transforms import X, rotation
from ....geometry.points import bounds
from ..solids import cushion
from . import props
from .pieces import Showroom, Thing
from .props import any_of

Group = Callable[[Showroom], list[Thing]]
_QUARTER = np.pi / 2


def _laden(top: Thing, show: Showroom, most: float = 5) -> list[Thing]:
    """With up to so many things on each square metre."""
    (low, high), random = bounds(top.mesh.vertices), show.random
    level = min(high[2], 0.78) if top.label == "table" and high[2] > 1.1 else high[2]
    count = random.poisson(most * random.random() * (np.prod(top.size[:2]) + 0.2)) * show.chance(0.75)
    places = (low + high)[:2] / 2 + random.uniform(-0.36, 0.36, (count, 2)) * top.size[:2]
    loads = (Thing(any_of(props.ON_TOPS, random)(random)) for _ in places)
    fitting = (load for load in loads if load.size[0] < top.size[0])
    return [
        top,
        *(t.at(p[0], p[1], level, random.normal(0, 0.4)) for t, p in zip(fitting, places, strict=False)),
    ]


def _strewn(seat: Thing, level: float, show: Showroom) -> list[Thing]:
    things, random = [seat], show.random
    for _ in range(random.poisson(0.45 * seat.size[0])):
        pillow = Thing(cushion((0.42, 0.42, 0.14), 0, 0.7).moved(rotation(X, 1.1)), "other")
        load = pillow.at(z=0.15) if show.chance(0.5) else Thing(props.heap(random)).sized(height=0.2)
        x, y = random.uniform(-0.3, 0.3, 2) * seat.size[:2]
        things.append(load.at(x, y, level, random.normal(0, 0.5)))
    return things


def _drawn_up(chair: Thing, x: float, edge: float, show: Showroom, mess: float) -> Thing:
    """On the +Y side of a table's edge: from pushed right under it to pulled away."""
    gap = show.between(0.14 - chair.size[1] / 2, 0.2) + mess * show.random.exponential(0.25)
    return chair.at(x + show.random.normal(0, 0.02 + 0.06 * mess), edge + gap, 0, show.random.normal(0, mess))


def dining(show: Showroom) -> list[Thing]:
    depth, is_bar = show.between(0.65, 1.3), show.chance(0.08)
    depth = depth / 2 if is_bar and show.chance(0.5) else depth
    width = depth if show.chance(0.3) else show.between(1.1, 2.2 if show.chance(0.8) else 3.8)
    table = show.table(width, depth, show.between(0.9, 1.1) if is_bar else show.between(0.7, 0.78))
    seat = show.any("stool") if is_bar or show.chance(0.05) else show.chair()
    things, mess = _laden(table, show, 2), show.random.choice([0.03, 0.15, 0.5])
    for side in range(4):
        length, reach = (depth, width / 2) if side % 2 else (width, depth / 2)
        count = max(int(length / (seat.size[0] + show.between(0.03, 0.3))), 1) if side % 2 == 0 else 1
        if show.chance(0.45 if side % 2 else 0.9):
            places = ((np.arange(count) + 0.5) / count - 0.5) * length
            seats = [_drawn_up(seat, x, reach, show, mess) for x in places if show.chance(0.9)]
            things += [each.at(turn=side * _QUARTER) for each in seats]
    return things


def office(show: Showroom) -> list[Thing]:
    width = show.between(0.9, 2 if show.chance(0.6) else 4)
    depth, height = show.between(0.5, 0.95), show.between(0.7, 0.78)
    desk, gap, things = show.desk(width, depth, height), show.between(0.03, 0.4), []
    for n in range(2 if width < 1.9 and show.chance(0.3) else 1):
        place = _laden(desk, show, 6 if show.chance(0.5) else 16)
        for x in np.linspace(-width / 2, width / 2, 3 + (width > 2) + (width > 3))[1:-1]:
            chair = show.office_chair() if show.chance(0.5) else show.chair()
            drawn = _drawn_up(chair, -x, depth / 2, show, show.random.choice([0.15, 0.5, 1.3]))
            place += [drawn.at(turn=np.pi)] * show.chance(0.85)
            place += [Thing(props.screen(show.random)).at(x, depth / 4, height)] * show.chance(0.6)
        if show.chance(0.3):
            place.append(show.cabinet(0.4, 0.5, 0.64).at(show.random.choice([-1, 1]) * (width / 2 - 0.28)))
        for x in show.random.uniform(0.2 - width / 2, width / 2 - 0.2, show.random.poisson(0.5 * width)):
            stowed = Thing(any_of(props.UNDER_DESKS, show.random)(show.random))
            place.append(stowed.sized(height=min(stowed.size[2], 0.6)).at(x))
        if show.chance(0.15):
            place.append(Thing(props.ledge(show.random)).at(0, depth / 2 - 0.1, 0.3))
        things += [thing.at(n * (width + gap)) for thing in place]
    return things


def _side_table(show: Showroom) -> list[Thing]:
    width = show.between(0.38, 0.7 if show.chance(0.6) else 1.05)
    return _laden(show.table(width, width * show.between(0.8, 1.2), show.between(0.38, 0.65)), show)


def _in_a_row(members: list[list[Thing]], show: Showroom, widest: float) -> list[Thing]:
    """Side by side about x = 0, with their backs at y = 0."""
    things, end = [], 0.0
    for member in members:
        (left, _, _), (right, back, _) = bounds(member[0].mesh.vertices)
        turn = show.random.normal(0, widest / 5)
        things += [
            thing.at(turn=turn).at(end - left, -back - show.between(0, widest / 2)) for thing in member
        ]
        end += right - left + show.between(0.01, widest)
    return [thing.at(-end / 2) for thing in things]


def lounge(show: Showroom) -> list[Thing]:
    sofa, armchair = show.sofa(), show.armchair()
    ends = [[_side_table(show)] * show.chance(0.3) for _ in range(2)]
    things = _in_a_row([*ends[0], _strewn(sofa, 0.44, show), *ends[1]], show, 0.15)
    width, depth = show.between(0.6, 1.45), show.between(0.45, 1.2)
    middle = -min(sofa.size[1], 1.4) - show.between(0.2, 0.6) - depth / 2
    if show.chance(0.8):
        table = show.table(width, depth, show.between(0.33, 0.55))
        things += [thing.at(0, middle, 0, show.random.normal(0, 0.1)) for thing in _laden(table, show, 3)]
    for side in (-1, 0, 1) if sofa.size[1] < 1.3 else ():
        reach = (width if side else depth) / 2 + show.between(0.65, 1)
        turned = armchair.at(0, reach, 0, show.random.normal(0, 0.25)).at(turn=(side or 2) * _QUARTER)
        things += [turned.at(0, middle - 0.15)] * show.chance(0.35)
    return things


def waiting(show: Showroom) -> list[Thing]:
    seat = show.armchair() if show.chance(0.65) else show.chair()
    members = [_side_table(show) if show.chance(0.22) else [seat] for _ in range(show.random.integers(2, 5))]
    return _in_a_row(members, show, show.random.choice([0.04, 0.3]))


def bedroom(show: Showroom) -> list[Thing]:
    bed, size = show.bed(), show.random.uniform((0.38, 0.35, 0.45), (0.7, 0.5, 0.75))
    stand = show.cabinet(*size) if show.chance(0.75) else show.table(*size)
    ends = [[_laden(stand, show, 7)] * show.chance(0.6) for _ in range(2)]
    things = _in_a_row([*ends[0], _strewn(bed, 0.55, show), *ends[1]], show, 0.15)
    if show.chance(0.15):
        things.append(show.any("bench").at(0, -bed.size[1] - 0.35))
    return [thing.at(turn=_QUARTER) for thing in things] if not any(ends) and show.chance(0.7) else things


def storage(show: Showroom) -> list[Thing]:
    count = show.random.choice([1, 1, 1, 2, 2, 3])
    pieces = [show.cabinet() if show.chance(0.58) else show.shelf() for _ in range(count)]
    return _in_a_row([_laden(piece, show) for piece in pieces], show, 0.2)


def single(show: Showroom) -> list[Thing]:
    kinds: dict[Group, float] = {
        lambda _: _strewn(show.chair(), 0.46, show): 3,
        lambda _: [show.armchair()]: 2,
        lambda _: [show.any("stool")]: 1,
        lambda _: [show.any("bench")]: 0.7,
        lambda _: [show.sofa()]: 1,
        lambda _: _laden(show.any("table"), show): 1.5,
        _side_table: 1.5,
    }
    return any_of(kinds, show.random)(show)


def fixture(show: Showroom) -> list[Thing]:
    kind = any_of(props.BY_WALLS, show.random)
    return [Thing(kind(show.random), "wall" if kind in (props.pillar, props.partition) else "other")]


# How often each is drawn, and how often it then stands against a wall.
GROUPS: dict[Group, tuple[float, float]] = {
    dining: (2.2, 0.2), office: (2.6, 0.8), lounge: (2.2, 0.65), waiting: (1.8, 0.55), bedroom: (1.7, 0.97),
    storage: (2.4, 0.93), single: (1.8, 0.4), fixture: (3, 1),
}  # fmt: skip
