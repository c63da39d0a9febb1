"""Headings that a shape's own geometry suggests, with no model. Z is up."""

import numpy as np

from ..core.arrays import Floats
from ..core.transforms import Z, apply, rotation
from .frame import Frame
from .points import bounds, diagonal, distances

HARMONICS = (1, 2, 4)  # in which a heading is told: a table has an axis, but no front


def symmetric_heading(points: Floats) -> float:
    """For a whole shape of any kind: the square heading at which left and right match best."""
    squared = square_heading(points)

    def asymmetry(heading: float) -> float:
        cube = apply(own_frame(points, heading).to_canonical(), points)
        narrowness = -0.01 * cube[:, 0].max()  # of two equal ways, a table shows its long side
        return float(distances(cube[:400] * (-1, 1, 1), cube, 0.05).mean() + narrowness)

    heading = min(squared, squared + np.pi / 2, key=asymmetry)
    _, depth, height = apply(own_frame(points, heading).to_canonical(), points).T
    leans_forward = depth[height > 0.6 * height.max()].sum() < 0  # backs and headboards are at the rear
    return heading + np.pi * leans_forward


def square_heading(points: Floats) -> float:
    """The heading, up to quarter turns, at which the points line up best along X and Y."""
    flat = (points[:, :2] - points[:, :2].mean(axis=0)) / diagonal(points)

    def sharpness(angle: float) -> float:
        cells = (flat @ rotation(Z, angle)[:2, :2] + 1).T * 250
        profiles = (np.convolve(np.bincount(row.astype(int)), [1, 2, 1]) for row in cells)
        return float(np.prod([profile @ profile.astype(float) for profile in profiles]))

    axes = np.linalg.eigh(flat.T @ flat)[1]  # starting here makes the answer turn with the scan
    rough = max(np.arctan2(axes[1, 1], axes[0, 1]) + np.radians(np.arange(0, 90, 1.5)), key=sharpness)
    return float(max(rough + np.radians(np.arange(-1, 1.1, 0.25)), key=sharpness))


def own_frame(points: Floats, heading: float) -> Frame:
    return Frame(heading, bounds(apply(rotation(Z, -heading), points)))
