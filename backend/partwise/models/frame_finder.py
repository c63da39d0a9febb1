"""The network that tells, from a partial scan, which way the object faces and how far it reaches."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from ..core.options import FURNITURE, UP_AXES
from .layers import mlp
from .volumes import CellTransformer, Patches, convolutions, fold

HEADINGS = 72
QUANTILES = (0.5, 0.12, 0.88)  # of how far the object may pass the scan
VERDICTS = (*UP_AXES, "not furniture")  # which of the scan's axes is the piece's up, if it is a piece


@dataclass(frozen=True)
class FrameFinderConfig:
    side: int = 8
    channels: int = 48
    width: int = 128
    depth: int = 5
    categories: tuple[str, ...] = FURNITURE  # that it can be told


class Guess(NamedTuple):
    headings: Tensor  # (batch, HEADINGS) logits, anticlockwise from facing -Y
    gaps: Tensor  # (batch, QUANTILES, 2, 3): how far the object passes the scan's box, in its diagonals
    verdicts: Tensor  # (batch, VERDICTS) logits
    rough: Tensor  # (batch,) logits: whether the scan has points that are not the piece's


class FrameFinder(nn.Module):
    def __init__(self, config: FrameFinderConfig) -> None:
        super().__init__()
        self.config = c = config
        self.patches = Patches(c.side, c.channels, 4 + len(c.categories))
        self.local = convolutions(c.channels, 1)
        self.outputs = [HEADINGS, 6 * len(QUANTILES), len(VERDICTS), 1]
        self.down = nn.Linear(8 * c.channels, c.width)
        self.cells = CellTransformer(c.side // 2, c.width, c.depth)
        self.head = mlp(c.width, 2 * c.width, sum(self.outputs))

    def forward(self, points: Tensor, hints: Tensor) -> Guess:
        """`points` fill the cube of their own box. Each scan has a hint_row."""
        cells = self.cells(self.down(fold(self.local(self.patches(points, hints).cells), 2)))
        headings, gaps, verdicts, rough = (
            self.head(cells.mean(dim=(1, 2, 3))).float().split(self.outputs, dim=1)
        )
        return Guess(headings, 0.1 * gaps.unflatten(1, (-1, 2, 3)), verdicts, rough[:, 0])
