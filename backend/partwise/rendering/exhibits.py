"""The pieces in a picture: assemblies, and the user's own files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core import details, wire
from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.mesh import join
from ..core.transforms import Z, apply, rotation, translation
from ..geometry.points import bounds, grounding


class Source(NamedTuple):
    path: Path
    name: str = ""  # of an object or a collection in a .blend file; empty is all that the file shows


class Exhibit(NamedTuple):
    content: wire.Message  # what Blender builds
    category: str
    points: Floats  # (n, 3) that outline it, in its own coordinates
    pose: Floats  # (4, 4), rigid: from those to where it stands
    piece: Assembly | None = None

    @classmethod
    def of(cls, piece: Assembly) -> "Exhibit":
        return cls(
            {"piece": piece.to_json()},
            piece.category,
            join(details.part_meshes(piece, 1)).vertices,
            np.eye(4),
            piece,
        )

    def grounded(self) -> "Exhibit":
        return self._replace(pose=grounding(self.points))

    def at(self, x: float = 0, y: float = 0, degrees: float = 0) -> "Exhibit":
        return self._replace(pose=translation((x, y, 0)) @ rotation(Z, np.radians(degrees)) @ self.pose)

    @property
    def outline(self) -> Floats:
        return apply(self.pose, self.points)

    @property
    def size(self) -> Floats:
        return np.ptp(bounds(self.outline), axis=0)
