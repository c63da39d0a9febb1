"""Matching sets: other furniture in the style of a piece, and a table with its chairs around it."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.errors import PartwiseError
from ..core.lengths import seat_height
from ..core.options import FURNITURE, MAX_SEED, require_choice, require_range
from ..core.transforms import Z, rotation, translation
from ..core.wishes import LOOKS, Wishes, nearest
from ..models.pack import Pack, bundled_pack
from ..parts import likeness
from .edit import features, restyled
from .generate import generate_many

MAX_SEATS = 12
_CANDIDATES = 12
_PLACE, _ELBOW = 0.62, 0.06  # metres: of table for each guest, and the least between two chairs
_DINING, _LAP, _HIGH_SEAT = 0.75, 0.29, 0.56  # metres: a table, from a seat up to it, and the highest chair
_USUAL = {"chair": "dining", "table": "dining", "bench": "dining", "cabinet": "sideboard", "sofa": "straight"}


def matching(piece: Assembly, wishes: Wishes, seed: int = 0, pack: Pack | None = None) -> Assembly:
    """A piece of the wished category with this one's legs, edges and materials, standing at the origin."""
    category, pack = wishes.category or "", pack or bundled_pack()
    require_choice("category", category, FURNITURE)
    require_range("seed", seed, 0, MAX_SEED)
    asked = wishes.without(*LOOKS)
    if pack.for_category(category).generator.config.follows_wishes:
        own = features(piece, pack)
        base = "legs" if "Leg" in piece.roles and own.base in (None, "rockers") else own.base
        for more in (
            Wishes(family=_USUAL.get(category)),
            Wishes(base=base),
            Wishes(upholstered=own.upholstered),
        ):
            if not nearest(asked.over(more))[1]:
                asked = asked.over(more)
    seeds = np.random.default_rng(seed).integers(MAX_SEED, size=_CANDIDATES).tolist()
    best = min(generate_many(category, seeds, pack, asked), key=partial(likeness.unlikeness, model=piece))
    return restyled(likeness.styled_like(best, piece), wishes)


def dining_set(
    piece: Assembly, seats: int = 4, seed: int = 0, pack: Pack | None = None
) -> list[tuple[Assembly, Floats]]:
    """A table and then its chairs, each with its pose. The chairs are all one Assembly.

    The piece is the table or the chair, and the table stays at the origin. Any other piece lends its style.
    """
    require_range("number of seats", seats, 2, MAX_SEATS)
    height = np.ptp(piece.bounds(), axis=0)[2] if piece.category == "table" else _DINING
    chair = piece if piece.category in ("chair", "stool") else matching(piece, _seat_for(height), seed, pack)
    width = np.ptp(chair.bounds(), axis=0)[0]
    table = (
        piece if piece.category == "table" else matching(piece, _table_for(chair, seats, width), seed, pack)
    )
    low, high = table.bounds()
    chair_low, chair_high = chair.bounds()
    front = translation((-(chair_low[0] + chair_high[0]) / 2, -chair_low[1], -chair_low[2]))
    middle = translation((*(low + high)[:2] / 2, low[2]))
    places = _places(table, (high - low)[:2] / 2, seats, width + _ELBOW)
    return [(table, np.eye(4)), *((chair, middle @ place @ front) for place in places)]


def _seat_for(height: float) -> Wishes:
    """Chairs for a dining table, and stools for a higher or a lower one."""
    seat = float(np.clip(height - _LAP, 0.3, 0.85))
    if 0.38 < seat < _HIGH_SEAT:
        return Wishes("chair", arms=False, seat_height=seat)
    return Wishes("stool", "bar" if seat > 0.7 else "counter" if seat > 0.4 else "low", seat_height=seat)


def _table_for(chair: Assembly, seats: int, width: float) -> Wishes:
    along = max((seats - 2 * (seats > 4) + 1) // 2, 1)
    length = min(along * max(_PLACE, width + _ELBOW) + 0.3, 4.5)
    wishes = Wishes("table", top="rectangular", width=max(length, 1.1), depth=0.8 + 0.1 * (seats > 2))
    seat = seat_height(chair) or _DINING - _LAP
    return replace(wishes, family="bar" if seat > _HIGH_SEAT else None, height=min(seat + _LAP, 1.2))


def _places(table: Assembly, half: Floats, seats: int, pitch: float) -> list[Floats]:
    """For a chair whose front is at the origin, around a table whose middle is there."""

    def at(turn: float, aside: float, away: float) -> Floats:
        return rotation(Z, turn) @ translation((aside, away + 0.01, 0))

    top = table.shapes[table.assignment[table.roles.index("Top") if "Top" in table.roles else 0]]
    if top[4] > 0.6 and half.max() < 1.15 * half.min():
        radius = max(half.max(), pitch / 2 / np.tan(np.pi / max(seats, 3)))
        if radius > half.max() + 0.25:
            raise PartwiseError(
                f"This table is too small for {seats} chairs. Make it larger, or ask for fewer."
            )
        return [at(2 * np.pi * number / seats, 0, radius) for number in range(seats)]
    room = max(int(2 * half[0] / pitch), 1)
    if seats > 2 * room + 2:
        raise PartwiseError(f"This table seats at most {2 * room + 2}. Make it longer, or ask for fewer.")
    ends = max(seats - 2 * room, 2 * (seats > 4) - seats % 2, seats % 2)
    along = (seats - ends) // 2
    step = max(pitch, min(2 * half[0] / (along + 0.6), 0.75))
    sides = [at(turn, (n - (along - 1) / 2) * step, half[1]) for turn in (0, np.pi) for n in range(along)]
    return sides + [at(turn, 0, half[0]) for turn in (np.pi / 2, -np.pi / 2)[:ends]]
