"""A learned prior over the latent, in place of N(0, I), whose holes decode to broken furniture.

It is a flow: a velocity field that carries Gaussian noise to the latents of one category.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..layers import mlp, residuals

Steer = Callable[[Tensor, float], Tensor]  # moves the flow's destination, given the time

_STEPS = 24


class FlowPrior(nn.Module):
    def __init__(self, latent: int, categories: int, width: int, blocks: int) -> None:
        super().__init__()
        self.category, self.time = nn.Embedding(categories, 64), mlp(16, 64, 64)
        self.read = nn.Linear(latent + 64, width)
        self.blocks = residuals(width, blocks, widening=1)
        self.write = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, latent))

    def destination(self, codes: Tensor, times: Tensor, categories: Tensor) -> Tensor:
        """The expected latent at time 1, given a point on its way there from noise at time 0."""
        phases = times * 1.5 ** torch.arange(8, device=times.device)
        context = self.time(torch.cat([phases.sin(), phases.cos()], dim=1)) + self.category(categories)
        state = self.read(torch.cat([codes, context], dim=1))
        # Near the end the answer is the point itself, so the network adds only a correction.
        return times * codes + (1 - times) * 4 * self.write(self.blocks(state)).float()

    def loss(self, codes: Tensor, categories: Tensor) -> Tensor:
        times = torch.rand_like(codes[:, :1]) * 0.98
        underway = torch.lerp(torch.randn_like(codes), codes, times)
        return ((self.destination(underway, times, categories) - codes) / (1 - times)).square().mean()

    def sample(
        self, codes: Tensor, categories: Tensor, start: float = 0, steer: Steer | None = None
    ) -> Tensor:
        """Carries `codes` from time `start`, at which they are pure noise if it is 0, to time 1."""
        steps = math.ceil(_STEPS * (1 - start))
        for step in range(steps):
            time = start + (1 - start) * step / steps
            destination = self.destination(codes, torch.full_like(codes[:, :1], time), categories)
            codes = torch.lerp(codes, steer(destination, time) if steer else destination, 1 / (steps - step))
        return codes
