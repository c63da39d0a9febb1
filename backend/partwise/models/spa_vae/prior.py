"""A learned prior over the latent, in place of N(0, I), whose holes decode to broken furniture.

It is a flow: a velocity field that carries Gaussian noise to the latents of one category, as wished.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers import mlp, residuals
from .conditions import LENGTH_COUNT, OPEN, WHATEVER, Conditions, Vocabulary
from .config import SpaVaeConfig

Steer = Callable[[Tensor, float], Tensor]  # moves the flow's destination, given the time

_STEPS, _PLAIN_STEPS = 8, 24
_GUIDE = 128  # the width at which wishes and time reach each block
_UNWISHED, _VAGUE = 0.25, 0.15  # in training: the shares of pieces without wishes, and of blurred labels
# Lengths are told a little wrongly, and some far so: then a size that no piece has still finds the nearest.
_JITTER, _WILD_JITTER, _WILD = 0.012, 0.35, 0.08


class FlowPrior(nn.Module):
    """It knows only the category."""

    def __init__(self, config: SpaVaeConfig) -> None:
        super().__init__()
        latent, width = config.latent, config.width
        self.category, self.time = nn.Embedding(len(config.categories), 64), mlp(16, 64, 64)
        self.read = nn.Linear(latent + 64, width)
        self.blocks = residuals(width, config.prior_blocks, widening=1)
        self.write = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, latent))

    def embed(self, conditions: Conditions) -> Tensor:
        return conditions.lengths

    def think(self, state: Tensor, context: Tensor, wished: Tensor) -> Tensor:
        return self.blocks(state)

    def destination(self, codes: Tensor, times: Tensor, categories: Tensor, wished: Tensor) -> Tensor:
        """The expected latent at time 1, given a point on its way there from noise at time 0."""
        phases = times * (math.log(1.5) * torch.arange(8, device=times.device)).exp()
        context = self.time(torch.cat([phases.sin(), phases.cos()], dim=1)) + self.category(categories)
        state = self.think(self.read(torch.cat([codes, context], dim=1)), context, wished)
        # Near the end the answer is the point itself, so the network adds only a correction.
        return times * codes + (1 - times) * 4 * self.write(state).float()

    def losses(self, codes: Tensor, categories: Tensor, truth: Conditions) -> dict[str, Tensor]:
        times = torch.rand_like(codes[:, :1]) * 0.98
        underway = torch.lerp(torch.randn_like(codes), codes, times)
        found = self.destination(underway, times, categories, self.embed(truth))
        return {"flow": ((found - codes) / (1 - times)).square().mean()}

    def sample(
        self, codes: Tensor, categories: Tensor, conditions: Conditions, start: float = 0,
        steer: Steer | None = None,
    ) -> Tensor:  # fmt: skip
        """Carries `codes` from time `start`, at which they are pure noise if it is 0, to time 1.

        Plain steps cut the path's corners, which makes all pieces more alike. So each goes on with the
        change of velocity (Adams-Bashforth), unless steering makes that too rough to follow.
        """
        is_plain = steer or not isinstance(self, WishedPrior)  # a stored pack of 0.1 keeps its pieces
        steps = math.ceil((_PLAIN_STEPS if is_plain else _STEPS) * (1 - start))
        wished, before = self.embed(conditions), None
        for step in range(steps):
            time = start + (1 - start) * step / steps
            destination = self.destination(codes, torch.full_like(codes[:, :1], time), categories, wished)
            move = ((steer(destination, time) if steer else destination) - codes) / (steps - step)
            codes = codes + (move if is_plain or before is None else 1.5 * move - 0.5 * before)
            before = move
        return codes


class WishedPrior(FlowPrior):
    """It also follows wishes, and can tell which of them a latent meets."""

    def __init__(self, config: SpaVaeConfig) -> None:
        super().__init__(config)
        vocabulary = Vocabulary(config.wishes)
        self._table = len(vocabulary.words), vocabulary.size
        self.wishes = mlp(math.prod(self._table) + 8 * LENGTH_COUNT, 256, _GUIDE)
        self.mix = nn.Linear(64, _GUIDE)
        self.guides = nn.ModuleList(nn.Linear(_GUIDE, config.width) for _ in self.blocks)
        self.reader = mlp(config.latent, 256, 256, math.prod(self._table))
        self.vague: Tensor
        self.needed: Tensor
        for name, table in zip(("vague", "needed"), vocabulary.tables(), strict=True):
            self.register_buffer(name, table, persistent=False)

    def _one_hot(self, labels: Tensor) -> Tensor:
        return labels[..., None] == torch.arange(self._table[1], device=labels.device)

    def embed(self, conditions: Conditions) -> Tensor:
        labels, lengths = conditions
        logs = lengths.clamp(min=0.01).log()[..., None]
        phases = logs * torch.arange(1.0, 4, device=logs.device).exp2()
        sizes = torch.cat([torch.ones_like(logs), 2 * logs, phases.sin(), phases.cos()], dim=-1)
        given = self._one_hot(labels) * (labels != OPEN)[..., None]
        return self.wishes(
            torch.cat([2.0 * given.flatten(1), (sizes * (lengths > 0)[..., None]).flatten(1)], 1)
        )

    def think(self, state: Tensor, context: Tensor, wished: Tensor) -> Tensor:
        guidance = functional.silu(self.mix(context) + wished)
        for block, guide in zip(self.blocks, self.guides, strict=True):
            state = block(state.float() + guide(guidance))
        return state

    def label_logits(self, codes: Tensor) -> Tensor:
        """(batch, wishes, labels), where OPEN stands for a feature that the piece does not have."""
        return self.reader(codes).float().unflatten(1, self._table)

    def losses(self, codes: Tensor, categories: Tensor, truth: Conditions) -> dict[str, Tensor]:
        read = self.label_logits(codes + 0.05 * torch.randn_like(codes)).log_softmax(dim=-1)
        misread = -(read * self._one_hot(truth.labels)).sum(dim=-1).mean()
        return super().losses(codes, categories, self._some_of(truth)) | {"labels": 0.2 * misread}

    def _some_of(self, truth: Conditions) -> Conditions:
        """What a user might have asked for: each wish is dropped at random."""
        labels, lengths = truth
        one_hot, chance = self._one_hot(labels), torch.rand(labels.shape, device=labels.device)
        told = ((torch.rand_like(lengths[:, :1]) - _UNWISHED) / (1 - _UNWISHED)).clamp(min=0) ** 1.3
        blurred = (one_hot & self.vague).any(dim=-1) & (torch.rand_like(chance) < _VAGUE)
        kept = (chance < told) | (one_hot & self.needed).any(dim=-1)
        spread = _JITTER + _WILD_JITTER * (torch.rand_like(lengths) < _WILD)
        lengths = lengths * (spread * torch.randn_like(lengths)).exp()
        return Conditions(
            torch.where(kept, torch.where(blurred, WHATEVER, labels), OPEN),
            lengths * (torch.rand_like(lengths) < 0.8 * told),
        )
