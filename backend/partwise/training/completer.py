"""What the factor VAE and the frame finder learn from simulated scans."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.arrays import Floats
from ..core.options import UP_AXES
from ..core.transforms import Z, apply, rotation, upright
from ..geometry.frame import OUTWARD, Frame
from ..geometry.points import bounds
from ..geometry.solid import SOFTNESS, THICKENING
from ..models.factor_vae import Encoding, FactorVae, reconstruction_loss
from ..models.frame_finder import HEADINGS, QUANTILES, VERDICTS, FrameFinder
from ..models.tensors import to_tensor
from ..models.volumes import hint_row
from .data.corpus import Corpus
from .data.damage import Example, draw_examples
from .loop import Losses

KL_WEIGHT = 2e-4  # lambda of Eq. 13, once annealed
_ANNEALING = 0.3  # the share of training over which it grows
_WITH_CATEGORY, _WITH_OTHER_UP = 0.15, 0.1  # shares of the scans


def _apply(matrix: Floats, points: Floats) -> Floats:
    return apply(matrix.astype(np.float32), points)


def _boxes(example: Example, heading: float) -> tuple[Floats, Floats]:
    """Of the scan and of the whole piece, if they are taken to have this heading."""
    turn = rotation(Z, -heading)
    return bounds(_apply(turn, example.scan)), bounds(_apply(turn, example.whole))


def _hints(
    model: FactorVae | FrameFinder, example: Example, frame: Frame, random: np.random.Generator
) -> list[float]:
    category = example.category if random.random() < _WITH_CATEGORY else ""
    return hint_row(
        frame.extent, category, model.config.categories, example.rough and isinstance(model, FactorVae)
    )


def mistaken_frame(example: Example, random: np.random.Generator) -> Frame:
    """The true frame, with errors like the frame finder's."""
    heading = random.normal(0, random.choice([0.004, 0.015, 0.06], p=[0.5, 0.4, 0.1]))
    heading += np.pi / 2 * random.choice(4, p=[0.88, 0.03, 0.06, 0.03])
    seen, whole = _boxes(example, heading)
    gaps = (whole - seen) * OUTWARD
    gaps *= np.where(gaps > 0, random.uniform(0.55, 1.3, (2, 3)), random.uniform(0.75, 1.05, (2, 3)))
    gaps += random.normal(0, 1, (2, 3)) * random.choice([0.002, 0.006, 0.025], (2, 3), p=[0.6, 0.3, 0.1])
    return Frame(heading, seen + (gaps if example.rough else gaps.clip(-0.003)) * OUTWARD)


def completion_losses(
    model: FactorVae, corpora: Sequence[Corpus], batch: int, guided: float,
    random: np.random.Generator, progress: float,
) -> Losses:  # fmt: skip
    """Only the share `guided` of the batch sees the posterior (all of it, in the paper).

    The rest follows the prior's means, which so learn to give the most likely completion.
    """
    examples = draw_examples(corpora, batch, random)
    frames = [mistaken_frame(example, random) for example in examples]
    cubes = [frame.to_cube() for frame in frames]

    def in_cubes(clouds: list[Floats]) -> Tensor:
        return to_tensor(list(map(_apply, cubes, clouds)), model)

    known = round(guided * batch)
    hints = to_tensor([_hints(model, *pair, random) for pair in zip(examples, frames, strict=True)], model)
    observed = model.observe(in_cubes([e.scan for e in examples]), hints)
    whole = model.encode(in_cubes([e.whole for e in examples[:known]]), hints[:known]) if known else None
    distances = to_tensor([e.distances for e in examples], model)
    return elbo(model, observed, whole, in_cubes([e.queries for e in examples]), distances, progress)


def elbo(
    model: FactorVae, observed: Encoding, whole: Encoding | None, queries: Tensor, distances: Tensor,
    progress: float,
) -> Losses:  # fmt: skip
    """Eq. 13, for (batch, q) queries at these signed distances from the true surface."""
    batch = len(queries)
    noise = [queries.new_zeros(batch, *shape) for shape in model.noise_shapes()]
    field, divergence = model.field(observed, noise, whole)
    occupancy = torch.sigmoid((THICKENING - distances) / SOFTNESS)
    return {
        "occupancy": reconstruction_loss(model.occupancy(field, queries), occupancy, queries),
        "kl": KL_WEIGHT * min(0.05 + progress / _ANNEALING, 1) * divergence / batch,
    }


def frame_losses(
    model: FrameFinder, corpora: Sequence[Corpus], batch: int,
    random: np.random.Generator, progress: float,
) -> Losses:  # fmt: skip
    """Every scan teaches the verdict. Only upright furniture teaches the heading and the box."""
    scans, hints, gaps, headings, verdicts = [], [], [], [], []
    examples = draw_examples(corpora, batch, random)
    for example in examples:
        up = random.choice(UP_AXES) if random.random() < _WITH_OTHER_UP else "z"
        if up != "z":
            example = replace(example, scan=_apply(rotation(Z, _quarters(random)), example.scan))
            example = replace(example, scan=_apply(upright(up).T, example.scan))
        squared_up = up != "z" or random.random() < 0.7  # as most scans are before the network sees them
        heading = _quarters(random) * (up == "z") + random.normal(0, 0.02 if squared_up else 2)
        seen, whole = _boxes(example, -heading)
        frame = Frame(-heading, seen)
        scans.append(_apply(frame.to_cube(), example.scan))
        hints.append(_hints(model, example, frame, random))
        gaps.append((whole - seen) * OUTWARD / frame.diagonal)
        headings.append(heading)
        verdicts.append(VERDICTS.index(up) if example.category else len(VERDICTS) - 1)
    guess = model(to_tensor(scans, model), to_tensor(hints, model))
    verdict = to_tensor(verdicts, model).long()
    standing = verdict == VERDICTS.index("z")
    offsets = np.arange(HEADINGS) * 2 * np.pi / HEADINGS - np.array(headings)[:, None]
    near_truth = to_tensor(200 * np.cos(offsets), model).softmax(dim=1)
    short = (to_tensor(gaps, model)[:, None] - guess.gaps)[standing]
    quantiles = to_tensor(QUANTILES, model)[:, None, None]
    pinball = (quantiles - (short < 0).float()).abs() * functional.smooth_l1_loss(
        short, torch.zeros_like(short), beta=0.003, reduction="none"
    )
    return {
        "heading": 0.1 * functional.cross_entropy(guess.headings[standing], near_truth[standing]),
        "box": 20 * pinball[:, 0].mean(),
        "spread": 10 * pinball[:, 1:].mean(),
        "verdict": 0.15 * functional.cross_entropy(guess.verdicts, verdict),
        "rough": 0.1
        * functional.binary_cross_entropy_with_logits(
            guess.rough, to_tensor([e.rough for e in examples], model)
        ),
    }


def _quarters(random: np.random.Generator) -> float:
    return np.pi / 2 * random.integers(4)
