"""Rounded solids as stacks of rings: an outline, scaled and raised by a profile. Lengths are metres."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .mesh import Mesh
from .superquadric import ring_faces

SHARP, _SOFT, ROUND = 0.08, 0.3, 0.85  # exponents: a mere bevel, an even radius, the superquadric itself
_CORNER_GAP = 1 - math.sqrt(0.5)  # that a quarter circle leaves, for its radius


class Corner(NamedTuple):
    radii: Floats  # one for each side that meets in it
    arc: Floats  # (k, 2), from (1, 0) to (0, 1)


def corner(halves: Floats, exponent: float, least: float, resolution: float, most: int = 16) -> Corner:
    """As blunt as the superquadric's across its thinnest side, but evenly round until it is a true oval."""
    sides, exponent = halves.tolist(), float(exponent)  # plain numbers are ten times quicker here
    short = min(sides)
    gap = short * (1 - 2 ** (-max(exponent, _SOFT) * _share(exponent, SHARP, _SOFT) / 2))
    even = min(max(gap / _CORNER_GAP, min(least, 0.6 * short)), short)
    radii = [even + _share(exponent, _SOFT, ROUND) ** 2 * (side - even) for side in sides]
    is_lost = max(radii) < 0.008 and exponent < _SOFT if resolution >= 0.5 else max(radii) < 0.035
    if resolution < 1 and is_lost:
        return Corner(np.array(radii), np.ones((1, 2)))
    power = -2 * math.log2(1 - max(gap, _CORNER_GAP * even) / min(radii))
    segments = min(max(math.ceil(13 * resolution * math.sqrt(max(radii))), 1 + (exponent > 0.6)), most)
    return Corner(np.array(radii), _quarter_circle(segments) ** power)


def _share(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


@cache
def _quarter_circle(segments: int) -> Floats:
    cosines = np.cos(np.linspace(0, np.pi / 2, segments + 1)).round(12)
    return np.column_stack([cosines, cosines[::-1]])


def outline(halves: Floats, rounding: Corner, steps: tuple[int, int] = (0, 0)) -> Floats:
    """(k, 2), anticlockwise, with so many more points on each half of the sides along X and along Y."""
    (width, depth), inner = halves.tolist(), halves - rounding.radii
    x, y = inner.tolist()
    quarter = [
        *((width, y * step / steps[1]) for step in range(steps[1])),
        *(inner + rounding.radii * rounding.arc).tolist(),
        *((x * step / steps[0], depth) for step in reversed(range(steps[0]))),
    ]
    half = quarter + [(-u, v) for u, v in reversed(quarter)]
    whole, apart = half + [(-u, -v) for u, v in half], 1e-3 * min(width, depth)
    return np.array([point for n, point in enumerate(whole) if math.dist(point, whole[n - 1]) > apart])


def edge(halves: Floats, rounding: Corner) -> Floats:
    """(k, 3): the half sizes and the height of each ring, from the side up to the flat of the end."""
    return halves - np.minimum(rounding.radii, 0.98 * halves) * (1 - rounding.arc[:, [0, 0, 1]])


def stacked(
    points: Floats, halves: Floats, upper: Floats, between: Floats | None = None, lower: Floats | None = None
) -> Mesh:
    """The `upper` rings, those `between`, and the `lower` ones upside down, which default to the upper."""
    below = (upper if lower is None else lower)[::-1] * (1, 1, -1)
    rings = np.concatenate([below, upper] if between is None else [below, between, upper])
    vertices = np.zeros((len(rings) * len(points) + 2, 3))
    vertices[:-2, :2] = (points * (rings[:, None, :2] / halves[:2])).reshape(-1, 2)
    vertices[:-2, 2], vertices[-2:, 2] = rings[:, 2].repeat(len(points)), (-halves[2], halves[2])
    return Mesh(vertices, ring_faces(len(rings), len(points)).copy())
