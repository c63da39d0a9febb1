"""Figure 2: encoders, the global latent, and the decoders of poses, primitives and points."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.superquadric import BEND, EXPONENTS, SHAPE_LENGTH, SIZE, TAPER
from ...core.wishes import NO_WISHES, Wishes
from ..layers import Gaussian, residuals
from ..pointnet import PointNet
from ..tensors import to_tensor
from .conditions import Conditions, lengths
from .config import SpaVaeConfig
from .primitives import deform, rotation_matrices
from .prior import FlowPrior, Steer, WishedPrior
from .slots import Layout, Slots
from .tree import TreeDecoder

ENCODED_POINTS = 256  # of a cloud, that the paper configuration reads


class Decoded(NamedTuple):
    slots: Slots
    shape_codes: Tensor  # z_s: (batch, shapes, shape_latent)
    assignment_logits: Tensor  # (batch, poses, shapes)
    presence_logits: Tensor  # (batch, poses, 2)


class PointEncoder(nn.Module):
    def __init__(self, config: SpaVaeConfig) -> None:
        super().__init__()
        self.pool = PointNet(config.encoder_widths, batch_norm=True)
        self.head = nn.Sequential(
            nn.Linear(config.encoder_widths[-1], 256), nn.LeakyReLU(0.2), nn.Linear(256, 2 * config.latent)
        )

    def forward(self, points: Tensor) -> Gaussian:
        return Gaussian.split(self.head(self.pool(points)))


class PartEncoder(nn.Module):
    """A second way into the same latent, exact and cheap, for pieces whose parts are known."""

    def __init__(self, config: SpaVaeConfig, poses: int) -> None:
        super().__init__()
        width = config.width
        self.layers = nn.Sequential(
            nn.Linear(poses * (SHAPE_LENGTH + 14), width),
            residuals(width, config.part_encoder_blocks, widening=1),
            nn.LayerNorm(width),
            nn.Linear(width, 2 * config.latent),
        )

    def forward(self, slots: Slots) -> Gaussian:
        shapes = slots.posed_shapes()
        features = [
            shapes[..., SIZE].log() + 2.5,
            2 * shapes[..., EXPONENTS],
            6 * shapes[..., TAPER.start :],
            slots.rotations.flatten(2),
            4 * slots.translations,
            slots.presence,
        ]
        return Gaussian.split(self.layers((torch.cat(features, -1) * slots.presence[..., :1]).flatten(1)))


class PartDecoder(nn.Module):
    def __init__(self, config: SpaVaeConfig, layout: Layout) -> None:
        super().__init__()
        self.config = c = config
        self.allowed: Tensor
        self.places: Tensor  # the same as numbers, which a GPU uses without waiting for the host
        self.register_buffer("allowed", torch.from_numpy(layout.allowed), persistent=False)
        self.register_buffer("places", self.allowed.flatten().nonzero()[:, 0], persistent=False)
        poses, shapes = layout.allowed.shape
        width = c.width or c.latent
        self.trunk = nn.Sequential()
        if c.furniture:
            self.trunk.extend([nn.Linear(c.latent, width), residuals(width, c.decoder_blocks, 1)])
        self.shape_codes = nn.Linear(width, shapes * c.shape_latent)  # F_s
        self.pose_codes = nn.Linear(width, poses * c.pose_latent)  # F_tau
        self.assign = nn.Linear(width, int(layout.allowed.sum()))  # Delta
        self.primitive, self.pose = (nn.Linear(c.shape_latent, SHAPE_LENGTH), nn.Linear(c.pose_latent, 9))

    def forward(self, codes: Tensor) -> Decoded:
        c, state = self.config, self.trunk(codes)
        shape_codes = self.shape_codes(state).unflatten(1, (-1, c.shape_latent))
        pose_codes = self.pose_codes(state).unflatten(1, (-1, c.pose_latent))
        logits = state.new_full((len(codes), self.allowed.numel()), -1e4)
        logits = logits.index_copy(1, self.places, self.assign(state)).unflatten(1, self.allowed.shape)
        return self.from_part_codes(shape_codes, pose_codes, logits)

    def from_part_codes(self, shape_codes: Tensor, pose_codes: Tensor, logits: Tensor) -> Decoded:
        c = self.config
        translations, quaternions, presence = self.pose(pose_codes).split([3, 4, 2], dim=-1)
        presence = (
            8 * presence
            if c.furniture
            else (20 - 40.0 * torch.arange(2, device=presence.device)).expand_as(presence)
        )
        slots = Slots(
            self._bounded(self.primitive(shape_codes)),
            rotation_matrices(torch.cat([quaternions[..., :1] + 1, quaternions[..., 1:]], dim=-1)),
            c.reach * torch.tanh(translations / (4 * c.reach)),
            self._assignment(logits),
            presence.sigmoid(),
        )
        return Decoded(slots, shape_codes, logits, presence)

    def _bounded(self, raw: Tensor) -> Tensor:
        c = self.config

        def within(values: Tensor, low: float, high: float) -> Tensor:
            return low * (math.log(high / low) * values.sigmoid()).exp()

        size, exponents = (
            within(raw[..., SIZE] / 2, *c.size_range),
            within(raw[..., EXPONENTS], *c.exponent_range),
        )
        taper, bend = (c.max_taper * (raw[..., TAPER] / 2).tanh(), c.max_bend * (raw[..., BEND:] / 2).tanh())
        return torch.cat([size, exponents, taper, bend], dim=-1)

    def _assignment(self, logits: Tensor) -> Tensor:
        """Hard as in Eq. 5. In training it has Gumbel noise, and the gradient of Eq. 6."""
        if self.training:
            return functional.gumbel_softmax(logits, self.config.temperature, hard=True)
        return torch.zeros_like(logits).scatter_(-1, logits.argmax(dim=-1, keepdim=True), 1)


class SpaVae(nn.Module):
    def __init__(self, config: SpaVaeConfig) -> None:
        super().__init__()
        self.config = c = config
        self.layout = Layout(c)
        poses, shapes = self.layout.allowed.shape
        self.encoder, self.decoder = PointEncoder(c), PartDecoder(c, self.layout)
        self.point_decoders = nn.ModuleList(
            TreeDecoder(c.shape_latent, c.tree_features, c.tree_degrees, c.tree_support)
            for _ in range(1 if c.furniture else shapes)
        )
        if c.furniture:
            self.part_encoder = PartEncoder(c, poses)
            self.prior = WishedPrior(c) if c.wishes else FlowPrior(c)

    def sample_codes(
        self, noise: Tensor, categories: list[str], start: float = 0, steer: Steer | None = None,
        wishes: Wishes = NO_WISHES,
    ) -> Tensor:  # fmt: skip
        """A latent of each category, from (batch, latent) standard normal noise. See FlowPrior."""
        if not self.config.furniture:
            return noise
        numbers = [self.config.categories.index(category) for category in categories]
        wishes = wishes if self.config.follows_wishes else NO_WISHES
        rows = self.layout.vocabulary.labels(wishes), lengths(wishes)
        conditions = Conditions(*(to_tensor(row, self)[None] for row in rows))
        return self.prior.sample(noise, torch.tensor(numbers, device=noise.device), conditions, start, steer)

    def shape_points(self, decoded: Decoded) -> Tensor:
        """The candidate clouds of Eq. 4: (batch, shapes, n, 3) in canonical coordinates."""
        codes, shapes = decoded.shape_codes, decoded.slots.shapes
        if not self.config.furniture:
            clouds = [decode(codes[:, index]) for index, decode in enumerate(self.point_decoders)]
            return 0.1 * torch.stack(clouds, dim=1)
        unit = self.point_decoders[0](codes.flatten(0, 1)).unflatten(0, codes.shape[:2])
        return deform(shapes, 1.1 * unit.tanh() * shapes[:, :, None, SIZE])
