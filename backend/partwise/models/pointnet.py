"""PointNet, trained through only the points that win its max pool."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

_SLOPE = 0.2
_STATISTICS_POINTS = 64  # of each cloud: batch norm needs no more
_CHUNK = 2048  # points whose features fit the processor's cache

Affine = tuple[Tensor, Tensor]  # weight and bias


class PointNet(nn.Module):
    """(batch, n, 3) points to one feature vector: pointwise layers, then a max pool."""

    def __init__(self, widths: Sequence[int], batch_norm: bool) -> None:
        super().__init__()
        self.batch_norm, self.pointwise = batch_norm, nn.Sequential()
        for before, after in pairwise((3, *widths)):
            self.pointwise.append(nn.Linear(before, after))
            if batch_norm:
                self.pointwise.append(nn.BatchNorm1d(after))
            self.pointwise.append(nn.LeakyReLU(_SLOPE))

    def forward(self, points: Tensor) -> Tensor:
        if not self.training:
            return self.pointwise(points.flatten(0, 1)).unflatten(0, points.shape[:2]).amax(dim=1)
        *hidden, (weight, bias) = self.affine_layers(points)
        with torch.no_grad():
            chunks = points.split(max(_CHUNK // points.shape[1], 1))
            winners = torch.cat([(weight @ features(hidden, c).mT).max(dim=2).indices for c in chunks])
        best = features(hidden, points.take_along_dim(winners[..., None], dim=1))  # one for each channel
        return functional.leaky_relu((best * weight).sum(dim=2) + bias, _SLOPE)

    def affine_layers(self, points: Tensor) -> list[Affine]:
        """Each linear layer with its batch norm folded in, whose statistics come from these points."""
        sample = points[:, :: max(points.shape[1] // _STATISTICS_POINTS, 1)].flatten(0, 1)
        layers: list[Affine] = []
        for module in self.pointwise:
            if isinstance(module, nn.Linear):
                layers.append((module.weight, module.bias))
            elif isinstance(module, nn.BatchNorm1d):
                mean = sample.float().mean(dim=0)
                scale = module.weight * ((sample - mean).square().mean(dim=0) + module.eps).rsqrt()
                weight, bias = layers.pop()
                layers.append((weight * scale[:, None], (bias - mean) * scale + module.bias))
            if self.batch_norm:
                sample = module(sample)
        return layers


def features(layers: Sequence[Affine], points: Tensor) -> Tensor:
    for weight, bias in layers:
        points = functional.leaky_relu_(functional.linear(points, weight, bias), _SLOPE)
    return points
