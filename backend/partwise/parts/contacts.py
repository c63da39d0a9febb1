"""Where the parts of a piece lie, and which of them touch."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly
from ..core.superquadric import SIZE, deform, gauge
from ..geometry.distance import part_distances, signed_distance

TOUCH = 0.0015  # metres

_TICKS = np.meshgrid([-1, 0, 1], [-1, 0, 1], [-1, -0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.9, 1])
_LATTICE = np.reshape(_TICKS, (3, -1))[:, np.abs(_TICKS).max(axis=0).ravel() == 1]


def boxes(piece: Assembly) -> Floats:
    """(parts, 6): each part's centre and half extent. These do not depend on how its axes lie."""
    extents = np.abs(piece.poses[:, :3, :3]) @ piece.shapes[piece.assignment, SIZE, None]
    return np.hstack([piece.poses[:, :3, 3], extents[..., 0]])


def corners(piece: Assembly) -> tuple[Floats, Floats]:
    """The lowest and the highest corner of each part's box, both (parts, 3)."""
    centres, extents = np.split(boxes(piece), 2, axis=1)
    return centres - extents, centres + extents


def overlaps(piece: Assembly) -> tuple[Floats, Floats]:
    """The corners of what each two boxes share, both (parts, parts, 3). Where apart, they are swapped."""
    low, high = corners(piece)
    return np.maximum(low[:, None], low), np.minimum(high[:, None], high)


def outline(piece: Assembly) -> Floats:
    """(parts, n, 3): the corners, edges and face centres of each part."""
    on_box = _LATTICE[:, None] * piece.shapes[:, SIZE].T[..., None]
    local = np.stack(deform(piece.shapes, *(on_box / gauge(piece.shapes, *on_box))), axis=-1)
    linear, offsets = piece.poses[:, :3, :3], piece.poses[:, None, :3, 3]
    return local[piece.assignment] @ linear.transpose(0, 2, 1) + offsets


def gaps(piece: Assembly) -> Floats:
    """(parts, parts), at most 0 where two parts overlap."""
    points = outline(piece)
    arrays = piece.shapes[piece.assignment], piece.poses, points.reshape(-1, 3)
    distances = part_distances(*(array.astype(np.float32) for array in arrays))
    one_way = distances.reshape(len(points), len(points), -1).min(axis=2)
    return np.minimum(np.minimum(one_way, one_way.T), _gaps_between_boxes(piece))


def _gaps_between_boxes(piece: Assembly) -> Floats:
    """By way of the middle of what two boxes share. It is quick, and finds boards that cross."""
    middles = np.mean(overlaps(piece), axis=0)
    local = (middles - piece.poses[:, None, :3, 3]) @ piece.poses[:, :3, :3]
    away = signed_distance(piece.shapes[piece.assignment], *local.transpose(2, 0, 1)).clip(0)
    return away + away.T


def groups(gaps: Floats) -> Indices:
    """For each part, the first that it is joined to. Loading scipy would take longer than ten pieces."""
    joined = (gaps < TOUCH) | np.eye(len(gaps), dtype=bool)
    for _ in range(len(gaps).bit_length()):
        joined = joined @ joined
    return joined.argmax(axis=1)


def holds_together(piece: Assembly) -> bool:
    return not groups(_gaps_between_boxes(piece)).any() or not groups(gaps(piece)).any()
