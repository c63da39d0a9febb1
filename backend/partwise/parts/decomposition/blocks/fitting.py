"""Damped Gauss-Newton steps that bring blocks onto their own points.

Each block has 14 unknowns: a shift and a turn in its own coordinates, and its eight shape numbers.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ....core.arrays import Floats, Mask
from ....core.superquadric import SIZE, TAPER
from .evidence import Samples
from .shapes import Blocks, Nearness, nearness

_SHIFTS, _TURNS, _BENDING = slice(0, 3), slice(3, 6), np.arange(14) >= 6 + TAPER.start
RIGID, ALL = np.arange(14) < 6 + SIZE.stop, np.ones(14, bool)
_LOWEST = np.float32([0.0015] * 3 + [0] * 2 + [-0.6] * 3)
_HIGHEST = np.float32([0.6] * 3 + [1] * 2 + [0.6] * 3)
_DAMPING = 0.6  # in points
_PLAINNESS = 0.002  # of a block's points: what draws tapers and bends to zero
_SCALE = 0.004  # errors past this count less


class Claims(NamedTuple):
    """The points that each block is fitted to, block after block."""

    counts: np.ndarray  # (blocks,)
    points: Floats  # (3, n)
    normals: Floats  # (3, n)
    weights: Floats  # (n,)
    slack: float  # see Matter

    @classmethod
    def of(
        cls, claimed: Mask, samples: Samples, most: int, centred: Mask | None = None, slack: float = 1
    ) -> "Claims":
        """The first so many that each block has `claimed`, which is (blocks, samples).

        Of folded samples, blocks that are `centred` on the mirror plane get every other one back on the left.
        """
        rows, columns = np.divmod(np.flatnonzero(claimed), claimed.shape[1])
        counts = np.bincount(rows, minlength=len(claimed))
        own = samples.pick(columns[np.arange(len(rows)) - (counts.cumsum() - counts)[rows] < most])
        counts, points, normals = counts.clip(max=most), own.points.T.copy(), own.normals.T.copy()
        if centred is not None:
            sides = np.where(centred.repeat(counts)[::2], np.float32(-1), np.float32(1))
            points[0, ::2] *= sides
            normals[0, ::2] *= sides
        return cls(counts, points, normals, own.weights, slack)

    def repeated(self, times: int) -> "Claims":
        counts, points, normals, weights = (np.tile(values, times) for values in self[:-1])
        return Claims(counts, points, normals, weights, self.slack)

    def plus(self, other: "Claims") -> "Claims":
        counts, points, normals, weights = map(np.hstack, zip(self[:-1], other[:-1], strict=True))
        return Claims(counts, points, normals, weights, self.slack)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(np.arange(len(self.counts)).repeat(self.counts), values, len(self.counts))


def measure(blocks: Blocks, claims: Claims) -> tuple[Nearness, Floats, Floats]:
    """Also returns the points in their blocks' coordinates, and whether they face as the blocks do."""
    poses = blocks.poses[:, :3].transpose(1, 2, 0).repeat(claims.counts, axis=2)
    local = np.einsum("ijn,in->jn", poses[:, :3], claims.points - poses[:, 3])
    near = nearness(blocks.shapes.T.repeat(claims.counts, axis=1), local)
    normals = np.einsum("ijn,in->jn", poses[:, :3], claims.normals)
    agreement = (normals * near.normal).sum(axis=0) + ~claims.normals.any(axis=0)
    return near, local, (2 * agreement - 0.4).clip(0, 1)


def misfits(blocks: Blocks, claims: Claims) -> Floats:
    """(blocks,): the mean distance of their points."""
    distances = np.abs(measure(blocks, claims)[0].distance).clip(max=0.02)
    return claims.sums(claims.weights * distances) / (claims.sums(claims.weights) + 1e-6)


def fit(blocks: Blocks, claims: Claims, free: Mask, steps: int) -> Blocks:
    """`free` is (blocks, 14), or broadcasts to that."""
    spans = list(pairwise([0, *claims.counts.cumsum()]))
    plainness = np.outer(_PLAINNESS * claims.counts, _BENDING)
    for _ in range(steps):
        near, (x, y, z), facing = measure(blocks, claims)
        (u, v, w), errors = near.normal, near.distance
        rows = np.vstack([near.normal, y * w - z * v, z * u - x * w, x * v - y * u, near.slopes, errors])
        rows *= np.sqrt(claims.weights * facing / (1 + np.square(errors / (_SCALE * claims.slack))))
        products = np.array([rows[:, start:end] @ rows[:, start:end].T for start, end in spans], float)
        units = _units(blocks.shapes)
        moving = units * free
        normal = products[:, :14, :14] * moving[:, None] * moving[..., None]
        normal += (_DAMPING + plainness)[:, None] * np.eye(14)
        downhill = products[:, :14, 14] * moving
        downhill[:, 6:] -= (plainness * free / units)[:, 6:] * blocks.shapes
        change = np.linalg.solve(normal, downhill[..., None])[..., 0]
        blocks = _moved(blocks, (1.3 * change).clip(-0.03, 0.03) * moving)
    return blocks


def _units(shapes: Floats) -> Floats:
    """(blocks, 14): the change in each unknown that moves the surface by about 1."""
    a, b, c = shapes[:, SIZE].clip(0.004).T
    one, narrowest = np.ones_like(a), np.minimum(a, b)
    levers = [np.maximum(b, c), np.maximum(a, c), np.maximum(a, b)]
    radii = [0.3 * np.minimum(narrowest, c), 0.3 * narrowest]
    return 1 / np.array([one, one, one, *levers, one, one, one, *radii, a, b, 0.6 * c]).T


def _moved(blocks: Blocks, change: Floats) -> Blocks:
    moves = np.tile(np.eye(4, dtype=np.float32), (len(change), 1, 1))
    moves[:, :3, :3] = Rotation.from_rotvec(change[:, _TURNS].clip(-0.25, 0.25)).as_matrix()
    moves[:, :3, 3] = change[:, _SHIFTS]
    shapes = blocks.shapes + change[:, 6:].clip(-0.35, 0.35).astype(np.float32)
    return Blocks(shapes.clip(_LOWEST, _HIGHEST), blocks.poses @ moves)
