"""How the product's three models are trained: their data, their stages and their budgets."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from ..data import corpus, real_parts, sources
from ..data.corpus import Corpus
from ..devices import chosen_device
from ..io.read import read_shape
from ..models import factor_vae
from ..models.factor_vae import FactorVae
from ..models.frame_finder import FrameFinder, FrameFinderConfig
from ..models.spa_vae import config as spa_config
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.slots import Layout
from ..pack import Pack
from . import completer, generator
from .loop import Stage

_HELD_OUT = 12  # one real piece in this many is kept for validation
_HELD_OUT_PIECES = 3000


class Data:
    """Each set is prepared in `folder` when it is first needed.

    Real files lie in a folder named for their category. The generator learns no parts from `toys`.
    """

    def __init__(self, real_files: list[Path], toys: set[Path], folder: Path) -> None:
        self._folder, self.held_out_files = folder, real_files[::_HELD_OUT]
        self.training_files = [path for index, path in enumerate(real_files) if index % _HELD_OUT]
        self._true_to_size = [path for path in self.training_files if path not in toys]

    @cached_property
    def scans(self) -> list[Corpus]:
        return [
            corpus.prepare(self._folder / "programs.npy", [sources.program_mesh] * 9000),
            corpus.prepare(self._folder / "loose.npy", [sources.loose_mesh] * 6000),
            corpus.prepare(self._folder / "real.npy", sources.file_sources(self.training_files, copies=8)),
        ]

    @cached_property
    def strangers(self) -> Corpus:
        return corpus.prepare(self._folder / "strangers.npy", [sources.stranger_mesh] * 1200)

    @cached_property
    def held_out_scans(self) -> list[Corpus]:
        held_out = sources.file_sources(self.held_out_files, copies=4)
        return [corpus.prepare(self._folder / "held-out.npy", held_out)]

    def pieces(self, layout: Layout) -> tuple[Corpus, Corpus]:
        """With known parts, of the programs and of real furniture: for training, and held out."""
        drawn = corpus.cached(
            self._folder / "pieces.npy",
            layout.record,
            160_000,
            lambda _, random: layout.to_record(sources.program_piece(random)),
        )
        found = (record for file in tqdm(self._true_to_size) for record in _real_records(file, layout, drawn))
        real = corpus.collected(self._folder / "real-pieces.bin", found, layout.record)
        return np.concatenate([drawn[_HELD_OUT_PIECES:], real]), drawn[:_HELD_OUT_PIECES]


def _real_records(file: Path, layout: Layout, drawn: Corpus) -> Iterator[Corpus]:
    category = file.parent.name
    number = layout.categories.index(category)
    examples = drawn[np.flatnonzero(drawn["category"] == number)[:600]]
    return real_parts.clean_records(read_shape(file), category, layout, examples, copies=90)


def generator_stages(model: SpaVae, data: Data) -> Iterator[Stage]:
    pieces, held_out = data.pieces(model.layout)
    parts = partial(generator.known_part_losses, model)
    yield Stage(
        "parts", model, partial(parts, pieces, 512), steps=9000, learning_rate=1.5e-3,
        trained=[model.part_encoder, model.decoder], validation=partial(parts, held_out, 256),
    )  # fmt: skip
    prior, held_out_prior = (
        partial(
            generator.prior_losses, model, generator.encode_known(model, chosen), chosen["category"], 2048
        )
        for chosen in (pieces, held_out)
    )
    yield Stage(
        "prior", model, prior, steps=4500, learning_rate=2.5e-3, trained=[model.prior],
        validation=held_out_prior, half_precision=True,
    )  # fmt: skip
    encoder = partial(generator.encoder_losses, model)
    yield Stage(
        "encoder", model, partial(encoder, pieces, data.scans, 32), steps=1500, learning_rate=2e-3,
        trained=[model.encoder], validation=partial(encoder, held_out, data.held_out_scans, 32),
    )  # fmt: skip
    points = partial(generator.known_point_losses, model)
    yield Stage(
        "points", model, partial(points, pieces, 2), steps=2500, learning_rate=4e-3,
        trained=[model.point_decoders], validation=partial(points, held_out, 2), muon=False,
    )  # fmt: skip


def completer_stages(model: FactorVae, data: Data) -> Iterator[Stage]:
    losses = partial(completer.completion_losses, model)
    yield Stage(
        "completer", model, partial(losses, data.scans, 16, 0.375), steps=17_000, learning_rate=2e-3,
        validation=partial(losses, data.held_out_scans, 16, 0), half_precision=True,
    )  # fmt: skip


def frame_finder_stages(model: FrameFinder, data: Data) -> Iterator[Stage]:
    losses = partial(completer.frame_losses, model)
    yield Stage(
        "frame", model, partial(losses, [*data.scans, data.strangers], 48), steps=9000, learning_rate=2e-3,
        validation=partial(losses, data.held_out_scans, 48), half_precision=True,
    )  # fmt: skip


def starting_model(name: str, start: Pack | None) -> nn.Module:
    """The model of a pack to go on from, or else an untrained one."""
    if start:
        return deepcopy(getattr(start, name))
    torch.manual_seed(0)
    untrained: dict[str, Callable[[], nn.Module]] = {
        "generator": partial(SpaVae, spa_config.PRODUCT),
        "completer": partial(FactorVae, factor_vae.PRODUCT),
        "frame_finder": partial(FrameFinder, FrameFinderConfig()),
    }
    return untrained[name]().to(chosen_device())


# Each stage must be trained before the next is asked for.
RECIPES: dict[str, Callable[[Any, Data], Iterator[Stage]]] = {
    "generator": generator_stages,
    "completer": completer_stages,
    "frame_finder": frame_finder_stages,
}
