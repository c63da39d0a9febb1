"""4 x 4 transforms that act on (n, 3) points."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .errors import PartwiseError
from .options import UP_AXES

X, Y, Z = 0, 1, 2


def apply(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def affine(linear: ArrayLike, offset: ArrayLike = 0.0) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def translation(offset: ArrayLike) -> Floats:
    return affine(np.eye(3), offset)


def scaling(factors: ArrayLike) -> Floats:
    return affine(np.eye(3) * np.asarray(factors))


def rotation(axis: int, angle: float) -> Floats:
    """Anticlockwise about X, Y or Z, in radians."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(4)
    matrix[first, first] = matrix[second, second] = np.cos(angle)
    matrix[second, first], matrix[first, second] = np.sin(angle), -np.sin(angle)
    return matrix


def upright(up: str | Floats) -> Floats:
    """The rotation that takes a direction, or an axis named as in "y" or "-z", to +Z."""
    if not isinstance(up, str):
        heading = np.arctan2(up[1], up[0])
        tilt = np.arctan2(np.hypot(up[0], up[1]), up[2])
        return rotation(Z, heading) @ rotation(Y, -tilt) @ rotation(Z, -heading)
    if up not in UP_AXES:
        raise PartwiseError(f"Up must be one of {', '.join(UP_AXES)}, not {up!r}.")
    axis, quarters = {"x": (Y, -1), "y": (X, 1), "z": (X, 0)}[up[-1]]
    return rotation(axis, (quarters + 2 * up.startswith("-")) * np.pi / 2).round()


MIRROR = scaling((-1, 1, 1))  # swaps a piece's left and right
