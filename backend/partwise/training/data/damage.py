"""Simulated scans: a corpus record is warped into a new piece, then partly seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.transforms import X, Y, rotation
from .corpus import QUERIES, SURFACE_POINTS, VIEW_POINTS, VIEWS, Corpus
from .roughness import roughen

SCAN_POINTS = 12288
_WHOLE_POINTS, _QUERIES = 6144, 2048
_ROUGH = 0.2  # the share of scans that are as bad as a phone's

DAMAGE = {
    "view": 0.53, "views": 0.09, "cut": 0.1, "hole": 0.1,
    "bottom": 0.1, "top": 0.03, "octant": 0.01, "none": 0.04,
}  # fmt: skip


@dataclass(frozen=True)
class Example:
    """One piece facing -Y, about centred, with a diagonal of about 1."""

    scan: Floats  # (SCAN_POINTS, 3), with repeats if the scan is sparse
    whole: Floats  # (n, 3)
    queries: Floats  # (q, 3)
    distances: Floats  # (q,), signed
    category: str  # empty if it is not furniture
    rough: bool  # some of the scan's points are not the piece's


def draw_examples(corpora: Sequence[Corpus], count: int, random: np.random.Generator) -> list[Example]:
    """Each corpus is drawn from in proportion to its size."""
    sizes = np.array([len(corpus) for corpus in corpora])
    chosen = (corpora[int(index)] for index in random.choice(len(sizes), count, p=sizes / sizes.sum()))
    return [simulate(corpus[random.integers(len(corpus))], random) for corpus in chosen]


def simulate(record: np.void, random: np.random.Generator) -> Example:
    damage = random.choice(list(DAMAGE), p=list(DAMAGE.values()))
    rough = random.random() < _ROUGH
    if rough:
        damage = random.choice(["view", "views", "none"], p=[0.4, 0.45, 0.15])
    scan = _degrade(observe(record, damage, random), random)
    if rough:
        scan = roughen(scan, record["surface"][:2048].astype(np.float32), random)[:SCAN_POINTS]
    start = random.integers(QUERIES - _QUERIES)
    chosen = slice(start, start + _QUERIES)
    together = np.vstack(
        [scan, record["surface"][:_WHOLE_POINTS], record["queries"][chosen]], dtype=np.float32
    )
    scan, whole, queries = np.split(_warp(together, random), [len(scan), -_QUERIES])
    distances = record["distances"][chosen].astype(np.float32)
    return Example(
        np.resize(scan, (SCAN_POINTS, 3)), whole, queries, distances, str(record["category"]), rough
    )


def observe(record: np.void, damage: str, random: np.random.Generator) -> Floats:
    """The points of a record that are left after one kind of DAMAGE."""
    if damage in ("view", "views"):
        views = random.permutation(VIEWS)[: 1 if damage == "view" else random.integers(2, 4)]
        return np.stack(record["views"][views], axis=1, dtype=np.float32).reshape(-1, 3)
    points = record["surface"].astype(np.float32)
    lost = random.uniform(0.08, 0.4)
    match damage:
        case "cut":
            return _lowest(points, points @ random.normal(size=3), 1 - lost)
        case "hole":
            return _lowest(points, -_squared_distances(points, random), 1 - lost)
        case "bottom":
            return _or_all(points, points[:, 2] < random.normal(0, 0.04))
        case "top":
            return _lowest(points, -points[:, 2], 1 - lost / 2)
        case "octant":
            return _or_all(points, (points[:, 2] < 0) & (points[:, 0] < 0))
    return points


def _lowest(points: Floats, scores: Floats, share: float) -> Floats:
    return points[scores <= np.quantile(scores[:512], share)]


def _or_all(points: Floats, kept: Floats) -> Floats:
    return points[kept] if kept.sum() > SURFACE_POINTS / 100 else points


def _squared_distances(points: Floats, random: np.random.Generator) -> Floats:
    """From one of the points, taken at random."""
    offsets = points - points[random.integers(len(points))]
    return np.einsum("ij,ij->i", offsets, offsets)


def _degrade(points: Floats, random: np.random.Generator) -> Floats:
    """What real sensors add: dropouts, lost feet, sparseness and noise."""
    if random.random() < 0.25:
        for _ in range(random.integers(1, 5)):
            points = _lowest(points, -_squared_distances(points, random), random.uniform(0.9, 0.99))
    if random.random() < 0.15:  # removing the floor takes the feet with it
        points = _or_all(points, points[:, 2] > points[:, 2].min() + random.uniform(0.005, 0.04))
    count = SCAN_POINTS if random.random() < 0.8 else random.integers(400, VIEW_POINTS)
    points = points[:count]
    noise = np.float32(random.choice([0, 0.001, 0.002, 0.002, 0.004]))
    return points + noise * random.standard_normal(points.shape, np.float32)


def _warp(points: Floats, random: np.random.Generator) -> Floats:
    """Changes proportions and curves, keeping left and right alike; then stretches, mirrors and tilts."""
    x, y, z = np.ascontiguousarray(points.T)

    def wave(values: Floats, slope: float, phase: float | None = None) -> Floats:
        rate = random.uniform(4, 11)
        shift = random.uniform(0, 2 * np.pi) if phase is None else phase
        return random.uniform(-slope, slope) / rate * np.sin(rate * values + shift)

    x, y, z = x + wave(x, 0.2, phase=0), y + wave(y, 0.2), z + wave(z, 0.25)
    if random.random() < 0.3:
        height = z - z.min()
        x = x * (1 + wave(z, 1.0) + wave(y, 0.8))
        y = y + wave(z, 0.2) + random.uniform(-0.6, 0.6) * x * x * (1 + 4 * y)
        z = z + height * (wave(y, 0.4) + random.uniform(-0.4, 0.4) * x * x)
    tilt = random.normal(0, random.choice([0, 0, 0.02]), 2)
    linear = (rotation(X, tilt[0]) @ rotation(Y, tilt[1]))[:3, :3] * (random.choice([-1, 1]), 1, 1)
    linear *= random.uniform(0.92, 1.08, 3)
    return (linear.astype(np.float32) @ np.stack([x, y, z])).T
