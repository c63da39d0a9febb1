"""What the factor VAE and the frame finder learn from simulated scans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ..core.options import UP_AXES
from ..core.transforms import Z, rotation, upright
from ..geometry.frame import MARGIN, THINNEST
from ..geometry.solid import SOFTNESS, THICKENING
from ..models.factor_vae import Encoding, FactorVae, reconstruction_loss
from ..models.frame_finder import HEADINGS, QUANTILES, VERDICTS, FrameFinder
from .data.corpus import Corpus
from .data.damage import Drafts, Scans, draw_scans, simulate
from .loop import Losses
from .replay import Tensors

KL_WEIGHT = 2e-4  # lambda of Eq. 13, once annealed
_ANNEALING = 0.3  # the share of training over which it grows
_WITH_CATEGORY, _WITH_OTHER_UP = 0.15, 0.1  # shares of the scans
_QUERIES = 4096
_QUARTER = np.pi / 2


class Boxes(NamedTuple):
    """A batch of Frames that have no heading."""

    reach: Tensor  # (batch, 2, 3): the lowest corner negated, and the highest

    @classmethod
    def of(cls, points: Tensor) -> "Boxes":
        return cls(torch.stack([-points.amin(dim=2), points.amax(dim=2)], dim=1))

    @property
    def diagonal(self) -> Tensor:
        return self.reach.sum(dim=1).square().sum(dim=1, keepdim=True).sqrt()

    @property
    def extent(self) -> Tensor:
        return (self.reach.sum(dim=1) / 2 / self.diagonal).clamp(min=THINNEST)

    def to_cube(self, points: Tensor) -> Tensor:
        """From (batch, 3, n) to (batch, n, 3)."""
        centre = (self.reach[:, 1] - self.reach[:, 0]) / 2
        return (points.mT - centre[:, None]) / (MARGIN * self.diagonal * self.extent)[:, None]


def _batch(drafts: Drafts, categories: Sequence[str], random: Generator, **more: np.ndarray) -> dict:
    told = np.where(random.random(len(drafts.rough)) < _WITH_CATEGORY, drafts.categories, "")
    more |= {"told": np.equal.outer(told, categories), "rough": drafts.rough}
    return drafts.arrays | {name: values.astype(np.float32) for name, values in more.items()}


def _turned(batch: Tensors) -> Scans:
    """The turn is folded into the last step of the warp."""
    with torch.autocast(batch["turns"].device.type, enabled=False):
        return simulate(batch | {"linear": batch["turns"] @ batch["linear"]})


def _hints(boxes: Boxes, told: Tensor, rough: Tensor) -> Tensor:
    """Laid out as hint_row's."""
    return torch.cat([boxes.extent, told, rough[:, None]], dim=1)


def completion_batch(model: FactorVae, corpora: Sequence[Corpus], count: int, random: Generator) -> dict:
    """Scans, and errors of their frames that are like the frame finder's."""
    drafts, sides = draw_scans(corpora, count, random, _QUERIES), (count, 2, 3)
    headings = random.normal(0, random.choice([0.003, 0.015, 0.06], count, p=[0.6, 0.32, 0.08]))
    headings += _QUARTER * random.choice(4, count, p=[0.9, 0.025, 0.05, 0.025])
    return _batch(
        drafts, model.config.categories, random,
        turns=np.array([rotation(Z, -heading)[:3, :3] for heading in headings]),
        outward=random.triangular(0.45, 1, 1.4, sides), inward=random.uniform(0.75, 1.05, sides),
        errors=random.normal(0, random.choice([0.002, 0.006, 0.025], sides, p=[0.65, 0.27, 0.08])),
    )  # fmt: skip


