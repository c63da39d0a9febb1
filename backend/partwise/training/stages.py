"""The stages in which the product's models learn, for the bundled pack and for a user's alike."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from torch import nn

from ..models.factor_vae import FactorVae
from ..models.frame_finder import FrameFinder
from ..models.glancer import Glancer
from ..models.piece_finder import PieceFinder
from . import completer, finder
from .data.corpus import Corpus
from .loop import Drawn, MatrixOptimiser, Objective, Stage
from .muon import Muon

_GUIDED = 0.25  # the share of the completer's batch that sees the posterior


class Budget(NamedTuple):
    batch: int
    held_out_batch: int
    learning_rate: float
    steps: int = 1  # where time is the budget, a run settles them
    optimiser: MatrixOptimiser | None = Muon


class Split[Examples: (Corpus, Sequence[Corpus])](NamedTuple):
    training: Examples
    held_out: Examples  # without any, a stage has no validation


def scan_stage(
    model: FactorVae | FrameFinder, scans: Split[Sequence[Corpus]], budgets: Mapping[str, Budget]
) -> Stage:
    def losses(corpora: Sequence[Corpus], batch: int) -> Objective:
        if isinstance(model, FrameFinder):
            draw = partial(completer.frame_batch, model, corpora, batch)
            return Drawn(model, draw, partial(completer.frame_losses, model))
        draw, guided = partial(completer.completion_batch, model, corpora, batch), corpora is scans.training
        return Drawn(model, draw, partial(completer.completion_losses, model, _GUIDED * guided))

    name = "frame" if isinstance(model, FrameFinder) else "completer"
    return budgeted(name, model, losses, scans, budgets[name], (), half_precision=True)


def finder_stage(model: PieceFinder, rooms: Split[Sequence[Corpus]], budgets: Mapping[str, Budget]) -> Stage:
    def losses(corpora: Sequence[Corpus], batch: int) -> Objective:
        draw = partial(finder.finder_batch, model, corpora, batch)
        return Drawn(model, draw, partial(finder.finder_losses, model), replayable=False)

    return budgeted("finder", model, losses, rooms, budgets["finder"], (), half_precision=True)


def glance_stage(
    model: Glancer,
    rooms: Split[Sequence[Corpus]],
    lone: Split[Sequence[Corpus]],
    budgets: Mapping[str, Budget],
) -> Stage:
    def losses(corpora: Sequence[Corpus], batch: int) -> Objective:
        alone = lone.training if corpora is rooms.training else lone.held_out
        draw = partial(finder.glance_batch, corpora, alone, batch)
        return Drawn(model, draw, partial(finder.glance_losses, model))

    return budgeted("glance", model, losses, rooms, budgets["glance"], (), half_precision=True)


def budgeted(
    name: str, model: nn.Module, losses: Callable[[Any, int], Objective], data: Split, budget: Budget,
    trained: Sequence[nn.Module], half_precision: bool,
) -> Stage:  # fmt: skip
    validation = losses(data.held_out, budget.held_out_batch) if len(data.held_out) else None
    return Stage(
        name, model, losses(data.training, budget.batch), budget.steps, budget.learning_rate, trained,
        validation, budget.optimiser, half_precision=half_precision,
    )  # fmt: skip
