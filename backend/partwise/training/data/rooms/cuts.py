"""Pieces as the piece finder cuts them out of simulated rooms: partly hidden, and with bits of others."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from ....core.mesh import Mesh
from ....core.options import FURNITURE
from ....core.transforms import Z, apply, rotation
from ....models.piece_finder import PieceFinder
from ....scans.finding import find_pieces
from .. import corpus
from ..corpus import Corpus
from .scanner import scanned_room

CUTS = 8  # that are made together, as finding them is what takes time
RECORD = np.dtype([("cuts", corpus.RECORD, (CUTS,))])
_LEAST_POINTS = 150
_MATCH, _CLEAN = 0.6, 0.92  # shares of a cut's points that are the piece's own


def record(real: Mapping[str, Sequence[Mesh]], finder: PieceFinder, random: np.random.Generator) -> Corpus:
    return np.array((list(islice(_cuts(real, finder, random), CUTS)),), RECORD)


def _cuts(
    real: Mapping[str, Sequence[Mesh]], finder: PieceFinder, random: np.random.Generator
) -> Iterator[Corpus]:
    while True:
        things, points, owners = scanned_room(real, random)
        pieces = [piece.points for piece in find_pieces(points, finder).pieces]
        for cut in (pieces[number] for number in random.permutation(len(pieces))):
            shares = np.bincount(owners[cut]) / len(cut)
            thing = things[shares.argmax()]
            if thing.label in FURNITURE and len(cut) >= _LEAST_POINTS and shares.max() > _MATCH:
                to_front = rotation(Z, -thing.heading)
                scan, is_rough = apply(to_front, points[cut]), shares.max() < _CLEAN
                yield corpus.scanned_record(thing.mesh.moved(to_front), thing.label, scan, is_rough, random)
