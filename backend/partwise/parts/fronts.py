"""Hangs doors and drawer fronts: in one plane, with one gap all round, and each with its handle."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.assembly import Assembly
from .contacts import corners, overlaps

_FRONTS = ("Front", "Door")
_SURROUNDS = ("Top", "Side", "Bottom", "Leg")  # what a front keeps its gap from, or covers the edge of
_INSIDES = ("Shelf", "Divider", "Bottom")

# In metres.
_GAP = 0.003  # around each front, and by which handles and boards reach into it
_NEAR, _IN_LINE = 0.04, 0.018  # edges so near are meant to face each other, or to line up
_NICHE = 0.24  # of a cabinet's width or height: a narrower opening is a slip


def fronts_clash(piece: Assembly) -> bool:
    low, high = overlaps(piece)
    fronts = np.isin(piece.roles, _FRONTS)
    return bool((np.triu((high > low).all(axis=2), 1) & fronts & fronts[:, None]).any())


def leave_a_slot(piece: Assembly) -> bool:
    """Whether a cabinet's fronts stop short of a side. A niche lies between, above or below them."""
    fronts, sides = np.isin(piece.roles, _FRONTS), np.equal(piece.roles, "Side")
    if piece.category != "cabinet" or not (fronts.any() and sides.any()):
        return False
    low, high = (corner[:, 0] for corner in corners(piece))
    return bool(max(low[fronts].min() - low[sides].min(), high[sides].max() - high[fronts].max()) > 2 * _NEAR)


def hung(piece: Assembly, filling: bool = False) -> Assembly:
    """`filling` closes every gap in a cabinet's face but a niche. Else wide gaps may be the artist's."""
    fronts = np.flatnonzero(_square(piece, _FRONTS))
    if len(fronts):
        depths = piece.poses[fronts, 1, 3]
        fronts = fronts[np.abs(depths - np.median(depths)) < _NEAR]
    if not len(fronts):
        return piece
    filling &= piece.category == "cabinet"
    fitted = _with_handles(_evened(_closed(piece, fronts), fronts, filling), piece, fronts)
    return _boards_behind_joints(_handles_by_edges(fitted), fronts) if filling else fitted


def _square(piece: Assembly, roles: tuple[str, ...]) -> Mask:
    """The parts of these roles whose axes are those of the piece."""
    return (np.abs(np.diagonal(piece.poses, axis1=1, axis2=2)) > 0.9999).all(axis=1) & np.isin(
        piece.roles, roles
    )


def _closed(piece: Assembly, fronts: Indices) -> Assembly:
    """The fronts lie between the sides or against their edges, and the boards inside end at their backs."""
    shapes, poses, (low, high) = piece.shapes.copy(), piece.poses.copy(), corners(piece)
    own = piece.assignment[fronts]
    plane, half = poses[fronts, 1, 3].mean(), shapes[own, 1].mean()
    offsets = low[_square(piece, ("Side",)), 1] - plane
    if len(offsets) and abs(edge := offsets[np.abs(offsets).argmin()]) < _NEAR:
        plane += edge + (half + _GAP / 2 if edge < 0 else _GAP - half)
    poses[fronts, 1, 3], shapes[own, 1] = plane, half
    back, inset = plane + half - _GAP, bool((offsets < 0).any())
    inside = _square(piece, _INSIDES[:-1] if inset else _INSIDES) & (np.abs(low[:, 1] - back) < _NEAR)
    for shape in np.unique(piece.assignment[inside]):
        twins = piece.assignment == shape
        shapes[shape, 1] = (high[twins, 1].min() - back) / 2
        poses[twins, 1, 3] = back + shapes[shape, 1]
    return replace(piece, shapes=shapes, poses=poses)


