"""What SPA-VAE learns: from clouds alone as in the paper, and from pieces with known parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..arrays import Indices
from ..data.corpus import Corpus
from ..data.damage import draw_examples
from ..devices import has_bfloat16
from ..geometry.points import normalising
from ..geometry.transforms import apply
from ..models.layers import Gaussian
from ..models.spa_vae import losses
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.primitives import Parts
from ..models.spa_vae.slots import Slots
from ..models.tensors import to_tensor
from .loop import Losses


@dataclass(frozen=True)
class Weights:
    """Of Eq. 13. The defaults are the paper's for chairs, except beta, which it does not give."""

    overlap: float = 2e-3
    overlap_threshold: float = 1.5  # s of Eq. 10
    diversity: float = 3e-3
    assignment: float = 0.1
    kl: float = 1e-4
    samples: int = 200  # on each primitive


# Furniture has joints, which overlap, and leaves most of its shape slots empty.
FURNITURE = Weights(overlap=2e-4, overlap_threshold=1, diversity=0, assignment=0, kl=0, samples=96)
_PARTS_KL = 4e-3  # for each nat
_ENCODED_POINTS = 512


def primitive_losses(model: SpaVae, posterior: Gaussian, cloud: Tensor, weights: Weights) -> Losses:
    """Stage 1 (Eq. 13), against (batch, n, 3) clouds that are centred and have diagonal 1."""
    slots = model.decoder(posterior.sample()).slots
    parts = Parts.of(slots)
    surface = parts.surface(weights.samples)
    placed = parts.normalise(surface, surface) if model.config.furniture else surface
    overlap = losses.overlap(surface[:, :, : weights.samples // 8], parts, weights.overlap_threshold)
    return {
        "primitives": losses.primitives_distance(cloud, placed, parts),
        "overlap": weights.overlap * overlap,
        "diversity": weights.diversity * losses.diversity(slots.shapes),
        "assignment": weights.assignment * losses.assignment(slots.assignment),
        "kl": weights.kl * posterior.divergence().mean(),
    }


def point_losses(model: SpaVae, posterior: Gaussian, cloud: Tensor, weights: Weights) -> Losses:
    """Stage 2, against clouds in the decoder's own coordinates."""
    decoded = model.decoder(posterior.sample())
    parts = Parts.of(decoded.slots)
    labels = losses.part_labels(cloud, parts.surface(weights.samples), parts.present)
    chosen = torch.einsum("bps,bsnc->bpnc", parts.assignment, model.shape_points(decoded))  # Eq. 14
    return {
        "points": losses.points_distance(cloud, labels, parts.place(chosen)),
        "assignment": weights.assignment * losses.assignment(decoded.slots.assignment),
        "kl": weights.kl * posterior.divergence().mean(),
    }


def paper_losses(
    model: SpaVae, clouds: Tensor, stage: int, batch: int, random: np.random.Generator, progress: float
) -> Losses:
    """Section 3.4's two stages, on a (shapes, 2048, 3) set of clouds."""
    cloud = clouds[random.integers(len(clouds), size=batch)]
    objective = primitive_losses if stage == 1 else point_losses
    return objective(model, model.encoder(cloud), cloud, Weights())


def known_slots(model: SpaVae, records: Corpus) -> Slots:
    fields = {name: to_tensor(records[name], model) for name in Slots._fields}
    one_hot = functional.one_hot(fields["assignment"].long(), records["shapes"].shape[1])
    return Slots(**fields | {"assignment": one_hot.float()})


def _draw_known(model: SpaVae, pieces: Corpus, batch: int, random: np.random.Generator) -> Slots:
    return known_slots(model, pieces[random.integers(len(pieces), size=batch)])


def _cloud_of(parts: Parts, surface: Tensor, count: int) -> Tensor:
    """(batch, count, 3) of the parts' (batch, parts, samples, 3), chosen by area."""
    weights = parts.area_shares().repeat_interleave(surface.shape[2], dim=1)
    chosen = torch.multinomial(weights, count, replacement=True)
    return surface.flatten(1, 2).take_along_dim(chosen[..., None], dim=1)


def known_part_losses(
    model: SpaVae, pieces: Corpus, batch: int, random: np.random.Generator, progress: float
) -> Losses:
    """The part encoder and the decoder, as a VAE over known parts."""
    truth = _draw_known(model, pieces, batch, random)
    posterior = model.part_encoder(truth)
    kl = _PARTS_KL * min(0.1 + 3 * progress, 1) * posterior.divergence().sum(dim=1).mean()
    return losses.known_parts(model.decoder(posterior.sample()), truth) | {"kl": kl}


def encoder_losses(
    model: SpaVae, pieces: Corpus, scans: Sequence[Corpus], batch: int,
    random: np.random.Generator, progress: float,
) -> Losses:  # fmt: skip
    """Stage 1 for furniture: clouds of known pieces, and scans of shapes with unknown parts."""
    truth = _draw_known(model, pieces, batch, random)
    parts = Parts.of(truth)
    surface = parts.surface(192)
    known = _cloud_of(parts, parts.normalise(surface, surface), _ENCODED_POINTS)
    examples = draw_examples(scans, batch // 4, random)
    frames = [normalising(example.whole) for example in examples]
    seen = [apply(f, e.scan[:_ENCODED_POINTS]) for f, e in zip(frames, examples, strict=True)]
    whole = [apply(f, e.whole[:_ENCODED_POINTS]) for f, e in zip(frames, examples, strict=True)]
    with torch.autocast(known.device.type, torch.bfloat16, enabled=has_bfloat16(known.device)):
        mean, spread = model.encoder(torch.cat([_cut(known), to_tensor(seen, model)]))
    from_known = mean[:batch]
    from_scans = Gaussian(mean[batch:], spread[batch:] - 6)  # all but exact, as no KL term widens it
    geometry = primitive_losses(model, from_scans, to_tensor(whole, model), FURNITURE)
    return {
        "latent": 0.5 * (from_known - model.part_encoder(truth).mean).square().mean(),
        "parts": 0.05 * sum(losses.known_parts(model.decoder(from_known), truth).values()),
    } | {name: 20 * loss for name, loss in geometry.items()}


def _cut(clouds: Tensor) -> Tensor:
    """Loses up to half of each cloud to a random plane."""
    order = (clouds * torch.randn_like(clouds[:, :1])).sum(dim=2).argsort(dim=1)
    kept = (clouds.shape[1] * (1.25 - 0.75 * torch.rand_like(clouds[:, :1, 0])).clamp(max=1)).long()
    ranks = torch.arange(clouds.shape[1], device=clouds.device) % kept
    return clouds.take_along_dim(order.gather(1, ranks)[..., None], dim=1)


def known_point_losses(
    model: SpaVae, pieces: Corpus, batch: int, random: np.random.Generator, progress: float
) -> Losses:
    """Stage 2 for furniture. Every part is sampled densely, so that a leg teaches as much as a seat."""
    truth = _draw_known(model, pieces, batch, random)
    parts = Parts.of(truth)
    surface = parts.surface(256)
    cloud = torch.where(parts.present[..., None, None], surface, surface[:, :1]).flatten(1, 2)
    return {k: 50 * v for k, v in point_losses(model, model.part_encoder(truth), cloud, FURNITURE).items()}


@torch.no_grad()
def encode_known(model: SpaVae, pieces: Corpus) -> Tensor:
    chunks = np.array_split(pieces, len(pieces) // 2048 + 1)
    return torch.cat([model.part_encoder(known_slots(model, chunk)).mean for chunk in chunks])


def prior_losses(
    model: SpaVae,
    codes: Tensor,
    categories: Indices,
    batch: int,
    random: np.random.Generator,
    progress: float,
) -> Losses:
    """The flow prior, on the latents of known pieces."""
    chosen = random.integers(len(codes), size=batch)
    return {"flow": model.prior.loss(codes[chosen], to_tensor(categories[chosen], model).long())}
