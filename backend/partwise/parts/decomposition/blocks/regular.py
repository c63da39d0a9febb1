"""Makes exact what is nearly square, centred, sharp, round or flush."""

import numpy as np

from ....core.arrays import Floats, Mask
from ....core.superquadric import BEND, SIZE, TAPER
from ..contacts import beyond_ends
from .matter import Matter
from .shapes import CORNER, RIM, Blocks

_SQUARE, _ASKEW = np.radians(2.5), 0.004  # a turn this small, or that moves a block's ends so little
_STRAIGHT = 0.004  # a bend that moves the ends less is noise
_PARALLEL = 0.0015, 0.06  # and so is a taper that moves the sides less: so far, and this share of their width
_SHARP = 0.013  # a smaller radius is the field's own blur
_ROUND = 0.8  # of the largest radius that fits
_FLUSH = 0.005
_BAR, _NEARER = 3, 0.003  # a bar's length in widths, and how much nearer to it its own points lie
_RUN, _CUT = 0.05, np.linspace(0.1, 0.8, 5)  # the least that it loses, and where that must be buried
_TRAVEL = np.float32([*np.arange(-0.3, -0.06, 0.012), *np.arange(-0.06, 0.04, 0.004)])  # of an end, outwards
_STILL = int(np.abs(_TRAVEL).argmin())
_PIERCED = 2  # steps: a bar that stands so little proud of its neighbour's far face has grown through it


def aligned(blocks: Blocks, matter: Matter) -> Blocks:
    blocks = _squared(blocks, matter.slack)
    return centred(blocks) if matter.is_symmetric else blocks


def rigid(poses: Floats) -> Floats:
    """The nearest poses whose axes are at right angles."""
    left, _, right = np.linalg.svd(poses[:, :3, :3])
    poses[:, :3, :3] = left @ right
    return poses


def _squared(blocks: Blocks, slack: float) -> Blocks:
    shapes, poses = blocks.copy()
    linear, bound = poses[:, :3, :3], slack * (_ASKEW / shapes[:, SIZE]).clip(_SQUARE)
    slight = np.abs(linear) < bound.clip(max=0.35)[:, None]  # so a bar may roll further than it may lean
    along = ~slight & (slight.sum(axis=2, keepdims=True) == 2) & (slight.sum(axis=1, keepdims=True) == 2)
    beside = along.any(axis=1, keepdims=True) | along.any(axis=2, keepdims=True)
    linear[...] = np.where(beside, np.sign(linear) * along, linear)
    return Blocks(shapes, rigid(poses))


def is_centred(blocks: Blocks) -> Mask:
    return blocks.poses[:, 0, 3] == 0


def centred(blocks: Blocks, gap: float = 0, askew: float = 0.25) -> Blocks:
    """A block that lies across the mirror plane becomes its own mirror image, and keeps its right end.

    So does one that ends within a `gap` of it. Either may be turned by `askew` radians.
    """
    everyone, (shapes, poses) = np.arange(len(blocks.shapes)), blocks.copy()
    axes = np.abs(poses[:, 0, :3]).argmax(axis=1)
    half, across, x = shapes[everyone, axes], poses[everyone, 0, axes], poses[:, 0, 3]
    chosen = np.flatnonzero((np.abs(across) > np.cos(askew)) & (x < (half + gap if gap else 0.9 * half)))
    half, across, x, axes = half[chosen], across[chosen], x[chosen], axes[chosen]
    shapes[chosen, axes] = np.maximum(half + x, half / 2)
    shapes[chosen[axes == 2], TAPER] = shapes[chosen[axes == 0], BEND] = 0
    poses[chosen, 0], poses[chosen, :3, axes] = 0, 0
    poses[chosen, 0, axes] = np.sign(across)
    poses[chosen] = rigid(poses[chosen])
    return Blocks(shapes, poses)


def plain(blocks: Blocks, slack: float) -> Blocks:
    """Without slight bends, tapers and rounding."""
    shapes, (rim, corner) = blocks.shapes.copy(), blocks.radii()
    half = shapes[:, SIZE]
    shapes[np.abs(shapes[:, BEND]) * half[:, 2] < slack * _STRAIGHT + 0.25 * half[:, 0], BEND] = 0
    shapes[:, TAPER] *= np.abs(shapes[:, TAPER]) > slack * (_PARALLEL[0] / half[:, :2] + _PARALLEL[1])
    is_round = (shapes[:, CORNER] > _ROUND) & (half[:, :2].min(axis=1) > 0.6 * half[:, :2].max(axis=1))
    shapes[rim < _SHARP, RIM] = shapes[corner < _SHARP, CORNER] = 0
    shapes[is_round, CORNER] = 1
    circles = is_round & (half[:, :2].min(axis=1) > np.maximum(0.93 * half[:, :2].max(axis=1), 0) - 0.003)
    shapes[circles, :2] = half[circles, :2].mean(axis=1, keepdims=True)
    return Blocks(shapes, blocks.poses)


def freedoms(blocks: Blocks) -> Mask:
    """(blocks, 14): the unknowns that leave square, plain and round what is so. See `fitting`."""
    aligned = np.abs(blocks.poses[:, :3, :3]).max(axis=1) > 1 - 1e-6
    turns = aligned.sum(axis=1, keepdims=True) - aligned == 0
    rest = (blocks.shapes != 0) & (blocks.shapes != 1)
    return np.hstack([np.ones_like(turns), turns, rest])


