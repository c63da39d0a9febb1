"""The three directions that a built space's floors, walls and boards face."""

import numpy as np

from ..core.arrays import Floats
from ..core.transforms import Z, affine, rotation
from .points import robust_diagonal, subsample, thin, tree

_NORMALS, _NEIGHBOURS, _TRIALS = 700, 14, 100
_SPREAD = np.radians(7)  # of the normals of one plane
_LEVEL = np.cos(np.radians(0.4))  # a scan that leans less is left exactly level
_ADVANTAGE = 1.25  # by which a leaning frame must beat the best upright one


def squaring(points: Floats) -> Floats:
    """The rotation that makes most surfaces face along an axis, and turns Z as little as it can."""
    random = np.random.default_rng(0)
    normals = _normals(points, random).astype(np.float32)
    first, second = normals[random.integers(len(normals), size=(2, _TRIALS))]
    leaning, upright = _best(first, second, normals), _best(np.tile((0, 0, 1), (_TRIALS, 1)), second, normals)
    axes = leaning if _support(leaning, normals) > _ADVANTAGE * _support(upright, normals) else upright
    axes = np.roll(axes, 2 - np.abs(axes[:, 2]).argmax(), axis=0)
    square = affine(axes * np.array([[1], [1], [1]] if axes[2, 2] > 0 else [[1], [-1], [-1]]))
    return rotation(Z, np.arctan2(square[1, 0], square[0, 0])) if square[2, 2] > _LEVEL else square


def _normals(points: Floats, random: np.random.Generator) -> Floats:
    even = points[thin(points, robust_diagonal(points) / 70)]
    patches = even[
        tree(even).query(subsample(even, _NORMALS, random), [*range(1, min(_NEIGHBOURS, len(even)) + 1)])[1]
    ]
    patches -= patches.mean(axis=1, keepdims=True)
    return np.linalg.eigh(patches.mT @ patches)[1][..., 0]


def _best(first: Floats, second: Floats, normals: Floats) -> Floats:
    """Of the frames that each pair of directions spans; refined."""
    side = np.cross(first, second + 1e-6 * np.array([1, 2, 3]))
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    frames = np.stack([side, np.cross(first, side), first], axis=1)
    axes = frames[_support(frames, normals).argmax()]
    for _ in range(4):
        cosines = axes @ normals.T
        left, _, right = np.linalg.svd((_closeness(cosines) * cosines) @ normals + axes)
        axes = left @ right
    return axes


def _support(axes: Floats, normals: Floats) -> Floats:
    return _closeness((axes @ normals.T).astype(np.float32)).sum(axis=(-1, -2))


def _closeness(cosines: Floats) -> Floats:
    return np.exp(np.maximum((np.abs(cosines) - 1) / _SPREAD**2, -20))
