"""The network that finds the furniture in a scan, which is in metres with Z about up.

Each cell of the scan gets a label and votes for its piece's centre. A seed cell proposes the piece of
the cells that vote as it does, and a second stage judges each proposal as a whole.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.arrays import Floats
from ..core.options import FURNITURE
from ..geometry.headings import HARMONICS
from ..geometry.voxels import Voxels, voxelize
from .layers import mlp
from .sparse_unet import SparseUNet, padded

SURFACES = ("floor", "wall", "other", "furniture")
LABELS = (*SURFACES[:-1], *FURNITURE)
_TRAITS = 8


@dataclass(frozen=True)
class PieceFinderConfig:
    cell: float = 0.08
    widths: tuple[int, ...] = (32, 64, 96, 128)
    down: tuple[int, ...] = (1, 2, 2, 3)
    up: tuple[int, ...] = (1, 2, 2)
    width: int = 64


class Cells(NamedTuple):
    """All are (cells, ...)."""

    centres: Tensor
    features: Tensor
    surfaces: Tensor  # (8, SURFACES) logits, of each eighth
    labels: Tensor  # logits of LABELS
    votes: Tensor  # (3,) the centre of its piece
    traits: Tensor  # which tell apart pieces that have one centre
    sharpness: Tensor  # (2,) how closely others must agree with its vote, across and up
    floor: Tensor  # the floor's height under it

    def part(self, rows: Tensor) -> "Cells":
        return Cells(*(values.index_select(0, rows.flatten()).unflatten(0, rows.shape) for values in self))


class Verdicts(NamedTuple):
    """All are (proposals, ...)."""

    quality: Tensor  # a logit: that the proposal is one piece, and all that was scanned of it
    whole: Tensor  # a logit: that the scan's edge does not cut the piece
    kinds: Tensor  # logits of FURNITURE
    headings: Tensor  # (HARMONICS, 2) cosines and sines


class PieceFinder(nn.Module):
    def __init__(self, config: PieceFinderConfig) -> None:
        super().__init__()
        self.config = c = config
        self.stem = mlp(8 * 4, c.width, c.widths[0])
        self.unet = SparseUNet(c.widths, c.down, c.up)
        self.fine, self.coarse = nn.Linear(c.widths[0], c.width), nn.Linear(c.widths[1], c.width)
        self.norm = nn.LayerNorm(c.width)
        self._per_cell = [8 * len(SURFACES), len(LABELS), 3, _TRAITS, 2, 1]
        self.head = nn.Sequential(
            nn.Linear(c.width, c.width), nn.ReLU(), nn.Linear(c.width, sum(self._per_cell))
        )
        self.judge = mlp(2 * c.width + 9, 192, 192, 2 + len(FURNITURE) + 2 * len(HARMONICS))

    def grid(self, clouds: Sequence[Floats]) -> tuple[Voxels, dict[str, np.ndarray]]:
        """The clouds' cells, and what the network reads of them."""
        voxels = voxelize(clouds, self.config.cell, len(self.config.widths))
        tables = padded(voxels.eighths.reshape(len(voxels.centres), -1), voxels.levels)
        return voxels, tables | {"centres": voxels.centres.astype(np.float32)}

    def forward(self, grid: Mapping[str, Tensor]) -> Cells:
        fine, coarse, *_ = self.unet(self.stem(grid["features"]), grid)
        features = self.norm(self.fine(fine) + self.coarse(coarse).index_select(0, grid["slots 0"] // 8))
        centres = grid["centres"]
        features, answers = features[: len(centres)], self.head(features)[: len(centres)]
        surfaces, labels, offsets, traits, sharpness, drop = answers.float().split(self._per_cell, dim=1)
        return Cells(
            centres, features.float(), surfaces.unflatten(1, (8, -1)), labels, centres + offsets, traits,
            (sharpness.clamp(-3, 3) + 1.5).exp(), centres[:, 2] - drop[:, 0],
        )  # fmt: skip

    def verdicts(self, cells: Cells, masks: Tensor) -> Verdicts:
        """`masks` are (proposals, cells) chances. Like `proposals`, it also takes a batch of scans."""
        with torch.autocast(masks.device.type, enabled=False):
            own, unsure = masks * (masks > 0.5) + 1e-6, masks * (1 - masks)
            sizes, doubt = own.sum(dim=-1, keepdim=True), unsure.sum(dim=-1, keepdim=True)
            middle = cells.centres.mean(dim=-2, keepdim=True)
            places = torch.cat([cells.centres - middle, cells.votes.detach() - middle], dim=-1)
            means, squares = own @ places / sizes, own @ places**2 / sizes
            spreads = (squares - means**2).clamp(min=1e-4).sqrt()
            pooled = own @ cells.features / sizes, unsure @ cells.features / (doubt + 1)
            lopsided = (means[..., :2] - means[..., 3:5]).norm(dim=-1, keepdim=True)
            facts = 3 * spreads, sizes.log() / 3, (4 * doubt / (sizes + 1)).clamp(max=4), 3 * lopsided
            quality, whole, kinds, headings = self.judge(torch.cat([*pooled, *facts], dim=-1)).split(
                [1, 1, len(FURNITURE), 2 * len(HARMONICS)], dim=-1
            )
        return Verdicts(quality[..., 0], whole[..., 0], kinds, headings.unflatten(-1, (-1, 2)))


def furniture_logits(cells: Cells) -> Tensor:
    others = len(LABELS) - len(FURNITURE)
    return cells.labels[..., others:].logsumexp(dim=-1) - cells.labels[..., :others].logsumexp(dim=-1)


def proposals(cells: Cells, seeds: Tensor) -> Tensor:
    """(seeds, cells): the chance that the cell is furniture, and of one piece with the seed."""
    with torch.autocast(seeds.device.type, enabled=False):
        places = torch.cat([cells.votes - cells.centres.mean(dim=-2, keepdim=True), cells.traits], dim=-1)
        own, sharpness = (each.take_along_dim(seeds[..., None], dim=-2) for each in (places, cells.sharpness))
        weights = (
            functional.pad(torch.cat([sharpness[..., :1], sharpness], dim=-1), (0, _TRAITS), value=1) ** 2
        )
        squares = (
            weights @ (places**2).mT - 2 * (weights * own) @ places.mT + (weights * own**2).sum(-1, True)
        )
        alike = torch.sigmoid(6 - 3 * (squares.clamp(min=0) + 0.01).sqrt())
        return alike * torch.sigmoid(furniture_logits(cells))[..., None, :]
