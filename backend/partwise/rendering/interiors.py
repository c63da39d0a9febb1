"""Furniture arranged as a shop would show it. The back wall is at y = 0, and the room lies towards -Y."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..geometry.points import bounds
from .exhibits import Exhibit

_WOODS = ("oak", "walnut", "ash", "cherry")
_OFF_THE_WALL, _WALKWAY = 0.06, 0.9  # metres
_PLACE_AT_TABLE = 0.14  # metres between two chairs


class Showroom:
    """Hands out the user's own pieces where they suit, and has the others made from a sentence."""

    def __init__(self, own: list[Exhibit], make: Callable[[str], Exhibit], random: Generator) -> None:
        self.spare, self.random, self._make = list(own), random, make
        self._wood = random.choice(_WOODS)

    def piece(self, category: str, sentence: str, heights: tuple[float, float] = (0, np.inf)) -> Exhibit:
        for number, own in enumerate(self.spare):
            if own.category == category and heights[0] <= own.size[2] <= heights[1]:
                return self.spare.pop(number)
        return self._make(sentence.format(wood=self._wood)).grounded()


class Arrangement(NamedTuple):
    middle: list[Exhibit]  # the first stands against the back wall
    beside: list[Exhibit]  # for that wall too, on alternate sides
    rug: slice = slice(None)  # which of the middle ones it lies under


def _backed(piece: Exhibit, x: float = 0) -> Exhibit:
    return piece.at(x, -piece.size[1] / 2 - _OFF_THE_WALL)


def _before(piece: Exhibit, other: Exhibit, gap: float) -> Exhibit:
    return piece.at(0, other.outline[:, 1].min() - gap - piece.size[1] / 2)


def _lounge(show: Showroom) -> Arrangement:
    sofa = _backed(show.piece("sofa", "straight three-seater sofa with arms and {wood} legs"))
    table = _before(show.piece("table", "{wood} coffee table", (0, 0.55)), sofa, 0.4)
    side, chair = show.random.choice([-1, 1]), show.piece("chair", "upholstered armchair with {wood} legs")
    chair = chair.at(degrees=-side * show.random.uniform(55, 85))
    x = side * (max(table.size[0] / 2 + 0.45, sofa.size[0] / 2 - 0.3) + chair.size[0] / 2)
    beside = [
        show.piece("table", "{wood} side table", (0, 0.7)),
        show.piece("shelf", "{wood} bookcase, 80 cm wide"),
    ]
    return Arrangement([sofa, table, _before(chair, sofa, 0.25).at(x)], beside)


def _dining(show: Showroom) -> Arrangement:
    sideboard = _backed(show.piece("cabinet", "{wood} sideboard"))
    table = show.piece("table", "{wood} dining table for six", (0.65, 0.85))
    chair = show.piece("chair", "{wood} dining chair without arms")
    (width, depth, _), group = table.size, [table]
    is_long = width > 1.25 * depth or chair.size[0] > min(width, depth)
    count = max(int((width - 0.2) / (chair.size[0] + _PLACE_AT_TABLE)), 1) if is_long else 1
    for turn in (0, 180) if is_long else (0, 90, 180, 270):
        reach = (width if turn % 180 else depth) / 2 + chair.size[1] / 2 + 0.04
        for x in (np.arange(count) - (count - 1) / 2) * (chair.size[0] + _PLACE_AT_TABLE):
            group.append(chair.at(x, reach, show.random.uniform(-4, 4)).at(degrees=turn))
    y = sideboard.outline[:, 1].min() - _WALKWAY / 2 - max(each.outline[:, 1].max() for each in group)
    return Arrangement([sideboard, *(each.at(0, y) for each in group)], [], slice(1, None))


def _bedroom(show: Showroom) -> Arrangement:
    bed = _backed(show.piece("bed", "{wood} double bed with a headboard"))
    stand = show.piece("cabinet", "{wood} nightstand", (0, 0.7))
    bench = _before(show.piece("bench", "backless bench with {wood} legs, 120 cm wide"), bed, 0.15)
    return Arrangement([bed, bench], [stand, stand, show.piece("cabinet", "{wood} chest of drawers")])


def _office(show: Showroom) -> Arrangement:
    desk = _backed(show.piece("table", "{wood} desk", (0.65, 1.5)))
    chair = show.piece("chair", "office chair").at(degrees=180 + show.random.uniform(-50, 50))
    beside = [show.piece("shelf", "{wood} bookcase"), show.piece("cabinet", "{wood} chest of drawers")]
    return Arrangement([desk, _before(chair, desk, 0.05)], beside, slice(0))


KINDS = {"lounge": _lounge, "dining": _dining, "bedroom": _bedroom, "office": _office}


def arrange(kind: str, show: Showroom) -> tuple[list[Exhibit], list[Exhibit]]:
    """All the pieces, and those of them that a rug lies under. Spare ones line the back wall."""
    middle, beside, rug = KINDS[kind](show)
    placed, first_side = list(middle), show.random.choice([-1, 1])
    for number, piece in enumerate(beside + show.spare):
        side, depth = first_side * (-1) ** number, piece.size[1] + _OFF_THE_WALL
        near = np.vstack([each.outline for each in placed if each.outline[:, 1].max() > -depth - 0.05])
        gap = 0.1 if piece.size[2] < 0.75 else 0.3
        edge = np.max(side * bounds(near)[:, 0])
        placed.append(_backed(piece, side * (edge + gap + piece.size[0] / 2)))
    return placed, middle[rug]
