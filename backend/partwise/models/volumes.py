"""Feature volumes over the cube [-1, 1]^3, laid out as (batch, x, y, z, channels)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.arrays import Floats
from .layers import attentions, positions
from .tensors import take

PATCH = 4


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
    rest = take(along_y, y) + take(along_z, z) + volume * torch.arange(len(points), device=device)[:, None]
    outside = points.abs().amax(dim=-1) > 1  # these all go to one spare place
    half = torch.is_autocast_enabled(device.type)
    grid = points.new_zeros(len(points) * volume + 1, dtype=torch.bfloat16 if half else None)
    for across in (along_x, along_x.flip(0) + PATCH**3):
        grid.index_fill_(0, (take(across, x) + rest).masked_fill(outside, len(grid) - 1).flatten(), 1)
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


def neighbours(places: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """For places in [-1, 1]: the cell centre below each, and its share of the way to the next."""
    places = ((places + 1) * (length / 2) - 0.5).clamp(0, length - 1)
    below = places.long().clamp(max=length - 2)
    return below, places - below


class DenseVolume(NamedTuple):
    cells: Tensor

    def dense(self) -> Tensor:
        return self.cells

    def at(self, queries: Tensor) -> Tensor:
        return interpolate(self.cells, queries)

    def profiles(self, change: Callable[[Tensor], Tensor]) -> Tensor:
        """(batch, 3, side, channels): the changed cells, averaged over the two other axes."""
        cells = change(self.cells)
        columns = cells.sum(dim=3)
        sums = [columns.sum(dim=2), columns.sum(dim=1), cells.sum(dim=(1, 2))]
        return torch.stack(sums, dim=1) / cells.shape[1] ** 2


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

    def forward(self, points: Tensor, hints: Tensor) -> DenseVolume:
        embedded = self.embed(patch_occupancy(points, self.side))
        x, y, z = self.place
        place = (x[:, None, None] + y[:, None] + z).to(embedded.dtype)
        return DenseVolume(embedded + place + self.hints(hints)[:, None, None, None])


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
