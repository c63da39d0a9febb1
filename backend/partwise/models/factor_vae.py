"""The hierarchical VAE over canonical factors. Equation numbers are the paper's.

It reads points in the cube [-1, 1]^3 and predicts the whole shape's occupancy there. Its latent
variables lie along the three axes, so a hidden state is (batch, 3, positions, width).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.options import FURNITURE
from .layers import Gaussian, attentions, mlp, positions
from .pointnet import PointNet
from .sparse_volume import LocalPointNet, SparseVolume
from .tensors import take
from .volumes import DenseVolume, Patches, UNet, neighbours

Volume = DenseVolume | SparseVolume


@dataclass(frozen=True)
class FactorVaeConfig:
    side: int  # of the observed feature volume
    channels: int
    global_widths: tuple[int, ...]
    global_points: int  # how many of the points the global encoder reads
    patches: bool  # read a finer grid and its mirror image, in place of ConvONet's encoder
    unet_widths: tuple[int, ...]  # of the levels below the volume; none means no U-Net
    unet_depths: tuple[int, ...]
    levels: tuple[int, ...]  # latent positions along each axis, coarse to fine
    width: int
    attention: int  # layers at each level that let the axes agree
    global_latent: int
    local_latent: int
    factor_length: int
    rank: int
    factor_channels: int
    decoder_width: int
    decoder_blocks: int
    categories: tuple[str, ...] = ()  # that it can be told


PAPER = FactorVaeConfig(
    side=32, channels=32, global_widths=(64, 128, 512), global_points=2048, patches=False,
    unet_widths=(), unet_depths=(), levels=(2, 4, 8, 16, 32), width=256, attention=0,
    global_latent=64, local_latent=16, factor_length=32, rank=16, factor_channels=32,
    decoder_width=32, decoder_blocks=5,
)  # fmt: skip

PRODUCT = FactorVaeConfig(
    side=16, channels=32, global_widths=(64, 128), global_points=256, patches=True,
    unet_widths=(64, 192), unet_depths=(1, 3, 8), levels=(4, 16), width=128, attention=1,
    global_latent=16, local_latent=4, factor_length=64, rank=2, factor_channels=32,
    decoder_width=64, decoder_blocks=2, categories=FURNITURE,
)  # fmt: skip


class Encoding(NamedTuple):
    code: Tensor  # c of Eq. 1: (batch, width)
    volume: Volume  # F of Eq. 2


class Field(NamedTuple):
    """The completed feature volume of Eq. 7, kept as its two halves and never made dense."""

    factors: Tensor  # (batch, 3, length, rank, channels)
    observed: Volume

    def at(self, queries: Tensor) -> Tensor:
        return torch.cat([factor_features(self.factors, queries), self.observed.at(queries)], dim=-1)


class GridField:
    """Fields at the nodes of a regular grid, where interpolating is done axis by axis."""

    def __init__(self, fields: Sequence[Field], ticks: Tensor) -> None:
        factors = torch.cat([field.factors for field in fields]).transpose(0, 1)
        observed = torch.cat([field.observed.dense() for field in fields])
        self._rank, side = factors.shape[3], observed.shape[1]
        tables = _linear_weights(ticks, factors.shape[2], factors) @ factors.flatten(3)
        self._factors = tables.flatten(1, 2)  # by axis; then by shape and tick
        weights = _linear_weights(ticks, side, observed)
        columns = weights @ (weights @ observed.flatten(2)).view(-1, side, side * observed.shape[-1])
        self._columns = columns.view(-1, observed.shape[-1])  # by shape, x tick, y tick and z cell
        self._side, (self._below, share) = side, neighbours(ticks, side)
        self._share = share.to(columns.dtype)

    def at(self, shapes: Tensor, nodes: Tensor) -> Tensor:
        """(q, channels) of (q,) shapes at (3, q) indices of ticks."""
        ticks = len(self._below)
        steps = nodes + shapes * ticks
        x, y, z = (table.index_select(0, rows) for table, rows in zip(self._factors, steps, strict=True))
        rows = (steps[0] * ticks + nodes[1]) * self._side + take(self._below, nodes[2])
        below, above = self._columns.index_select(0, rows), self._columns.index_select(0, rows + 1)
        observed = below.lerp_(above, take(self._share, nodes[2])[:, None])
        return torch.cat([reduce(torch.add, x.mul_(y).mul_(z).chunk(self._rank, dim=1)), observed], dim=1)


def _linear_weights(places: Tensor, length: int, like: Tensor) -> Tensor:
    """(places, length): the matrix that interpolates."""
    below, share = neighbours(places, length)
    below, share = below + length * torch.arange(len(places), device=places.device), share.to(like.dtype)
    weights = like.new_zeros(len(places) * length)
    weights[below], weights[below + 1] = 1 - share, share
    return weights.view(-1, length)


def factor_features(factors: Tensor, queries: Tensor) -> Tensor:
    """Eq. 6 at (batch, q, 3). Interpolating each factor equals interpolating their product."""
    length = factors.shape[2]
    weights = _linear_weights(queries.transpose(1, 2).flatten(), length, factors)
    x, y, z = (weights.view(len(factors), 3, -1, length) @ factors.flatten(3)).unbind(1)
    return reduce(torch.add, (x * y * z).chunk(factors.shape[3], dim=-1))


class StochasticLayer(nn.Module):
    """Figure 3: a prior and a posterior for each position, whose sample is added to the state."""

    def __init__(self, width: int, latent: int) -> None:
        super().__init__()
        self.latent, self.norm = latent, nn.LayerNorm(width)
        self.prior, self.posterior = (mlp(width, width, 2 * latent), mlp(2 * width, width, 2 * latent))
        self.apply_sample = mlp(width + latent, width, width)

    def forward(self, state: Tensor, whole: Tensor | None, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the new state and the KL divergence, summed over the batch.

        The first len(whole) rows draw from the posterior, and the others from the prior.
        """
        context = self.norm(state)
        prior_output = self.prior(context)
        sample, divergence = Gaussian.split(prior_output).at(noise), state.new_zeros(()).float()
        if whole is not None:
            known = len(whole)
            shift = self.posterior(torch.cat([context[:known], whole], dim=-1))
            posterior = Gaussian.split(prior_output[:known] + shift)
            sample = torch.cat([posterior.sample(), sample[known:]])
            divergence = posterior.divergence(Gaussian.split(prior_output[:known])).sum()
        return state + self.apply_sample(torch.cat([context, sample], dim=-1)), divergence


