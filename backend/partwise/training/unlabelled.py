"""SPA-VAE as its paper trains it: on point clouds alone, in two stages (its Section 3.4)."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch
from torch import Tensor

from ..core.superquadric import SIZE
from ..models.spa_vae.model import ENCODED_POINTS, SpaVae
from ..models.spa_vae.tree import TreeDecoder
from .loop import Drawn, Losses, Stage
from .paper_fit import PaperFit, Weights
from .replay import Tensors

FITTED_POINTS = 512  # of a cloud, in one step
_LEARNING_RATE, _BETA = 2e-3, 3e-4  # the paper does not give beta
_FIRST_LOG_VARIANCE = -5.0  # noise would otherwise drown the little that a new encoder says
_SETTLING_SHAPES, _CHUNK = 400, 16
_SPREAD = 0.5  # of a primitive's half size: the deviation of its first points


def paper_objective(model: SpaVae, clouds: Tensor, weights: Weights, with_points: bool, batch: int) -> Drawn:
    """The first stage or, `with_points`, the second, on a (shapes, n, 3) set of clouds."""

    def draw(random: np.random.Generator) -> dict[str, np.ndarray]:
        points = random.permutation(clouds.shape[1])[:FITTED_POINTS]
        return {"rows": random.integers(len(clouds), size=(batch, 1)), "points": points}

    def paper_losses(drawn: Tensors, progress: Tensor) -> Losses:
        cloud = clouds[drawn["rows"].long(), drawn["points"].long()]
        posterior = model.encoder(cloud[:, :ENCODED_POINTS])
        fit = PaperFit(model.decoder(posterior.sample()), cloud, weights)
        losses = fit.first_stage_losses() | {"kl": _BETA * posterior.divergence().mean()}
        return losses | ({"points": fit.points_loss(model.shape_points(fit.decoded))} if with_points else {})

    return Drawn(model, draw, paper_losses, replayable=False)


def unlabelled_stages(
    model: SpaVae,
    clouds: Tensor,
    held_out: Tensor,
    weights: Weights,
    batch: int,
    steps: tuple[int, int] = (1, 1),
) -> Iterator[Stage]:
    """For a new model, and clouds that are centred and have diagonal 1. It is ready once all are trained."""
    _, bias = model.encoder.head[-1].parameters()
    bias.data[model.config.latent :] = _FIRST_LOG_VARIANCE
    for name, count in zip(("primitives", "clouds"), steps, strict=True):
        if name == "clouds":
            _spread_points(model, clouds[:_CHUNK])
        training, validation = (
            paper_objective(model, chosen, weights, name == "clouds", batch) for chosen in (clouds, held_out)
        )
        yield Stage(
            name, model, training, count, _LEARNING_RATE, validation=validation if len(held_out) else None
        )
    standardise_latents(model, clouds[:_SETTLING_SHAPES])


@torch.no_grad()
def _spread_points(model: SpaVae, clouds: Tensor) -> None:
    """Starts each shape's points all over its primitive. From one clump, Chamfer draws out only a few."""
    decoded = model.decoder(model.encoder(clouds[:, :ENCODED_POINTS]).mean)
    gains = (
        _SPREAD * decoded.slots.shapes[..., SIZE].mean(dim=0) / model.shape_points(decoded).std(dim=(0, 2))
    )
    for tree, codes, gain in zip(model.point_decoders, decoded.shape_codes.unbind(1), gains, strict=True):
        cast(TreeDecoder, tree).rescale(codes, gain)


@torch.no_grad()
def standardise_latents(model: SpaVae, clouds: Tensor) -> None:
    """Gives the clouds' latents the prior's mean and covariance, and changes no cloud's reconstruction.

    The KL term asks for this, and gets it only after long training. The layers on both sides are linear.
    """
    posteriors = [model.encoder(batch[:, :ENCODED_POINTS]) for batch in clouds.split(_CHUNK)]
    means, log_variances = (torch.cat(values).cpu().double() for values in zip(*posteriors, strict=True))
    values, axes = torch.linalg.eigh(means.T.cov(correction=0) + log_variances.exp().mean(dim=0).diag())
    centre, spread, inverse = (
        matrix.float().to(clouds.device)
        for matrix in (means.mean(dim=0), axes * values.sqrt(), (axes * values.rsqrt()).T)
    )
    for reader in (model.decoder.shape_codes, model.decoder.pose_codes, model.decoder.assign):
        reader.bias.add_(reader.weight @ centre)
        reader.weight.copy_(reader.weight @ spread)
    weight, bias = (both[: len(centre)] for both in model.encoder.head[-1].parameters())
    weight.copy_(inverse @ weight)
    bias.copy_(inverse @ (bias - centre))
