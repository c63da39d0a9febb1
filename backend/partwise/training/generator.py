"""What SPA-VAE learns from pieces with known parts. The paper's own training is in `unlabelled`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ..core.transforms import apply
from ..geometry.points import normalising
from ..models.devices import half_precision
from ..models.layers import Gaussian
from ..models.spa_vae import losses
from ..models.spa_vae.conditions import Conditions
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.primitives import Primitives
from ..models.spa_vae.slots import Slots
from ..models.tensors import to_tensor, to_tensors
from .data.corpus import Corpus
from .data.damage import draw_examples
from .loop import Drawn, Losses, Objective, Stage
from .replay import Tensors
from .stages import Budget, Split, budgeted

_OVERLAP, _SAMPLES = 2e-4, 96  # its weight is small, as furniture has joints; and samples of a primitive
_PARTS_KL = 4e-3  # for each nat
_ENCODED_POINTS = 512


class Fit:
    """Decoded latents beside their (batch, n, 3) clouds. With `normalise`, those have diagonal 1."""

    def __init__(self, model: SpaVae, codes: Tensor, cloud: Tensor, normalise: bool = False) -> None:
        self._model, self._cloud = model, cloud
        self.decoded = model.decoder(codes)
        self._parts = parts = Primitives.of(self.decoded.slots)
        self._surface = parts.surface(_SAMPLES)
        self._placed = parts.normalise(self._surface, self._surface) if normalise else self._surface
        self._matches = losses.nearest_sample(cloud, self._placed, parts.present)
        self.labels = self._matches // _SAMPLES  # (batch, n): each point's nearest primitive

    def primitive_losses(self) -> Losses:
        few = self._surface[:, :, : _SAMPLES // 8]
        return {
            "primitives": losses.primitives_distance(self._cloud, self._placed, self._parts, self._matches),
            "overlap": _OVERLAP * losses.overlap(few, self._parts, 1),
        }

    def points_loss(self) -> Tensor:
        points = self._parts.place(self._parts.select(self._model.shape_points(self.decoded)))
        return losses.points_distance(self._cloud, self.labels, points)


def _encode_quickly(model: SpaVae, clouds: Tensor) -> Gaussian:
    """Only the encoder bears half precision: poses would lose millimetres."""
    with half_precision(clouds.device):
        return model.encoder(clouds)


def _on_device(model: SpaVae, records: Corpus) -> Tensors:
    return to_tensors({name: np.ascontiguousarray(records[name]) for name in Slots._fields}, model)


def _slots(stored: Tensors, rows: Tensor | slice) -> Slots:
    shapes, rotations, translations, assignment, presence = (stored[name][rows] for name in Slots._fields)
    one_hot = assignment[..., None] == torch.arange(shapes.shape[1], device=shapes.device)
    return Slots(shapes, rotations, translations, one_hot.float(), presence.float())


def known_slots(model: SpaVae, records: Corpus) -> Slots:
    return _slots(_on_device(model, records), slice(None))


def _draw_rows(count: int, batch: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    return {"rows": random.integers(count, size=batch)}


def _draw_known(model: SpaVae, pieces: Corpus, batch: int, random: np.random.Generator) -> Slots:
    return known_slots(model, pieces[random.integers(len(pieces), size=batch)])


def _cloud_of(parts: Primitives, surface: Tensor, count: int) -> Tensor:
    """(batch, count, 3) of the parts' (batch, parts, samples, 3), chosen by area."""
    weights = parts.area_shares().repeat_interleave(surface.shape[2], dim=1)
    chosen = torch.multinomial(weights, count, replacement=True)
    return surface.flatten(1, 2).take_along_dim(chosen[..., None], dim=1)


def parts_objective(model: SpaVae, pieces: Corpus, batch: int) -> Objective:
    """The part encoder and the decoder, as a VAE over known parts."""
    stored = _on_device(model, pieces)

    def part_losses(drawn: Tensors, progress: Tensor) -> Losses:
        truth = _slots(stored, drawn["rows"].long())
        posterior = model.part_encoder(truth)
        kl = _PARTS_KL * (0.1 + 3 * progress).clamp(max=1) * posterior.divergence().sum(dim=1).mean()
        return losses.known_parts(model.decoder(posterior.sample()), truth) | {"kl": kl}

    return Drawn(model, partial(_draw_rows, len(pieces), batch), part_losses)