class Level(nn.Module):
    """One factor of Eqs. 9 and 10: each position descends from the coarser one that covers it."""

    def __init__(self, config: FactorVaeConfig, length: int) -> None:
        super().__init__()
        width = config.width
        self.length, self.place = length, positions(3, length, width)
        self.observed, self.whole = nn.Linear(width, width), nn.Linear(width, width)
        self.mix = attentions(width, config.attention)
        self.stochastic = StochasticLayer(width, config.local_latent)

    def forward(
        self, state: Tensor, observed: Tensor, whole: Tensor | None, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        state = state.repeat_interleave(self.length // state.shape[2], dim=2)
        state = state + self.place + self.observed(self._pool(observed))
        state = self.mix(state.flatten(1, 2)).view_as(state)
        return self.stochastic(state, None if whole is None else self.whole(self._pool(whole)), noise)

    def _pool(self, profiles: Tensor) -> Tensor:
        return profiles.unflatten(2, (self.length, -1)).mean(dim=3)


class OccupancyDecoder(nn.Module):
    """Eq. 3, as in ConvONet: residual blocks, each of which is told the query's features."""

    def __init__(self, features: int, width: int, blocks: int) -> None:
        super().__init__()
        self.place, self.out = nn.Linear(3, width), nn.Linear(width, 1)
        self.tell = nn.ModuleList(nn.Linear(features, width) for _ in range(blocks))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))
            for _ in range(blocks)
        )

    def forward(self, queries: Tensor, features: Tensor) -> Tensor:
        state = self.place(queries)
        for tell, block in zip(self.tell, self.blocks, strict=True):
            state = state + tell(features)
            state = state + block(state)
        return self.out(functional.silu(state)).squeeze(-1).float()


