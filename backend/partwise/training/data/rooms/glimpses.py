"""What the glancer is shown.

Pieces are cut out of rooms, and lone ones are given surroundings, or it would tell the two by their noise.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ....core.arrays import Floats
from ....core.options import FURNITURE, UP_AXES
from ....core.transforms import Z, apply, rotation, upright
from ....geometry.points import bounds
from ....models.glancer import POINTS, SCENES
from ....models.piece_finder import LABELS
from ..corpus import Corpus
from ..damage import draw_examples
from .excerpts import FIRST_PIECE, excerpt

_ALONE = 0.97  # of what is not floor, a lone piece is at least this share
_SPARSE = 0.3  # the share of rooms that are made halls or yards, with no walls and few things
_HALVED = 0.3  # of lone scans, cut once more: what is left is often in several bits
_SURROUNDED, _LONE, _NO_FURNITURE = range(len(SCENES))


class Glimpse(NamedTuple):
    points: Floats  # shuffled
    scene: int
    unit: float = np.nan  # its log, in metres
    kind: int = -1  # of a lone piece
    up: int = 0


def glimpse(rooms: Sequence[Corpus], lone: Sequence[Corpus], random: Generator) -> Glimpse:
    """`lone` holds scans of one thing each, which need not be furniture."""
    seen = _of_a_room(rooms, random) if random.random() < 0.5 else _of_one_thing(lone, random)
    up = random.choice(UP_AXES) if random.random() < 0.35 else "z"
    return seen._replace(points=seen.points @ upright(up)[:3, :3], up=UP_AXES.index(up))


def _of_a_room(rooms: Sequence[Corpus], random: Generator) -> Glimpse:
    seen = excerpt(rooms, random, random.choice([4.2, 16]), POINTS)
    if random.random() < _SPARSE:
        stays = (seen.labels == LABELS.index("floor")) | (
            random.random(len(seen.labels)) < random.uniform(0.1, 0.6)
        )
        kept = (stays & (seen.labels != LABELS.index("wall")))[seen.things]
        seen = (
            seen._replace(points=seen.points[kept], things=seen.things[kept]) if kept.sum() > 1000 else seen
        )
    on_floor = seen.labels[seen.things] == LABELS.index("floor")
    counts = np.bincount(seen.things[~on_floor], minlength=len(seen.labels))
    main = (counts * (seen.labels >= FIRST_PIECE) * (seen.held > 0.95)).argmax()
    kind, unit = int(seen.labels[main]) - FIRST_PIECE, -np.log(seen.scale)
    if kind >= 0 and counts[main] > _ALONE * counts.sum():
        return Glimpse(seen.points, _LONE, unit, kind)
    if kind >= 0 and counts[main] > 600 and random.random() < 0.2:
        return Glimpse(seen.points[seen.things == main], _LONE, kind=kind)
    return Glimpse(seen.points, _SURROUNDED, unit)


def _of_one_thing(lone: Sequence[Corpus], random: Generator) -> Glimpse:
    (example,) = draw_examples(lone, 1, random)
    own = example.scan[:POINTS] - np.array([0, 0, example.whole[:, 2].min()])
    if random.random() < _HALVED:
        along = own @ (
            np.eye(3)[random.integers(3)] * random.choice([-1, 1])
            + random.normal(0, random.choice([0, 0.6]), 3)
        )
        own = own[along <= np.quantile(along[:512], random.uniform(0.4, 0.85))]
    low, high = bounds(own)
    is_surrounded = random.random() < 0.22
    margins = random.uniform(0.03, 1.5 if random.random() < 0.15 else 0.6, (2, 3))
    low, high, clouds = (low - margins[0]) * (1, 1, 0), high + margins[1] / 2, [own]
    if random.random() < (0.85 if is_surrounded else 0.35):
        clouds.append(_plane(low, high, 2, 0, random))
    if is_surrounded:
        clouds += _surroundings(own, low, high, lone, random)
    clouds.append(
        random.uniform(low - 0.2, high + 0.2, (int(POINTS * random.choice([0, 0, 0.002, 0.01])), 3))
    )
    turn = np.pi / 2 * random.integers(4) + random.normal(0, 0.025 if random.random() < 0.8 else 2)
    points = np.vstack(clouds)
    points = apply(rotation(Z, turn), points[random.permutation(len(points))[:POINTS]])
    if is_surrounded or not example.category:
        return Glimpse(points, _SURROUNDED if is_surrounded else _NO_FURNITURE)
    return Glimpse(
        points, _LONE, kind=FURNITURE.index(example.category) if example.category in FURNITURE else -1
    )


def _plane(low: Floats, high: Floats, axis: int, level: float, random: Generator) -> Floats:
    points = random.uniform(low, high, (random.integers(2000, 2 * POINTS), 3))
    points[:, axis] = level + random.normal(0, random.choice([0.0005, 0.002, 0.004]), len(points))
    is_round = axis == 2 and random.random() < 0.3
    return points[
        np.linalg.norm(((points - low) / (high - low) - 0.5)[:, :2], axis=1) < (0.5 if is_round else 1)
    ]


def _surroundings(
    own: Floats, low: Floats, high: Floats, lone: Sequence[Corpus], random: Generator
) -> list[Floats]:
    """A wall behind it, or neighbours that the selection cuts, or both."""
    clouds, reach = [], bounds(own)
    for other in draw_examples(lone, int(random.choice([0, 1, 1, 2, 3])), random):
        points = other.scan[: random.integers(2000, POINTS)] - np.array([0, 0, other.whole[:, 2].min()])
        points = apply(rotation(Z, np.pi / 2 * random.integers(4)), points * random.uniform(0.4, 1.5))
        axis, end = random.integers(2, size=2)
        points[:, axis] += (
            reach[end, axis] - bounds(points)[1 - end, axis] + (2 * end - 1) * random.uniform(-0.15, 0.25)
        )
        points[:, 1 - axis] += random.uniform(-0.3, 0.3)
        clouds.append(points[((points > low) & (points < high)).all(axis=1)])
    if sum(map(len, clouds)) < POINTS / 10 or random.random() < 0.3:
        clouds.append(_plane(low, high, 1, random.uniform(reach[1, 1], high[1]), random))
        clouds = [cloud[cloud[:, 1] < clouds[-1][0, 1] + 0.01] for cloud in clouds]
    return clouds
