"""Candidate parts, found by growing small superquadrics until they fill a piece of the shape."""

import numpy as np
from scipy.spatial import KDTree

from ...core.arrays import Floats
from ...core.superquadric import SIZE
from . import fitting
from .superquadrics import Superquadrics
from .target import Target

_STEPS, _DAMPING = 30, 5e-3
_PRESSURE = 3e-4
_THIN_SIDES = 3  # they are pushed at most this many times as hard as the longest side
_BOARD_AXES = [(0, 1, 2), (2, 0, 1), (2, 1, 0)]
_NEIGHBOURS = 40


def grow(target: Target, bare: Floats, count: int) -> Superquadrics:
    """Up to `count` primitives, started far apart on the (n, 3) points that are still `bare`."""
    parts = _seeds(bare, count)
    confined = fitting.within(target, margin=0.4 * target.slack)
    for number in range(_STEPS):
        easing = min(1, (_STEPS - number) / 4)
        longest = parts.shapes[:, SIZE].max(axis=1, keepdims=True)
        push = _PRESSURE * easing * (longest * fitting.volume_slopes(parts.shapes)).clip(max=_THIN_SIDES)
        parts = fitting.step(parts, confined, _DAMPING, plainness=0.004, push=push)
    return parts


def _seeds(points: Floats, count: int) -> Superquadrics:
    centres = _far_apart(points[:1500], count)
    neighbours = KDTree(points, balanced_tree=False).query(centres, k=min(_NEIGHBOURS, len(points)))[1]
    patches = points[neighbours] - points[neighbours].mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(patches.swapaxes(1, 2) @ patches)  # thinnest first
    poses = np.tile(np.eye(4, dtype=np.float32), (len(centres), 1, 1))
    poses[:, :3, 3] = centres
    for number, (spread, (normal, _, length)) in enumerate(zip(spreads, axes.swapaxes(1, 2), strict=True)):
        is_bar = spread[2] > 3.5 * spread[1]
        frame = _frame_around(length if is_bar else normal)
        # A board may be round about its normal, or curved along either side: try each in turn.
        poses[number, :3, :3] = frame[
            :, [(0, 1, 2), (1, 0, 2)][number % 2] if is_bar else _BOARD_AXES[number % 3]
        ]
    shapes = np.tile(np.array([0.008, 0.008, 0.008, 0.15, 0.3, 0, 0, 0], np.float32), (len(centres), 1))
    return Superquadrics(shapes, poses)


def _frame_around(axis: Floats) -> Floats:
    """Columns: two directions as square to the shape as can be, and then `axis`."""
    if np.abs(axis).max() > 0.99:
        axis = axis.round()
    squarest = np.eye(3)[np.abs(axis).argmin()]
    first = squarest - axis * (axis @ squarest)
    first /= np.linalg.norm(first)
    return np.column_stack([first, np.cross(axis, first), axis])


def _far_apart(points: Floats, count: int) -> Floats:
    chosen, gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.square(points - points[chosen[-1]]).sum(axis=1))
        if gaps.max() < 0.02**2:
            break
        chosen.append(int(gaps.argmax()))
    return points[chosen]
