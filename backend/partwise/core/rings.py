"""Rounded solids as stacks of rings: an outline, scaled and raised by a profile. Lengths are metres."""

import math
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
    short = halves.min()
    gap = short * (1 - 2 ** (-np.interp(exponent, (SHARP, _SOFT, 2), (0, _SOFT, 2)) / 2))
    even = min(max(gap / _CORNER_GAP, min(least, 0.6 * short)), short)
    radii = even + np.interp(exponent, (_SOFT, ROUND), (0, 1)) ** 2 * (halves - even)
    is_lost = radii.max() < 0.008 and exponent < _SOFT if resolution >= 0.5 else radii.max() < 0.035
    if resolution < 1 and is_lost:
        return Corner(radii, np.ones((1, 2)))
    power = -2 * math.log2(1 - max(gap, _CORNER_GAP * even) / radii.min())
    segments = min(max(math.ceil(13 * resolution * math.sqrt(radii.max())), 1 + (exponent > 0.6)), most)
    cosines = np.cos(np.linspace(0, np.pi / 2, segments + 1)).round(12) ** power
    return Corner(radii, np.column_stack([cosines, cosines[::-1]]))


def outline(halves: Floats, rounding: Corner, steps: tuple[int, int] = (0, 0)) -> Floats:
    """(k, 2), anticlockwise, with so many more points on each half of the sides along X and along Y."""
    inner = halves - rounding.radii
    xs, ys = (inner[axis] * np.arange(count) / max(count, 1) for axis, count in enumerate(steps))
    ends = (
        np.column_stack([np.full(len(ys), halves[0]), ys]),
        np.column_stack([xs, np.full(len(xs), halves[1])]),
    )
    quarter = np.vstack([ends[0], inner + rounding.radii * rounding.arc, ends[1][::-1]])
    half = np.vstack([quarter, quarter[::-1] * (-1, 1)])
    whole = np.vstack([half, -half])
    return whole[np.abs(whole - np.roll(whole, 1, axis=0)).max(axis=1) > 1e-3 * halves.min()]


def edge(halves: Floats, rounding: Corner) -> Floats:
    """(k, 3): the half sizes and the height of each ring, from the side up to the flat of the end."""
    return halves - np.minimum(rounding.radii, 0.98 * halves) * (1 - rounding.arc[:, [0, 0, 1]])


def stacked(
    points: Floats, halves: Floats, upper: Floats, between: Floats | None = None, lower: Floats | None = None
) -> Mesh:
    """The `upper` rings, those `between`, and the `lower` ones upside down, which default to the upper."""
    rings = np.vstack(
        [
            (upper if lower is None else lower)[::-1] * (1, 1, -1),
            *([] if between is None else [between]),
            upper,
        ]
    )
    vertices = np.zeros((len(rings) * len(points) + 2, 3))
    vertices[:-2, :2] = (points * (rings[:, None, :2] / halves[:2])).reshape(-1, 2)
    vertices[:, 2] = np.append(rings[:, 2].repeat(len(points)), (-halves[2], halves[2]))
    return Mesh(vertices, ring_faces(len(rings), len(points)).copy())
