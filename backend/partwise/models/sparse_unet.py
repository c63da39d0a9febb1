"""A U-Net over the occupied cells of a grid alone (Graham et al. 2018), in plain torch."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.voxels import Level

_CHUNK = 2**19  # gathered values that fit the processor's cache
_ROWS = 64  # every count of rows is a multiple of this


def padded(features: np.ndarray, levels: Sequence[Level]) -> dict[str, np.ndarray]:
    """With blank cells, up to one of a few counts: the processor's library compiles a kernel for each."""
    counts = [_round_count(len(level.slots) + 1) for level in levels]
    tables = {"features": np.pad(features, ((0, counts[0] - len(features)), (0, 0)))}
    for number, ((neighbours, slots), parents) in enumerate(zip(levels, [*counts[1:], 1], strict=True)):
        blank = 0, counts[number] - len(slots)
        # The first blank cell stands in for every missing neighbour.
        tables[f"neighbours {number}"] = np.pad(neighbours, (blank, (0, 0)), constant_values=len(slots))
        tables[f"slots {number}"] = np.pad(slots.astype(np.int64), blank, constant_values=8 * parents - 1)
    return tables


def _round_count(count: int) -> int:
    step = max(2 ** (count.bit_length() - 4), _ROWS)
    return -(-count // step) * step


def _gathered(features: Tensor, neighbours: Tensor) -> Iterator[Tensor]:
    """(cells, 27 * channels), for one range of cells after another."""
    features = features.index_fill(0, neighbours[-1, :1].long(), 0)
    rows = _CHUNK // (27 * features.shape[1]) // _ROWS * _ROWS if features.is_cpu else len(features)
    for chunk in neighbours.split(max(rows, _ROWS)):
        yield features.index_select(0, chunk.flatten()).view(len(chunk), -1)


class _Convolution(torch.autograd.Function):
    """Cells are each other's neighbours, so the gradient is a gather too, and needs no slow scatter."""

    @staticmethod
    def forward(context: Any, features: Tensor, weight: Tensor, neighbours: Tensor) -> Tensor:
        context.save_for_backward(features, weight, neighbours)
        return torch.cat([chunk @ weight for chunk in _gathered(features, neighbours)])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        features, weight, neighbours = context.saved_tensors
        width = features.shape[1]
        reverse = weight.view(27, width, -1).flip(0).mT.reshape(-1, width)
        to_features, to_weight, done = [], torch.zeros(width, len(reverse), device=weight.device), 0
        for chunk in _gathered(gradient, neighbours):
            own = features[done : done + len(chunk)]
            to_features.append(chunk @ reverse)
            to_weight += own.T @ chunk
            done += len(chunk)
        to_weight = to_weight.view(width, 27, -1).flip(1).transpose(0, 1).reshape(weight.shape)
        return torch.cat(to_features), to_weight.to(weight.dtype), None


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.mix = nn.LayerNorm(width), nn.Linear(width, width)
        self.weight = nn.Parameter(torch.randn(27 * width, width) / (10 * width) ** 0.5)

    def forward(self, features: Tensor, neighbours: Tensor) -> Tensor:
        normed = self.norm(features).to(features.dtype)
        around = _Convolution.apply(normed, self.weight.to(features.dtype), neighbours)
        return features + self.mix(functional.relu(around))


class SparseUNet(nn.Module):
    def __init__(self, widths: Sequence[int], down: Sequence[int], up: Sequence[int]) -> None:
        """`down` and `up` count the blocks at each level; the coarsest has none on the way up."""
        super().__init__()

        def blocks(counts: Sequence[int]) -> nn.ModuleList:
            levels = zip(widths, counts, strict=False)
            return nn.ModuleList(nn.ModuleList(_Block(w) for _ in range(count)) for w, count in levels)

        self.down, self.up = blocks(down), blocks(up)
        self.merge = nn.ModuleList(nn.Linear(8 * fine, coarse) for fine, coarse in pairwise(widths))
        self.split = nn.ModuleList(nn.Linear(coarse, 8 * fine) for fine, coarse in pairwise(widths))

    def forward(self, features: Tensor, tables: Mapping[str, Tensor], level: int = 0) -> list[Tensor]:
        """Each level's features, the finest first. `tables` are as `padded` gives them."""
        neighbours, slots = tables[f"neighbours {level}"], tables[f"slots {level}"]
        for block in self.down.get_submodule(str(level)).children():
            features = block(features, neighbours)
        if level + 1 == len(self.down):
            return [features]
        parents = len(tables[f"slots {level + 1}"])
        eighths = features.new_zeros(8 * parents, features.shape[1]).index_copy(0, slots, features)
        coarser = self(self.merge[level](eighths.view(parents, -1)), tables, level + 1)
        features = features + self.split[level](coarser[0]).view(8 * parents, -1).index_select(0, slots)
        for block in self.up.get_submodule(str(level)).children():
            features = block(features, neighbours)
        return [features, *coarser]