def unburied(blocks: Blocks, points: Floats) -> Blocks:
    """A bar that runs on within another block ends where the last points lie that only it explains."""
    half, gaps = blocks.shapes[:, SIZE], np.abs(blocks.distances(points))
    if len(half) < 2:
        return blocks
    travel, is_own = (
        np.zeros((len(half), 3, 2), np.float32),
        gaps < np.partition(gaps, 1, axis=0)[1] - _NEARER,
    )
    for part in np.flatnonzero(half.max(axis=1) > _BAR * np.median(half, axis=1)):
        axis, bar, own = half[part].argmax(), blocks.pick([part]), is_own[part] & (gaps[part] < _FLUSH)
        if own.sum() < 12 or (is_centred(bar)[0] and abs(bar.poses[0, 0, axis]) > 0.5):
            continue
        along = np.sort(bar.local(points[own].T)[0, axis])
        cuts = half[part, axis] - np.array([-along[1], along[-2]]) - 2 * _FLUSH
        plain = np.eye(3)[axis, :, None, None] * [[-1], [1]] * (half[part, axis] - np.outer(cuts, _CUT))
        others = blocks.pick(np.arange(len(half)) != part)
        depths = others.distances(bar.place(plain.reshape(1, 3, -1))[0].T).min(axis=0).reshape(2, -1)
        travel[part, axis] = -cuts * ((cuts > _RUN) & (depths < 0).all(axis=1))
    return blocks.extended(travel)


def seated(blocks: Blocks, mirrored: bool) -> Blocks:
    """Ends stop just inside their neighbours: a leg neither pierces the top nor stops short of it."""
    blocks, reach = blocks.copy(), beyond_ends(blocks, _TRAVEL, 1)
    if mirrored:
        reach[:, 0] = np.abs(reach[:, 0])
    for part in blocks.areas().argsort()[: len(reach) * (len(reach) > 1)]:
        half, others = blocks.shapes[part, SIZE], blocks.pick(np.arange(len(reach)) != part)
        ends = np.flatnonzero(half.repeat(2) > 1.5 * half.min())
        places = reach[part][:, ends]
        others = others.pick(others.own_distances(places[:, :, 0, _STILL]).min(axis=1, initial=1) < 0.04)
        if not len(others.shapes):
            continue
        depths = others.distances(places.reshape(3, -1).T).reshape(-1, *places.shape[1:])
        covered, entered = depths.max(axis=2) < _FLUSH, depths[:, :, 0] < -0.001
        travel = np.zeros(6, np.float32)
        for row, end in enumerate(ends):
            is_bar = half[end // 2] > 2 * np.delete(half, end // 2).max()
            travel[end] = _travel(covered[:, row], entered[:, row], half[end // 2], is_bar)
        blocks.shapes[[part]], blocks.poses[[part]] = blocks.pick([part]).extended(travel.reshape(1, 3, 2))
    return blocks


def _travel(covered: Mask, entered: Mask, half: float, is_bar: bool) -> float:
    """From (others, steps): whether all of an end lies within each, and whether its middle does."""
    within = covered[:, : _STILL + 1].copy()
    within[:, -_PIERCED:] |= within[:, -_PIERCED - 1, None] & (is_bar | within[:, -_PIERCED, None])
    buried = np.logical_and.accumulate(within[:, ::-1], axis=1)[:, ::-1] & entered[:, : _STILL + 1]
    if len(back := np.flatnonzero(buried.any(axis=0) & (_TRAVEL[: _STILL + 1] > -0.9 * half))):
        return _TRAVEL[back[min(1, len(back) - 1)]]
    ahead = np.flatnonzero(entered[:, _STILL:].any(axis=0) & (_TRAVEL[_STILL:] < (1 if is_bar else 0.013)))
    return _TRAVEL[_STILL + ahead[0]] if len(ahead) else 0


def flush(blocks: Blocks) -> Blocks:
    """A square face that nearly lies in the plane of a larger one does so."""
    half, linear = blocks.shapes[:, SIZE].astype(float), blocks.poses[:, :3, :3]
    flat = (np.abs(linear).max(axis=1) > 1 - 1e-6) & (half > _FLUSH)
    flat[:, :2] &= blocks.shapes[:, TAPER] == 0
    flat[:, 0] &= blocks.shapes[:, BEND] == 0
    flat[:, :2] &= blocks.shapes[:, CORNER, None] < 1
    parts, axes, ends = np.nonzero(flat[..., None].repeat(2, axis=2))
    normals = linear[parts, :, axes].round() * (2 * ends[:, None] - 1)
    heights = (normals * blocks.poses[parts, :3, 3]).sum(axis=1) + half[parts, axes]
    near = (normals @ normals.T > 0.5) & (np.abs(heights[:, None] - heights) < _FLUSH)
    travel = np.zeros((len(half), 3, 2))
    if len(parts):
        leaders = (near * (half.prod(axis=1)[parts] / half[parts, axes])).argmax(axis=1)
        travel[parts, axes, ends] = heights[leaders[leaders]] - heights
    return blocks.extended(travel)
