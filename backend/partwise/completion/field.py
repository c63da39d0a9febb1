"""Where the piece is solid: the occupancy, mended by what the scan shows. Positions are canonical."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats, Indices
from ..core.errors import PartwiseError
from ..core.transforms import apply
from ..geometry.frame import OUTWARD
from ..geometry.solid import SOFTNESS, THICKENING
from ..parts.decomposition.blocks.matter import AIR, Matter
from ..scans.frames import Frames
from ..scans.scan import Scan
from .lattices import open_gaps
from .mending import bridge, stand_on
from .occupancy import SIDE, Occupancy

_SKIN = 0.65 * THICKENING  # of the training shapes' thickening, this much lies within the surface
_BLUR = 2.6  # skins
_LEVEL = 0.7  # the logit of the surface: above zero, as training looks hardest where there is something
_LENIENCE = 0.4  # far from the scan, a part's chance is spread over many places, so the level is lower
_CRUMB = 0.01  # of the volume: smaller islands that no scanned point touches are dropped
_TOUCHING = 0.03  # of the diagonal
_FINE, _SLACKEST = 0.008, 1.8  # the widest spacing of a good scan, and the most slack that a poor one gets
_ROUGH = 1.45  # the slack of a rough scan
_DENIED, _SHEET = 0.3, 0.008  # a scanned point with a lower logit gets matter within this reach
_SOLE = 0.015  # lower points may be what is left of a floor
_CORNERS = np.argwhere(np.ones((2, 2, 2)))


def on_grid(field: Floats, corner: Indices, occupancy: Occupancy) -> Matter:
    """Of a field that starts at a `corner` node of the occupancy's grid."""
    to_canonical = np.linalg.inv(occupancy.to_grid)
    origin, cell = apply(to_canonical, corner), np.diag(to_canonical)[:3]
    return Matter(field.astype(np.float32), origin, cell, _SKIN, blur=_BLUR)


def stated_box(occupancy: Occupancy, frames: Frames) -> Floats:
    """(2, 3): the sides of the box that are stated, and others far out."""
    return np.where(frames.stated_sides, occupancy.frame.canonical_box, OUTWARD)


def find_matter(occupancy: Occupancy, scan: Scan, frames: Frames) -> Matter:
    """It holds the scan, unless that is rough, and stays within the stated sides of the box."""
    frame = occupancy.frame
    field = occupancy.logits - (_LEVEL - _LENIENCE * frame.share_beyond(scan.even))
    observed = np.empty((0, 3)) if frames.rough else apply(frame.to_canonical(), scan.even)
    first, last = apply(occupancy.to_grid, stated_box(occupancy, frames))
    for axis in range(3):
        steps = np.arange(SIDE)
        np.moveaxis(field, axis, 0)[(steps < first[axis] - 1) | (steps > last[axis] + 1)] = AIR
    _carve(field, occupancy, scan)
    closed = np.pad(field, 1, constant_values=AIR)
    places = apply(occupancy.to_grid, observed).clip(0, SIDE - 1) + 1
    raised = observed[:, 2] > observed[:, 2].min(initial=1) + _SOLE
    cell = 1 / np.diag(occupancy.to_grid)[:3]
    _hold(closed, places[raised], cell)
    if scan.setting:
        stand_on(closed, int(np.ceil(first[2])) + 1)
    corner, closed = _cropped(closed)
    _tidy(closed, places.round().astype(int) - corner)
    spacing = scan.spacing / frame.diagonal
    both = np.vstack([places, places * (-1, 1, 1) + (SIDE + 1, 0, 0)])
    has_lattice = spacing < _FINE and open_gaps(closed, both - corner, cell)
    if scan.setting:
        bridge(closed)
    slack = _ROUGH if frames.rough else np.clip(spacing / _FINE, 1, _SLACKEST)
    return replace(on_grid(closed, corner - 1, occupancy), slack=float(slack), has_lattice=has_lattice)


def _carve(field: Floats, occupancy: Occupancy, scan: Scan) -> None:
    """No surface passes through a wall or a neighbour, except where the piece was scanned touching it."""
    foreign = scan.obstacles[scan.is_clear_of(scan.obstacles, _TOUCHING)]
    nodes = apply(occupancy.to_grid @ occupancy.frame.to_canonical(), foreign).round().astype(int)
    nodes = nodes[((nodes >= 0) & (nodes < SIDE)).all(axis=1)]
    if len(nodes):
        taken = np.zeros(field.shape, bool)
        taken[tuple(nodes.T)] = True
        np.minimum(field, -1, out=field, where=ndimage.maximum_filter(taken, 3))


def _hold(field: Floats, places: Floats, cell: Floats) -> None:
    """What was scanned is there, whatever the model says; but noise beside a surface makes no bumps."""
    denied = places[ndimage.map_coordinates(field, places.T, order=1) < _DENIED].clip(1, SIDE - 1e-6)
    corners = denied.astype(int)[:, None] + _CORNERS
    gaps = np.linalg.norm((corners - denied[:, None]) * cell, axis=2)
    np.maximum.at(field, tuple(corners.reshape(-1, 3).T), (_SHEET - gaps.ravel()) / SOFTNESS)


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
