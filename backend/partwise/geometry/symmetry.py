"""The mirror plane that a partial scan shows by itself. The scan faces -Y, and has about diagonal 1."""

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats
from .points import bounds, tree

_STEP, _ROW = 0.003, 0.02  # of the grid along x, and across it
_BLURS = 1, 3  # in steps: their difference leaves sides and ends, and drops what runs along x
_APART = 12  # steps: nearer cells would be their own mirror images
_SEARCHED, _CLOSE = 0.07, 0.008  # how far from the guess the plane may lie, and how near leaves the guess
_TELLING = 0.06  # the least share of the sides and ends that must have an image
_ON, _GAIN = 0.008, 0.02  # so many more of the images must lie so near to the scan
_COMPARED = 1500


def mirror_plane(points: Floats, guess: float) -> float | None:
    """Its x, if the shuffled points tell it better than the guess does."""
    planes, matches = _matches(points)
    best = np.where(np.abs(planes - guess) < _SEARCHED, matches, 0).argmax()
    if matches[best] < _TELLING or abs(planes[best] - guess) < _CLOSE:
        return None
    # One view shows the outside of one leg and the inside of its twin, which match in a false plane.
    images = [points[:_COMPARED] * (-1, 1, 1) + (2 * plane, 0, 0) for plane in (guess, planes[best])]
    before, after = np.isfinite(tree(points).query(images, distance_upper_bound=_ON)[0]).mean(axis=1)
    return float(planes[best]) if after > before + _GAIN else None


def _matches(points: Floats) -> tuple[Floats, Floats]:
    """Planes half a step apart, and how well each carries the scan's sides and ends onto one another."""
    low = bounds(points)[0] - (_APART * _STEP, 0, 0)
    x, y, z = ((points - low) / (_STEP, _ROW, _ROW)).astype(int).T
    rows = np.unique(y * (z.max() + 1) + z, return_inverse=True)[1]
    grid = np.zeros((x.max() + _APART, rows.max() + 1), np.float32)
    np.add.at(grid, (x, rows), 1)
    sharp, soft = (ndimage.gaussian_filter1d(grid, blur, axis=0) for blur in _BLURS)
    pairs, steps = (sharp - soft) @ (sharp - soft).T, np.arange(len(grid))
    sums = np.bincount(np.add.outer(steps, steps).ravel(), np.triu(pairs, _APART).ravel())
    return low[0] + (np.arange(len(sums)) + 1) * _STEP / 2, 2 * sums / np.trace(pairs)
