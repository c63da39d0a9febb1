"""Holds a completion against the scan that it came from."""

from typing import NamedTuple

import numpy as np

from ..core.mesh import Mesh
from ..core.transforms import Z, apply, rotation
from ..geometry.points import distances
from ..scans.scan import Scan

_POINTS = 600
_DENSITY = 4000  # points of the mesh, for each unit of area
_ON = 0.035  # of the scan's diagonal
_EXPLAINED = 0.55  # the least share of a scan that lies on its completion
_SCANNED = 0.1  # among other things, a scrap that shows less of its completion is seldom a piece


class Check(NamedTuple):
    explained: float  # the share of the scan that lies on the completion
    scanned: float  # the share of the completion that lies on the scan
    size: tuple[float, ...]  # in the user's unit

    @property
    def passes(self) -> bool:
        return self.explained >= _EXPLAINED

    @property
    def is_founded(self) -> bool:
        return self.scanned >= _SCANNED

    def summary(self, kind: str) -> str:
        size = " x ".join(
            np.format_float_positional(side, 3, fractional=False, trim="-") for side in self.size
        )
        return f"Taken for a {kind} of {size}; {self.scanned:.0%} of it was scanned."


def check(mesh: Mesh, heading: float, scan: Scan) -> Check:
    """The mesh is upright: see Scan."""
    random = np.random.default_rng(0)
    reach, surface = max(_ON, 1.5 * scan.spacing), mesh.sample(_POINTS, random)
    explained = (
        distances(scan.sample[:_POINTS], mesh.sample(int(_DENSITY * mesh.area()) + _POINTS, random), reach)
        < reach
    )
    size = np.ptp(apply(rotation(Z, -heading), mesh.vertices), axis=0) / np.linalg.norm(
        scan.to_upright[:3, 0]
    )
    return Check(explained.mean(), 1 - scan.is_clear_of(surface, reach / 2).mean(), tuple(size))
