"""How the bundled models are trained: their data and their budgets."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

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
from .data import corpus, real_parts, sources
from .data.corpus import Corpus
from .data.rooms import props, scanner
from .loop import Stage
from .stages import Budget

_HELD_OUT = 12  # one real piece in this many is kept for validation
_HELD_OUT_PIECES = 3000
_TOY_MAKERS = ("Kenney", "Kay Lousberg")  # their pieces are of no true size, so they teach no parts

MODELS = ("generator", "completer", "frame_finder", "piece_finder", "glancer")
BUDGETS = {
    "parts": Budget(batch=512, held_out_batch=256, learning_rate=1.5e-3, steps=9000),
    "prior": Budget(batch=2048, held_out_batch=2048, learning_rate=2.5e-3, steps=4500),
    "encoder": Budget(batch=32, held_out_batch=32, learning_rate=2e-3, steps=1500),
    "points": Budget(batch=2, held_out_batch=2, learning_rate=4e-3, steps=2500, muon=False),
    "completer": Budget(batch=16, held_out_batch=16, learning_rate=2e-3, steps=17_000),
    "frame": Budget(batch=48, held_out_batch=48, learning_rate=2e-3, steps=9000),
    "finder": Budget(batch=6, held_out_batch=24, learning_rate=3e-3, steps=12_000),
    "glance": Budget(batch=32, held_out_batch=64, learning_rate=1.2e-3, steps=6500),
}


class Data:
    """Each set is prepared in `folder` when it is first needed.

    `furniture` holds CATEGORY/*.ply, and a credits.csv that lists each under an open licence.
    """

    def __init__(self, furniture: Path, folder: Path) -> None:
        self.credits = provenance.open_meshes(furniture)
        self.sha256 = provenance.data_hash(furniture, self.credits)
        real_files = [furniture / credit.file for credit in self.credits]
        toys = {furniture / credit.file for credit in self.credits if credit.author in _TOY_MAKERS}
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
    def non_furniture(self) -> Corpus:
        return corpus.prepare(self._folder / "non_furniture.npy", [sources.non_furniture_mesh] * 1200)

    @cached_property
    def held_out_scans(self) -> list[Corpus]:
        held_out = sources.file_sources(self.held_out_files, copies=4)
        return [corpus.prepare(self._folder / "held-out.npy", held_out)]

    @cached_property
    def lone_props(self) -> Corpus:
        return corpus.prepare(self._folder / "props.npy", [props.lone_prop] * 1200)

    @cached_property
    def rooms(self) -> stages.Split[Sequence[Corpus]]:
        """Each split is furnished from its own real meshes."""

        def scanned(name: str, files: list[Path], count: int) -> list[Corpus]:
            real = {kind: [read_shape(f) for f in files if f.parent.name == kind] for kind in FURNITURE}

            def room(index: int, _: np.random.Generator) -> Corpus:
                return scanner.record(real, np.random.default_rng([count, index]))  # the splits share no seed

            return [corpus.cached(self._folder / name, scanner.RECORD, count, room)]

        held_out = scanned("held-out-rooms.npy", self.held_out_files, 60)
        return stages.Split(scanned("rooms.npy", self.training_files, 4000), held_out)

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
        "glancer": _glancer_from_frame_finder,
    }
    return untrained[name]().to(chosen_device())


def _glancer_from_frame_finder() -> Glancer:
    """The bundled frame finder has the same layers but for its hints and its answers, and knows shapes."""
    model = Glancer(GlancerConfig())
    own, learned = model.state_dict(), Pack(device="cpu").frame_finder.state_dict()
    model.load_state_dict(
        own | {name: value for name, value in learned.items() if value.shape == own[name].shape}
    )
    return model


def model_stages(name: str, model: Any, data: Data) -> Iterator[Stage]:
    if name == "generator":
        pieces = stages.Split(*data.pieces(model.layout))
        return generator.generator_stages(
            model, pieces, BUDGETS, stages.Split(data.scans, data.held_out_scans)
        )
    if name == "piece_finder":
        return iter([stages.finder_stage(model, data.rooms, BUDGETS)])
    if name == "glancer":
        lone = stages.Split(
            [*data.scans[2:], data.scans[0][:1500], data.scans[1][:1500], data.lone_props],
            data.held_out_scans,
        )
        return iter([stages.glance_stage(model, data.rooms, lone, BUDGETS)])
    scans = [*data.scans, data.non_furniture] if name == "frame_finder" else data.scans
    return iter([stages.scan_stage(model, stages.Split(scans, data.held_out_scans), BUDGETS)])
