"""The network that tells, from a partial scan, which way the object faces and how far it reaches."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from .layers import mlp
from .volumes import CellTransformer, Patches, convolutions, fold

HEADINGS = 72


@dataclass(frozen=True)
class FrameFinderConfig:
    side: int = 8
    channels: int = 48
    width: int = 128
    depth: int = 3


class Guess(NamedTuple):
    headings: Tensor  # (batch, HEADINGS) logits, anticlockwise from facing -Y
    gaps: Tensor  # (batch, 2, 3): how far the object passes the scan's box, in the scan's diagonals


class FrameFinder(nn.Module):
    def __init__(self, config: FrameFinderConfig) -> None:
        super().__init__()
        self.config = c = config
        self.patches, self.local = Patches(c.side, c.channels), convolutions(c.channels, 1)
        self.down = nn.Linear(8 * c.channels, c.width)
        self.cells = CellTransformer(c.side // 2, c.width, c.depth)
        self.head = mlp(c.width, 2 * c.width, HEADINGS + 6)

    def forward(self, points: Tensor, extent: Tensor) -> Guess:
        """`points` fill the cube of their own box, whose half sizes are `extent`."""
        cells = self.cells(self.down(fold(self.local(self.patches(points, extent)), 2)))
        output = self.head(cells.mean(dim=(1, 2, 3))).float()
        return Guess(output[:, :HEADINGS], 0.1 * output[:, HEADINGS:].view(-1, 2, 3))
