"""The frame of a whole object: which way it faces, and the box it fills."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.transforms import Z, affine, apply, rotation
from .points import bounds

MARGIN = 1.2  # the completer's cube is this much larger than the box, which may be wrong
OUTWARD = np.array([[-1], [1]])  # the way each of a box's two corners moves as it grows
THINNEST = 0.06  # of the diagonal, so that a flat scan does not get a flat cube


@dataclass(frozen=True)
class Frame:
    heading: float  # the object is turned about Z by this many radians from facing -Y
    box: Floats  # (2, 3) corners, after turning it back

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.box[1] - self.box[0]))

    @property
    def extent(self) -> Floats:
        """(3,) half sizes of the box, in diagonals."""
        return np.maximum((self.box[1] - self.box[0]) / 2 / self.diagonal, THINNEST)

    @property
    def canonical_box(self) -> Floats:
        return OUTWARD * np.ptp(self.box, axis=0) / 2 / self.diagonal

    def share_beyond(self, points: Floats) -> float:
        """How much of the box lies beyond the points' own."""
        reached = np.ptp(bounds(apply(self.to_canonical(), points)), axis=0) / (2 * self.extent)
        return float(1 - reached.clip(0, 1).prod())

    def to_canonical(self) -> Floats:
        """To the object facing -Y, centred, with diagonal 1."""
        shrink = affine(np.eye(3) / self.diagonal, -self.box.mean(axis=0) / self.diagonal)
        return shrink @ rotation(Z, -self.heading)

    def to_cube(self) -> Floats:
        """To [-1, 1]^3. Each axis is stretched on its own, so that no grid cell is wasted."""
        return affine(np.diag(1 / (MARGIN * self.extent))) @ self.to_canonical()