def _evened(piece: Assembly, fronts: Indices, filling: bool) -> Assembly:
    """Moves their edges as little as it takes to line them up."""
    (low, high), plane = corners(piece), piece.poses[fronts[0], 1, 3]
    fixed = np.flatnonzero(_square(piece, _SURROUNDS) & (low[:, 1] < plane + _NEAR))
    covered = (low[fixed, 1] > plane) & (np.array(piece.roles)[fixed] != "Top")
    shapes, poses, ends = piece.shapes.copy(), piece.poses.copy(), np.stack([low, high])
    own, shape_of = np.unique(piece.assignment[fronts], return_inverse=True)
    moves, grows = np.eye(len(fronts)), np.eye(len(own))[shape_of]
    slopes = np.stack([np.hstack([moves, -grows]), np.hstack([moves, grows])])  # of the low and high edges
    for axis, other in ((0, 2), (2, 0)):
        edges, across = ends[:, fronts, axis], ends[..., other]
        shared = np.minimum(across[1, fronts, None], across[1]) - np.maximum(
            across[0, fronts, None], across[0]
        )
        beside = shared > 0.4 * np.diff(across[:, fronts], axis=0).T
        reach = max(filling * _NICHE * np.ptp(ends[:, [*fronts, *fixed], axis]), _NEAR)
        a, b = _neighbours(edges, beside[:, fronts] | beside[:, fronts].T, reach + _NEAR / 2)
        rows = [0.03 * np.eye(slopes.shape[2]), 3 * (slopes[0, a] - slopes[1, b])]
        wanted = [np.zeros(slopes.shape[2]), 3 * (edges[1, b] + _GAP - edges[0, a])]
        for end, inwards, inner in ((0, _GAP, a), (1, -_GAP, b)):
            errors = edges[end, :, None] - edges[end]
            ones, others = np.nonzero(np.abs(errors) < _IN_LINE)
            stops = np.where(covered, ends[end, fixed, axis], ends[1 - end, fixed, axis]) + inwards
            outside = inwards * (poses[fronts, axis, 3, None] - poses[fixed, axis, 3]) > 0
            ways = np.where(beside[:, fixed] & outside, stops - edges[end, :, None], np.inf)
            way = np.array([min(row, key=abs, default=np.inf) for row in ways])
            outer = np.setdiff1d(np.flatnonzero(np.abs(way) < reach), inner)
            rows += [slopes[end, ones] - slopes[end, others], slopes[end, outer]]
            wanted += [-errors[ones, others], way[outer]]
        changes = np.linalg.lstsq(np.vstack(rows), np.concatenate(wanted))[0]
        poses[fronts, axis, 3] += changes[: len(fronts)]
        shapes[own, axis] = (shapes[own, axis] + changes[len(fronts) :]).clip(_GAP)
    return replace(piece, shapes=shapes, poses=poses)


def _neighbours(edges: Floats, beside: Mask, reach: float) -> tuple[Indices, ...]:
    """Each front with those that come next below it on one axis, on which its (2, fronts) edges lie."""
    middles = edges.mean(axis=0)
    gaps = np.where(beside & (middles[:, None] > middles), edges[0, :, None] - edges[1], np.inf)
    return np.nonzero((np.abs(gaps) < reach) & (gaps < gaps.min(axis=1, keepdims=True) + _NEAR))


def _boards_behind_joints(piece: Assembly, fronts: Indices) -> Assembly:
    """Where two fronts meet or a niche begins, the nearest shelf or divider lies behind the gap."""
    (low, high), poses = corners(piece), piece.poses.copy()
    for role, axis in (("Shelf", 2), ("Divider", 0)):
        if len(boards := np.flatnonzero(_square(piece, (role,)))):
            joints = np.append(low[fronts, axis] - _GAP / 2, high[fronts, axis] + _GAP / 2)
            misses = np.abs(joints[:, None] - poses[boards, axis, 3])
            near = misses.min(axis=1) < 2 * _NEAR
            poses[boards[misses.argmin(axis=1)[near]], axis, 3] = joints[near]
    return replace(piece, poses=poses)


def _handles_by_edges(piece: Assembly) -> Assembly:
    """The handles of doors are level, and each is by the edge that opens."""
    (low, high), poses, places = corners(piece), piece.poses.copy(), piece.poses[:, None, :3, 3]
    covers = ((low < places) & (places < high))[..., ::2].all(axis=2) & np.equal(piece.roles, "Door")
    handles, doors = np.nonzero(covers & np.equal(piece.roles, "Handle")[:, None])
    if len(handles):
        on_left = poses[handles, 0, 3] < poses[doors, 0, 3]
        poses[handles, 0, 3] = np.where(on_left, low[doors, 0] + _NEAR, high[doors, 0] - _NEAR)
        poses[handles, 2, 3] = poses[handles, 2, 3].min()
    return replace(piece, poses=poses)


def _with_handles(piece: Assembly, before: Assembly, fronts: Indices) -> Assembly:
    """Each sits on its front: in the middle if it was near there, and else clear of the edges."""
    handles = np.flatnonzero(np.equal(piece.roles, "Handle"))
    (low, high), (old_low, old_high), poses = corners(piece), corners(before), piece.poses.copy()
    places, halves = poses[handles, :3, 3], (high - low)[handles] / 2
    outside = np.maximum(old_low[fronts] - places[:, None], places[:, None] - old_high[fronts])
    own = fronts[outside[..., ::2].max(axis=2).argmin(axis=1)]
    offsets: Floats = places - before.poses[own, :3, 3]
    room = ((high - low)[own] / 2 - halves - _NEAR / 2).clip(0)
    stretched = (offsets * (high - low)[own] / (old_high - old_low)[own]).clip(-room, room)
    places = poses[own, :3, 3] + np.where(np.abs(offsets) < _NEAR, 0, stretched)
    level = np.abs(places[:, None, 2] - places[:, 2]) < _NEAR
    places[:, 1], places[:, 2] = low[own, 1] - halves[:, 1] + _GAP, level @ places[:, 2] / level.sum(axis=1)
    poses[handles, :3, 3] = places
    return replace(piece, poses=poses)
