"""What only a close-up shows: uneven gaps, legs that show through a top, and surfaces in one plane."""

from dataclasses import replace

import numpy as np

from ..core.assembly import Assembly
from .bedding import made_up
from .contacts import corners
from .fronts import hung
from .reveals import stepped

_SUPPORTS = ("Leg", "Apron", "Column", "Panel")
_BUMP = {"Top": 0.06, "Seat": 0.015}  # metres: what rises no further above one is meant to end inside it


def tidied(piece: Assembly) -> Assembly:
    return stepped(_sink_bumps(hung(made_up(piece))))


def _sink_bumps(piece: Assembly) -> Assembly:
    """Ends what stands under a top or a seat well inside it."""
    (low, high), roles, centres = corners(piece), np.array(piece.roles), piece.poses[:, :2, 3]
    excess = np.zeros(len(roles))
    for board in np.flatnonzero(
        np.isin(roles, list(_BUMP)) & (np.abs(piece.poses[:, 2, :3]).max(axis=1) > 0.9999)
    ):
        top, thickness = high[board, 2], high[board, 2] - low[board, 2]
        under = ((low[board, :2] < centres) & (centres < high[board, :2])).all(axis=1) & (
            low[:, 2] < low[board, 2]
        )
        under &= np.isin(roles, _SUPPORTS) if roles[board] == "Seat" else roles != "Top"
        showing = under & (high[:, 2] > top - thickness / 4) & (high[:, 2] < top + _BUMP[roles[board]])
        excess[showing] = high[showing, 2] - (top - thickness / 2)
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    for shape in np.unique(piece.assignment[excess > 0]):
        twins = np.flatnonzero(piece.assignment == shape)
        axis = np.abs(poses[twins[0], 2, :3]).argmax()
        upwards = poses[twins, :3, axis] * np.sign(poses[twins, 2, axis, None])
        half = min(excess[twins].max() / 2 / upwards[0, 2], shapes[shape, axis] / 2)
        shapes[shape, axis] -= half
        poses[twins, :3, 3] -= half * upwards
    return replace(piece, shapes=shapes, poses=poses)
