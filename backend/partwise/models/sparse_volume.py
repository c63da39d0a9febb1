"""ConvONet's encoder. A cloud fills few cells of its volume, and only those are stored."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .layers import Residual
from .tensors import take
from .volumes import neighbours


class SparseVolume(NamedTuple):
    """Answers as a DenseVolume does."""

    features: Tensor  # (1 + filled cells, channels); the first row is zero, for all empty cells
    rows: Tensor  # (batch, x, y, z)

    def dense(self) -> Tensor:
        return self.features[self.rows]

    def at(self, queries: Tensor) -> Tensor:
        batch, side = self.rows.shape[:2]
        below, share = neighbours(queries, side)
        corners = flat_cells(torch.ones(2, 2, 2, device=queries.device).nonzero()[None], side)
        rows = take(self.rows, flat_cells(below, side)[..., None] + corners).flatten()
        x, y, z = torch.stack([1 - share, share], dim=-1).unbind(-2)
        weights = (x[..., None, None] * y[..., None, :, None] * z[..., None, None, :]).flatten()
        (filled,) = rows.nonzero().T
        terms = self.features.index_select(0, rows[filled]) * weights[filled, None]
        sums = terms.new_zeros(len(rows) // 8, terms.shape[1]).index_add(0, filled // 8, terms)
        return sums.unflatten(0, (batch, -1))

    def profiles(self, change: Callable[[Tensor], Tensor]) -> Tensor:
        batch, side = self.rows.shape[:2]
        changed = change(self.features).float()
        empty, filled = changed[0], changed[1:] - changed[0]
        shape, *places = self.rows.nonzero().T
        zeros = filled.new_zeros(batch * side, len(empty))
        sums = [zeros.index_add(0, shape * side + place, filled).view(batch, side, -1) for place in places]
        return empty + torch.stack(sums, dim=1) / side**2


def flat_cells(cells: Tensor, side: int) -> Tensor:
    """(batch, n): where (batch, n, 3) cells lie in a flattened batch of grids."""
    x, y, z = cells.unbind(-1)
    return ((torch.arange(len(cells), device=cells.device)[:, None] * side + x) * side + y) * side + z


class LocalPointNet(nn.Module):
    """Residual blocks with a max pool in each cell, averaged into a volume."""

    def __init__(self, side: int, channels: int, blocks: int = 5) -> None:
        super().__init__()
        self.side, self.embed = side, nn.Linear(3, 2 * channels)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * channels, channels), Residual(channels, 1)) for _ in range(blocks)
        )

    def forward(self, points: Tensor, hints: Tensor) -> SparseVolume:
        cells, members = self.cells(points).unique(return_inverse=True)
        rows = cells.new_zeros(len(points) * self.side**3)
        rows[cells] = torch.arange(1, len(cells) + 1, device=cells.device)
        features = self.pooled(points, members + 1, len(cells) + 1)
        return SparseVolume(features, rows.view(-1, *(self.side,) * 3))

    def cells(self, points: Tensor) -> Tensor:
        return flat_cells(
            ((points + 1) * (self.side / 2)).long().clamp(0, self.side - 1), self.side
        ).flatten()

    def pooled(self, points: Tensor, rows: Tensor, count: int) -> Tensor:
        """(count, channels), when each of the points belongs to one of so many rows."""
        features = self.blocks[0](self.embed(points.flatten(0, 1)))
        zeros, spread = features.new_zeros(count, features.shape[1]), rows[:, None].expand_as(features)
        for block in self.blocks[1:]:
            highest = zeros.scatter_reduce(0, spread, features, "amax", include_self=False)
            features = block(torch.cat([features, highest.index_select(0, rows)], dim=-1))
        return zeros.index_add(0, rows, features) / rows.bincount(minlength=count).clamp(min=1)[:, None]
