"""TreeGAN's generator, which grows a point cloud from one root vector."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional


class TreeLayer(nn.Module):
    def __init__(self, ancestors: list[int], features: int, nodes: int, degree: int, support: int) -> None:
        super().__init__()
        width = ancestors[-1]
        self.degree = degree
        self.ancestors = nn.ModuleList(nn.Linear(a, features, bias=False) for a in ancestors)
        self.branch = nn.Parameter(torch.randn(nodes, width, degree * width) * (2 / width) ** 0.5)
        self.widen = nn.Linear(width, support * width, bias=False)
        self.narrow = nn.Linear(support * width, features)

    def forward(self, tree: list[Tensor]) -> Tensor:
        """From the (batch, nodes, features) of every level so far, to those of the next."""
        parents = tree[-1]
        children = torch.einsum("bni,nio->bno", parents, self.branch)
        children = functional.leaky_relu(children, 0.2).reshape(len(parents), -1, parents.shape[2])
        # The two linear maps of the loop term are merged first, which spares their wide middle.
        grown = functional.linear(children, self.narrow.weight @ self.widen.weight, self.narrow.bias)
        for level, inherit in zip(tree, self.ancestors, strict=True):
            grown = grown + inherit(level).repeat_interleave(grown.shape[1] // level.shape[1], dim=1)
        return grown


class TreeDecoder(nn.Module):
    def __init__(self, root: int, features: tuple[int, ...], degrees: tuple[int, ...], support: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        widths, nodes = [root], 1
        for width, degree in zip(features, degrees, strict=True):
            self.layers.append(TreeLayer(widths, width, nodes, degree, support))
            widths, nodes = [*widths, width], nodes * degree

    def forward(self, roots: Tensor) -> Tensor:
        """(batch, root) to (batch, points, 3)."""
        tree = [roots[:, None]]
        for layer in self.layers[:-1]:
            tree.append(functional.leaky_relu(layer(tree), 0.2))
        return self.layers[-1](tree)

    @torch.no_grad()
    def rescale(self, roots: Tensor, gains: Tensor) -> None:
        """Centres the points of these roots, and stretches them by (3,) gains."""
        last = cast(TreeLayer, self.layers[-1])
        last.narrow.bias.sub_(self(roots).mean(dim=(0, 1))).mul_(gains)
        for weight in (last.narrow.weight, *last.ancestors.parameters()):
            weight.mul_(gains[:, None])
