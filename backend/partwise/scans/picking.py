"""Which piece a selection with surroundings is meant to hold."""

import numpy as np

from ..core.arrays import Floats
from ..core.errors import Doubt, PartwiseError
from ..core.options import MIN_POINTS
from ..core.transforms import apply, scaling, translation
from ..geometry.points import bounds, cell_members
from ..models.pack import Pack
from .blobs import blob_at
from .finding import FLOOR, WALL
from .found import Found
from .glance import Impression
from .scan import Scan, Setting
from .scenery import SURE, Scenery, sort_out

_DIRECTIONS = np.array([turn(np.arange(16) * np.pi / 8) for turn in (np.cos, np.sin)])
# Fitted to selections in simulated rooms. They weigh a piece's confidence, its being whole, how much of it
# is at the scan's edge, the margin around it, and how far it is from the middle.
_WEIGHTS = 1.3, 1.7, -7.2, -4.7, -2.9
_AT_EDGE = 0.05  # metres
_ROOMY = 1.5  # metres of margin: with more, and other pieces, it is no selection of one
_LEAST_CONFIDENCE = 0.25
_HEADROOM = 0.06  # metres
_SOME_FLOOR, _PLAN_CELL = 0.1, 0.1  # of a scan's plan; and metres
_SOME_WALL = 0.5  # of its points
_NAMED = 4  # other pieces, in a refusal


def pick(
    points: Floats, studied: Floats, first: Impression, at: Floats | None, force: bool, pack: Pack
) -> Scan | None:
    """The piece `at` a point, or else the one that the scan holds whole, nearest its middle.

    None if no piece stands out, and the scan may as well be the bits of a lone one.
    """
    scenery = sort_out(points, studied, first, pack.piece_finder, at)
    piece = _meant(scenery) if at is None else scenery.at(at)
    if piece is None and at is not None and force:
        piece = blob_at(at, scenery, pack.glancer)
    in_room = _bare_floor(scenery) > _SOME_FLOOR or (scenery.surfaces == WALL).mean() > _SOME_WALL
    is_unsure = piece is None or piece.confidence < SURE
    if at is None and ((is_unsure and not in_room) or (force and piece is None)):
        return None
    if piece is None:
        sure = [each for each in scenery.pieces if each.confidence > SURE]
        where = "in the scan" if at is None else "at that point"
        raise Doubt(f"No furniture can be made out {where}.{_offer(sure, scenery)}")
    if not force and at is None:
        _require_plain_choice(scenery, piece)
    return _scan_of(piece, scenery, points)


def _bare_floor(scenery: Scenery) -> float:
    """The share of the plan with floor and nothing over it. A piece's own base is not bare."""
    cells = cell_members(scenery.points * (1, 1, 0), _PLAN_CELL)[1]
    return float((np.bincount(cells, scenery.surfaces != FLOOR) == 0).mean())


def _margins(scenery: Scenery, piece: Found) -> Floats:
    """By how much the scan passes the piece, in each direction."""
    scan, own = (
        np.quantile(points[:: len(points) // 2000 + 1, :2] @ _DIRECTIONS, 0.995, axis=0)
        for points in (scenery.points, scenery.points[piece.points])
    )
    return scan - own


def _meant(scenery: Scenery) -> Found | None:
    def likelihood(piece: Found) -> float:
        margins = _margins(scenery, piece)
        lengths = np.array([np.sqrt(np.mean(margins**2)), np.linalg.norm(_DIRECTIONS @ margins) / 8])
        lengths = np.minimum(lengths, 1 + lengths / 10)  # in a wide scan, a metre more says little
        signs = np.log(piece.confidence), np.log(piece.whole + 0.05), (margins < _AT_EDGE).mean(), *lengths
        return float(np.dot(_WEIGHTS, signs))

    credible = [piece for piece in scenery.pieces if piece.confidence > _LEAST_CONFIDENCE]
    return max(credible, key=likelihood, default=None)


def _require_plain_choice(scenery: Scenery, piece: Found) -> None:
    sure = [each for each in scenery.pieces if each.confidence > SURE]
    if len(sure) > 2 and _margins(scenery, piece).mean() > _ROOMY:
        raise Doubt(
            f"The scan holds several pieces, as a room does. Use Room for them all.{_offer(sure, scenery)}"
        )
    if piece.confidence < SURE:
        raise Doubt(
            f"What stands in the middle may be a {piece.kind}, but is hard to tell from what is around it."
            f" Select it more tightly, or point at it.{_offer(sure, scenery)}"
        )


def _offer(pieces: list[Found], scenery: Scenery) -> str:
    back, names = np.linalg.inv(scenery.to_metres), []
    digits = max(2 + round(np.log10(scenery.unit)), 0)
    for piece in pieces[:_NAMED]:
        own = scenery.points[piece.points]
        on_it = apply(back, own[np.linalg.norm(own - bounds(own).mean(axis=0), axis=1).argmin()])
        names.append(f"the {piece.kind} at {' '.join(f'{value:.{digits}f}' for value in on_it)}")
    return f" Or point at one piece: {', '.join(names)}." if names else ""


def _reach(piece: Found, scenery: Scenery) -> Floats:
    """What was not seen of it lies opposite to what was. Its top is seldom missed, unless it is cut off."""
    own = scenery.points[piece.points][:: len(piece.points) // 500 + 1]
    opposite = own * (-1, -1, 1) + 2 * piece.centre * (1, 1, 0)
    is_cut = np.quantile(scenery.points[:, 2], 0.999) < own[:, 2].max() + _HEADROOM
    return np.vstack([own, opposite, own[own[:, 2].argmax()] + (0, 0, 2 if is_cut else _HEADROOM)])


def _scan_of(piece: Found, scenery: Scenery, points: Floats) -> Scan:
    is_own = np.zeros(len(scenery.points) + 1, bool)
    is_own[piece.points] = True
    body = points[is_own[scenery.members]]
    if len(body) < MIN_POINTS:
        raise PartwiseError(
            f"The {piece.kind} has only {len(body)} points, and at least {MIN_POINTS} are needed."
        )
    levelling = (
        scaling(1 / scenery.unit) @ translation((0, 0, -scenery.floor_under(piece))) @ scenery.to_metres
    )
    near = np.append(piece.points, scenery.around(piece, 0.2))
    back = np.linalg.inv(scenery.to_metres)
    obstacles = apply(back, scenery.obstacles(piece))
    others = _offer(
        [each for each in scenery.pieces if each is not piece and each.confidence > SURE], scenery
    )
    setting = Setting(
        piece,
        points[scenery.firsts[near]],
        is_own[near],
        obstacles,
        apply(back, _reach(piece, scenery)),
        others,
    )
    return Scan(body[:: len(body) // 100_000 + 1], levelling, setting=setting, kind=piece.kind)
