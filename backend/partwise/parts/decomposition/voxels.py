"""The matter of a mesh or a cloud that has diagonal 1."""

from itertools import product

import numpy as np
from scipy import ndimage

from ...core.arrays import Floats, Indices, Mask
from ...core.mesh import Mesh
from ...geometry.points import bounds, spacing, subsample, tree
from ...geometry.solid import SOFTNESS
from .blocks.matter import AIR, Matter, widened

_CELL, _COARSEST = 0.008, 0.04
_SKIN = 0.66  # of a cell: enough for a sheet to hold water
_DENSITY, _MOST = 60_000, 220_000  # points for each unit of a mesh's area, and in all
_SPACINGS = 1.6  # a cloud's cell is so many times the distance between its points
_RIM = 4  # nodes of air around it


def matter_of(shape: Mesh, slack: float, random: np.random.Generator) -> tuple[Matter, Floats]:
    """Also returns the points of its outer surface, shuffled."""
    if len(shape.faces):
        points, cell = shape.sample(int(np.clip(_DENSITY * shape.area(), 2000, _MOST)), random), _CELL
    else:
        points = subsample(shape.vertices, _MOST, random)
        cell = float(np.clip(_SPACINGS * spacing(tree(points), random), _CELL, _COARSEST))
    points, (low, high) = random.permutation(points).astype(np.float32), bounds(points)
    size = np.ceil((high - low) / cell).astype(int) + 2 * _RIM + 1
    origin = (low + high) / 2 - (size - 1) / 2 * cell
    gaps = _gaps(((points - origin) / cell).astype(np.float32), size)
    # Air comes in where it finds room, and then runs on a little way between slats.
    gaps[_pinholes(gaps <= _SKIN)] = 0.8 * _SKIN
    clear = gaps > _SKIN
    regions = ndimage.label(~widened(widened(~clear)))[0]
    outside = regions == regions[0, 0, 0]
    for _ in range(4):
        outside = widened(outside) & clear
    shore = widened(outside)
    field = np.where(shore & (outside == clear), _SKIN - gaps, 1) * np.float32(cell / SOFTNESS)
    field[outside & (gaps > 1.9)] = AIR
    matter = Matter(field, origin, np.full(3, cell), _SKIN * cell, max(slack, 0.55 * cell / _CELL))
    return matter, points[widened(shore).take(matter.nodes(points.T))]


def _pinholes(walls: Mask) -> Mask:
    """Where points happen to lie far apart. Unlike a slit, such a hole has walls on both sides two ways."""
    ways = np.zeros(walls.shape, np.int8)
    for axis in range(3):
        before, after = (np.roll(walls, step, axis) | np.roll(walls, 2 * step, axis) for step in (1, -1))
        ways += before & after
    return (ways > 1) & ~walls


def _gaps(nodes: Floats, size: Indices) -> Floats:
    """From each node to the nearest point, in cells; or 2, where that is more than about one."""
    squares, steps = np.full(size.prod(), 4, np.float32), np.array([size[1] * size[2], size[2], 1])
    below = np.floor(nodes)
    first, within = below.astype(int) @ steps, (nodes - below).T
    along = np.square([within, 1 - within])
    for x, y, z in product((0, 1), repeat=3):
        np.minimum.at(squares, first + steps @ (x, y, z), along[x, 0] + along[y, 1] + along[z, 2])
    return np.sqrt(squares).reshape(size)
