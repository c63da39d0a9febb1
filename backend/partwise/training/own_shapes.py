"""How a user's own shapes train a generator, or the two networks that read scans."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from ..core.errors import Notice, PartwiseError, SetupError, explained
from ..core.mesh import Mesh
from ..core.transforms import apply
from ..evaluation.clouds import POINTS, even_cloud
from ..geometry.points import diagonal, normalising
from ..models.factor_vae import FactorVae
from ..models.frame_finder import FrameFinder
from ..models.spa_vae.config import PAPER
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.slots import Layout
from ..models.tensors import to_tensor
from .data import corpus, real_parts, sources
from .data.corpus import Corpus
from .data.library import Library
from .first_parts import start_parts
from .loop import Stage
from .paper_fit import Weights
from .stages import Budget, Split, scan_stage
from .unlabelled import unlabelled_stages

# Of the time. A stage's steps are set from this.
SHARES = {"parts": 0.66, "prior": 0.26, "points": 0.08, "completer": 0.7, "frame": 0.3}
SHARES |= {"primitives": 0.35, "clouds": 0.65}
GENERATOR_BUDGETS = {
    "parts": Budget(batch=96, held_out_batch=16, learning_rate=1e-3, optimiser=None),
    "prior": Budget(batch=256, held_out_batch=256, learning_rate=1.5e-3, optimiser=None),
    "points": Budget(batch=2, held_out_batch=2, learning_rate=2e-3, optimiser=None),
}
_PIECES, _SCANS = 600, 160  # a small library's shapes are varied until there are so many
_CLOUD = np.dtype([("points", np.float16, (POINTS, 3)), ("metres", np.float32)])  # and its diagonal
_CLOUDS, _CLOUD_BATCH = 300, 8
_WEIGHTS = Weights(
    overlap=1e-3, overlap_threshold=1, diversity=1e-5
)  # the paper's middle ones, for airplanes
_REMINDERS = 160  # the least number of program pieces that keep the scan networks from forgetting

Records = Callable[[Mesh, int], Iterator[Corpus]]  # so many differently sized copies of a shape


class ScanData(NamedTuple):
    own: Corpus
    held_out: Corpus
    reminders: Corpus
    non_furniture: Corpus


def with_categories(model: Any, categories: tuple[str, ...]) -> Any:
    """A copy that keeps what it knew of these categories. A new one starts as an average or as untold."""
    old, state = model.config.categories, model.state_dict()
    forgotten = {"follows_wishes": False} if isinstance(model, SpaVae) else {}
    changed = type(model)(replace(model.config, categories=categories, **forgotten))
    for name, weight in state.items():
        if name.endswith("prior.category.weight"):
            state[name] = torch.stack(
                [weight[old.index(c)] if c in old else weight.mean(0) for c in categories]
            )
        elif name.endswith("hints.weight"):  # laid out as in hint_row
            columns = [weight[:, 3 + old.index(c)] if c in old else 0 * weight[:, 0] for c in categories]
            state[name] = torch.column_stack([weight[:, :3], *columns, weight[:, -1]])
    changed.load_state_dict(state)
    return changed


def generator_data(library: Library, layout: Layout, folder: Path) -> Split[Corpus]:
    """Each shape is decomposed, and its parts are filed in the slots of the likest program parts."""
    (category,), random = layout.categories, np.random.default_rng(0)
    examples = np.array(list(islice(_examples(layout, random), 500)))

    def records(mesh: Mesh, copies: int) -> Iterator[Corpus]:
        found = real_parts.decomposed(mesh)
        squared_up = np.abs(found.base[0, :2]).max() > 0.999  # then the file knows best where the front is
        piece = found.assembly if squared_up else found.assembly.moved(np.linalg.inv(found.base))
        return real_parts.records(replace(piece, category=category), layout, examples, copies)

    return Split(*_prepared(library, folder, records, layout.record, _PIECES))


def _examples(layout: Layout, random: np.random.Generator) -> Iterator[Corpus]:
    """Those pieces of furniture that fit the slots: a pack of an earlier release has fewer."""
    for piece in (sources.program_piece(random) for _ in range(3000)):
        if piece.category != "airplane":
            with suppress(ValueError):
                yield layout.to_record(replace(piece, category=layout.categories[0]))


def cloud_data(library: Library, folder: Path) -> Split[Corpus]:
    def records(mesh: Mesh, copies: int) -> Iterator[Corpus]:
        for random in np.random.default_rng(len(mesh.vertices)).spawn(copies):
            points = even_cloud(sources.stretched(mesh, random) if copies > 1 else mesh, random)
            yield np.array((apply(normalising(points), points), diagonal(points)), _CLOUD)

    return Split(*_prepared(library, folder, records, _CLOUD, _CLOUDS))


def paper_model(category: str, shapes: int, poses: int, clouds: Split[Corpus]) -> SpaVae:
    torch.manual_seed(0)
    metres = float(np.median(clouds.training["metres"]))
    return SpaVae(replace(PAPER, categories=(category,), roles=(("Part", shapes, poses),), metres=metres))


def cloud_stages(model: SpaVae, clouds: Split[Corpus]) -> Iterator[Stage]:
    training, held_out = (to_tensor(records["points"], model) for records in clouds)
    start_parts(model, training, _WEIGHTS, np.random.default_rng(0))
    return unlabelled_stages(model, training, held_out, _WEIGHTS, _CLOUD_BATCH)


def scan_data(library: Library, category: str, folder: Path) -> ScanData:
    def records(mesh: Mesh, copies: int) -> Iterator[Corpus]:
        if not len(mesh.faces):
            raise PartwiseError("It has no faces, and the completer learns from meshes.")
        for random in np.random.default_rng(len(mesh.faces)).spawn(copies):
            yield corpus.record(sources.stretched(mesh, random), category, random)

    own, held_out = _prepared(library, folder, records, corpus.RECORD, _SCANS)
    count = max(len(own) // 2, _REMINDERS)
    # Not .npy, which would count as a shape where the pack lies in the library's folder.
    reminders = corpus.prepare(
        folder / "programs.corpus", [sources.program_mesh, sources.loose_mesh] * (count // 2)
    )
    non_furniture = corpus.prepare(
        folder / "non_furniture.corpus", [sources.non_furniture_mesh] * (count // 8)
    )
    return ScanData(own, held_out, reminders, non_furniture)


def _prepared(
    library: Library, folder: Path, records: Records, layout: np.dtype, wanted: int
) -> tuple[Corpus, Corpus]:
    """For training, and held out; the latter is empty if the library is too small."""
    copies = math.ceil(wanted / len(library.training))

    def of(files: list[Path], copies: int) -> Iterator[Corpus]:
        for path in tqdm(files, "reading", unit="file", mininterval=5):
            try:
                yield from list(records(library.read(path), copies))
            except SetupError:
                raise
            except Exception as error:
                warnings.warn(f"Skipped {path}: {explained(error)}", Notice, 2)

    training = corpus.collected(folder / "own.bin", of(library.training, min(copies, 40)), layout)
    if not len(training):
        raise PartwiseError("None of the files can be learned from.")
    return training, corpus.collected(folder / "held-out.bin", of(library.held_out[:200], 2), layout)


def scan_stages(model: FactorVae, finder: FrameFinder, data: ScanData, rate: float) -> Iterator[Stage]:
    budgets = {"completer": Budget(16, 4, rate), "frame": Budget(48, 16, rate)}
    scans, held_out = [data.own, data.reminders], [data.held_out] if len(data.held_out) else []
    yield scan_stage(model, Split(scans, held_out), budgets)
    yield scan_stage(finder, Split([*scans, data.non_furniture], held_out), budgets)
