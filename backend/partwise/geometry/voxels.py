"""The occupied cells of point clouds, at several sizes, as a sparse network reads them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from .points import bounds

_STEPS = np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T


class Level(NamedTuple):
    neighbours: Indices  # (cells, 27); where there is none, the number of cells
    slots: Indices  # (cells,): 8 times the cell's parent, plus which eighth of it the cell is


class Voxels(NamedTuple):
    eighths: Floats  # (cells, 8, 4): whether each eighth of a cell has points, and where in it they lie
    centres: Floats  # (cells, 3)
    starts: Indices  # (clouds + 1,): each cloud's cells lie together
    slots: Indices  # (points,): 8 times the point's cell, plus its eighth
    levels: list[Level]  # the finest first


def voxelize(clouds: Sequence[Floats], cell: float, levels: int) -> Voxels:
    """Memory grows with the clouds' boxes. The grid has a node at the origin."""
    block = 2**levels  # eighths along a cell of the coarsest level
    places, shifts, end = [], [], 0
    for cloud in clouds:  # side by side along X, a block apart
        low, high = np.floor(bounds(cloud) / (cell / 2 * block)).astype(int)
        shifts.append((np.array([end, 0, 0]) - low) * block)
        places.append(cloud / (cell / 2) + shifts[-1])
        end += high[0] - low[0] + 2
    fine = np.concatenate(places).clip(0)
    corners = fine.astype(np.int32)
    cells, slots, neighbours = _coarser(corners)
    count = 8 * len(cells)
    hits = np.bincount(slots, minlength=count)
    offsets = [np.bincount(slots, axis, count) / hits.clip(1) for axis in (2 * (fine - corners) - 1).T]
    eighths = np.column_stack([hits > 0, *offsets]).astype(np.float32).reshape(-1, 8, 4)
    owners = np.empty(len(cells), int)
    owners[slots // 8] = np.repeat(np.arange(len(clouds)), [len(cloud) for cloud in clouds])
    centres = (2 * cells + 1 - np.array(shifts)[owners]) * (cell / 2)
    pyramid = []
    for _ in range(levels):
        cells, within, next_neighbours = _coarser(cells)
        pyramid.append(Level(neighbours, within))
        neighbours = next_neighbours
    return Voxels(eighths, centres, np.searchsorted(owners, np.arange(len(clouds) + 1)), slots, pyramid)


def _coarser(cells: Indices) -> tuple[Indices, Indices, Indices]:
    """The cells of twice the size, the given ones' slots in them, and their neighbours."""
    x, y, z = np.ascontiguousarray(cells.T)
    shape = [int(axis.max()) // 2 + 3 for axis in (x, y, z)]  # with an empty rim
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    keys = (x // 2 + 1) * strides[0] + (y // 2 + 1) * strides[1] + z // 2 + 1
    occupied = np.zeros(np.prod(shape), bool)
    occupied[keys] = True
    found = np.flatnonzero(occupied)
    numbers = np.full(len(occupied), len(found), np.int32)
    numbers[found] = np.arange(len(found))
    slots = 8 * numbers[keys] + 4 * (x & 1) + 2 * (y & 1) + (z & 1)
    return (
        np.column_stack(np.unravel_index(found, shape)) - 1,
        slots,
        numbers[found[:, None] + _STEPS @ strides],
    )
