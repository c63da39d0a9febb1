"""Decides where parts end inside one another, which the outer surface cannot show."""

import numpy as np

from ...core.superquadric import BEND, SIZE, deform
from . import refine
from .cover import Cover

_JOINT = 0.012  # how far `trim` lets a part run on past its last points
_SEATED = 0.004  # how deep `tuck` sets an end into its neighbour
_TRAVEL = np.linspace(-0.05, 0.02, 36, dtype=np.float32)  # of an end, outwards
_SPOTS = np.array([[0, 0.6, 0.6, -0.6, -0.6], [0, 0.6, -0.6, 0.6, -0.6]], np.float32)  # across an end


def trim(cover: Cover) -> None:
    """Cuts back the sides that run on unseen inside other parts."""
    parts, groups = cover.parts, cover.groups
    own, (shapes, poses) = refine.shares(parts, cover.target, flush=0.006), parts
    for group in np.unique(groups[cover.free]):
        members = np.flatnonzero(groups == group)
        local = np.hstack([parts.pick(int(member)).local(own[member].T) for member in members])
        if local.shape[1] < 8:
            continue
        half, (low, high) = shapes[members[0], SIZE], np.quantile(local, [0.04, 0.96], axis=1)
        margin = _JOINT + 0.09 * half
        low, high = np.clip(low - margin, -half, half - 0.002), np.clip(high + margin, 0.002 - half, half)
        if abs(shapes[members[0], BEND]) > 0.03:  # a bent part's ends lie beside its box
            low[::2], high[::2] = -half[::2], half[::2]
        shapes[members, SIZE] = np.maximum((high - low) / 2, 0.001)
        poses[members, :3, 3] += poses[members, :3, :3] @ ((high + low) / 2)


def tuck(cover: Cover) -> None:
    """Seats ends just inside their neighbours: a leg neither pierces the top nor stops short."""
    shapes, poses = cover.parts
    travel = np.array(
        [_travel(cover, part) if free else np.zeros((3, 2)) for part, free in enumerate(cover.free)]
    )
    twins = np.equal.outer(cover.groups, cover.groups)
    shapes[:, SIZE] += twins @ travel.mean(axis=2) / twins.sum(axis=1, keepdims=True)
    poses[:, :3, 3] += np.einsum("pij,pj->pi", poses[:, :3, :3], (travel[..., 1] - travel[..., 0]) / 2)


def _travel(cover: Cover, part: int) -> np.ndarray:
    """(3, 2): how far each of a part's six ends should move outwards."""
    shape, pose = cover.parts.pick(part)
    half = shape[SIZE]
    local = np.empty((3, 3, 2, len(_TRAVEL), len(_SPOTS.T)), np.float32)  # xyz, axis, end, travel, spot
    for axis in range(3):
        across = [other for other in range(3) if other != axis]
        local[across, axis] = (half[across, None] * _SPOTS)[:, None, None]
        local[axis, axis] = np.multiply.outer([-1, 1], half[axis] + _TRAVEL)[..., None]
    places = pose[:3, :3] @ np.array(deform(shape, *local.reshape(3, -1))) + pose[:3, 3:]
    footprints = np.sort(cover.parts.shapes[:, SIZE], axis=1)[:, 1:].prod(axis=1)
    others = (footprints > 0.3 * footprints[part]) & (np.arange(len(footprints)) != part)
    distances = cover.parts.pick(others).distances(places.T).reshape(-1, *local.shape[1:])
    # An end counts as inside only a neighbour that is broader than the end itself.
    broader = footprints[others, None] > 1.3 * half.prod() / half
    depth = np.where(broader[..., None, None], distances.max(axis=-1), 1).min(axis=0, initial=1)
    may_grow = (half == half.max())[:, None, None] & (
        cover.target.outside(places).reshape(local.shape[1:])[..., 0] < 0
    )
    allowed = (
        (-0.3 * half[:, None, None] < _TRAVEL)
        & ((_TRAVEL <= 0) | may_grow)
        & (half > 1.5 * half.min())[:, None, None]
    )
    flush = depth[..., np.abs(_TRAVEL).argmin(), None] < _SEATED
    allowed &= flush | (_TRAVEL > 0)
    depth = np.where(allowed, np.maximum(depth, -_SEATED), 1)
    return np.where(depth.min(axis=-1) < 0.001, _TRAVEL[depth.argmin(axis=-1)], 0)
