"""Resizes a piece as a joiner would: spans change, while legs and boards keep their thickness."""

from dataclasses import replace

import numpy as np
import scipy

from ..core.arrays import Floats, Mask
from ..core.assembly import Assembly
from ..core.superquadric import BEND, SIZE
from ..core.transforms import translation

_THIN = 0.3  # a side this much shorter than the part's longest is a thickness
_SMALL = 0.04  # of the diagonal: such parts, knobs and casters, keep their whole size
_BOARD = 0.03  # a slab of more than this half thickness, such as a sofa's base, is a span
_NODES = 1024
_GIVE = 0.03  # thicknesses stretch space a little too, so that any size can be reached
_PASSES = 10


def resized(piece: Assembly, size: Floats) -> Assembly:
    """To a (3,) width, depth and height; a zero leaves that one alone. The underside stays put."""
    box = piece.bounds()
    wanted = np.where(size > 0, size, box[1] - box[0])
    anchor = np.array([*box.mean(axis=0)[:2], box[0, 2]])
    aim, result = wanted, piece
    for _ in range(_PASSES):  # slanted and bent parts reach a little past where their ends are sent
        result = _stretched(piece, box, aim)
        low, high = result.bounds()
        if np.allclose(high - low, wanted, rtol=2e-4):
            break
        aim = aim * wanted / (high - low)
    shift = translation(anchor - (*(low + high)[:2] / 2, low[2]))
    return replace(result, poses=shift @ result.poses)


def _stretched(piece: Assembly, box: Floats, size: Floats) -> Assembly:
    shapes, poses = piece.shapes[piece.assignment], piece.poses.copy()
    half, centres = shapes[:, SIZE].copy(), piece.poses[:, None, :3, 3]
    longest = half.max(axis=1, keepdims=True)
    diagonal, short = np.linalg.norm(box[1] - box[0]), half < _THIN * longest
    is_bar = short.sum(axis=1, keepdims=True) == 2
    thin = short & (half < np.where(is_bar, _SMALL, _BOARD) * diagonal) | (longest < _SMALL * diagonal)
    reaches = piece.poses[:, :3, :3].swapaxes(1, 2) * half[..., None]  # (parts, side, xyz)
    ends = np.stack([centres - reaches, centres + reaches])
    for axis in range(3):
        nodes = np.linspace(box[0, axis], box[1, axis], _NODES + 1)
        rigid = _thicknesses(nodes, centres[:, 0, axis], reaches[..., axis], half, thin)
        ends[..., axis] = np.interp(ends[..., axis], nodes, _spread(nodes, rigid, size[axis]))
    spans = np.where(thin[..., None], reaches, (ends[1] - ends[0]) / 2)
    lengths = np.linalg.norm(spans, axis=2)
    shapes[:, BEND] *= half[:, 2] / lengths[:, 2]  # a curve keeps its depth
    shapes[:, SIZE] = lengths
    # Each side that spans says where the centre lies along it.
    says = (reaches * ~thin[..., None]) ** 2 + 1e-12
    poses[:, :3, 3] = np.average(ends.mean(axis=0), axis=1, weights=says)
    # Stretching skews a slanted part. Of the nearby rigid poses, take the one truest to its length.
    left, _, right = np.linalg.svd(spans.swapaxes(1, 2) * shapes[:, None, SIZE])
    poses[:, :3, :3] = left @ right
    return piece.with_parts(shapes, poses, piece.roles, piece.assignment)


def _thicknesses(nodes: Floats, centres: Floats, reaches: Floats, half: Floats, thin: Mask) -> Mask:
    """Which steps along one axis lie within the thickness of a part, at either of its ends."""
    across = thin & (np.abs(reaches) > 0.8 * half)
    widths = (np.abs(reaches) * across).sum(axis=1)
    leans = reaches[np.arange(len(half)), half.argmax(axis=1)] * ~thin.all(axis=1)
    places = np.concatenate([centres - leans, centres + leans])
    return (np.abs((nodes[1:] + nodes[:-1]) / 2 - places[:, None]) < np.tile(widths, 2)[:, None]).any(axis=0)


def _spread(nodes: Floats, rigid: Mask, length: float) -> Floats:
    """Where the nodes go so that they span `length`, with the `rigid` steps hardly changed."""
    steps, powers = np.diff(nodes), np.where(rigid, _GIVE, 1)
    stretch = scipy.optimize.brentq(lambda log: (steps * np.exp(log * powers)).sum() - length, -600, 600)
    return np.append(0, np.cumsum(steps * np.exp(stretch * powers)))
