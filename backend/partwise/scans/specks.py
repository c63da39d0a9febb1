"""Finds what lies far from a shape and is too small to be a part of it. It would set the shape's scale."""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.mesh import Mesh
from ..core.options import MIN_POINTS
from ..geometry.points import bounds, diagonal, spacing, subsample, tree

_STUDIED = 20_000  # faces or points that say where the middle is
_SPECK_SHARE = 0.02  # of the area, for each time that the shape's size fits into the size with the specks
_NEEDLE = 20  # times as long as wide
_SPIKE = 10  # diagonals of the rest: a needle that ends so far away has a misplaced vertex


def without_specks(shape: Mesh) -> Mesh:
    """The shape itself, if it has none. Its vertices must be finite."""
    vertices, faces = shape
    loose = np.ones(len(vertices), bool)
    loose[faces] = False
    points, corners = vertices[loose], vertices[faces]  # (n, 3) and (m, 3, 3)
    areas = np.linalg.norm(shape.area_vectors(), axis=1)
    sound = np.flatnonzero((areas > 0) & ~_spikes(corners))
    weights = np.concatenate([areas[sound], np.full(len(points), _point_area(points) if len(faces) else 1)])
    if not weights.any():
        return shape
    lows, highs = (np.vstack([end(corners[sound], axis=1), points]) for end in (np.min, np.max))
    low, high = _body(lows, highs, weights)
    kept = ((vertices >= low) & (vertices <= high)).all(axis=1)
    if kept.all():
        return shape
    return Mesh(vertices[kept], (np.cumsum(kept) - 1)[faces[kept[faces].all(axis=1)]])


def _point_area(points: Floats) -> float:
    """Of the surface that each stands for. A few loose vertices are no cloud."""
    if len(points) < MIN_POINTS:
        return 0
    random = np.random.default_rng(0)
    some = subsample(points, _STUDIED, random)
    return spacing(tree(some), random) ** 2 * len(some) / len(points)


def _spikes(corners: Floats) -> Mask:
    opposite = np.linalg.norm(np.roll(corners, 1, axis=1) - np.roll(corners, 2, axis=1), axis=2)
    tips = _NEEDLE * opposite < opposite.max(axis=1, keepdims=True)
    if not tips.any() or tips.all():
        return np.zeros(len(corners), bool)
    rest = bounds(corners[~tips])
    return (tips & (_gaps(corners, corners, rest) > _SPIKE * diagonal(rest))).any(axis=1)


def _body(lows: Floats, highs: Floats, weights: Floats) -> Floats:
    """(2, 3): the box around those of the (n, 3) boxes that belong together.

    It starts as the middle half of the weight, and takes in whatever comes within its own diagonal.
    """
    some = np.random.default_rng(0).choice(len(weights), _STUDIED, p=weights / weights.sum())
    box = np.array([np.quantile(lows[some], 0.25, axis=0), np.quantile(highs[some], 0.75, axis=0)])
    far = np.arange(len(weights))
    while (near := _gaps(lows[far], highs[far], box) <= diagonal(box)).any():
        box, far = bounds(np.vstack([box, lows[far[near]], highs[far[near]]])), far[~near]
    weighty = far[weights[far] > 0]
    whole = bounds(np.vstack([box, lows[weighty], highs[weighty]]))
    small = weights[far].sum() / weights.sum() * diagonal(box) < _SPECK_SHARE * diagonal(whole)
    return box if small and diagonal(box) else whole


def _gaps(lows: Floats, highs: Floats, box: Floats) -> Floats:
    """Between each box and that one, along the axis where it is widest."""
    return np.maximum(lows - box[1], box[0] - highs).max(axis=-1)
