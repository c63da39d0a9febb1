"""Damped Gauss-Newton steps on many superquadrics at once.

Each part has 14 unknowns: a shift and a turn in its own coordinates, and its eight shape numbers.
All are scaled so that a unit moves the surface by about a unit, so one damping suits them all.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from ...core.arrays import Floats, Indices
from ...core.superquadric import SIZE, TAPER
from .superquadrics import Superquadrics

Residuals = Callable[
    [Superquadrics], Floats
]  # (parts, trials, ...) to (parts, trials, n), squares summing to the cost

_NUDGE, _LONGEST_STEP = 2e-4, 0.05
_LOWEST = np.array([0.001] * 3 + [0.05] * 2 + [-0.6] * 3, np.float32)
_HIGHEST = np.array([0.6] * 3 + [1.0] * 2 + [0.6] * 3, np.float32)
_TRIALS = np.eye(15, 14, -1, np.float32)  # the first changes nothing
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2).astype(np.float32)


def _units(shapes: Floats) -> Floats:
    """(parts, 14): the change in each unknown that moves the surface by 1."""
    a, b, c = shapes[:, SIZE].clip(0.004).T
    one, ring = np.ones_like(a), np.sqrt(a * b)
    levers = [np.maximum(b, c), np.maximum(a, c), np.maximum(a, b)]
    bulges = [0.3 * np.sqrt(ring * c), 0.4 * ring]
    return 1 / np.stack([one, one, one, *levers, one, one, one, *bulges, a, b, 0.6 * c], axis=1)


def step(
    parts: Superquadrics,
    residuals: Residuals,
    damping: float,
    plainness: float = 0,
    groups: Indices | None = None,
) -> Superquadrics:
    """One step. Superquadrics of one group keep one shape; `plainness` draws tapers and bends to zero."""
    units = _units(parts.shapes)
    nudges = _NUDGE * units[:, None] * _TRIALS
    small_moves = np.tile(np.eye(4, dtype=np.float32), (*nudges.shape[:2], 1, 1))
    small_moves[..., :3, :3] += np.tensordot(nudges[..., 3:6], _CROSS, 1)
    small_moves[..., :3, 3] = nudges[..., :3]
    errors = residuals(
        Superquadrics(parts.shapes[:, None] + nudges[..., 6:], parts.poses[:, None] @ small_moves)
    )
    jacobian = (errors[:, 1:] - errors[:, :1]) / _NUDGE
    normal = jacobian @ jacobian.swapaxes(1, 2) + damping * np.eye(14)
    downhill = -(jacobian @ errors[:, 0, :, None]).astype(float)
    deformations = np.arange(6 + TAPER.start, 14)
    normal[:, deformations, deformations] += plainness
    downhill[:, deformations, 0] -= plainness * parts.shapes[:, TAPER.start :] / units[:, deformations]
    change = _solve(normal, downhill, groups).clip(-_LONGEST_STEP, _LONGEST_STEP) * units
    return _moved(parts, change)


def _solve(normal: Floats, downhill: Floats, groups: Indices | None) -> Floats:
    if groups is None:
        return np.linalg.solve(normal, downhill)[..., 0]
    # Eliminate each part's pose, pool what remains over its group, then put the poses back.
    coupling = normal[:, 6:, :6]
    pose_terms = np.linalg.solve(
        normal[:, :6, :6], np.concatenate([normal[:, :6, 6:], downhill[:, :6]], axis=2)
    )
    reduced = np.concatenate([normal[:, 6:, 6:], downhill[:, 6:]], axis=2) - coupling @ pose_terms
    pooled = np.tensordot(np.equal.outer(groups, groups), reduced, 1)
    shape = np.linalg.solve(pooled[..., :8], pooled[..., 8:])
    return np.concatenate([pose_terms[..., 8:] - pose_terms[..., :8] @ shape, shape], axis=1)[..., 0]


def _moved(parts: Superquadrics, change: Floats) -> Superquadrics:
    moves = np.tile(np.eye(4), (len(change), 1, 1))
    moves[:, :3, :3] = Rotation.from_rotvec(change[:, 3:6].clip(-0.25, 0.25)).as_matrix()
    moves[:, :3, 3] = change[:, :3]
    growth = change[:, 6:].clip(-0.25, 0.25)
    growth[:, SIZE] = np.maximum(growth[:, SIZE], -0.5 * parts.shapes[:, SIZE])
    shapes = (parts.shapes + growth).clip(_LOWEST, _HIGHEST)
    return Superquadrics(shapes.astype(np.float32), (parts.poses @ moves).astype(np.float32))


def on_points(points: Floats, scale: float = np.inf) -> Residuals:
    """Each part should pass through its own (parts, 3, n) points; errors past `scale` count less."""

    def residuals(trials: Superquadrics) -> Floats:
        errors = trials.own_distances(points[:, None])
        return errors / np.sqrt(points.shape[-1] * (1 + np.abs(errors[:, :1]) / scale))

    return residuals
