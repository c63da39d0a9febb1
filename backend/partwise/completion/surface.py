"""From occupancy to a closed mesh, in canonical coordinates."""

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.spatial import KDTree
from skimage.measure import marching_cubes

from ..arrays import Floats, Indices
from ..errors import PartwiseError
from ..geometry.mesh import Mesh
from ..geometry.solid import SOFTNESS, THICKENING
from ..geometry.transforms import apply, translation
from .infer import AIR, SIDE, Occupancy

_CRUMB = 0.01  # of the volume: smaller islands that no scanned point touches are dropped
_SHRINK = 0.65  # the share of the training shapes' thickening that is taken back
_NEIGHBOURS, _REACH = 8, 0.03
_OTHER_SIDE = 2 * THICKENING  # deeper points are those of a board's far face
_CLEAN = 0.0007  # the most noise
_SKIN = 0.0008  # is left over the points, so that a sheet has two sides
_TRUST = 0.3  # the model's weight, where a point at the vertex has 1
_AROUND = (np.argwhere(np.ones((3, 3, 3))) - 1) @ (SIDE + 2) ** np.arange(3)  # a node, in the padded grid


def extract(occupancy: Occupancy, level: float, scan: KDTree | None, limits: Floats) -> Mesh:
    """The surface at a logit. It holds a trusted `scan`, and stays within the (2, 3) `limits`."""
    field, observed = occupancy.logits - level, scan.data if scan else np.empty((0, 3))
    first, last = apply(occupancy.to_grid, limits)
    for axis in range(3):
        steps = np.arange(SIDE)
        np.moveaxis(field, axis, 0)[(steps < first[axis] - 1) | (steps > last[axis] + 1)] = AIR
    closed = np.pad(field, 1, constant_values=AIR)
    nodes = apply(occupancy.to_grid, observed).round().clip(0, SIDE - 1).astype(int) + 1
    _hold(closed, nodes)
    corner, closed = _cropped(closed)
    _tidy(closed, nodes - corner)
    mesh = mesh_of(closed, corner - 1, occupancy, level, scan)
    return Mesh(mesh.vertices.clip(*limits), mesh.faces)


def _hold(field: Floats, nodes: Indices) -> None:
    """What was scanned is there, whatever the model says; but noise beside a surface makes no bumps."""
    scanned = np.ravel_multi_index(tuple(nodes.T), field.shape)
    denied = scanned[field.take(scanned) <= 0]
    field.put(denied[field.take(denied[:, None] + _AROUND).max(axis=1) <= 0], 0.5)


def _cropped(field: Floats) -> tuple[Indices, Floats]:
    """The first node of the solid's box, which has a skin of air, and the field in that box."""
    solid = field > 0
    if not solid.any():
        raise PartwiseError("No object can be made out in the scan. Select or scan more of it.")
    filled = [np.flatnonzero(solid.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    box = tuple(slice(steps[0] - 1, steps[-1] + 2) for steps in filled)
    return np.array([side.start for side in box]), field[box].copy()


def _tidy(field: Floats, nodes: Indices) -> None:
    """Drops the crumbs that hold none of the scan's nodes, and fills sealed hollows."""
    islands = ndimage.label(field > 0, np.ones((3, 3, 3)))[0]
    volumes = np.bincount(islands[field > 0])
    touched = islands.take(np.ravel_multi_index(tuple(nodes.T), field.shape, "clip"))
    dropped = (volumes > 0) & (volumes < min(_CRUMB * volumes.sum(), volumes.max()))
    dropped &= np.bincount(touched, minlength=len(volumes)) <= 0.002 * len(nodes)
    field[dropped.take(islands)] = -0.5
    air = ndimage.label(field <= 0)[0]
    field[air > air[0, 0, 0]] = 1


def mesh_of(
    closed: Floats, corner: Indices, occupancy: Occupancy, level: float, scan: KDTree | None = None
) -> Mesh:
    """Where a field that starts at a `corner` node of the occupancy's grid is zero; less the thickening."""
    vertices, faces, _, _ = marching_cubes(closed, 0, gradient_direction="ascent")
    average = _neighbour_means(faces, len(vertices))
    mesh = Mesh(_smooth(vertices.astype(float), average), faces)
    mesh = mesh.moved(np.linalg.inv(occupancy.to_grid) @ translation(corner))
    inward = -mesh.normals()
    # Only as far as there is solid behind the surface, or a faint, thin leg would vanish.
    depths = (occupancy.at(mesh.vertices + THICKENING * inward) - level) * SOFTNESS
    depths = depths.clip(0, _SHRINK * THICKENING)
    depths = _towards_scan(mesh.vertices, inward, depths, scan) if scan else depths
    return Mesh(_smooth(mesh.vertices + inward * depths[:, None], average), mesh.faces)


def _towards_scan(vertices: Floats, inward: Floats, depths: Floats, scan: KDTree) -> Floats:
    """A clean scan knows better than the model how deep the surface lies. A noisy one would make it bumpy."""

    def neighbours(chosen: slice) -> tuple[Floats, Floats]:
        """(vertices, _NEIGHBOURS): how deep each scanned point lies, and its weight."""
        gaps, nearest = scan.query(vertices[chosen], _NEIGHBOURS, distance_upper_bound=_REACH, workers=-1)
        found = np.einsum("vnc,vc->vn", scan.data[nearest % scan.n] - vertices[chosen, None], inward[chosen])
        return found, (1 - gaps / _REACH).clip(0) * (found < _OTHER_SIDE)

    found, weights = neighbours(slice(None, None, len(vertices) // 500 + 1))
    spreads = found[weights.all(axis=1)].std(axis=1)
    if not len(spreads) or np.quantile(spreads, 0.3) > _CLEAN:
        return depths
    found, weights = neighbours(slice(None))
    return ((weights * (found - _SKIN)).sum(axis=1) + _TRUST * depths) / (weights.sum(axis=1) + _TRUST)


def _neighbour_means(faces: Indices, count: int) -> coo_array:
    """The matrix that averages each vertex's neighbours, in a closed mesh."""
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    return coo_array((1 / np.bincount(starts)[starts], (starts, ends)), shape=(count, count))


def _smooth(vertices: Floats, average: coo_array) -> Floats:
    """Taubin's smoothing, which does not thin the legs."""
    for step in (0.6, -0.63) * 2:
        vertices = vertices + step * (average @ vertices - vertices)
    return vertices
