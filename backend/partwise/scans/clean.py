"""Tells the object in a scan from invalid returns, strays and the clutter around it."""

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats, Mask
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import require_few_enough
from ..geometry.points import bounds, cell_members, diagonal, robust_diagonal, tree

_NEAR = 0.18  # of the largest thing's diagonal
_RIVAL = 0.4  # a second thing this large, against the first, leaves it open which is meant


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


def main_object(points: Floats) -> tuple[Mask, bool]:
    """Of what stands on the floor z = 0, the largest thing; and whether there are several.

    Things are told apart on the ground plan, since a scan often fails to join a seat to its back.
    """
    size = robust_diagonal(points)
    firsts, members = cell_members(points, size / 100)
    cells = points[firsts]
    places = tuple(((cells[:, :2] - bounds(cells)[0, :2]) / (size / 50)).astype(int).T)
    weights = np.zeros([axis.max() + 1 for axis in places])
    np.add.at(weights, places, np.bincount(members) / len(points))
    raised = np.zeros(weights.shape, bool)
    raised[tuple(axis[cells[:, 2] > 0.15 * np.quantile(cells[:, 2], 0.98)] for axis in places)] = True
    dense = raised & (weights > 0.12 * np.median(weights[weights > 0]))
    things = ndimage.label(dense, np.ones((3, 3)))[0]
    sizes = np.bincount(things[places], cells[:, 2].clip(0))
    sizes[0] = 0
    if not sizes.any():
        return np.ones(len(points), bool), False
    own = things == sizes.argmax()
    # What lies near may be a leg or a back, so it is left for the networks to judge.
    near = _NEAR * max(diagonal(cells[own[places]]), size / 10) / (size / 50)
    own = np.isin(things, things[dense & (ndimage.distance_transform_edt(~own) < near)])
    rivals = np.delete(sizes, np.unique(things[own]))
    reach = ndimage.binary_fill_holes(ndimage.distance_transform_edt(~own) < near)
    if rivals.max() < _RIVAL * (sizes.sum() - rivals.sum()):
        return reach[places][members], False
    # A headboard can hide the middle of its bed.
    return np.ones(len(points), bool), diagonal(cells[dense[places]]) > 1.8 * diagonal(cells[own[places]])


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
