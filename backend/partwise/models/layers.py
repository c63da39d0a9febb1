"""Building blocks that several models share."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor

    @classmethod
    def split(cls, both: Tensor) -> "Gaussian":
        mean, log_variance = both.float().chunk(2, dim=-1)
        return cls(mean, log_variance.clamp(-14, 6))

    def at(self, noise: Tensor) -> Tensor:
        """The reparameterised sample for standard normal `noise`."""
        return self.mean + (self.log_variance / 2).exp() * noise

    def sample(self) -> Tensor:
        return self.at(torch.randn_like(self.mean))

    def divergence(self, other: "Gaussian | None" = None) -> Tensor:
        """KL(self || other) for each dimension; `other` defaults to the standard normal."""
        mean, log_variance = other or (torch.zeros_like(self.mean),) * 2
        ratio = self.log_variance - log_variance
        return (ratio.exp() - ratio - 1 + (self.mean - mean) ** 2 / log_variance.exp()) / 2


def mlp(*widths: int) -> nn.Sequential:
    layers = [m for pair in pairwise(widths) for m in (nn.Linear(*pair), nn.SiLU())]
    return nn.Sequential(*layers[:-1])


class Residual(nn.Module):
    def __init__(self, width: int, widening: int = 2) -> None:
        super().__init__()
        self.norm, self.mlp = nn.LayerNorm(width), mlp(width, widening * width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.mlp(self.norm(features))


def residuals(width: int, count: int, widening: int = 2) -> nn.Sequential:
    return nn.Sequential(*(Residual(width, widening) for _ in range(count)))


class Attention(nn.Module):
    """A transformer layer over (batch, tokens, width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.qkv = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.out, self.feed = nn.Linear(width, width), Residual(width)

    def forward(self, tokens: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm(tokens)).unflatten(-1, (3, -1, 32)).permute(2, 0, 3, 1, 4)
        # For so few tokens this trains several times faster on a CPU than torch's fused kernel.
        mixed = ((q @ k.mT * 32**-0.5).softmax(dim=-1) @ v).transpose(1, 2).flatten(2)
        return self.feed(tokens + self.out(mixed))


def attentions(width: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Attention(width) for _ in range(count)))


def positions(*shape: int) -> nn.Parameter:
    """A learned embedding of where a token or a cell lies."""
    return nn.Parameter(0.1 * torch.randn(shape))
