"""The five losses of Section 3.3, and the loss on known parts that furniture adds."""

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor
from torch.nn import functional

from ...core.superquadric import EXPONENTS, SIZE, TAPER
from ...geometry.points import tree
from .model import Decoded
from .primitives import Primitives
from .slots import Slots

_FAR = 10.0  # more than any piece is wide
_FEW_PAIRS = 2**16  # up to which comparing all is quicker than a tree


@torch.no_grad()
def nearest(points: Tensor, targets: Tensor) -> Tensor:
    """(batch, n): the index of each point's nearest target."""
    if points.device.type != "cpu":
        if points.is_cuda:  # there the exact kernel is slow, and double precision is as good
            return torch.cdist(points.double(), targets.double()).argmin(dim=2)
        return torch.cdist(points, targets, compute_mode="donot_use_mm_for_euclid_dist").argmin(dim=2)
    rows = zip(points.detach().numpy(), targets.detach().numpy(), strict=True)
    if points.shape[1] * targets.shape[1] <= _FEW_PAIRS:
        return torch.from_numpy(np.array([cdist(p, t, "sqeuclidean").argmin(axis=1) for p, t in rows]))
    return torch.from_numpy(np.array([tree(t).query(p)[1] for p, t in rows]))


def _squared_gaps(points: Tensor, targets: Tensor, chosen: Tensor) -> Tensor:
    """Only the chosen pairs carry a gradient, so no distance matrix is ever differentiated."""
    return (points - targets.take_along_dim(chosen[..., None], dim=1)).square().sum(dim=-1)


def nearest_sample(cloud: Tensor, surface: Tensor, present: Tensor) -> Tensor:
    """(batch, n) indices into the flattened (batch, parts, samples, 3) `surface` of the present parts."""
    return nearest(cloud, (surface + _FAR * ~present[..., None, None]).flatten(1, 2))


def points_distance(cloud: Tensor, labels: Tensor, part_points: Tensor) -> Tensor:
    """Eq. 8: the Chamfer distance of each part's points from its share of the cloud, summed.

    Poses keep distances, so this is measured in the object's coordinates.
    """
    parts, count = part_points.shape[1:3]
    points = part_points.flatten(1, 2)
    owners = torch.arange(parts, device=cloud.device).repeat_interleave(count)
    # Spreading the parts far apart lets one search serve them all.
    cloud_apart, points_apart = cloud + _FAR * labels[..., None], points + _FAR * owners[:, None]
    to_points = _squared_gaps(cloud, points, nearest(cloud_apart, points_apart))
    to_cloud = _squared_gaps(points, cloud, nearest(points_apart, cloud_apart))
    sizes = functional.one_hot(labels, parts).sum(dim=1)
    inward = (to_points / sizes.gather(1, labels)).sum(dim=1)
    outward = (to_cloud.view(-1, parts, count).mean(dim=2) * (sizes > 0)).sum(dim=1)
    return (inward + outward).mean()


def primitives_to_cloud(cloud: Tensor, surface: Tensor, shares: Tensor) -> Tensor:
    """The first half of Eq. 9. Each primitive is weighted by its share of the area."""
    samples = surface.flatten(1, 2)
    gaps = _squared_gaps(samples, cloud, nearest(samples, cloud)).view(surface.shape[:3])
    return (gaps.mean(dim=2) * shares).sum(dim=1).mean()


def primitives_distance(cloud: Tensor, surface: Tensor, parts: Primitives, matches: Tensor) -> Tensor:
    """Eq. 9, with each point of the cloud measured to its nearest_sample."""
    to_samples = _squared_gaps(cloud, surface.flatten(1, 2), matches)
    return primitives_to_cloud(cloud, surface, parts.area_shares().detach()) + to_samples.mean()


def overlap(surface: Tensor, parts: Primitives, threshold: float) -> Tensor:
    """Eq. 10: how deep the samples of other primitives lie in each primitive."""
    depth = (threshold - parts.inside_outside(surface.flatten(1, 2))).relu()
    depth = depth.unflatten(2, surface.shape[1:3]).mean(dim=3)  # (batch, primitive, other)
    present = parts.present.float()
    pairs = present[:, :, None] * present[:, None] * (1 - torch.eye(present.shape[1], device=present.device))
    return ((depth * pairs).sum(dim=(1, 2)) / pairs.sum(dim=(1, 2)).clamp(min=1)).mean()


def diversity(shapes: Tensor, strength: float = 4.0) -> Tensor:
    """Eq. 11: lower when the candidate shapes differ in size."""
    sizes, count = shapes[..., SIZE], shapes.shape[1]
    spread = (sizes[:, :, None] - sizes[:, None]).square().sum(dim=(1, 2, 3))
    return torch.tanh(-strength * spread / max(count * (count - 1), 1)).mean()


def assignment(one_hot: Tensor) -> Tensor:
    """Eq. 12: the share of shapes that no pose takes."""
    return (1 - one_hot.sum(dim=1)).relu().mean()


def known_parts(decoded: Decoded, truth: Slots) -> dict[str, Tensor]:
    """Absolute errors summed over each piece's parts, weighted to be roughly metres."""
    guess, present, batch = decoded.slots, truth.presence[..., 0], len(truth.shapes)
    shapes, true_shapes = truth.assignment @ guess.shapes, truth.posed_shapes()
    size, true_size = shapes[..., SIZE], true_shapes[..., SIZE]
    ratios = (shapes[..., : EXPONENTS.stop] / true_shapes[..., : EXPONENTS.stop]).log().abs()
    shape = (
        (size - true_size).abs().sum(-1)
        + 0.04 * ratios[..., SIZE].sum(-1)
        + 0.02 * ratios[..., EXPONENTS].sum(-1)
    )
    shape = shape + 0.12 * (shapes - true_shapes)[..., TAPER.start :].abs().sum(-1)
    swing = (guess.rotations - truth.rotations).norm(dim=-2)  # of each axis
    # The cosine of half the angle has a slope even at a half turn, where `swing` has none.
    half_cosine = ((1.0001 + (guess.rotations * truth.rotations).sum(dim=(-2, -1))) / 4).sqrt()
    turn = (swing * (true_size + 0.02)).sum(-1) + 0.6 * (1 - half_cosine)
    shift = (guess.translations - truth.translations).abs().sum(-1)
    choice = -(decoded.assignment_logits.log_softmax(dim=-1) * truth.assignment).sum(-1)
    asked = torch.stack([torch.ones_like(present), present], dim=-1)  # a twin only of a present part
    presence = functional.binary_cross_entropy_with_logits(
        decoded.presence_logits, truth.presence, asked, reduction="sum"
    )
    return {
        "shape": (shape * present).sum() / batch,
        "pose": ((turn / 2 + shift) * present).sum() / batch,
        "structure": 0.2 * ((choice * present).sum() + presence) / batch,
    }
