"""Where walls and neighbours keep a piece from reaching."""

from itertools import product

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.transforms import Z, apply, rotation
from ..geometry.frame import OUTWARD, Frame
from ..geometry.points import bounds

_STRIPS = 8  # along each side
_WALLED = 0.6  # the share of a side's strips that must be blocked
_OPEN = 0.3  # of the diagonal: with less room above it, a piece's top is taken as known
_SLACK = 0.012  # of the diagonal: how far a scanned piece and its wall may seem to overlap


def confined(frame: Frame, own: Floats, reach: Floats, obstacles: Floats) -> tuple[Frame, Mask]:
    """The frame, within the box of `reach`, and pushed back where a wall or a neighbour runs along a side.

    Also (2, 3) which sides are so fixed. It holds its `own` points, and a chair still fits under its table.
    """
    own, reach, obstacles = (apply(rotation(Z, -frame.heading), points) for points in (own, reach, obstacles))
    seen, slack = np.quantile(own, [0.003, 0.997], axis=0), _SLACK * frame.diagonal
    most = OUTWARD * bounds(reach) + slack
    most[0, 2] = np.inf  # the floor says where it ends
    bounded = OUTWARD * frame.box > most
    bounded[1, 2] |= most[1, 2] < seen[1, 2] + _OPEN * frame.diagonal
    box = OUTWARD * np.maximum(np.minimum(OUTWARD * frame.box, most), OUTWARD * seen)
    beside = obstacles[:, 2] < box[1, 2]
    for end, axis in product(range(2), range(2)):
        outward, along = OUTWARD[end, 0], 1 - axis
        strips = np.floor((obstacles[:, along] - box[0, along]) / np.ptp(box[:, along]) * _STRIPS).astype(int)
        depths = outward * (obstacles[:, axis] - seen[end, axis])
        facing = (strips >= 0) & (strips < _STRIPS) & (depths > -slack) & beside
        nearest = np.full(_STRIPS, np.inf)
        np.minimum.at(nearest, strips[facing], depths[facing])
        limit = max(np.sort(nearest)[int(_WALLED * _STRIPS)], 0)
        if limit < outward * (box[end, axis] - seen[end, axis]) + slack:
            box[end, axis], bounded[end, axis] = seen[end, axis] + outward * limit, True
    return Frame(frame.heading, box), bounded
