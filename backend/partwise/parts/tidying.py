"""What only a close-up shows: uneven gaps, legs that show through a top, and surfaces in one plane."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly
from .bedding import made_up
from .contacts import corners, overlaps
from .reveals import stepped

_FRONTS = ("Front", "Door")
_SURROUNDS = ("Top", "Side", "Bottom", "Leg")  # what a front may keep its gap from
_SUPPORTS = ("Leg", "Apron", "Column", "Panel")

# In metres.
_GAP = 0.003  # around each front
_NEIGHBOURING, _IN_LINE = 0.022, 0.008  # edges so near are meant to face each other, or to line up
_BUMP = {"Top": 0.06, "Seat": 0.015}  # what rises no further above one is meant to end inside it


def tidied(piece: Assembly) -> Assembly:
    return stepped(_sink_bumps(_even_fronts(made_up(piece))))


def fronts_clash(piece: Assembly) -> bool:
    low, high = overlaps(piece)
    fronts = np.isin(piece.roles, _FRONTS)
    return bool((np.triu((high > low).all(axis=2), 1) & fronts & fronts[:, None]).any())


def _even_fronts(piece: Assembly) -> Assembly:
    """Moves their edges as little as it takes to line them up, with one gap all round."""
    square = (np.abs(np.diagonal(piece.poses, axis1=1, axis2=2)) > 0.9999).all(axis=1)
    fronts = np.flatnonzero(square & np.isin(piece.roles, _FRONTS))
    if not len(fronts):
        return piece
    low, high = corners(piece)
    plane = np.median(piece.poses[fronts, 1, 3])
    fixed = np.flatnonzero(
        square & np.isin(piece.roles, _SURROUNDS) & (low[:, 1] < plane) & (plane < high[:, 1])
    )
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    own, shape_of = np.unique(piece.assignment[fronts], return_inverse=True)
    for axis, other in ((0, 2), (2, 0)):
        ends = np.stack([low, high])[:, np.append(fronts, fixed)]
        changes = _edge_changes(ends[..., axis], ends[..., other], shape_of)
        poses[fronts, axis, 3] += changes[: len(fronts)]
        shapes[own, axis] += changes[len(fronts) :]
    flush = fronts[np.abs(poses[fronts, 1, 3] - plane) < _IN_LINE]
    poses[flush, 1, 3], shapes[own, 1] = plane, shapes[own, 1].mean()
    return replace(piece, shapes=shapes, poses=poses)


def _edge_changes(ends: Floats, across: Floats, shape_of: Indices) -> Floats:
    """Of each front's centre, then of each shape's half size. Both ends are (2, fronts and fixed parts)."""
    count, total = len(shape_of), ends.shape[1]
    moves, grows = np.eye(total, count), np.zeros((total, shape_of.max() + 1))
    grows[np.arange(count), shape_of] = 1
    slopes = np.stack([np.hstack([moves, -grows]), np.hstack([moves, grows])])  # of the low and high edges
    is_front = np.arange(total) < count
    beside = (
        np.minimum(across[1, :, None], across[1]) - np.maximum(across[0, :, None], across[0]) > _NEIGHBOURING
    )
    rows, wanted = [0.03 * np.eye(slopes.shape[2])], [np.zeros(slopes.shape[2])]
    for first, second, gap, near, pairs in (
        (0, 1, _GAP, _NEIGHBOURING, beside & is_front & is_front[:, None]),
        (0, 1, _GAP, _IN_LINE, beside & (is_front ^ is_front[:, None])),
        (0, 0, 0, _IN_LINE, is_front & is_front[:, None]),
        (1, 1, 0, _IN_LINE, is_front & is_front[:, None]),
    ):
        errors = ends[first, :, None] - ends[second] - gap
        a, b = np.nonzero(pairs & (np.abs(errors) < near))
        rows.append(slopes[first, a] - slopes[second, b])
        wanted.append(-errors[a, b])
    return np.linalg.lstsq(np.vstack(rows), np.concatenate(wanted))[0]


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
