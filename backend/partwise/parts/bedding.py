"""Fits a bed's covers to its mattresses, which would show through if either were a few millimetres off."""

from dataclasses import replace

import numpy as np

from ..core.assembly import Assembly
from ..core.covers import is_turned_down
from ..core.superquadric import SIZE, TAPER
from .contacts import corners

# In metres: how far a cover's box lies outside the mattress's sides, and above its underside and its top.
_SPREAD, _FOLDED = (0.012, 0.04, 0.028), (0.022, 0.065, 0.05)
_HANGING = 0.1  # an edge so near to the mattress's is meant to hang over it
_SQUARE = 0.99  # a cosine


def made_up(piece: Assembly) -> Assembly:
    if not {"Mattress", "Cover"} <= set(piece.roles):
        return piece
    shapes, poses, roles = piece.shapes.copy(), piece.poses.copy(), np.array(piece.roles)
    square = (np.abs(poses[:, :3, :3]).max(axis=1) > _SQUARE).all(axis=1)
    mattresses, covers = (np.flatnonzero(square & (roles == role)) for role in ("Mattress", "Cover"))
    if not len(mattresses):
        return piece
    for part in (*mattresses, *covers):
        poses[part, :3, :3], shapes[piece.assignment[part], TAPER.start :] = poses[part, :3, :3].round(), 0
    boxes = np.stack(corners(replace(piece, poses=poses)), axis=1)
    for cover in covers:
        under = boxes[mattresses[np.abs(poses[mattresses, 2, 3] - poses[cover, 2, 3]).argmin()]]
        shape = piece.assignment[cover]
        side, hem, top = _FOLDED if is_turned_down(piece.shapes[shape, SIZE]) else _SPREAD
        wanted = under + np.array([(-side, -side, hem), (side, side, top)])
        box = np.where(np.abs(wanted - boxes[cover]) < _HANGING, wanted, boxes[cover])
        if (box[1] > box[0]).all():
            shapes[shape, SIZE] = (box[1] - box[0]) / 2 @ np.abs(poses[cover, :3, :3])
            poses[cover, :3, 3] = box.mean(axis=0)
    return replace(piece, shapes=shapes, poses=poses)
