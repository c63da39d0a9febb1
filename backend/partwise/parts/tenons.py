"""Ends each rail, leg and board inside the part that carries it, where a network misses by millimetres."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.assembly import Assembly
from ..core.superquadric import BEND, SIZE, TAPER, undeform

# The roles that each role ends in.
_CARRIERS = {
    "Leg": ("Top", "Seat", "Base", "Bottom", "Shelf", "Runner", "Apron"),
    "Column": ("Top", "Seat", "Base"),
    "Apron": ("Leg", "Top", "Seat"),
    "Stretcher": ("Leg", "Runner", "Stretcher"),
    "Post": ("Seat", "Rail"),
    "Rail": ("Post", "Leg"),
    "Slat": ("Rail", "Seat", "Base"),
    "Arm post": ("Seat", "Arm"),
    "Rung": ("Post",),
    "Headboard": ("Leg",),
    "Panel": ("Leg", "Side", "Top", "Seat"),
    "Side": ("Top", "Seat"),
    "Back": ("Post", "Side", "Top"),
    "Shelf": ("Side",),
    "Bottom": ("Side",),
    "Divider": ("Top", "Shelf", "Bottom"),
}
_OVERHUNG = ("Seat", "Base", "Apron")  # what ends in one of these may stand out at its edge
_REACH, _COVER, _DEPTH = (
    0.035,
    0.0015,
    0.005,
)  # metres: the widest miss, the wood around a tenon, and its length
_SIGNS = np.array([-1.0, 1.0])


def tenoned(piece: Assembly) -> Assembly:
    roles = np.array(piece.roles)
    carries = np.array([np.isin(roles, _CARRIERS.get(role, ())) for role in roles])
    carries &= piece.assignment[:, None] != piece.assignment
    for _ in range(2):  # a carrier may itself have moved
        piece = _moved(piece, _misses(piece, carries))
    return piece


def _misses(piece: Assembly, carries: Mask) -> Floats:
    """(parts, 3, 2, 3): the way from the middle of each face into its carrier, or NaN if it has none."""
    shapes, linear, centres = piece.shapes[piece.assignment], piece.poses[:, :3, :3], piece.poses[:, :3, 3]
    halves = shapes[:, SIZE]
    long = halves > 2.2 * halves.min(axis=1, keepdims=True)
    long[:, 2] |= np.equal(piece.roles, "Leg")
    part, axis, side, carrier = np.nonzero(long[:, :, None, None] & carries[:, None, None].repeat(2, axis=2))
    along, signs = np.eye(3)[axis], _SIGNS[side, None]
    own = signs * along * halves[part]
    own[:, 0] += shapes[part, BEND] * np.abs(own[:, 2])
    face = (1 - along) * halves[part]
    face[:, :2] *= 1 + shapes[part, TAPER] * signs * along[:, 2:]
    turns = linear[carrier].mT @ linear[part]  # from the part's axes to its carrier's
    ends = np.matvec(turns, own) + np.vecmat(centres[part] - centres[carrier], linear[carrier])
    ends, spread = np.hstack(undeform(shapes[carrier], *ends.T[..., None])), np.matvec(np.abs(turns), face)

    outer, entered = halves[carrier], np.abs(np.matvec(turns, along)) > 0.6
    overhung = np.isin(piece.roles, _OVERHUNG)[carrier, None]
    fits = overhung[:, 0] | (entered | (spread < 1.03 * outer + 0.001)).all(axis=1)
    core = np.where(entered | overhung, outer - np.minimum(_DEPTH, outer / 2), outer - spread - _COVER).clip(
        0
    )
    is_bar = long[carrier].sum(axis=1, keepdims=True) == 1
    core = np.where(is_bar & ~long[carrier] & ~overhung, np.minimum(core, outer / 4), core)
    ways = np.matvec(linear[carrier], ends.clip(-core, core) - ends)
    lengths = np.linalg.norm(ways, axis=1)

    misses = np.full((len(shapes), 3, 2, 3), np.nan)
    near = np.flatnonzero(fits & (lengths < _REACH))
    for row in near[np.argsort(outer[near].min(axis=1) / 2 - lengths[near])]:  # the nearest and stoutest last
        misses[part[row], axis[row], side[row]] = ways[row]
    return misses


def _moved(piece: Assembly, misses: Floats) -> Assembly:
    """Parts slide sideways and change their length, but do not turn. An end without a carrier stays."""
    local = np.nan_to_num(misses) @ piece.poses[:, None, :3, :3]
    lengthways = np.einsum("pasa->pas", local)
    joined = ~np.isnan(misses[..., 0])
    counted = joined[..., None] * (1 - np.eye(3))[:, None]
    sideways = (local * counted).sum(axis=(1, 2)) / counted.sum(axis=(1, 2)).clip(1)
    shifts = np.where(joined.any(axis=2), lengthways.mean(axis=2), sideways)
    shares = np.eye(len(piece.shapes))[piece.assignment].T
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    growth = shares @ (lengthways @ _SIGNS / 2) / shares.sum(axis=1, keepdims=True)
    shapes[:, SIZE] += growth.clip(-shapes[:, SIZE] / 2)
    poses[:, :3, 3] += np.matvec(poses[:, :3, :3], shifts)
    return replace(piece, shapes=shapes, poses=poses)
