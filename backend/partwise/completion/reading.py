"""A scan in one frame. It works in canonical coordinates, and answers in upright ones: see Scan."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..geometry.frame import OUTWARD, Frame
from ..geometry.mesh import Mesh
from ..geometry.points import bounds
from ..geometry.transforms import apply
from ..scans.orient import Hints
from . import surface
from .evidence import Evidence
from .infer import Occupancy

NO_POINTS = np.empty((0, 3))
_LEVEL = 0.7  # the logit of the surface: above zero, as training looks hardest where there is something
_LENIENCE = 0.4  # far from the scan, a part's chance is spread over many places, so the level is lower


class Filling(NamedTuple):
    copies: Floats  # (c, 3): scanned points, mirrored or carried to a twin part
    sources: Floats  # (c, 3): where they were scanned
    guessed: Floats  # (g, 3): points of the model's surface
    mesh: Mesh
    rough: bool = False  # the scan has points that are not the piece's, and the mesh ignores them

    def moved(self, matrix: Floats) -> "Filling":
        copies, sources, guessed = (apply(matrix, points) for points in self[:3])
        return Filling(copies, sources, guessed, self.mesh.moved(matrix), self.rough)


class Reading:
    def __init__(
        self, points: Floats, frame: Frame, hints: Hints, rough: bool, random: np.random.Generator
    ) -> None:
        self.frame, self.to_canonical, self._rough = frame, frame.to_canonical(), rough
        self.back = np.linalg.inv(self.to_canonical)
        self.box = OUTWARD * np.ptp(frame.box, axis=0) / 2 / frame.diagonal
        self.evidence = Evidence(apply(self.to_canonical, points), random)
        reached = np.ptp(bounds(self.evidence.observed), axis=0) / (2 * frame.extent)
        self.unreached = float(1 - reached.clip(0, 1).prod())  # the share of the box beyond the scan
        self.stated_sides = np.full((2, 3), hints.box is not None)
        self.stated_sides[0, 2] |= hints.floor is not None

    def mesh(self, occupancy: Occupancy) -> Mesh:
        """Canonical."""
        certain = None if self._rough else self.evidence.tree
        level = _LEVEL - _LENIENCE * self.unreached
        return surface.extract(occupancy, level, certain, np.where(self.stated_sides, self.box, OUTWARD))

    def filling(
        self, occupancy: Occupancy, mirror: bool, cautious: bool, random: np.random.Generator
    ) -> Filling:
        mesh = self.mesh(occupancy)
        copies = self.evidence.mirrored(occupancy) if mirror and not self._rough else NO_POINTS
        guessed = self.evidence.surface_points(mesh, copies, occupancy if cautious else None, random)
        return Filling(copies, copies * (-1, 1, 1), guessed, mesh, self._rough).moved(self.back)
