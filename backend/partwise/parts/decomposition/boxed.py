"""Fits one superquadric to each of several sets of points, starting from the set's box."""

import numpy as np

from ...core.arrays import Floats
from ...core.transforms import affine
from ...geometry.points import bounds
from . import fitting
from .superquadrics import Superquadrics

# Which of the box's thinnest, middle and longest sides become x, y and z. That decides which way
# the part can be round, tapered and bent, so each order is tried for a few steps.
_AXIS_ORDERS = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [1, 2, 0]]
_EXPONENTS = [(0.15, 0.25), (0.15, 0.8), (0.15, 0.25), (0.15, 0.9), (0.7, 0.3)]  # that each starts with
_PREFERENCE = np.array([0, 1, 2, 2, 2]) * 1e-4  # where all fit, z should lie along the length


def tightest_box(points: Floats, frames: list[Floats]) -> Superquadrics:
    """One start for each axis order. Of nearly equal (3, 3) frames, the earlier wins."""
    boxes = [bounds(points @ frame) for frame in frames]
    best = np.argmin([np.prod(high - low + 1e-3) * 1.01**n for n, (low, high) in enumerate(boxes)])
    frame, (low, high) = frames[best], boxes[best]
    half, centre = np.maximum((high - low) / 2, 0.001), frame @ (low + high) / 2
    orders = half.argsort()[_AXIS_ORDERS]
    shapes = [
        [*half[order], *exponents, 0, 0, 0] for order, exponents in zip(orders, _EXPONENTS, strict=True)
    ]
    return Superquadrics(
        np.array(shapes, np.float32), np.array([affine(frame[:, o], centre) for o in orders], np.float32)
    )


def fit_boxes(boxes: list[Superquadrics], points: Floats, plainness: float) -> tuple[Superquadrics, Floats]:
    """For (sets, 3, n) points. Also returns each fit's root mean square residual."""

    def fit(parts: Superquadrics, own: Floats, steps: int) -> tuple[Superquadrics, Floats]:
        residuals = fitting.on_points(own)
        for _ in range(steps):
            parts = fitting.step(parts, residuals, damping=2e-3, plainness=plainness)
        return parts, np.linalg.norm(
            residuals(Superquadrics(parts.shapes[:, None], parts.poses[:, None]))[:, 0], axis=1
        )

    tries = len(_AXIS_ORDERS)
    parts, errors = fit(Superquadrics.join(boxes), points.repeat(tries, axis=0), steps=5)
    best = (errors.reshape(-1, tries) + _PREFERENCE).argmin(axis=1) + tries * np.arange(len(boxes))
    return fit(parts.pick(best), points, steps=9)
