"""Tells the object in a scan from invalid returns and strays."""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import require_few_enough
from ..geometry.points import cell_members, robust_diagonal, tree


def valid_returns(points: Floats) -> Mask:
    """Scanners write a missed return as NaN, or pile them all up where they stood: mostly at the origin."""
    x, y, z = points.T
    valid = np.isfinite(x) & np.isfinite(y) & np.isfinite(z)
    places, counts = np.unique(points[:: len(points) // 1000 + 1], axis=0, return_counts=True)
    for pile in (np.zeros(3), *places[counts > 30]):
        at_pile = (x == pile[0]) & (y == pile[1]) & (z == pile[2])
        valid &= ~(at_pile & (np.count_nonzero(at_pile) > max(8, len(points) / 1000)))
    return valid


def without_strays(points: Floats) -> Floats:
    size = robust_diagonal(points)
    points = points[
        (np.abs(points - np.median(points[:: len(points) // 2000 + 1], axis=0)) < 2 * size).all(axis=1)
    ]
    firsts, members = cell_members(points, size / 150)
    # A point with many others in its larger cell is no stray, which saves most of the search.
    coarse = cell_members(points[firsts], size / 70)[1]
    kept = (np.bincount(coarse) >= 5)[coarse] | (np.bincount(members) > max(5, len(points) / 2000))
    cells = tree(points[firsts])
    usual = np.median(cells.query(cells.data[:: cells.n // 300 + 1], k=[min(5, cells.n)])[0])
    kept[~kept] = cells.query(cells.data[~kept], k=[min(5, cells.n)])[0][:, 0] <= max(4 * usual, 0.025 * size)
    return points[kept[members]]


def usable_shape(shape: Mesh) -> tuple[Mesh, Mask]:
    """Without invalid vertices, and without faces if they have no area. Also says which vertices stay."""
    vertices = np.asarray(shape.vertices, float)
    if vertices.ndim != 2 or vertices.shape[1] != 3:
        raise PartwiseError(f"Points must have the shape (n, 3), not {vertices.shape}.")
    require_few_enough(len(vertices))
    # A mesh may well have many corners at the origin.
    valid = np.isfinite(vertices).all(axis=1) if len(shape.faces) else valid_returns(vertices)
    mesh = Mesh(vertices, shape.faces)
    if not valid.all():
        mesh = Mesh(vertices[valid], (np.cumsum(valid) - 1)[shape.faces[valid[shape.faces].all(axis=1)]])
    return mesh if mesh.area() > 0 else Mesh.cloud(mesh.vertices), valid
