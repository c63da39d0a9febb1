"""The scan of one piece, as the models read it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Floats, Mask
from ..core.transforms import apply
from ..geometry.envelope import Envelope
from ..geometry.points import diagonal, normalising, resample, spacing, thin, tree
from .floors import Floor
from .found import Found

SAMPLE_POINTS = 12288  # what the networks read
_SPACING = 0.003
_BESIDE = 0.017  # of the diagonal: a point this near to the object's is one of them


class Setting(NamedTuple):
    """What the piece finder saw of a piece with surroundings. Points are in the user's coordinates."""

    found: Found
    points: Floats  # on it and around it
    own: Mask
    obstacles: Floats  # on walls and on other furniture
    reach: Floats  # points whose box, however it is turned, holds all that it may fill
    offer: str  # a sentence that names the other pieces, if there are any


@dataclass(frozen=True)
class Scan:
    """Which points are the object, and which way is up.

    Upright coordinates have Z up, and the object near the origin and near size 1.
    """

    body: Floats  # enough of the object's points, in the user's coordinates
    levelling: Floats  # (4, 4): turns it Z up, and puts a floor at z = 0
    ground: Floor | None = None  # that a lone piece stands on
    setting: Setting | None = None
    kind: str = ""  # of furniture that it was taken for

    @cached_property
    def to_upright(self) -> Floats:
        """(4, 4): from the user's coordinates."""
        return normalising(apply(self.levelling, self.body)) @ self.levelling

    @property
    def floor(self) -> float | None:
        """Its height, upright."""
        known = self.ground or self.setting
        return float((self.to_upright @ np.linalg.inv(self.levelling))[2, 3]) if known else None

    @cached_property
    def obstacles(self) -> Floats:
        """Upright: where it cannot be."""
        return apply(self.to_upright, self.setting.obstacles) if self.setting else np.empty((0, 3))

    @cached_property
    def sample(self) -> Floats:
        """Upright: (SAMPLE_POINTS, 3), even and shuffled."""
        return resample(self.even, SAMPLE_POINTS, np.random.default_rng(0))

    @cached_property
    def even(self) -> Floats:
        """Upright, and no denser than is useful."""
        level = apply(self.to_upright, self.body)
        return level[thin(level, _SPACING)]

    @cached_property
    def tree(self) -> KDTree:
        """Of the even points."""
        return tree(self.even)

    @cached_property
    def spacing(self) -> float:
        return spacing(self.tree, np.random.default_rng(0))

    def is_clear_of(self, points: Floats, gap: float) -> Mask:
        """Which of these upright points have no scanned one so near."""
        return np.isinf(self.tree.query(points, distance_upper_bound=gap)[0])

    @property
    def is_flat(self) -> bool:
        return bool(np.linalg.eigvalsh(np.cov(apply(self.to_upright, self.body).T))[0] < 1e-12)

    def holds(self, points: Floats) -> Mask:
        """Which of these points, in the user's coordinates, are the object's."""
        kept = self._envelope.holds(points)
        if self.ground:
            kept &= self.ground.clears(points)
        if self.setting:
            kept[kept] = self.setting.own[tree(self.setting.points).query(points[kept])[1]]
        return kept

    @cached_property
    def _envelope(self) -> Envelope:
        return Envelope(self.body, _BESIDE * (3 if self.setting else 1) * diagonal(self.body))
