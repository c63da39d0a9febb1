"""A sofa or a desk that turns a corner, which the generator can make only as two straight wings."""

from dataclasses import replace
from itertools import product

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.transforms import Z, rotation, translation
from ..geometry.points import bounds
from .sightings import Sighting

_KINDS = ("sofa", "table")
_CUTS = np.arange(0.45, 1.3, 0.08)  # metres: the depths that a wing may have
_LEAST_WING, _LEAST_SHARE = 0.5, 0.12  # its length in metres, and its share of the points
_SLIVER = 0.01  # the share of a wing's points that may be the other's
_SAVING = 0.8  # two boxes must cover no more than this share of what one does


def wings(seen: Sighting) -> list[Sighting]:
    """Its wings, each posed in its frame; or else itself."""
    points, (low, high) = seen.points, seen.seen_box
    cuts = [
        (axis, np.abs(points[:, axis] - edge[axis]) < depth)
        for axis, edge, depth in product(range(2), (low, high), _CUTS if seen.kind in _KINDS else ())
        if high[axis] - low[axis] > depth + _LEAST_WING
    ]
    cuts = [(axis, first) for axis, first in cuts if _LEAST_SHARE < first.mean() < 1 - _LEAST_SHARE]
    areas = [_area(points[first]) + _area(points[~first]) for _, first in cuts]
    if not cuts or min(areas) > _SAVING * _area(points):
        return [replace(seen, pose=np.eye(4))]
    axis, first = cuts[int(np.argmin(areas))]
    return [_wing(seen, first, axis), _wing(seen, ~first, 1 - axis)]


def _area(points: Floats) -> float:
    return float(np.ptp(np.quantile(points[:600, :2], [_SLIVER, 1 - _SLIVER], axis=0), axis=0).prod())


def _wing(seen: Sighting, own: Mask, across: int) -> Sighting:
    """It faces the inside of the corner."""
    low, high = np.quantile(seen.points[own, :2], [2 * _SLIVER, 1 - 2 * _SLIVER], axis=0)
    own = own & ((seen.points[:, :2] > low - 0.1) & (seen.points[:, :2] < high + 0.1)).all(axis=1)
    centre = bounds(seen.points[own]).mean(axis=0) * (1, 1, 0)
    inward = np.sign(seen.seen_box.mean(axis=0) - centre)[across]
    heading = inward * np.pi / 2 if across == 0 else np.pi * (inward > 0)
    wing = replace(seen, pose=np.eye(4), points=seen.points[own], colours=None)
    return wing.reposed(rotation(Z, -heading) @ translation(-centre))
