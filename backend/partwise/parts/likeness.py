"""Pieces of one set: they share their legs, their edges and their materials."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.palettes import dress_like
from ..core.superquadric import EXPONENTS, SIZE, TAPER
from ..core.transforms import translation
from .tidying import tidied

_SUPPORTS, _BOARDS = ("Leg", "Column"), ("Top", "Seat")
_PADDED = 0.042  # metres: a thicker seat has the edges of a cushion


def _first(piece: Assembly, roles: tuple[str, ...]) -> int | None:
    return next((piece.roles.index(role) for role in roles if role in piece.roles), None)


def _stance(piece: Assembly) -> Floats:
    """How its legs are made and how they stand, scaled so that differences weigh alike."""
    if (leg := _first(piece, _SUPPORTS)) is None:
        return np.zeros(6)
    width, _, _, _, section, taper, _, bend = piece.shapes[piece.assignment[leg]]
    splay = np.hypot(*piece.poses[leg, :2, 2])
    return np.array(
        [
            1.5 * np.log(width),
            section,
            2 * taper,
            8 * abs(bend),
            8 * splay,
            0.4 * ("Stretcher" in piece.roles),
        ]
    )


def unlikeness(piece: Assembly, model: Assembly) -> float:
    return float(np.abs(_stance(piece) - _stance(model)).sum())


def styled_like(piece: Assembly, model: Assembly) -> Assembly:
    shapes, roles = piece.shapes.copy(), np.array(piece.shape_roles())
    if (leg := _first(model, ("Leg",))) is not None:
        style, legs = model.shapes[model.assignment[leg]], roles == "Leg"
        shapes[legs, :2] *= (1 + shapes[legs, TAPER]) / (
            1 + style[TAPER]
        )  # as thick as before where they join
        shapes[legs, EXPONENTS], shapes[legs, TAPER] = style[EXPONENTS], style[TAPER]
    board = _first(model, _BOARDS)
    if board is not None and _is_board(model.shapes[model.assignment[board]], model.roles[board]):
        for shape in np.flatnonzero(np.isin(roles, _BOARDS)):
            if _is_board(shapes[shape], roles[shape]):
                shapes[shape, EXPONENTS.start] = model.shapes[model.assignment[board], EXPONENTS.start]
    styled = tidied(replace(piece, shapes=shapes))
    lift = styled.bounds()[0, 2] - piece.bounds()[0, 2]  # a splayed leg's taper moves its lowest point
    return dress_like(styled.moved(translation((0, 0, -lift))), model)


def _is_board(shape: Floats, role: str) -> bool:
    """Whether it is hard, and lies so that its first exponent shapes its edges."""
    return shape[SIZE].argmin() == 2 and (role == "Top" or 2 * shape[2] < _PADDED)
