"""A scan with surroundings, sorted into its pieces of furniture and the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.errors import PartwiseError
from ..core.progress import Progress, quietly
from ..core.transforms import apply
from ..geometry.points import bounds, cell_members
from ..models.piece_finder import PieceFinder
from .finding import FLOOR, SPACING, WALL, find_pieces
from .found import Found
from .glance import Impression

SURE = 0.5  # the confidence from which a piece is reported unasked
MAX_SPAN, _MAX_HEIGHT = 100, 25  # metres
_BEYOND = 1.0  # metres past the scan's bulk, from which points are strays
_CHUNK = 1_000_000
_NEAR = 2.2  # metres
_CONVINCING, _AGAINST = 0.6, 0.15
_AROUND = np.array([(0, 0, -0.5), (0, 0, 0.5)])  # under and over a piece
_FLOOR_SEARCH, _BESIDE, _LEAST_FLOOR = 0.8, 0.25, 60  # metres down, metres around, and points
_CLICK = 0.12  # metres by which a click may miss


@dataclass(frozen=True)
class Scenery:
    to_metres: Floats  # (4, 4): from the user's coordinates to level ones, in metres
    points: Floats  # level, and SPACING apart
    firsts: Indices  # (points,): which of the user's points each is
    members: Indices  # for each of the user's points, the one that stands for it; or -1
    pieces: list[Found]
    surfaces: Indices

    @property
    def unit(self) -> float:
        return float(np.linalg.norm(self.to_metres[:3, 0]))

    @cached_property
    def _solid(self) -> Mask:
        solid = self.surfaces == WALL
        for piece in self.pieces:
            solid[piece.points] = piece.confidence > SURE
        return solid

    def around(self, piece: Found, reach: float) -> Indices:
        """The points in its box, made larger by so much, that are not its own."""
        low, high = bounds(self.points[piece.points])
        order, sorted_x = self._along_x
        slab = order[slice(*np.searchsorted(sorted_x, [low[0] - reach, high[0] + reach]))]
        near = slab[((self.points[slab] > low - reach) & (self.points[slab] < high + reach)).all(axis=1)]
        return near[~np.isin(near, piece.points)]

    def obstacles(self, piece: Found, reach: float = 0.6) -> Floats:
        """The walls and the other pieces near it."""
        near = self.around(piece, reach)
        return self.points[near[self._solid[near]]]

    def floor_under(self, piece: Found) -> float:
        """Its height: as it was scanned about the piece, or else as the finder judges by the piece."""
        own, near = self.points[piece.points], self.around(piece, _FLOOR_SEARCH)
        floor = self.points[near[self.surfaces[near] == FLOOR]]
        beside = (np.abs(floor - bounds(own).mean(axis=0)) < np.ptp(own, axis=0) / 2 + _BESIDE)[:, :2].all(
            axis=1
        )
        if beside.sum() > _LEAST_FLOOR and abs(np.median(floor[beside, 2]) - piece.floor) < _BESIDE:
            return float(np.median(floor[beside, 2]))
        return min(piece.floor, float(np.quantile(own[:, 2], 0.004)))

    @cached_property
    def _along_x(self) -> tuple[Indices, Floats]:
        order = self.points[:, 0].argsort()
        return order, self.points[order, 0]

    def at(self, place: Floats) -> Found | None:
        """The piece at a place in the user's coordinates: on it, or else within it."""
        place = apply(self.to_metres, place)
        offsets = [self.points[piece.points] - place for piece in self.pieces]
        gaps = [np.linalg.norm(offset, axis=1).min() for offset in offsets]
        if gaps and min(gaps) < _CLICK:
            return self.pieces[int(np.argmin(gaps))]
        # What lies on a table, or the air between its legs, stands for the table.
        boxes = [bounds(offset) + _AROUND for offset in offsets]
        holding = [number for number, (low, high) in enumerate(boxes) if (low < 0).all() and (high > 0).all()]
        return self.pieces[min(holding, key=gaps.__getitem__)] if holding else None


def sort_out(
    points: Floats, studied: Floats, first: Impression, model: PieceFinder, near: Floats | None = None,
    progress: Progress = quietly,
) -> Scenery:  # fmt: skip
    """In the pose and unit in which the furniture is most convincing.

    `studied` are some of the points, and no strays.
    With a point to look `near`, all that is far from it is passed over.
    """
    best: tuple[float, Scenery] | None = None
    readings = first.readings()
    for to_metres, odds in readings:
        scenery = _in_metres(points, studied, to_metres, model, near, progress)
        weights = np.array([piece.confidence * len(piece.points) for piece in scenery.pieces])
        conviction = weights @ [piece.confidence for piece in scenery.pieces] / (weights.sum() + 1)
        # Any scan shows a little furniture in some reading, so the likeliest yields only to plenty.
        # Without a floor to measure heights from, that says less still.
        caution = 0.35 if (scenery.surfaces == FLOOR).sum() > _LEAST_FLOOR else 1
        score = (odds / readings[0][1]) ** caution * conviction if best else max(conviction, SURE)
        if best is None or score > best[0]:
            best = score, scenery
        # A reading that goes against the glance must do better to end the search.
        if best[0] > _CONVINCING + _AGAINST * (abs(np.log(best[1].unit / first.guessed_unit)) > 0.55):
            break
    assert best
    return best[1]


def _in_metres(
    points: Floats,
    studied: Floats,
    to_metres: Floats,
    model: PieceFinder,
    near: Floats | None,
    progress: Progress,
) -> Scenery:
    low, high = bounds(apply(to_metres, studied))
    if near is not None:
        middle = apply(to_metres, near)
        low, high = np.maximum(low, middle - _NEAR), np.minimum(high, middle + _NEAR)
    if (high - low > (MAX_SPAN, MAX_SPAN, _MAX_HEIGHT)).any():
        raise PartwiseError(
            f"The scan spans {max(high - low):.0f} m, and the limit is {MAX_SPAN} m across and"
            f" {_MAX_HEIGHT} m high. Crop it first."
        )
    level = np.empty(points.shape, np.float32)
    for start in range(0, len(points), _CHUNK):
        level[start : start + _CHUNK] = apply(to_metres, points[start : start + _CHUNK]).clip(-1e6, 1e6)
    inside = np.flatnonzero(((level > low - _BEYOND) & (level < high + _BEYOND)).all(axis=1)).astype(np.int32)
    if not len(inside):
        raise PartwiseError("That point is far from the scan. Choose a point on the piece itself.")
    level = level if len(inside) == len(level) else level[inside]
    firsts, cells = cell_members(level, SPACING)
    members, level = np.full(len(points), -1, np.int32), level[firsts]
    members[inside] = cells
    return Scenery(to_metres, level, inside[firsts], members, *find_pieces(level, model, progress))
