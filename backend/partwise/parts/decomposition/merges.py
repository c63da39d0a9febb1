"""Candidate parts that could each stand for two touching ones."""

from functools import partial

import numpy as np

from ...core.arrays import Floats
from ...geometry.points import resample
from . import boxed, refine
from .cover import Cover
from .superquadrics import Superquadrics

_POINTS = 64
_TOUCH = 0.01
_MOST = 16  # pairs fitted in one round
_LOOSEST = 0.02  # how far, on average, a pair's common box may stick out for it to be tried


def fit_pairs(cover: Cover, tried: set[bytes], random: np.random.Generator) -> Superquadrics:
    """Skips the pairs named in `tried`, and adds to it those that it tries."""
    parts, target = cover.parts, cover.target
    own = refine.shares(parts, target)
    near = np.array([parts.distances(points[:300]).min(axis=1, initial=1) < _TOUCH for points in own])
    clouds, boxes = [], []
    for pair in np.argwhere(np.triu(near | near.T, 1) & np.outer(cover.free, cover.free)):
        name = np.sort(parts.shapes[pair], axis=0).tobytes()  # the same for the mirrored pair
        cloud = np.vstack([own[part] for part in pair])
        if name not in tried and len(cloud) > 12:
            tried.add(name)
            clouds.append(cloud)
            boxes.append(
                boxed.tightest_box(cloud, [np.eye(3), *parts.poses[pair, :3, :3], _principal(cloud)])
            )
    if not boxes:
        return Superquadrics.none()
    looseness = (
        target.outside(Superquadrics.join([box.pick([0]) for box in boxes]).surface()).clip(0).mean(axis=1)
    )
    chosen = [index for index in looseness.argsort()[:_MOST] if looseness[index] < _LOOSEST]
    if not chosen:
        return Superquadrics.none()
    points = np.array([resample(clouds[index], _POINTS, random).T for index in chosen])
    residuals = partial(refine.close_and_within, target=target)
    return boxed.fit_boxes([boxes[index] for index in chosen], points, residuals, plainness=0.003)[0]


def _principal(points: Floats) -> Floats:
    return np.linalg.eigh(np.cov(points.T))[1]
