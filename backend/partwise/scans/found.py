"""A piece that the finder has made out. Decompose reads scans too, so this needs no torch."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.options import FURNITURE
from ..geometry.headings import HARMONICS


@dataclass(frozen=True)
class Found:
    points: Indices
    confidence: float
    whole: float  # the chance that the scan's edge does not cut it
    kinds: Floats  # the chance of each of FURNITURE
    headings: np.ndarray  # complex, for each of HARMONICS; the length is the certainty
    floor: float
    centre: Floats  # of the whole piece, seen or not

    @property
    def kind(self) -> str:
        return FURNITURE[self.kinds.argmax()]

    def heading_scores(self, headings: Floats) -> Floats:
        return (np.exp(-1j * np.outer(headings, HARMONICS)) @ self.headings).real
