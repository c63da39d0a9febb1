"""The same models and losses, computed the plain way: the yardstick for the training step's speed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch
from partwise.models import factor_vae
from partwise.models.pointnet import PointNet, features
from partwise.models.spa_vae import losses
from partwise.models.sparse_volume import LocalPointNet
from partwise.models.volumes import DenseVolume, interpolate
from torch import Tensor


def pool_all_points(net: PointNet, points: Tensor) -> Tensor:
    return features(net.affine_layers(points), points).max(dim=1).values


def _squares(points: Tensor, targets: Tensor) -> Tensor:
    return torch.cdist(points, targets).square()


def primitives_to_cloud(cloud: Tensor, surface: Tensor, shares: Tensor) -> Tensor:
    gaps = _squares(surface.flatten(1, 2), cloud).min(dim=2).values.view(surface.shape[:3])
    return (gaps.mean(dim=2) * shares).sum(dim=1).mean()


def points_distance(cloud: Tensor, labels: Tensor, part_points: Tensor) -> Tensor:
    """Each part against only its own share of each cloud."""
    total = cloud.new_zeros(())
    for whole, owners, parts in zip(cloud, labels, part_points, strict=True):
        for part in owners.unique():
            squares = _squares(whole[owners == part], parts[part])
            total = total + squares.min(dim=0).values.mean() + squares.min(dim=1).values.mean()
    return total / len(cloud)


def dense_encoder(net: LocalPointNet, points: Tensor, hints: Tensor) -> DenseVolume:
    cells = net.pooled(points, net.cells(points), len(points) * net.side**3)
    return DenseVolume(cells.unflatten(0, (-1, *(net.side,) * 3)))


def dense_factors(factors: Tensor, queries: Tensor) -> Tensor:
    return interpolate(torch.einsum("birc,bjrc,bkrc->bijkc", *factors.unbind(1)), queries)


@contextmanager
def plain_way() -> Iterator[None]:
    replacements = [
        (PointNet, "forward", pool_all_points),
        (losses, "primitives_to_cloud", primitives_to_cloud),
        (losses, "points_distance", points_distance),
        (LocalPointNet, "forward", dense_encoder),
        (factor_vae, "factor_features", dense_factors),
    ]
    with ExitStack() as stack:
        for owner, name, plain in replacements:
            stack.enter_context(patch.object(owner, name, plain))
        yield
