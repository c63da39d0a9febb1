"""The stages in which the product's models learn, for the bundled pack and for a user's alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from torch import nn

from ..models.factor_vae import FactorVae
from ..models.frame_finder import FrameFinder
from ..models.glancer import Glancer
from ..models.piece_finder import PieceFinder
from ..models.spa_vae.model import SpaVae
from . import completer, finder, generator
from .data.corpus import Corpus
from .loop import Objective, Stage

_GUIDED = 0.375  # the share of the completer's batch that sees the posterior


class Budget(NamedTuple):
    batch: int
    held_out_batch: int
    learning_rate: float
    steps: int = 1  # where time is the budget, a run settles them
    muon: bool = True


class Split[Examples: (Corpus, Sequence[Corpus])](NamedTuple):
    training: Examples
    held_out: Examples  # without any, a stage has no validation


def generator_stages(
    model: SpaVae, pieces: Split[Corpus], budgets: Mapping[str, Budget],
    scans: Split[Sequence[Corpus]] | None = None,
) -> Iterator[Stage]:  # fmt: skip
    """Each must be trained before the next is asked for. Without `scans`, the encoder stays as it is."""

    def stage(name: str, losses: Callable[[Corpus, int], Objective], *trained: nn.Module) -> Stage:
        return _stage(name, model, losses, pieces, budgets[name], trained, half_precision=name == "prior")

    def parts(rows: Corpus, batch: int) -> Objective:
        return partial(generator.known_part_losses, model, rows, batch)

    def prior(rows: Corpus, batch: int) -> Objective:
        codes = generator.encode_known(model, rows)
        return partial(generator.prior_losses, model, codes, rows["category"], batch)

    def encoder(rows: Corpus, batch: int) -> Objective:
        assert scans
        seen = scans.training if rows is pieces.training else scans.held_out
        return partial(generator.encoder_losses, model, rows, seen, batch)

    def points(rows: Corpus, batch: int) -> Objective:
        return partial(generator.known_point_losses, model, rows, batch)

    yield stage("parts", parts, model.part_encoder, model.decoder)
    yield stage("prior", prior, model.prior)
    if scans:
        yield stage("encoder", encoder, model.encoder)
    yield stage("points", points, model.point_decoders)


def scan_stage(
    model: FactorVae | FrameFinder, scans: Split[Sequence[Corpus]], budgets: Mapping[str, Budget]
) -> Stage:
    def losses(corpora: Sequence[Corpus], batch: int) -> Objective:
        if isinstance(model, FrameFinder):
            return partial(completer.frame_losses, model, corpora, batch)
        return partial(
            completer.completion_losses, model, corpora, batch, _GUIDED * (corpora is scans.training)
        )

    name = "frame" if isinstance(model, FrameFinder) else "completer"
    return _stage(name, model, losses, scans, budgets[name], (), half_precision=True)


def finder_stage(model: PieceFinder, rooms: Split[Sequence[Corpus]], budgets: Mapping[str, Budget]) -> Stage:
    def losses(corpora: Sequence[Corpus], batch: int) -> Objective:
        return partial(finder.finder_losses, model, corpora, batch)

    return _stage("finder", model, losses, rooms, budgets["finder"], (), half_precision=True)


def glance_stage(
    model: Glancer,
    rooms: Split[Sequence[Corpus]],
    lone: Split[Sequence[Corpus]],
    budgets: Mapping[str, Budget],
) -> Stage:
    def losses(corpora: Sequence[Corpus], batch: int) -> Objective:
        alone = lone.training if corpora is rooms.training else lone.held_out
        return partial(finder.glance_losses, model, corpora, alone, batch)

    return _stage("glance", model, losses, rooms, budgets["glance"], (), half_precision=True)


def _stage(
    name: str, model: nn.Module, losses: Callable[[Any, int], Objective], data: Split, budget: Budget,
    trained: Sequence[nn.Module], half_precision: bool,
) -> Stage:  # fmt: skip
    validation = losses(data.held_out, budget.held_out_batch) if len(data.held_out) else None
    return Stage(
        name, model, losses(data.training, budget.batch), budget.steps, budget.learning_rate, trained,
        validation, budget.muon, half_precision=half_precision,
    )  # fmt: skip
