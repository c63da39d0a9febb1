"""Parts of simulated rooms, as the piece finder is shown them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ....core.arrays import Floats, Indices
from ....core.options import FURNITURE
from ....core.transforms import X, Y, Z, apply, rotation, scaling, translation
from ....models.piece_finder import LABELS
from ..corpus import Corpus
from ..solids import waves

FIRST_PIECE = len(LABELS) - len(FURNITURE)
_SELECTIONS = 0.55  # the share of excerpts that are boxes around one piece


class Excerpt(NamedTuple):
    points: Floats
    things: Indices  # (points,)
    floor: Floats  # (points,) its height under each
    labels: Indices  # (things,)
    centres: Floats  # (things, 3)
    headings: Floats  # (things,)
    held: Floats  # (things,) the share of each one's scanned points that are in the excerpt
    scale: float = 1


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
    mirror, scale = int(random.choice([-1, 1])), np.exp(random.normal(0, 0.06))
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
