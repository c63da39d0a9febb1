"""The lengths of a piece, under the names that wishes have for them."""

import numpy as np

from .assembly import Assembly
from .wishes import LENGTHS


def lengths_of(piece: Assembly) -> dict[str, float]:
    """The seat height is 0 if there is no seat."""
    return dict(
        zip(LENGTHS, [*np.ptp(piece.bounds(), axis=0).tolist(), seat_height(piece) or 0], strict=True)
    )


def seat_height(piece: Assembly) -> float | None:
    """Above the piece's underside, in the middle of its seat. None if it has no seat."""
    return float(seat_level(piece) - piece.bounds()[0, 2]) if "Seat" in piece.roles else None


def seat_of(piece: Assembly) -> int | None:
    """The part that one sits on: its first seat, or else its first mattress."""
    return next((piece.roles.index(role) for role in ("Seat", "Mattress") if role in piece.roles), None)


def seat_level(piece: Assembly) -> float:
    seat = seat_of(piece)
    assert seat is not None
    pose, upright = piece.poses[seat], np.abs(piece.poses[seat, 2, :3]).argmax()
    return float(pose[2, 3] + piece.shapes[piece.assignment[seat], upright] / abs(pose[2, upright]))
