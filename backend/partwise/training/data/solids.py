"""Plain solids with few faces. Each stands on its place, and is given by its full size."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.mesh import Mesh
from ...core.superquadric import tessellate
from ...core.transforms import affine, translation


def column(outline: np.ndarray, heights: ArrayLike, widths: ArrayLike = 1) -> Mesh:
    """A closed (n, 2) outline, repeated at these heights and widths, and capped."""
    heights, widths = np.broadcast_arrays(heights, widths)
    heights, widths = np.pad(heights, 1, "edge"), np.pad(widths, 1)
    ring = np.vstack([outline, outline[:1]])
    return sheet(np.dstack([widths[:, None, None] * ring, np.tile(heights[:, None], len(ring))]))


def sheet(grid: np.ndarray) -> Mesh:
    """Through (rows, columns, 3) points."""
    rows, columns = grid.shape[:2]
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    steps = (0, 1, columns), (1, columns + 1, columns)
    return Mesh(grid.reshape(-1, 3), np.vstack([corners + np.array(step) for step in steps]))


CIRCLE = np.exp(2j * np.pi * np.arange(12) / 12).view(float).reshape(-1, 2) / 2
_CUBE = column(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2, (0, 1))
_CYLINDER = column(CIRCLE, (0, 1))


def box(size: ArrayLike, place: ArrayLike = 0) -> Mesh:
    return _CUBE.moved(affine(np.eye(3) * np.asarray(size), place))


def cylinder(size: ArrayLike, place: ArrayLike = 0) -> Mesh:
    return _CYLINDER.moved(affine(np.eye(3) * np.asarray(size), place))


def cushion(size: ArrayLike, place: ArrayLike = 0, roundness: float = 0.5) -> Mesh:
    half = np.divide(size, 2)
    shape = np.array([*half, roundness, roundness, 0, 0, 0])
    return tessellate(shape, 1).moved(translation(np.add(place, (0, 0, half[2]))))


def tub(size: ArrayLike, place: ArrayLike = 0, outline: np.ndarray = CIRCLE) -> Mesh:
    """Open at the top."""
    hollow = column(outline, (0, 1, 1, 0.15), (0.8, 1, 0.88, 0.7))
    return hollow.moved(affine(np.eye(3) * np.asarray(size), place))


def waves(points: np.ndarray, length: float, random: np.random.Generator, count: int = 1) -> np.ndarray:
    """(..., count) smooth noise of about unit size, with about this wavelength."""
    rates = random.normal(0, 3.6 / length, (points.shape[-1], 5 * count)).astype(np.float32)
    ripples = np.sin(points.astype(np.float32) @ rates + random.uniform(0, 7, 5 * count).astype(np.float32))
    return ripples @ np.repeat(np.eye(count, dtype=np.float32), 5, axis=0) * 0.63