class FactorVae(nn.Module):
    def __init__(self, config: FactorVaeConfig) -> None:
        super().__init__()
        self.config = c = config
        self.global_encoder = nn.Sequential(
            PointNet(c.global_widths, batch_norm=False), nn.Linear(c.global_widths[-1], c.width)
        )
        self.local_encoder = (
            Patches(c.side, c.channels, 4 + len(c.categories))
            if c.patches
            else LocalPointNet(c.side, c.channels)
        )
        self.unet = UNet(c.side, (c.channels, *c.unet_widths), c.unet_depths) if c.unet_widths else None
        self.observed_cells = nn.Sequential(nn.Linear(c.channels, c.channels), nn.SiLU())
        self.whole_cells = nn.Sequential(nn.Linear(c.channels, c.channels), nn.SiLU())
        self.profile = nn.Sequential(nn.Linear(c.channels, c.width), nn.LayerNorm(c.width))
        self.top = StochasticLayer(c.width, c.global_latent)
        self.levels = nn.ModuleList(Level(c, length) for length in c.levels)
        values = c.factor_length // c.levels[-1] * c.rank * c.factor_channels
        self.to_factors = nn.Sequential(
            attentions(c.width, c.attention), nn.LayerNorm(c.width), nn.Linear(c.width, values)
        )
        self.decoder = OccupancyDecoder(c.factor_channels + c.channels, c.decoder_width, c.decoder_blocks)

    def encode(self, points: Tensor, hints: Tensor) -> Encoding:
        """Eqs. 1 and 2, for shuffled points. Each shape has a hint_row."""
        code = self.global_encoder(points[:, : self.config.global_points])
        return Encoding(code, self.local_encoder(points, hints))

    def observe(self, points: Tensor, hints: Tensor) -> Encoding:
        code, volume = self.encode(points, hints)
        return Encoding(code, DenseVolume(self.unet(volume.dense())) if self.unet else volume)

    def noise_shapes(self) -> list[tuple[int, ...]]:
        """Of one shape's latent variables, layer by layer."""
        c = self.config
        return [(c.global_latent,), *((3, length, c.local_latent) for length in c.levels)]

    def field(
        self, observed: Encoding, noise: list[Tensor], whole: Encoding | None = None
    ) -> tuple[Field, Tensor]:
        """Runs the hierarchy. Zero noise follows the prior's means; `whole` brings the posterior.

        Also returns Eq. 15, summed over the batch.
        """
        seen = self.profile(observed.volume.profiles(self.observed_cells))
        told = whole and self.profile(whole.volume.profiles(self.whole_cells))
        state, divergence = self.top(observed.code, whole and whole.code, noise[0])
        state = state[:, None, None].expand(-1, 3, 1, -1)
        for level, level_noise in zip(self.levels, noise[1:], strict=True):
            state, more = level(state, seen, told, level_noise)
            divergence = divergence + more
        c = self.config
        factors = self.to_factors(state.flatten(1, 2))
        factors = factors.view(-1, 3, c.factor_length, c.rank, c.factor_channels)
        return Field(factors, observed.volume), divergence

    def occupancy(self, field: Field, queries: Tensor) -> Tensor:
        """(batch, q) logits."""
        return self.decoder(queries, field.at(queries))


def reconstruction_loss(logits: Tensor, occupancy: Tensor, queries: Tensor) -> Tensor:
    """Eq. 14, averaged over the queries that lie in the cube."""
    within = (queries.abs() < 1).all(dim=-1).float()
    total = functional.binary_cross_entropy_with_logits(logits, occupancy, within, reduction="sum")
    return total / within.sum()
