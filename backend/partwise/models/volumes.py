"""Feature volumes over the cube [-1, 1]^3, laid out as (batch, x, y, z, channels)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..arrays import Floats
from .layers import Residual, attentions, positions

PATCH = 4


def cell_numbers(points: Tensor, side: int) -> Tensor:
    """(batch, n): the cell of each point in a flattened grid."""
    x, y, z = ((points + 1) * (side / 2)).long().clamp(0, side - 1).unbind(-1)
    return (x * side + y) * side + z


def patch_occupancy(points: Tensor, side: int) -> Tensor:
    """(batch, side, side, side, 2 * PATCH^3): which finer cells hold a point, or its mirror image."""
    fine = side * PATCH
    device = points.device
    # Looking up each axis's share of the flat index is much faster than dividing for every point.
    coarse, within = (torch.arange(fine, device=device) // PATCH, torch.arange(fine, device=device) % PATCH)
    channels = 2 * PATCH**3
    along_x, along_y, along_z = (coarse * side**n * channels + within * PATCH**n for n in (2, 1, 0))
    x, y, z = ((points + 1) * (fine / 2)).clamp(0, fine - 1).long().unbind(-1)
    volume = side**3 * channels
    rest = along_y.take(y) + along_z.take(z) + volume * torch.arange(len(points), device=device)[:, None]
    outside = points.abs().amax(dim=-1) > 1  # these all go to one spare place
    half = torch.is_autocast_enabled(device.type)
    grid = points.new_zeros(len(points) * volume + 1, dtype=torch.bfloat16 if half else None)
    for across in (along_x, along_x.flip(0) + PATCH**3):
        grid.index_fill_(0, (across.take(x) + rest).masked_fill(outside, len(grid) - 1).flatten(), 1)
    return grid[:-1].view(-1, side, side, side, channels)


def fold(volume: Tensor, by: int) -> Tensor:
    """Moves each block of by^3 cells into the channels of one."""
    batch, side = len(volume), volume.shape[1] // by
    blocks = volume.reshape(batch, side, by, side, by, side, -1).permute(0, 1, 3, 5, 2, 4, 6)
    return blocks.reshape(batch, side, side, side, -1)


def unfold(volume: Tensor, by: int) -> Tensor:
    batch, side = volume.shape[:2]
    blocks = volume.reshape(batch, side, side, side, by, by, -1).permute(0, 1, 4, 2, 5, 3, 6)
    return blocks.reshape(batch, side * by, side * by, side * by, -1)


def interpolate(volume: Tensor, queries: Tensor) -> Tensor:
    """(batch, q, channels): trilinear features at (batch, q, 3)."""
    grid = queries.flip(-1)[:, :, None, None]
    planar = volume.float().movedim(-1, 1)
    values = functional.grid_sample(planar, grid, padding_mode="border", align_corners=False)
    return values.flatten(2).to(volume.dtype).mT.contiguous()


def hint_row(extent: Floats, category: str, categories: Sequence[str], rough: bool = False) -> list[float]:
    """What a cube of points does not show: the half sizes it stands for, and what else is known."""
    return [*extent, *(category == known for known in categories), rough]


class Patches(nn.Module):
    """Embeds blocks of a fine occupancy grid, and of its mirror image, as coarse cells."""

    def __init__(self, side: int, channels: int, hints: int) -> None:
        super().__init__()
        self.side = side
        self.embed, self.hints = nn.Linear(2 * PATCH**3, channels), nn.Linear(hints, channels)
        self.place = positions(3, side, channels)

    def forward(self, points: Tensor, hints: Tensor) -> Tensor:
        embedded = self.embed(patch_occupancy(points, self.side))
        x, y, z = self.place
        place = (x[:, None, None] + y[:, None] + z).to(embedded.dtype)
        return embedded + place + self.hints(hints)[:, None, None, None]


class LocalPointNet(nn.Module):
    """ConvONet's encoder: residual blocks with a max pool in each cell, averaged into a volume."""

    def __init__(self, side: int, channels: int, blocks: int = 5) -> None:
        super().__init__()
        self.side, self.embed = side, nn.Linear(3, 2 * channels)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * channels, channels), Residual(channels, 1)) for _ in range(blocks)
        )

    def forward(self, points: Tensor, hints: Tensor) -> Tensor:
        features = self.blocks[0](self.embed(points))
        cells = cell_numbers(points, self.side)[..., None].expand_as(features)
        for block in self.blocks[1:]:
            pooled = self._pool(features, cells, "amax").gather(1, cells)
            features = block(torch.cat([features, pooled], dim=-1))
        return self._pool(features, cells, "mean").unflatten(1, (self.side,) * 3)

    def _pool(self, features: Tensor, cells: Tensor, how: str) -> Tensor:
        empty = features.new_zeros(len(features), self.side**3, features.shape[-1])
        return empty.scatter_reduce(1, cells, features, how, include_self=False)


class Convolution(nn.Module):
    """A residual 3 x 3 x 3 block. The kernel is stored as a matrix, which Muon can train."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.kernel, self.mix = nn.Linear(27 * channels, channels), nn.Linear(channels, channels)

    def forward(self, volume: Tensor) -> Tensor:
        weight = self.kernel.weight.unflatten(1, (3, 3, 3, -1)).movedim(-1, 1)
        spread = functional.conv3d(volume.movedim(-1, 1), weight, self.kernel.bias, padding=1)
        return volume + self.mix(functional.silu(spread.movedim(1, -1)))


def convolutions(channels: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Convolution(channels) for _ in range(count)))


class UNet(nn.Module):
    """Spreads evidence through a volume. Its coarsest level is a transformer, and sees it all."""

    def __init__(self, side: int, widths: tuple[int, ...], depths: tuple[int, ...]) -> None:
        super().__init__()
        width, inner_width = widths[:2]
        self.before, self.after = convolutions(width, depths[0]), convolutions(width, depths[0])
        self.down, self.up = nn.Linear(8 * width, inner_width), nn.Linear(inner_width, 8 * width)
        self.inner = (
            UNet(side // 2, widths[1:], depths[1:])
            if len(widths) > 2
            else CellTransformer(side // 2, inner_width, depths[1])
        )

    def forward(self, volume: Tensor) -> Tensor:
        volume = self.before(volume)
        coarse = self.inner(self.down(fold(volume, 2)))
        return self.after(volume + unfold(self.up(coarse), 2))


class CellTransformer(nn.Module):
    def __init__(self, side: int, width: int, depth: int) -> None:
        super().__init__()
        self.place, self.layers = positions(side**3, width), attentions(width, depth)
        self.norm = nn.LayerNorm(width)

    def forward(self, volume: Tensor) -> Tensor:
        return self.norm(self.layers(volume.flatten(1, 3) + self.place)).view(volume.shape)
