"""The matter's own surface, as a closed mesh."""

import numpy as np
from scipy.sparse import csr_array
from skimage.measure import marching_cubes

from ..core.arrays import Floats, Indices
from ..core.mesh import Mesh
from ..geometry.points import tree
from ..geometry.solid import THICKENING
from ..parts.decomposition.blocks.matter import Matter
from .field import on_grid
from .occupancy import Occupancy

_NEIGHBOURS, _REACH = 8, 0.03
_OTHER_SIDE = 2 * THICKENING  # deeper points are those of a board's far face
_CLEAN = 0.0007  # the most noise
_SKIN = 0.0008  # is left over the points, so that a sheet has two sides
_TRUST = 0.3  # the model's weight, where a point at the vertex has 1
_SMOOTHING = 12  # rounds, which take out the grid's ripples


def extract(matter: Matter, scanned: Floats | None = None, smoothing: int = _SMOOTHING) -> Mesh:
    """Less the thickening, and drawn to the scanned points if they are clean."""
    vertices, faces, _, _ = marching_cubes(matter.field, 0, gradient_direction="ascent")
    average = _neighbour_means(faces, len(vertices))
    mesh = Mesh(_smooth(matter.origin + vertices * matter.cell, average, smoothing), faces)
    inward = -mesh.normals()
    depths = matter.depths(mesh.vertices, inward)
    depths = depths if scanned is None else _towards_scan(mesh.vertices, inward, depths, scanned)
    return Mesh(
        _smooth(mesh.vertices + inward * depths[:, None], average, max(smoothing // 2, 2)), mesh.faces
    )


def mesh_of(closed: Floats, corner: Indices, occupancy: Occupancy, level: float) -> Mesh:
    """Unmended: where logits that start at a `corner` node of the occupancy's grid reach a level."""
    return extract(on_grid(closed - level, corner, occupancy), smoothing=2)


def _towards_scan(vertices: Floats, inward: Floats, depths: Floats, scanned: Floats) -> Floats:
    """A clean scan knows better than the model how deep the surface lies. A noisy one would make it bumpy."""
    points = tree(scanned)

    def neighbours(chosen: slice) -> tuple[Floats, Floats]:
        """(vertices, _NEIGHBOURS): how deep each scanned point lies, and its weight."""
        gaps, nearest = points.query(vertices[chosen], _NEIGHBOURS, 0, 2, _REACH, workers=-1)
        found = np.einsum(
            "vnc,vc->vn", scanned[nearest % len(scanned)] - vertices[chosen, None], inward[chosen]
        )
        return found, (1 - gaps / _REACH).clip(0) * (found < _OTHER_SIDE)

    found, weights = neighbours(slice(None, None, len(vertices) // 500 + 1))
    spreads = found[weights.all(axis=1)].std(axis=1)
    if not len(spreads) or np.quantile(spreads, 0.3) > _CLEAN:
        return depths
    found, weights = neighbours(slice(None))
    return ((weights * (found - _SKIN)).sum(axis=1) + _TRUST * depths) / (weights.sum(axis=1) + _TRUST)


def _neighbour_means(faces: Indices, count: int) -> csr_array:
    """The matrix that averages each vertex's neighbours, in a closed mesh."""
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    return csr_array((1 / np.bincount(starts)[starts], (starts, ends)), shape=(count, count))


def _smooth(vertices: Floats, average: csr_array, rounds: int) -> Floats:
    """Taubin's smoothing, which does not thin the legs."""
    for step in (0.7, -0.73) * rounds:
        vertices = vertices + step * (average @ vertices - vertices)
    return vertices
