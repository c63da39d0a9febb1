"""Fits chosen parts closely, each to the points that are nearest to it."""

import numpy as np

from ...core.arrays import Floats
from . import fitting
from .cover import Cover
from .superquadrics import Superquadrics
from .target import Target

_POINTS = 96
_REACH = 0.03
_SHARED_OUT = 7000  # points


def shares(parts: Superquadrics, target: Target, flush: float = 0.002) -> list[Floats]:
    """Each part's (n, 3) points. Where surfaces are `flush` to within this, the larger part has them."""
    points = target.dense[:_SHARED_OUT]
    distances = np.abs(parts.distances(points))
    labels = np.where(
        distances <= np.maximum(distances.min(axis=0), flush), parts.areas()[:, None], 0
    ).argmax(axis=0)
    labels[distances.min(axis=0) > _REACH] = -1
    return [points[labels == part] for part in range(len(distances))]


def own_points(parts: Superquadrics, target: Target) -> Floats:
    """(parts, 3, n). A part with too few is given points of its own surface, which hold it still."""
    rows = zip(shares(parts, target), parts.surface(), strict=True)
    return np.array([np.resize(own if len(own) > 5 else still.T, (_POINTS, 3)).T for own, still in rows])


def close_and_within(points: Floats, target: Target) -> fitting.Residuals:
    close, confined = fitting.on_points(points, scale=0.006), fitting.within(target)
    return lambda trials: np.concatenate([close(trials), 1.2 * confined(trials)], axis=-1)


def refine(cover: Cover, steps: int) -> None:
    """Moves the free parts. Those of one group keep one shape, which all their points inform."""
    parts, free = cover.parts, cover.free
    if free.any():
        moving, residuals = (
            parts.pick(free),
            close_and_within(own_points(parts, cover.target)[free], cover.target),
        )
        for _ in range(steps):
            moving = fitting.step(moving, residuals, damping=6e-3, plainness=0.004, groups=cover.groups[free])
        parts.shapes[free], parts.poses[free] = moving
