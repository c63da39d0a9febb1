"""From occupancy to a closed mesh, in canonical coordinates."""

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from skimage.measure import marching_cubes

from ..core.arrays import Floats, Indices
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.transforms import apply, translation
from ..geometry.frame import OUTWARD, Frame
from ..geometry.solid import SOFTNESS, THICKENING
from ..scans.frames import Frames
from ..scans.scan import Scan
from .mending import bridge, stand_on
from .occupancy import AIR, SIDE, Occupancy

_LEVEL = 0.7  # the logit of the surface: above zero, as training looks hardest where there is something
_LENIENCE = 0.4  # far from the scan, a part's chance is spread over many places, so the level is lower
_CRUMB = 0.01  # of the volume: smaller islands that no scanned point touches are dropped
_SHRINK = 0.65  # the share of the training shapes' thickening that is taken back
_TOUCHING = 0.03  # of the diagonal
_NEIGHBOURS, _REACH = 8, 0.03
_OTHER_SIDE = 2 * THICKENING  # deeper points are those of a board's far face
_CLEAN = 0.0007  # the most noise
_SKIN = 0.0008  # is left over the points, so that a sheet has two sides
_TRUST = 0.3  # the model's weight, where a point at the vertex has 1
_AROUND = (np.argwhere(np.ones((3, 3, 3))) - 1) @ (SIDE + 2) ** np.arange(3)  # a node, in the padded grid


def extract(occupancy: Occupancy, scan: Scan, frames: Frames) -> Mesh:
    """It holds the scan, unless that is rough, and stays within the stated sides of the box."""
    frame, trusted = occupancy.frame, None if frames.rough else scan
    level = _LEVEL - _LENIENCE * frame.share_beyond(scan.even)
    limits = np.where(frames.stated_sides, frame.canonical_box, OUTWARD)
    field = occupancy.logits - level
    observed = apply(frame.to_canonical(), scan.even) if trusted else np.empty((0, 3))
    first, last = apply(occupancy.to_grid, limits)
    for axis in range(3):
        steps = np.arange(SIDE)
        np.moveaxis(field, axis, 0)[(steps < first[axis] - 1) | (steps > last[axis] + 1)] = AIR
    _carve(field, occupancy, scan)
    closed = np.pad(field, 1, constant_values=AIR)
    nodes = apply(occupancy.to_grid, observed).round().clip(0, SIDE - 1).astype(int) + 1
    _hold(closed, nodes)
    if scan.setting:
        stand_on(closed, int(np.ceil(first[2])) + 1)
    corner, closed = _cropped(closed)
    _tidy(closed, nodes - corner)
    if scan.setting:
        bridge(closed)
    mesh = mesh_of(closed, corner - 1, occupancy, level, trusted)
    return Mesh(mesh.vertices.clip(*limits), mesh.faces)


def _carve(field: Floats, occupancy: Occupancy, scan: Scan) -> None:
    """No surface passes through a wall or a neighbour, except where the piece was scanned touching it."""
    foreign = scan.obstacles[scan.is_clear_of(scan.obstacles, _TOUCHING)]
    nodes = apply(occupancy.to_grid @ occupancy.frame.to_canonical(), foreign).round().astype(int)
    nodes = nodes[((nodes >= 0) & (nodes < SIDE)).all(axis=1)]
    if len(nodes):
        taken = np.zeros(field.shape, bool)
        taken[tuple(nodes.T)] = True
        np.minimum(field, -1, out=field, where=ndimage.maximum_filter(taken, 3))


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
    closed: Floats, corner: Indices, occupancy: Occupancy, level: float, scan: Scan | None = None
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
    depths = _towards_scan(mesh.vertices, inward, depths, scan, occupancy.frame) if scan else depths
    return Mesh(_smooth(mesh.vertices + inward * depths[:, None], average), mesh.faces)


def _towards_scan(vertices: Floats, inward: Floats, depths: Floats, scan: Scan, frame: Frame) -> Floats:
    """A clean scan knows better than the model how deep the surface lies. A noisy one would make it bumpy."""
    to_canonical, scale = frame.to_canonical(), frame.diagonal
    upright, observed = apply(np.linalg.inv(to_canonical), vertices), apply(to_canonical, scan.even)

    def neighbours(chosen: slice) -> tuple[Floats, Floats]:
        """(vertices, _NEIGHBOURS): how deep each scanned point lies, and its weight."""
        gaps, nearest = scan.tree.query(upright[chosen], _NEIGHBOURS, 0, 2, _REACH * scale, workers=-1)
        found = np.einsum(
            "vnc,vc->vn", observed[nearest % len(observed)] - vertices[chosen, None], inward[chosen]
        )
        return found, (1 - gaps / scale / _REACH).clip(0) * (found < _OTHER_SIDE)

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