def completion_losses(model: FactorVae, guided: float, batch: Tensors, progress: Tensor) -> Losses:
    """Only the share `guided` of the batch sees the posterior (all of it, in the paper).

    The rest follows the prior's means, which so learn to give the most likely completion.
    """
    scan, whole, queries = _turned(batch)
    seen, known = Boxes.of(scan).reach, round(guided * len(scan))
    gaps = Boxes.of(whole).reach - seen
    gaps = gaps * batch["outward"].where(gaps > 0, batch["inward"]) + batch["errors"]
    boxes = Boxes(seen + gaps.where(batch["rough"][:, None, None] > 0, gaps.clamp(min=-0.003)))
    hints = _hints(boxes, batch["told"], batch["rough"])
    observed = model.observe(boxes.to_cube(scan), hints)
    encoded = model.encode(boxes.to_cube(whole)[:known], hints[:known]) if known else None
    return elbo(model, observed, encoded, boxes.to_cube(queries), batch["distances"].float(), progress)


def elbo(
    model: FactorVae, observed: Encoding, whole: Encoding | None, queries: Tensor, distances: Tensor,
    progress: Tensor | float,
) -> Losses:  # fmt: skip
    """Eq. 13, for (batch, q) queries at these signed distances from the true surface."""
    batch = len(queries)
    noise = [queries.new_zeros(batch, *shape) for shape in model.noise_shapes()]
    field, divergence = model.field(observed, noise, whole)
    occupancy = torch.sigmoid((THICKENING - distances) / SOFTNESS)
    annealed = (queries.new_full((), 0.05) + progress / _ANNEALING).clamp(max=1)
    return {
        "occupancy": reconstruction_loss(model.occupancy(field, queries), occupancy, queries),
        "kl": KL_WEIGHT * annealed * divergence / batch,
    }


def frame_batch(model: FrameFinder, corpora: Sequence[Corpus], count: int, random: Generator) -> dict:
    drafts, on_side = draw_scans(corpora, count, random), random.random(count) < _WITH_OTHER_UP
    ups = np.where(on_side, random.choice(UP_AXES, count), "z").tolist()
    squared_up = on_side | (random.random(count) < 0.7)  # as most scans are before the network sees them
    quarters, astray = (
        _QUARTER * random.integers(4, size=count),
        random.normal(0, np.where(squared_up, 0.015, 2)),
    )
    turns = [
        rotation(Z, a) @ upright(up).T @ rotation(Z, q)
        for up, q, a in zip(ups, quarters, astray, strict=True)
    ]
    verdicts = np.where(
        np.array(drafts.categories) != "", [VERDICTS.index(up) for up in ups], len(VERDICTS) - 1
    )
    offsets = np.arange(HEADINGS) * 2 * np.pi / HEADINGS - (quarters + astray)[:, None]
    return _batch(
        drafts, model.config.categories, random, turns=np.array(turns)[:, :3, :3], verdicts=verdicts,
        nearness=200 * np.cos(offsets), quantiles=np.array(QUANTILES),
    )  # fmt: skip


def frame_losses(model: FrameFinder, batch: Tensors, progress: Tensor) -> Losses:
    """Every scan teaches the verdict. Only upright furniture teaches the heading and the box."""
    scan, whole, _ = _turned(batch)
    seen, verdicts = Boxes.of(scan), batch["verdicts"].long()
    guess = model(seen.to_cube(scan), _hints(seen, batch["told"], 0 * batch["rough"]))
    standing = verdicts == VERDICTS.index("z")
    weights = standing / standing.sum().clamp(min=1)
    short = ((Boxes.of(whole).reach - seen.reach) / seen.diagonal[:, None])[:, None] - guess.gaps
    pinball = (batch["quantiles"][:, None, None] - (short < 0).float()).abs() * functional.smooth_l1_loss(
        short, torch.zeros_like(short), beta=0.003, reduction="none"
    )
    astray = functional.cross_entropy(guess.headings, batch["nearness"].softmax(dim=1), reduction="none")
    return {
        "heading": 0.1 * (astray * weights).sum(),
        "box": 20 * (pinball[:, 0].mean(dim=(1, 2)) * weights).sum(),
        "spread": 10 * (pinball[:, 1:].mean(dim=(1, 2, 3)) * weights).sum(),
        "verdict": 0.15 * functional.cross_entropy(guess.verdicts, verdicts),
        "rough": 0.1 * functional.binary_cross_entropy_with_logits(guess.rough, batch["rough"]),
    }
