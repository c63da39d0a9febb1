"""Finds the object in a scan: not the invalid returns, the strays or the floor."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from ..arrays import Floats, Mask
from ..geometry.points import bounds, cell_members, resample, thin
from ..geometry.transforms import affine

_STEEPEST_FLOOR = np.radians(35)
_PLANE_TRIALS = 400


class Cleaned(NamedTuple):
    is_object: Mask
    levelling: Floats  # (4, 4): turns the floor level; the identity if there is no floor


def valid_returns(points: Floats) -> Mask:
    """Scanners write a missed return as NaN, or pile them all up at the origin."""
    at_origin = ~points.any(axis=1)
    piled = at_origin.sum() > max(8, len(points) / 1000)
    return np.isfinite(points).all(axis=1) & ~(at_origin & piled)


def clean(points: Floats, random: np.random.Generator) -> Cleaned:
    """`points` are finite, and Z is roughly up."""
    kept = _not_stray(points, random)
    floor = _floor(points[kept], random)
    if floor is None:
        return Cleaned(kept, np.eye(4))
    normal, top = floor
    kept &= points @ normal > top
    kept[kept] = _not_stray(points[kept], random)
    return Cleaned(kept, affine(Rotation.align_vectors([0, 0, 1], normal)[0].as_matrix()))


def _size(points: Floats) -> float:
    """A diagonal that a few far points do not change."""
    low, high = np.quantile(points, [0.02, 0.98], axis=0)
    return float(np.linalg.norm(high - low))


def _not_stray(points: Floats, random: np.random.Generator) -> Mask:
    sample = resample(points, 4000, random)
    size = _size(sample)
    near = (np.abs(points - np.median(sample, axis=0)) < 2 * size).all(axis=1)
    firsts, members = cell_members(points[near], size / 150)
    cells = points[near][firsts]
    reach = KDTree(cells, balanced_tree=False).query(cells, k=[min(5, len(cells))])[0][:, 0]
    crowded = np.bincount(members) > max(5, len(points) / 2000)
    near[near] = ((reach <= max(4 * np.median(reach), 0.025 * size)) | crowded)[members]
    return near


def _floor(points: Floats, random: np.random.Generator) -> tuple[Floats, float] | None:
    """The upward normal of the floor, and the height along it below which all is floor."""
    points = resample(points, min(len(points), 60000), random)
    size = _size(points[:4000])
    even = resample(points[thin(points, size / 120)], 3000, random)
    a, b, c = even[random.integers(len(even), size=(3, _PLANE_TRIALS))]
    normals = np.cross(b - a, c - a)
    normals *= np.sign(normals[:, 2:]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)
    heights = normals @ even.T - (normals * a).sum(axis=1, keepdims=True)
    tolerance = 0.006 * size
    on, under = (np.abs(heights) < tolerance).mean(axis=1), (heights < -3 * tolerance).mean(axis=1)
    support = on * (under < 0.02) * (normals[:, 2] > np.cos(_STEEPEST_FLOOR))
    if support.max() < 0.15:
        return None
    ground = even[np.abs(heights[support.argmax()]) < tolerance]
    axes = np.linalg.svd(ground - ground.mean(axis=0), full_matrices=False)[2]
    normal = axes[2] * np.sign(axes[2, 2])
    top = (ground @ normal).mean() + max(4 * (ground @ normal).std(), 0.002 * size)
    above = even[even @ normal > top + tolerance]
    frame = np.array([axes[0], axes[1], normal])
    return (normal, top) if _stands_on(above @ frame.T, ground @ frame.T) else None


def _stands_on(body: Floats, ground: Floats) -> bool:
    """Whether `ground` is a floor around `body`, rather than the body's own base or underside."""
    if len(body) < 30:
        return False
    extent = np.ptp(bounds(body), axis=0)
    if extent[:2].max() < 0.4 * extent[2] < 0.4 * np.ptp(ground[:, :2], axis=0).max() * 1.5:
        return False  # a column on its plate
    edges = ConvexHull(body[:, :2], qhull_options="QJ").equations
    beyond = (ground[:, :2] @ edges[:, :2].T + edges[:, 2]).max(axis=1)
    outside = ground[beyond > 0.06 * np.linalg.norm(extent), :2] - body[:, :2].mean(axis=0)
    sectors = np.unique(np.arctan2(*outside.T) // (np.pi / 6))
    return len(outside) > 0.35 * len(ground) and len(sectors) >= 6
