"""How the bundled models are trained: their data and their budgets."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ..core.mesh import Mesh
from ..core.options import FURNITURE
from ..io.read import read_shape
from ..models import factor_vae
from ..models.devices import chosen_device
from ..models.factor_vae import FactorVae
from ..models.frame_finder import FrameFinder, FrameFinderConfig
from ..models.glancer import Glancer, GlancerConfig
from ..models.pack import Pack
from ..models.piece_finder import PieceFinder, PieceFinderConfig
from ..models.spa_vae import config as spa_config
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.slots import Layout
from . import generator, provenance, stages
from .data import corpus, sources
from .data.corpus import Corpus
from .data.rooms import cuts, props, scanner
from .loop import Stage
from .soap import Soap
from .stages import Budget

_HELD_OUT = 12  # one real piece in this many is kept for validation
_HELD_OUT_PIECES = 3000

MODELS = ("generator", "completer", "frame_finder", "piece_finder", "glancer")
BUDGETS = {
    "parts": Budget(batch=320, held_out_batch=256, learning_rate=2e-3, steps=7500, optimiser=Soap),
    "prior": Budget(batch=768, held_out_batch=2048, learning_rate=2e-3, steps=7000, optimiser=Soap),
    "encoder": Budget(batch=32, held_out_batch=32, learning_rate=2e-3, steps=1500),
    "points": Budget(batch=2, held_out_batch=2, learning_rate=4e-3, steps=2500, optimiser=None),
    "completer": Budget(batch=16, held_out_batch=16, learning_rate=2e-3, steps=17_000),
    "frame": Budget(batch=48, held_out_batch=48, learning_rate=2e-3, steps=9000),
    "finder": Budget(batch=6, held_out_batch=24, learning_rate=3e-3, steps=12_000),
    "glance": Budget(batch=32, held_out_batch=64, learning_rate=1.2e-3, steps=6500),
}


def budgets(scale: float) -> dict[str, Budget]:
    """With `scale` times the steps, of batches that are `scale` times as large."""
    return {
        name: budget._replace(
            batch=max(round(scale * budget.batch), min(budget.batch, 4)),
            steps=max(round(scale * budget.steps), 1),
        )
        for name, budget in BUDGETS.items()
    }


class Data:
    """Each set is prepared in `folder` when it is first needed.

    `furniture` holds CATEGORY/*.ply, and a credits.csv that lists each under an open licence.
    `scale` is a factor on the size of each set.
    """

    def __init__(self, furniture: Path, folder: Path, scale: float = 1) -> None:
        self._scale = scale
        self.credits = provenance.open_meshes(furniture)
        self.sha256 = provenance.data_hash(furniture, self.credits)
        real_files = [furniture / credit.file for credit in self.credits]
        self._folder, self.held_out_files = folder, real_files[::_HELD_OUT]
        self.training_files = [path for index, path in enumerate(real_files) if index % _HELD_OUT]

    def _many(self, count: int) -> int:
        return max(round(self._scale * count), 1)

    @cached_property
    def scans(self) -> list[Corpus]:
        return [
            corpus.prepare(self._folder / "programs.npy", [sources.program_mesh] * self._many(9000)),
            corpus.prepare(self._folder / "loose.npy", [sources.loose_mesh] * self._many(6000)),
            corpus.prepare(
                self._folder / "real.npy", sources.file_sources(self.training_files, self._many(8))
            ),
        ]

    @cached_property
    def non_furniture(self) -> Corpus:
        return corpus.prepare(
            self._folder / "non_furniture.npy", [sources.non_furniture_mesh] * self._many(1200)
        )

    @cached_property
    def held_out_scans(self) -> list[Corpus]:
        held_out = sources.file_sources(self.held_out_files, copies=4)
        return [corpus.prepare(self._folder / "held-out.npy", held_out)]

    @cached_property
    def lone_props(self) -> Corpus:
        return corpus.prepare(self._folder / "props.npy", [props.lone_prop] * self._many(1200))

    @cached_property
    def rooms(self) -> stages.Split[Sequence[Corpus]]:
        """Each split is furnished from its own real meshes."""

        def scanned(name: str, files: list[Path], count: int) -> list[Corpus]:
            real = _by_category(files)

            def room(index: int, _: np.random.Generator) -> Corpus:
                return scanner.record(real, np.random.default_rng([count, index]))  # the splits share no seed

            return [corpus.cached(self._folder / name, scanner.RECORD, count, room)]

        held_out = scanned("held-out-rooms.npy", self.held_out_files, 60)
        return stages.Split(scanned("rooms.npy", self.training_files, self._many(4000)), held_out)

    @cached_property
    def cuts(self) -> Corpus:
        """They are the bundled piece finder's."""
        record = partial(cuts.record, _by_category(self.training_files), Pack(device="cpu").piece_finder)
        path, count = self._folder / "cuts.npy", self._many(2400 // cuts.CUTS)
        return corpus.cached(path, cuts.RECORD, count, lambda _, random: record(random))["cuts"].reshape(-1)

    def pieces(self, layout: Layout) -> tuple[Corpus, Corpus]:
        """The programs', with their parts and labels: for training, and held out."""
        count = _HELD_OUT_PIECES + self._many(160_000)
        drawn = corpus.cached(
            self._folder / "pieces.npy",
            layout.record,
            count,
            lambda _, random: sources.program_record(layout, random),
        )
        return drawn[_HELD_OUT_PIECES:], drawn[:_HELD_OUT_PIECES]


def _by_category(files: list[Path]) -> dict[str, list[Mesh]]:
    return {kind: [read_shape(file) for file in files if file.parent.name == kind] for kind in FURNITURE}


def starting_model(name: str, start: Pack | None) -> nn.Module:
    """The model of a pack to go on from, or else an untrained one."""
    if start:
        return deepcopy(getattr(start, name))
    torch.manual_seed(0)
    untrained: dict[str, Callable[[], nn.Module]] = {
        "generator": partial(SpaVae, spa_config.PRODUCT),
        "completer": partial(FactorVae, factor_vae.PRODUCT),
        "frame_finder": partial(FrameFinder, FrameFinderConfig()),
        "piece_finder": partial(PieceFinder, PieceFinderConfig()),
        "glancer": partial(Glancer, GlancerConfig()),
    }
    return untrained[name]().to(chosen_device())


def model_stages(name: str, model: Any, data: Data, scale: float = 1) -> Iterator[Stage]:
    budget = budgets(scale)
    if name == "generator":
        pieces = stages.Split(*data.pieces(model.layout))
        return generator.generator_stages(
            model, pieces, budget, stages.Split(data.scans, data.held_out_scans)
        )
    if name == "piece_finder":
        return iter([stages.finder_stage(model, data.rooms, budget)])
    if name == "glancer":
        lone = stages.Split(
            [*data.scans[2:], data.scans[0][:5000], data.scans[1][:5000], data.lone_props],
            data.held_out_scans,
        )
        return iter([stages.glance_stage(model, data.rooms, lone, budget)])
    scans = [*data.scans, data.cuts, *([data.non_furniture] if name == "frame_finder" else [])]
    return iter([stages.scan_stage(model, stages.Split(scans, data.held_out_scans), budget)])
