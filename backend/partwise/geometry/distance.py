"""Distances from points to superquadrics."""

import numpy as np

from ..core.arrays import Floats
from ..core.superquadric import undeform


def _norm_and_term(a: Floats, b: Floats, exponent: Floats) -> tuple[Floats, Floats]:
    """The p-norm of positive (a, b) for p = 2 / exponent, and (smaller / larger)^p."""
    larger = np.maximum(a, b)
    # The floor keeps the power from underflowing, which is slow.
    small = np.exp(np.maximum(np.log(np.minimum(a, b) / larger) * (2 / exponent), -30))
    return larger * np.exp(np.log(1 + small) * (exponent / 2)), small


def unit_gauge(exponents: Floats, points: Floats) -> Floats:
    """`superquadric.gauge` for shapes of half size 1 and (3, n) points, several times faster."""
    x, y, z = np.abs(points) + 1e-7
    return _norm_and_term(_norm_and_term(x, y, exponents[..., 1:])[0], z, exponents[..., :1])[0]


def _norm_and_slopes(a: Floats, b: Floats, exponent: Floats) -> tuple[Floats, Floats, Floats]:
    """The same norm, and its derivatives by both."""
    norm, small = _norm_and_term(a, b, exponent)
    share = np.where(a > b, 1, small) / (1 + small)
    return norm, share * norm / a, (1 - share) * norm / b


def _corner(a: Floats, b: Floats) -> Floats:
    """The signed distance to where two regions at right angles overlap, from that to each."""
    outside = np.sqrt(np.maximum(a, 0) ** 2 + np.maximum(b, 0) ** 2)
    return outside + np.minimum(np.maximum(a, b), 0)


def signed_distance(shape: Floats, x: Floats, y: Floats, z: Floats) -> Floats:
    """From points in the shape's own coordinates; shapes are (..., 8) and coordinates (..., n).

    It is the largest of three lower bounds: the distances to a tangent plane, to the extruded
    cross-section and to the box. That is exact for boxes, cylinders and spheres, and close near
    any surface, even a thin board's, where the usual radial distance is far too large.
    """
    x, y, z = (np.abs(v) + 1e-7 for v in undeform(shape, x, y, z))
    width, depth, height, profile, section = (shape[..., i, None] for i in range(5))
    ring, by_x, by_y = _norm_and_slopes(x / width, y / depth, section)
    ring_slope = np.sqrt((by_x / width) ** 2 + (by_y / depth) ** 2)
    gauge, by_ring, by_z = _norm_and_slopes(ring, z / height, profile)
    tangent = (gauge - 1) / np.sqrt((by_ring * ring_slope) ** 2 + (by_z / height) ** 2)
    across = np.maximum((ring - 1) / ring_slope, _corner(x - width, y - depth))
    return np.maximum(tangent, _corner(across, z - height))


def part_distances(shapes: Floats, poses: Floats, points: Floats) -> Floats:
    """(parts, n) signed distances of (n, 3) points from posed (parts, 8) shapes."""
    inverse = poses[:, :3, :3].transpose(0, 2, 1)
    local = inverse @ points.T - inverse @ poses[:, :3, 3:]
    return signed_distance(shapes, *local.transpose(1, 0, 2))
