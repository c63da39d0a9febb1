"""The network that takes a first look at a scan: what it shows, which way is up, and what its unit is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from ..core.arrays import Floats
from ..core.options import FURNITURE, UP_AXES
from ..core.transforms import apply
from ..geometry.frame import Frame
from .layers import mlp
from .volumes import CellTransformer, Patches, convolutions, fold

SCENES = ("surroundings", "lone piece", "no furniture")
POINTS = 8192


@dataclass(frozen=True)
class GlancerConfig:
    side: int = 8
    channels: int = 48
    width: int = 128
    depth: int = 5


class Glance(NamedTuple):
    """All are (scans, ...)."""

    scene: Tensor  # logits of SCENES
    up: Tensor  # logits of UP_AXES
    kind: Tensor  # logits of FURNITURE, if it is a lone piece
    unit: Tensor  # the log of its unit in metres, if it has surroundings


class Glancer(nn.Module):
    def __init__(self, config: GlancerConfig) -> None:
        super().__init__()
        self.config = c = config
        self.patches, self.local = Patches(c.side, c.channels, 3), convolutions(c.channels, 1)
        self.down, self.cells = (
            nn.Linear(8 * c.channels, c.width),
            CellTransformer(c.side // 2, c.width, c.depth),
        )
        self._outputs = [len(SCENES), len(UP_AXES), len(FURNITURE), 1]
        self.head = mlp(c.width, 2 * c.width, sum(self._outputs))

    def forward(self, seen: Mapping[str, Tensor]) -> Glance:
        """Of scans `in_cubes`."""
        cells = self.cells(self.down(fold(self.local(self.patches(seen["cubes"], seen["extents"]).cells), 2)))
        scene, up, kind, size = self.head(cells.mean(dim=(1, 2, 3))).float().split(self._outputs, dim=1)
        return Glance(scene, up, kind, size[:, 0] + 1 - seen["diagonals"].log())


def in_cubes(scans: Sequence[Floats]) -> dict[str, np.ndarray]:
    """Each is shuffled and squared up."""
    frames = [Frame(0, np.quantile(scan[:1024], [0.01, 0.99], axis=0)) for scan in scans]
    cubes = [apply(frame.to_cube(), scan[:POINTS]) for frame, scan in zip(frames, scans, strict=True)]
    return {
        "cubes": np.array([np.resize(cube, (POINTS, 3)) for cube in cubes], np.float32),
        "extents": np.array([frame.extent for frame in frames], np.float32),
        "diagonals": np.array([frame.diagonal for frame in frames], np.float32),
    }
