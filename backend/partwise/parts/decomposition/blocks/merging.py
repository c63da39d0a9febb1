"""Candidate parts that could each stand for two: a leg for its fragments, a cushion for its layers."""

import numpy as np

from ....core.arrays import Floats
from ....core.superquadric import SIZE, undeform
from ....geometry.solid import THICKENING
from . import regular
from .shapes import CORNER, Blocks

_STOUT = 0.035  # half the width of the stoutest bar
_BESIDE = 0.035  # the furthest that a patch stands off its board
_MOST = 6  # pairs of each kind
_CORNERS = np.float32(np.mgrid[-1:2:2, -1:2:2, -1:2:2].reshape(3, -1))


def merged(blocks: Blocks, mirrored: bool) -> Blocks:
    if len(blocks.shapes) < 2:
        return Blocks.none()
    found = [_bars(blocks), _boards(blocks)]
    if mirrored:
        spanning = regular.centred(blocks, gap=_BESIDE, askew=0.5)
        found.append(spanning.pick(regular.is_centred(spanning) & ~regular.is_centred(blocks)))
    merges = Blocks.join(found)
    merges.shapes[:, CORNER - 1 :] = 0
    return merges


def _bars(blocks: Blocks) -> Blocks:
    """A bar for each two that lie nearly end to end."""
    half, everyone = blocks.shapes[:, SIZE], np.arange(len(blocks.shapes))
    axes, (_, girths, lengths) = half.argmax(axis=1), np.sort(half, axis=1).T
    reaches = blocks.poses[everyone, :3, axes] * lengths[:, None]
    tips = blocks.poses[:, None, :3, 3] + np.stack([-reaches, reaches], axis=1)
    longer, shorter = np.nonzero((lengths[:, None] > lengths) & (np.maximum.outer(girths, girths) < _STOUT))
    ends, pairs = np.hstack([tips[longer], tips[shorter]]), np.arange(len(longer))
    first, last = np.divmod(
        np.square(ends[:, :, None] - ends[:, None]).sum(axis=3).reshape(-1, 16).argmax(1), 4
    )
    start, spans = ends[pairs, first], ends[pairs, last] - ends[pairs, first]
    length = np.linalg.norm(spans, axis=1)
    along = spans / length[:, None]
    aside = np.linalg.norm(np.cross(ends - start[:, None], along[:, None]), axis=2).max(axis=1)
    crooked = aside / (0.008 + 0.1 * length)
    fitting = (
        (crooked < 1)
        & (length > 2.05 * lengths[longer])
        & (length < 3 * (lengths[longer] + lengths[shorter]))
    )
    chosen = np.flatnonzero(fitting)[crooked[fitting].argsort()[:_MOST]]
    (shapes, poses), rows, axis = blocks.pick(longer[chosen]), np.arange(len(chosen)), axes[longer[chosen]]
    shapes[rows, axis], poses[:, :3, 3] = length[chosen] / 2, (start + spans / 2)[chosen]
    poses[rows, :3, axis] = 100 * along[chosen]  # the nearest frame then keeps this axis
    return Blocks(shapes, regular.rigid(poses))


def _boards(blocks: Blocks) -> Blocks:
    """A board that also covers a smaller one, which lies on it or goes on from it."""
    half, corners = blocks.shapes[:, SIZE], blocks.surface(_CORNERS)
    local = Blocks(blocks.shapes[:, None], blocks.poses[:, None]).local(corners)  # (board, patch, 3, corners)
    plain: Floats = np.stack(undeform(blocks.shapes[:, None], *np.moveaxis(local, 2, 0)), axis=2)
    travel = np.stack([-plain.min(axis=3), plain.max(axis=3)], axis=3) - half[:, None, :, None]
    thin = half.argmin(axis=1)[:, None] == np.arange(3)
    off = (travel.max(axis=3) * thin[:, None]).max(axis=2)
    touching = (travel.min(axis=3) > -2 * half[:, None] - _BESIDE).all(axis=2) & (
        travel.max(axis=(2, 3)) > THICKENING
    )
    areas, (thinnest, middle, _) = blocks.areas(), np.sort(half, axis=1).T
    grown = Blocks(half[:, None] + travel.clip(0).mean(axis=3), blocks.poses).areas()
    waste = (grown - areas[:, None]) / areas
    board, patch = np.nonzero(
        touching
        & (off < _BESIDE)
        & (areas[:, None] > areas)
        & (middle > 1.8 * thinnest)[:, None]
        & (waste < 2)
    )
    chosen = np.argsort(-areas[patch] * (2 - waste[board, patch]))[:_MOST]
    board, patch = board[chosen], patch[chosen]
    return blocks.pick(board).extended(
        travel[board, patch].clip(0) * np.where(thin[board], 0.3, 1)[..., None]
    )
