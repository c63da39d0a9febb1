"""Lays a sofa's cushions side by side, from one arm to the other."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly
from .contacts import corners

# In metres.
_TUCK, _OVERHANG = 0.012, 0.03  # how far a row reaches into an arm, and past the base where it has none
_COLUMN = 0.25  # cushions whose middles are nearer lie one behind the other
_WING_INSET = 0.045  # of the base under a chaise
_ALONG = 0.9  # a cosine


def laid(piece: Assembly) -> Assembly:
    if piece.category != "sofa" or not {"Base", "Seat"} <= set(piece.roles):
        return piece
    shapes, poses, roles = piece.shapes.copy(), piece.poses.copy(), np.array(piece.roles)
    (low, high), across = corners(piece), np.abs(poses[:, 0, 0]) > _ALONG
    base, *wings = sorted(np.flatnonzero(roles == "Base"), key=lambda part: low[part, 0] - high[part, 0])
    left, right = _span(piece, base)
    for role in ("Cushion", "Seat"):
        if len(row := np.flatnonzero(across & (roles == role))):
            columns = _columns(poses[row, 0, 3])
            pitch = (right - left) / (columns.max() + 1)
            poses[row, 0, 3], shapes[piece.assignment[row], 0] = left + pitch * (columns + 0.5), pitch / 2
    if wings and len(row):
        end = row[low[row, 1].argmin()]
        poses[wings, 0, 3], shapes[piece.assignment[wings], 0] = poses[end, 0, 3], (pitch - _WING_INSET) / 2
        is_turned = high[row, 1] < low[base, 1] + _COLUMN
        if len(turned := row[is_turned]) and not is_turned.all():  # the seats round a corner
            front, corner = low[wings[0], 1] - _OVERHANG, low[row[~is_turned], 1].mean()
            pitch, places = (corner - front) / len(turned), poses[turned, 1, 3].argsort().argsort()
            poses[turned, 1, 3], shapes[piece.assignment[turned], 1] = (
                front + pitch * (places + 0.5),
                pitch / 2,
            )
    return replace(piece, shapes=shapes, poses=poses)


def _span(piece: Assembly, base: int) -> tuple[float, float]:
    low, high = (corner[:, 0] for corner in corners(piece))
    walls = np.isin(piece.roles, ("Arm", "Side"))
    lefts, rights = high[walls & (high < 0)], low[walls & (low > 0)]
    return (
        lefts.min() - _TUCK if len(lefts) else low[base] - _OVERHANG,
        rights.max() + _TUCK if len(rights) else high[base] + _OVERHANG,
    )


def _columns(places: Floats) -> Indices:
    order = places.argsort()
    return np.append(0, np.diff(places[order]) > _COLUMN).cumsum()[order.argsort()]