def encoder_losses(
    model: SpaVae, pieces: Corpus, scans: Sequence[Corpus], batch: int,
    random: np.random.Generator, progress: float,
) -> Losses:  # fmt: skip
    """Stage 1 for furniture: clouds of known pieces, and scans of shapes with unknown parts."""
    truth = _draw_known(model, pieces, batch, random)
    parts = Primitives.of(truth)
    surface = parts.surface(192)
    known = _cloud_of(parts, parts.normalise(surface, surface), _ENCODED_POINTS)
    examples = draw_examples(scans, batch // 4, random)
    frames = [normalising(example.whole) for example in examples]
    seen = [apply(f, e.scan[:_ENCODED_POINTS]) for f, e in zip(frames, examples, strict=True)]
    whole = [apply(f, e.whole[:_ENCODED_POINTS]) for f, e in zip(frames, examples, strict=True)]
    mean, spread = _encode_quickly(model, torch.cat([_cut(known), to_tensor(seen, model)]))
    from_known = mean[:batch]
    from_scans = Gaussian(mean[batch:], spread[batch:] - 6)  # all but exact, as no KL term widens it
    geometry = Fit(model, from_scans.sample(), to_tensor(whole, model), True).primitive_losses()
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
    parts = Primitives.of(truth)
    surface = parts.surface(256)
    cloud = torch.where(parts.present[..., None, None], surface, surface[:, :1]).flatten(1, 2)
    return {"points": 50 * Fit(model, model.part_encoder(truth).sample(), cloud).points_loss()}


@torch.no_grad()
def encode_known(model: SpaVae, pieces: Corpus) -> Tensor:
    return torch.cat([model.part_encoder(slots).mean for slots in _in_chunks(model, pieces)])


def _in_chunks(model: SpaVae, pieces: Corpus) -> Iterator[Slots]:
    return (known_slots(model, chunk) for chunk in np.array_split(pieces, len(pieces) // 4096 + 1))


def prior_objective(model: SpaVae, pieces: Corpus, batch: int) -> Objective:
    """The flow prior, on the latents of known pieces."""
    codes = encode_known(model, pieces)
    lengths = torch.cat([model.layout.lengths(slots) for slots in _in_chunks(model, pieces)])
    categories, labels = (to_tensor(pieces[name], model).long() for name in ("category", "labels"))

    def prior_losses(drawn: Tensors, progress: Tensor) -> Losses:
        rows = drawn["rows"].long()
        return model.prior.losses(codes[rows], categories[rows], Conditions(labels[rows], lengths[rows]))

    return Drawn(model, partial(_draw_rows, len(pieces), batch), prior_losses)


def generator_stages(
    model: SpaVae, pieces: Split[Corpus], budgets: Mapping[str, Budget],
    scans: Split[Sequence[Corpus]] | None = None,
) -> Iterator[Stage]:  # fmt: skip
    """Each must be trained before the next is asked for. Without `scans`, the encoder stays as it is."""

    def stage(name: str, losses: Callable[[Corpus, int], Objective], *trained: nn.Module) -> Stage:
        return budgeted(name, model, losses, pieces, budgets[name], trained, half_precision=name == "prior")

    def encoder(rows: Corpus, batch: int) -> Objective:
        assert scans
        seen = scans.training if rows is pieces.training else scans.held_out
        return partial(encoder_losses, model, rows, seen, batch)

    def points(rows: Corpus, batch: int) -> Objective:
        return partial(known_point_losses, model, rows, batch)

    yield stage("parts", partial(parts_objective, model), model.part_encoder, model.decoder)
    yield stage("prior", partial(prior_objective, model), model.prior)
    if scans:
        yield stage("encoder", encoder, model.encoder)
    yield stage("points", points, model.point_decoders)
