"""Doors swing and drawers slide. A piece's own poses are always those of the closed piece."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .arrays import Floats
from .assembly import Assembly
from .errors import PartwiseError
from .finishes import Finish
from .superquadric import SIZE
from .transforms import Z, affine, rotation, translation

ROLES = ("Door", "Front")
_SWING, _SLIDE = np.pi / 2, 0.75  # when fully open; the second is a share of the drawer's depth
# In thicknesses of the front, so that any unit will do:
_HANDLE_REACH, _CLEARANCE, _BOARD = 5, 1.4, 0.6


class Opening:
    """Works in the slab's frame: X across it, Y into the piece, Z up, from its middle."""

    def __init__(self, piece: Assembly, slab: int) -> None:
        if piece.roles[slab] not in ROLES:
            raise PartwiseError(f"Only a Door or a Front opens, and this part is a {piece.roles[slab]}.")
        self._piece, self._slab, self.is_drawer = piece, slab, piece.roles[slab] == "Front"
        pose, halves = piece.poses[slab], piece.shapes[piece.assignment, SIZE]
        x, y, _ = pose[:3, halves[slab].argmin()]
        inward = np.sign((piece.poses[:, :3, 3].mean(axis=0) - pose[:3, 3]) @ (x, y, 0)) or 1
        self._frame = translation(pose[:3, 3]) @ rotation(Z, np.arctan2(-inward * x, inward * y))
        local = np.linalg.inv(self._frame) @ piece.poses
        self._centres = local[:, :3, 3]
        self._reaches = np.einsum("pij,pj->pi", np.abs(local[:, :3, :3]), halves)
        self._half = self._reaches[slab]
        self.parts = [slab, *filter(self._is_own_handle, range(len(piece.roles)))]

    def motion(self, amount: float) -> Floats:
        """(4, 4), in the piece's coordinates: carries its `parts` from closed (0) towards open (1)."""
        if self.is_drawer:
            local = translation((0, -amount * _SLIDE * self._depth(), 0))
        else:
            # The hinge is away from the handle, or else from the middle of the piece.
            pull = self._centres[self.parts[1:] or slice(None), 0].mean()
            side = -1 if pull > -1e-3 * self._half[0] else 1
            hinge = np.array([side * self._half[0], -self._half[1], 0])
            local = translation(hinge) @ rotation(Z, side * amount * _SWING) @ translation(-hinge)
        return self._frame @ local @ np.linalg.inv(self._frame)

    def box(self) -> Assembly:
        """The sides, back and bottom of a closed drawer."""
        (width, thickness, height), depth = self._half, self._depth() / 2
        board, gap = _BOARD * thickness, _CLEARANCE * 2 * thickness
        width, floor = max(width - gap, width / 2), min(gap, height / 2) - height
        wall, middle = -0.85 * floor, thickness + depth
        halves = (
            (board, depth, wall),
            (width - 2 * board, board, wall),
            (width - 2 * board, depth - board, board / 2),
        )
        places = (
            (board - width, middle, floor + wall), (width - board, middle, floor + wall),
            (0, middle + depth - board, floor + wall), (0, middle - board, floor + board),
        )  # fmt: skip
        shapes = np.array([(*np.abs(half), 0.05, 0.05, 0, 0, 0) for half in halves])
        poses = self._frame @ np.array([affine(np.eye(3), place) for place in places])
        own = self._piece.finishes[self._piece.assignment[self._slab]] if self._piece.finishes else None
        finishes = (Finish.of("beech")._replace(form=own.form),) * 3 if own else ()
        return Assembly("", shapes, poses, np.array([0, 0, 1, 2]), ("Drawer",) * 4, None, finishes)

    def _is_own_handle(self, part: int) -> bool:
        if self._piece.roles[part] != "Handle":
            return False
        slabs = np.flatnonzero(np.isin(self._piece.roles, ROLES))
        gaps = np.linalg.norm(
            (np.abs(self._centres[part] - self._centres[slabs]) - self._reaches[slabs]).clip(0), axis=1
        )
        return bool(slabs[gaps.argmin()] == self._slab and gaps.min() < _HANDLE_REACH * 2 * self._half[1])

    def _depth(self) -> float:
        """To the next board behind the front, or to the rear of what stands behind it."""
        near, far = (self._centres[:, 1] + sign * self._reaches[:, 1] - self._half[1] for sign in (-1, 1))
        behind = (np.abs(self._centres) < self._reaches)[:, [0, 2]].all(axis=1) & (near > 8 * self._half[1])
        beside = np.abs(self._centres[:, 2]) < self._reaches[:, 2] + 2 * self._half[2]
        room = near[behind].min() if behind.any() else far[beside].max()
        return float(max(0.93 * room, 4 * self._half[1]))


def opened(piece: Assembly, amounts: float | Mapping[int, float] = 1) -> Assembly:
    """For pictures and files: with all its doors and drawers so far open, or those of these parts.

    Each open drawer adds the parts of its box.
    """
    if not isinstance(amounts, Mapping):
        amounts = {part: amounts for part, role in enumerate(piece.roles) if role in ROLES}
    result = replace(piece, poses=piece.poses.copy())
    for slab, amount in amounts.items():
        if not 0 <= amount <= 1:
            raise PartwiseError(f"A door or a drawer opens from 0 to 1, not {amount}.")
        opening = Opening(piece, slab)
        motion = opening.motion(amount)
        result.poses[opening.parts] = motion @ piece.poses[opening.parts]
        if opening.is_drawer and amount:
            result = result.plus(opening.box().moved(motion))
    return result
