"""From occupancy to a closed mesh, in canonical coordinates."""

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from skimage.measure import marching_cubes

from ..arrays import Floats
from ..errors import PartwiseError
from ..geometry.mesh import Mesh
from ..geometry.points import tree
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


def extract(occupancy: Occupancy, level: float, observed: Floats, limits: Floats) -> Mesh:
    """The surface at a logit. It holds the `observed` points, and stays within the (2, 3) `limits`."""
    field = occupancy.logits - level
    first, last = apply(occupancy.to_grid, limits)
    for axis in range(3):
        steps = np.arange(SIDE)
        np.moveaxis(field, axis, 0)[(steps < first[axis] - 1) | (steps > last[axis] + 1)] = AIR
    nodes = tuple(apply(occupancy.to_grid, observed).round().clip(0, SIDE - 1).astype(int).T)
    # What was scanned is there, whatever the model says; but noise beside a surface makes no bumps.
    denied = ndimage.maximum_filter(field, 3)[nodes] <= 0
    field[tuple(axis[denied] for axis in nodes)] = 0.5
    islands = ndimage.label(field > 0, np.ones((3, 3, 3)))[0]
    volumes = np.bincount(islands.ravel())
    kept = volumes > _CRUMB * volumes[1:].sum()
    kept |= np.bincount(islands[nodes], minlength=len(volumes)) > 0.002 * len(observed)
    field[~kept[islands]] = -0.5
    if not (field > 0).any():
        raise PartwiseError("No object can be made out in the scan. Select or scan more of it.")
    closed = np.pad(field, 1, constant_values=-8)
    air = ndimage.label(closed <= 0)[0]
    closed[air > air[0, 0, 0]] = 1  # sealed hollows
    mesh = mesh_of(closed, occupancy, level, observed)
    return Mesh(mesh.vertices.clip(*limits), mesh.faces)


def mesh_of(closed: Floats, occupancy: Occupancy, level: float, observed: Floats) -> Mesh:
    """Where a field on the occupancy's grid, padded by one node, is zero; less the thickening."""
    vertices, faces, _, _ = marching_cubes(closed, 0, gradient_direction="ascent")
    mesh = Mesh(vertices.astype(float), faces).moved(np.linalg.inv(occupancy.to_grid) @ translation(-1))
    mesh = smooth(mesh, 2)
    inward = -mesh.normals()
    # Only as far as there is solid behind the surface, or a faint, thin leg would vanish.
    depths = (occupancy.at(mesh.vertices + THICKENING * inward) - level) * SOFTNESS
    depths = _towards_scan(mesh.vertices, inward, depths.clip(0, _SHRINK * THICKENING), observed)
    return smooth(Mesh(mesh.vertices + inward * depths[:, None], mesh.faces), 2)


def _towards_scan(vertices: Floats, inward: Floats, depths: Floats, observed: Floats) -> Floats:
    """A clean scan knows better than the model how deep the surface lies. A noisy one would make it bumpy."""
    if not len(observed):
        return depths
    scan = tree(observed)

    def neighbours(chosen: slice) -> tuple[Floats, Floats]:
        """(vertices, _NEIGHBOURS): how deep each scanned point lies, and its weight."""
        gaps, nearest = scan.query(vertices[chosen], _NEIGHBOURS, distance_upper_bound=_REACH, workers=-1)
        found = np.einsum(
            "vnc,vc->vn", observed[nearest % len(observed)] - vertices[chosen, None], inward[chosen]
        )
        return found, (1 - gaps / _REACH).clip(0) * (found < _OTHER_SIDE)

    found, weights = neighbours(slice(None, None, len(vertices) // 500 + 1))
    spreads = found[weights.all(axis=1)].std(axis=1)
    if not len(spreads) or np.quantile(spreads, 0.3) > _CLEAN:
        return depths
    found, weights = neighbours(slice(None))
    return ((weights * (found - _SKIN)).sum(axis=1) + _TRUST * depths) / (weights.sum(axis=1) + _TRUST)


def smooth(mesh: Mesh, passes: int) -> Mesh:
    """Taubin's smoothing, which does not thin the legs."""
    vertices = mesh.vertices
    starts, ends = mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel()
    weights = 1 / np.bincount(starts)[starts]
    average = csr_array((weights, (starts, ends)), shape=(len(vertices),) * 2)
    for step in (0.6, -0.63) * passes:
        vertices = vertices + step * (average @ vertices - vertices)
    return Mesh(vertices, mesh.faces)
