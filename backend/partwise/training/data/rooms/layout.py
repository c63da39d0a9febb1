"""A furnished room. It lies about the origin, with its floor at z = 0."""

from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats
from ....core.transforms import Z, apply, rotation, translation
from ....geometry.points import bounds
from ..solids import box
from . import props
from .groups import GROUPS
from .pieces import Showroom, Thing
from .props import any_of

_TRIES = 20


class Room(NamedTuple):
    things: list[Thing]
    half: Floats  # (2,) of its floor


class _Plan:
    def __init__(self, half: Floats, show: Showroom) -> None:
        self.things: list[Thing] = []
        self._half, self._show, self._taken = half, show, np.empty((0, 2, 2))

    def place(self, group: list[Thing], at_wall: bool, hangs: bool = False) -> None:
        """Where there is room for it, if there is."""
        boxes = np.array([bounds(thing.mesh.vertices) for thing in group])
        corners = np.stack(
            [boxes[:, [0, 0, 1, 1], 0], boxes[:, [0, 1, 0, 1], 1], boxes[:, [0] * 4, 2]], axis=2
        )
        for _ in range(_TRIES):
            pose = self._pose(bounds(corners.reshape(-1, 3)), at_wall, hangs)
            moved = apply(pose, corners)[..., :2]
            low, high = moved.min(axis=1), moved.max(axis=1)
            clash = (low[:, None] < self._taken[:, 1] - 0.02) & (high[:, None] > self._taken[:, 0] + 0.02)
            if hangs or ((np.abs(moved) < self._half + 0.03).all() and not clash.all(axis=2).any()):
                self.things += [thing.moved(pose) for thing in group]
                self._taken = np.vstack([self._taken, np.stack([low, high], axis=1)])
                return

    def _pose(self, extent: Floats, at_wall: bool, hangs: bool) -> Floats:
        show, side = self._show, self._show.random.integers(4)
        along, across = self._half[::-1] if side % 2 else self._half
        play = np.maximum((along, across) - np.ptp(extent, axis=0)[:2] / 2, 0)
        x, y = np.clip(show.random.uniform(-1.25, 1.25, 2), -1, 1) * play  # so that corners are used
        turn = show.between(0, 7) if not at_wall and show.chance(0.3) else show.random.normal(0, 0.02)
        if at_wall:
            y = play[1] - (0 if hangs else show.random.exponential(0.06))
        centred = translation((*-extent.mean(axis=0)[:2], 0))
        return (
            rotation(Z, side * np.pi / 2) @ translation((x, y, 0)) @ rotation(Z, turn * (not hangs)) @ centred
        )


def furnished(show: Showroom) -> Room:
    random = show.random
    half = random.uniform((1.7, 1.5), (4.6, 3.8) if show.chance(0.4) else (3.2, 2.7))
    plan, shares = _Plan(half, show), {group: share for group, (share, _) in GROUPS.items()}
    for _ in range(round(show.between(0.9, 2.2) * min(half.prod(), 9))):
        group = any_of(shares, random)
        plan.place(group(show), show.chance(GROUPS[group][1]))
    for _ in range(random.poisson(show.between(0, 13))):
        plan.place([Thing(any_of(props.ON_FLOORS, random)(random))], show.chance(0.5))
    things = [*plan.things, Thing(box((*2 * half + 3, 0.1), (0, 0, -0.1)), "floor")]
    if show.chance(0.9):  # else it is a part of a hall, or out of doors
        furniture = len(plan.things)
        for _ in range(random.integers(12)):
            plan.place([Thing(any_of(props.ON_WALLS, random)(random))], at_wall=True, hangs=True)
        things += plan.things[furniture:] + _walls(half, show)
    if show.chance(0.25):
        rug = box((*random.uniform(0.8, 2 * half - 1), show.between(0.01, 0.03)))
        things.append(Thing(rug, "floor").at(*random.normal(0, 0.3, 2)))
    return Room(things, half)


def _walls(half: Floats, show: Showroom) -> list[Thing]:
    height, walls = show.between(2.3, 3), []
    for side in range(4):
        along, across = half[::-1] if side % 2 else half
        start, end = np.sort(show.random.uniform(-along, along, 2))
        sill, lintel = (
            show.random.choice([0, show.between(0.4, 1.1), 2.1]),
            2.1,
        )  # a door, a window or neither
        panels = [
            (-along - 0.3, start, 0, height),
            (end, along + 0.3, 0, height),
            (start, end, lintel, height),
        ]
        panels += [(start, end, 0, sill)] if sill else []
        thick = show.between(0.1, 0.4)
        blocks = [box((b - a, thick, d - c), ((a + b) / 2, across + thick / 2, c)) for a, b, c, d in panels]
        blocks += [box((end - start, 0.02, height), ((start + end) / 2, across + thick, 0))] * show.chance(
            0.5
        )
        walls += [Thing(block, "wall").at(turn=side * np.pi / 2) for block in blocks] * show.chance(0.85)
    return [*walls, Thing(box((*2 * half, 0.1), (0, 0, height)), "wall")]
