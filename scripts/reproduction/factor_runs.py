"""The factor VAE's training runs, and the variants of its Table 4."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from partwise.core.arrays import Floats
from partwise.core.transforms import apply
from partwise.evaluation.clouds import POINTS
from partwise.geometry.frame import Frame
from partwise.geometry.points import resample
from partwise.models.devices import chosen_device
from partwise.models.factor_vae import PAPER, Encoding, FactorVae, Field
from partwise.models.tensors import to_tensor
from partwise.models.volumes import DenseVolume
from partwise.training.completer import elbo
from partwise.training.data.corpus import Corpus
from partwise.training.loop import Losses, Stage
from torch import Tensor, nn

from .data import MODELNET, Data

BATCH = 8
_QUERIES, _LEARNING_RATE = 2048, 2e-3
_MAIN, _SHORT = 5500, 3000  # steps


class Global(FactorVae):
    """An occupancy network: every query is told the same features, which come from one latent."""

    def __init__(self) -> None:
        super().__init__(
            replace(PAPER, levels=(1,), factor_length=1, rank=1, factor_channels=96, decoder_width=96)
        )

    def noise_shapes(self) -> list[tuple[int, ...]]:
        return super().noise_shapes()[:1]

    def field(
        self, observed: Encoding, noise: list[Tensor], whole: Encoding | None = None
    ) -> tuple[Field, Tensor]:
        state, divergence = self.top(observed.code, whole and whole.code, noise[0])
        features = self.to_factors(state)[:, None, None, None].expand(-1, 1, 2, 1, -1)
        factors = torch.cat([features, torch.ones_like(features), torch.ones_like(features)], dim=1)
        return Field(factors, DenseVolume(state.new_zeros(len(state), 2, 2, 2, PAPER.channels))), divergence


class GlobalFactors(FactorVae):
    """The factors are decoded from the global latent: the levels draw nothing."""

    def __init__(self) -> None:
        super().__init__(replace(PAPER, local_latent=0))


class Local(FactorVae):
    """One stochastic layer, at the finest level, and no global code."""

    def __init__(self) -> None:
        super().__init__(replace(PAPER, levels=PAPER.levels[-1:], global_latent=0))
        self.global_encoder = nn.Sequential(_Nothing())


class _Nothing(nn.Module):
    def forward(self, points: Tensor) -> Tensor:
        return points.new_zeros(len(points), PAPER.width)


def seen(task: str, surface: Floats, random: np.random.Generator) -> Floats:
    """The network's input. "octant" is the left half of the bottom half, as the paper words it."""
    if task == "whole":
        return resample(surface, 3000, random) + random.normal(
            0, 0.005 * np.ptp(surface, axis=0).max(), (3000, 3)
        )
    beyond = surface[:, [0, 2] if task == "octant" else [2]].max(axis=1)
    return resample(surface[beyond <= max(beyond.min(), 0)], 1024, random)


def cube(side: float) -> Frame:
    """The paper's model is given the whole shape's centre and size."""
    return Frame(0, side * np.array([[-0.5] * 3, [0.5] * 3]))


def paper_losses(
    model: FactorVae, shapes: Corpus, task: str, random: np.random.Generator, progress: float
) -> Losses:
    chosen = shapes[random.integers(len(shapes), size=BATCH)]
    surfaces, asked = (
        chosen["surface"].astype(np.float32),
        random.choice(chosen["queries"].shape[1], _QUERIES),
    )
    mirrored = random.random(BATCH) < 0.5
    surfaces[mirrored, :, 0] *= -1
    chosen["queries"][mirrored, :, 0] *= -1

    def in_cubes(clouds: Sequence[Floats] | Floats) -> Tensor:
        pairs = zip(chosen["side"], clouds, strict=True)
        return to_tensor([apply(cube(side).to_cube(), cloud) for side, cloud in pairs], model)

    scans, no_hints = in_cubes([seen(task, surface, random) for surface in surfaces]), torch.empty(0)
    observed = model.observe(scans, no_hints)
    whole = None
    if task != "whole":
        whole = model.encode(in_cubes([resample(surface, POINTS, random) for surface in surfaces]), no_hints)
    distances = to_tensor(chosen["distances"][:, asked], model)
    return elbo(model, observed, whole, in_cubes(chosen["queries"][:, asked]), distances, progress)


@dataclass(frozen=True)
class FactorRun:
    task: str
    variant: type[Global | GlobalFactors | Local] | None = None
    steps: int = _SHORT

    def model(self) -> FactorVae:
        torch.manual_seed(0)
        return (self.variant() if self.variant else FactorVae(PAPER)).to(chosen_device())

    def stages(self, model: FactorVae, data: Data) -> Iterator[Stage]:
        training, validation = (
            partial(paper_losses, model, np.concatenate([data.solids(c, split) for c in MODELNET]), self.task)
            for split in ("train", "validation")
        )
        yield Stage(
            "occupancy",
            model,
            training,
            self.steps,
            _LEARNING_RATE,
            validation=validation,
            half_precision=True,
        )


MAIN = {task: FactorRun(task, steps=_MAIN) for task in ("bottom", "octant", "whole")}
RUNS = MAIN | {
    "bottom-global": FactorRun("bottom", Global),
    "bottom-global-factors": FactorRun("bottom", GlobalFactors),
    "bottom-local": FactorRun("bottom", Local),
    "bottom-short": FactorRun("bottom"),
}
