"""Gives a piece's shapes the colours that the scan has on them."""

import numpy as np

from ..core.arrays import Colours
from ..core.assembly import Assembly
from ..geometry.colours import scanned_colours
from .sightings import Sighting

_SAME = 45  # of 255: twins that differ by less are lit differently, and not dyed differently


def shape_colours(piece: Assembly, seen: Sighting) -> Colours | None:
    return None if seen.colours is None else scanned_colours(piece, seen.points, seen.colours)


def looks_alike(one: Sighting, other: Sighting) -> bool:
    if one.colours is None or other.colours is None:
        return True
    return bool(np.abs(np.median(one.colours, axis=0) - np.median(other.colours, axis=0)).max() < _SAME)
