"""Finds the planes in a scan that may be its floor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ..core.arrays import Floats, Mask
from ..core.transforms import translation, upright
from ..geometry.points import distances, resample, robust_diagonal, thin

_STEEPEST_FLOOR = np.radians(35)
_TRIALS, _POINTS = 500, 2500
_LEAST_SHARE = 0.12  # of the scan's surface


class Floor(NamedTuple):
    """A plane with the whole scan on one side of it."""

    normal: Floats  # towards the scan
    level: float  # along the normal
    thickness: float  # how far its points rise above that
    beyond: float  # the share of it that lies clear of what stands on it
    sectors: int  # of twelve around what stands on it, in how many it does so
    bare: float  # the share of it with nothing over it, if its outermost reaches are bare too

    def clears(self, points: Floats) -> Mask:
        return points @ self.normal > self.level + self.thickness

    def levelling(self) -> Floats:
        """(4, 4): makes it the plane z = 0."""
        return translation((0, 0, -self.level)) @ upright(self.normal)

    @property
    def is_level(self) -> bool:
        return bool(self.normal[2] > np.cos(_STEEPEST_FLOOR))

    @property
    def surrounds(self) -> bool:
        return self.beyond > 0.35 and self.sectors >= 6

    @property
    def is_certain(self) -> bool:
        """Rather than, perhaps, the piece's own base or underside."""
        return self.surrounds or (self.beyond > 0.05 and self.bare > 0.5)


def floors(points: Floats, random: np.random.Generator) -> list[Floor]:
    """In any direction, the largest first. `points` have no far strays."""
    size = robust_diagonal(points)
    even = resample(points[thin(points, size / 100)], _POINTS, random)
    return [floor for plane in _planes(even, size, random) if (floor := _measure(plane, even, size))]


def _planes(points: Floats, size: float, random: np.random.Generator) -> Iterator[Mask]:
    """RANSAC among the planes that have next to nothing behind them."""
    a, b, c = points[random.integers(len(points), size=(3, _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    centre = points.mean(axis=0)
    normals *= np.sign(((centre - a) * normals).sum(axis=1, keepdims=True))
    levels = ((a - centre) * normals).sum(axis=1, keepdims=True).astype(np.float32)
    heights = normals.astype(np.float32) @ (points - centre).T.astype(np.float32) - levels
    on = np.abs(heights) < 0.006 * size
    outermost = np.count_nonzero(heights < -0.018 * size, axis=1) < 0.03 * len(points)
    on = on[outermost & normals.any(axis=1)]
    for _ in range(4):
        support = np.count_nonzero(on, axis=1)
        if support.max(initial=0) < _LEAST_SHARE * len(points):
            return
        best = on[support.argmax()]
        yield best
        on = on[np.count_nonzero(on & best, axis=1) < support / 2]


def _measure(on: Mask, points: Floats, size: float) -> Floor | None:
    middle = points[on].mean(axis=0)
    axes = np.linalg.svd(points[on] - middle, full_matrices=False)[2]
    axes[2] *= np.sign((points.mean(axis=0) - middle) @ axes[2])
    placed = (points - middle) @ axes.T
    thickness = max(4 * placed[on, 2].std(), 0.002 * size)
    ground, body = placed[on, :2], placed[placed[:, 2] > thickness + 0.006 * size]
    if len(body) < 30:
        return None
    extent = np.ptp(body, axis=0)
    if extent[:2].max() < 0.4 * extent[2] < 0.6 * np.ptp(ground, axis=0).max():
        return None  # a column on its plate
    edges = ConvexHull(body[:, :2], qhull_options="QJ").equations
    clearance = (ground @ edges[:, :2].T + edges[:, 2]).max(axis=1)
    clear = ground[clearance > 0.06 * np.linalg.norm(extent)] - body[:, :2].mean(axis=0)
    sectors = len(np.unique(np.arctan2(*clear.T) // (np.pi / 6)))
    return Floor(
        axes[2], float(middle @ axes[2]), thickness, len(clear) / len(ground), sectors, _bare(ground, body)
    )


def _bare(ground: Floats, body: Floats) -> float:
    """Walls or clutter may surround much of a floor. But a base has a leg or a side at every corner."""
    height = np.quantile(body[:, 2], 0.98)
    gaps = distances(ground, body[:, :2]) / max(height, 0.15 * np.ptp(ground, axis=0).max())
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    corners = (ground @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)
    return float((gaps > 0.1).mean()) if (gaps[corners] > 0.3).mean() > 0.3 else 0.0
