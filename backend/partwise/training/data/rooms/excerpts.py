"""Parts of simulated rooms for the piece finder, and scans of any kind for the glancer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ....core.arrays import Floats, Indices, Mask
from ....core.options import FURNITURE, UP_AXES
from ....core.transforms import X, Y, Z, apply, rotation, scaling, translation, upright
from ....geometry.points import bounds
from ....models.glancer import POINTS, SCENES
from ....models.piece_finder import LABELS
from ..corpus import Corpus
from ..damage import draw_examples
from .solids import waves

FIRST_PIECE = len(LABELS) - len(FURNITURE)
_SELECTIONS = 0.55  # the share of excerpts that are boxes around one piece
_ALONE = 0.97  # of what is not floor, a lone piece is at least this share


class Excerpt(NamedTuple):
    points: Floats
    things: Indices  # (points,)
    floor: Floats  # (points,) its height under each
    labels: Indices  # (things,)
    centres: Floats  # (things, 3)
    headings: Floats  # (things,)
    held: Floats  # (things,) the share of each one's scanned points that are in the excerpt
    scale: float = 1


class Glimpse(NamedTuple):
    points: Floats
    scene: int
    up: int
    unit: float  # its log, in metres; or NaN
    kind: int  # of a lone piece, or -1


def excerpt(rooms: Sequence[Corpus], random: Generator, widest: float = 4.2, most: int = 10**6) -> Excerpt:
    sizes = np.array([len(corpus) for corpus in rooms])
    corpus = rooms[int(random.choice(len(rooms), p=sizes / sizes.sum()))]
    record = corpus[random.integers(len(corpus))]
    count = int(record["count"] * min(random.uniform(0.3, 1.4), 1))
    points, things = record["points"][:count].astype(np.float32), record["things"][:count]
    totals = np.bincount(things, minlength=len(record["labels"]))
    pieces = np.flatnonzero((record["labels"] >= FIRST_PIECE) & (totals > 60))
    turn = rotation(Z, random.uniform(0, 7) * (random.random() < 0.7))[:3, :3].astype(np.float32)
    turned = turn @ points.T
    if len(pieces) and random.random() < _SELECTIONS * min(widest, 6) / widest:
        weights = totals[pieces] ** 0.4
        own = turned[:, things == random.choice(pieces, p=weights / weights.sum())]
        below, above = random.uniform(0.03, random.choice([0.3, 0.7, 1.0]), (2, 3))
        low, high = own.min(axis=1) - below - (0, 0, 9), own.max(axis=1) + above
    else:
        middle, half = turned[:, 0] * (0.7, 0.7, 0), random.uniform(1.1, widest / 2, 2)
        low, high = middle - (*half, 9), middle + np.array([*half, random.uniform(1.6, 3.6)])
    kept = ((turned > low[:, None]) & (turned < high[:, None])).all(axis=0)
    if random.random() < 0.1:  # the floor was cut away, or not selected
        kept &= points[:, 2] > random.uniform(0.02, 0.1)
    if kept.sum() < 300:
        return excerpt(rooms, random, widest, most)
    held = np.bincount(things[kept], minlength=len(totals)) / totals.clip(1)
    kept = np.flatnonzero(kept)[:most]
    whole = Excerpt(
        points[kept], things[kept], 0 * points[kept, 2], record["labels"], record["centres"],
        record["headings"], held,
    )  # fmt: skip
    return _distorted(whole, random)


def _distorted(seen: Excerpt, random: Generator) -> Excerpt:
    """Mirrored, stretched and tilted, with a warped floor. Most stay square, as scans are squared up."""
    mirror, scale = random.choice([-1, 1]), np.exp(random.normal(0, 0.06))
    turn = np.pi / 2 * random.integers(4) + random.normal(0, 0.025 if random.random() < 0.8 else 2)
    tilt = random.normal(0, random.choice([0.005, 0.02, 0.05]), 2)
    stretch = scaling(scale * np.exp(random.normal(0, 0.04, 3)) * (mirror, 1, 1))
    pose = translation(random.uniform(0, 0.64, 3)) @ rotation(X, tilt[0]) @ rotation(Y, tilt[1])
    pose = (pose @ rotation(Z, turn) @ stretch).astype(np.float32)
    points = seen.points + random.choice([0.001, 0.003, 0.006]) * random.standard_normal(
        seen.points.shape, "f"
    )
    warp = random.choice([0.005, 0.02, 0.04]) * waves(np.vstack([points, seen.centres])[:, :2], 4, random)
    points = apply(pose, points)
    points[:, 2] += warp[: len(points), 0]
    return seen._replace(
        points=points, floor=points[:, 2] - pose[2, 2] * seen.points[:, 2], scale=scale,
        centres=apply(pose, seen.centres) + warp[len(points) :] * (0, 0, 1),
        headings=mirror * seen.headings + turn,
    )  # fmt: skip


def glimpse(rooms: Sequence[Corpus], lone: Sequence[Corpus], random: Generator) -> Glimpse:
    """`lone` holds scans of one thing each, which need not be furniture."""
    if random.random() < 0.5:
        seen = excerpt(rooms, random, random.choice([4.2, 16]), POINTS)
        points, scene, unit, kind = seen.points, _scene(seen), -np.log(seen.scale), -1
    else:
        (example,) = draw_examples(lone, 1, random)
        turn = np.pi / 2 * random.integers(4) + random.normal(0, 0.025 if random.random() < 0.8 else 2)
        points = apply(rotation(Z, turn), _staged(example.scan[:POINTS], example.whole[:, 2].min(), random))
        scene, unit = "lone piece" if example.category else "no furniture", np.nan
        kind = FURNITURE.index(example.category) if example.category in FURNITURE else -1
    up = random.choice(UP_AXES) if random.random() < 0.35 else "z"
    return Glimpse(points @ upright(up)[:3, :3], SCENES.index(scene), UP_AXES.index(up), unit, kind)


def _scene(seen: Excerpt) -> str:
    standing: Mask = seen.labels[seen.things] != LABELS.index("floor")
    counts = np.bincount(seen.things[standing], minlength=1)
    is_lone = counts.max() > _ALONE * counts.sum() and seen.labels[counts.argmax()] >= FIRST_PIECE
    return "lone piece" if is_lone else "surroundings"


def _staged(points: Floats, floor: float, random: Generator) -> Floats:
    """Some stand on a bare floor, and some have strays about them."""
    low, high = bounds(points)
    if random.random() < 0.35:
        margins = random.uniform(0.03, 0.6, (2, 2))
        ground = random.uniform(low[:2] - margins[0], high[:2] + margins[1], (random.integers(1500, 8000), 2))
        if random.random() < 0.4:
            reach = (ground - ground.mean(axis=0)) / np.ptp(ground, axis=0)
            ground = ground[np.linalg.norm(reach, axis=1) < 0.5]
        heights = floor + random.normal(0, random.choice([0.0005, 0.002, 0.004]), len(ground))
        points = np.vstack([points, np.column_stack([ground, heights])])
    strays = random.uniform(low - 0.4, high + 0.4, (int(len(points) * random.choice([0, 0, 0.002, 0.01])), 3))
    return np.vstack([points, strays])[random.permutation(len(points) + len(strays))]
