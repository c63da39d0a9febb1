"""What a user insists is a piece, though the finder does not take it for one."""

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats
from ..core.errors import PartwiseError
from ..core.options import MIN_POINTS
from ..core.transforms import apply
from ..geometry.headings import symmetric_heading
from ..geometry.points import bounds, subsample
from ..models.glancer import Glancer
from ..models.piece_finder import HARMONICS
from .finding import FLOOR, OTHER
from .found import Found
from .glance import glance
from .scenery import SURE, Scenery

_REACH, _CELL, _CLICK = 1.5, 0.05, 0.2  # metres


def blob_at(place: Floats, scenery: Scenery, model: Glancer) -> Found:
    """All that hangs together at a place in the user's coordinates, and is no floor, wall or known piece."""
    gaps = np.linalg.norm(scenery.points - apply(scenery.to_metres, place), axis=1)
    free = (scenery.surfaces >= OTHER) & (gaps < _REACH)
    for piece in scenery.pieces:
        free[piece.points] &= piece.confidence <= SURE
    near = np.flatnonzero(free)
    if len(near) and gaps[near].min() < _CLICK:
        cells = ((scenery.points[near] - bounds(scenery.points[near])[0]) / _CELL).astype(int)
        filled = np.zeros(cells.max(axis=0) + 1, bool)
        filled[tuple(cells.T)] = True
        blobs = ndimage.label(filled, np.ones((3, 3, 3)))[0][tuple(cells.T)]
        near = near[blobs == blobs[gaps[near].argmin()]]
    if len(near) < MIN_POINTS or gaps[near].min() >= _CLICK:
        raise PartwiseError("Nothing stands at that point. Choose a point on the piece itself.")
    points = scenery.points[near].astype(float)
    floor = scenery.points[(scenery.surfaces == FLOOR) & (gaps < _REACH), 2]
    heading = symmetric_heading(subsample(points, 2000, np.random.default_rng(0)))
    return Found(
        near, 0, 1, glance(points, "z", model).kinds, 0.6 * np.exp(1j * heading * np.array(HARMONICS)),
        float(np.median(floor) if len(floor) else points[:, 2].min()), bounds(points).mean(axis=0),
    )  # fmt: skip
