"""Train: a folder of shapes becomes a model pack."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import MAX_MINUTES, MAX_POSES, TRAINABLE, require_choice, require_range
from ..io.digests import shape_digest
from ..models.pack import Pack, bundled_pack, write_pack
from ..training import distributed, own_shapes, pictures
from ..training.data.corpus import Corpus
from ..training.data.damage import observe
from ..training.data.library import Library, open_library
from ..training.generator import generator_stages
from ..training.recipe import starting_model
from ..training.run import Run
from .complete import complete
from .generate import generate_many

_SHOWN = 32  # shapes on the sheet


def train(
    model: str,
    folder: Path | str,
    category: str,
    minutes: float,
    out: Path | str,
    *,
    pack: Pack | None = None,
    scratch: bool = False,
    up: str | None = None,
    height: float = 0,
    poses: int = 0,
    shapes: int = 0,
) -> None:
    """Writes `out`: a copy of `pack` whose generator or completer has learned the shapes in `folder`.

    With `poses`, the generator is the paper's: it finds so many parts itself, which share so many `shapes`.
    Called again after an interruption, it resumes. Each file that is skipped raises a Notice.
    """
    started, pack, out = monotonic(), pack or bundled_pack(), Path(out)
    category = re.sub(r"[ -]", "_", category.strip().lower())
    _check(model, category, minutes, height)
    counts = _part_counts(model, poses, shapes)
    library = open_library(Path(folder), category, up, height)
    if not library.training:
        raise PartwiseError(f"{folder} holds no meshes or point clouds in a format that Partwise reads.")
    request = {"model": model, "category": category, "minutes": minutes, "scratch": scratch}
    request |= {"up": up, "height": height} | counts
    requests = [request | {"inputs": digest(library, pack)} for digest in (_fingerprint, _old_fingerprint)]
    with distributed.joined(pack.device), closing(Run(out, *requests)) as run:
        _learn(run, request, library, pack, out, started)
        if distributed.leads():
            run.clear_away()  # only now has the prepared data been let go


def _learn(
    run: Run, request: dict[str, Any], library: Library, pack: Pack, out: Path, started: float
) -> None:
    model, category, minutes, scratch = (
        request[name] for name in ("model", "category", "minutes", "scratch")
    )
    with distributed.leader_first():
        try:
            learners, stages, shapes = (
                _prepare_unlabelled(request, library, pack, run.work)
                if "poses" in request
                else _prepare(model, category, library, pack, scratch, run.work)
            )
        except PartwiseError:
            run.abandon()
            raise
    seconds = max(60 * minutes - (monotonic() - started), 30 * minutes)
    for stage in stages:
        run.train(stage, seconds * own_shapes.SHARES[stage.name])
    if not distributed.leads():
        return
    added = {"model": model, "category": category, "scratch": scratch or "poses" in request}
    added |= {"files": len(library.training), "stages": run.summary}
    outdated = ("format", "version", "models", "scores")
    about = {name: value for name, value in pack.card.items() if name not in outdated}
    write_pack(out, learners, pack, **about | {"added": [*about.get("added", []), added]})
    trained = Pack(out, pack.device)
    shown = _generated(category, trained) if model == "generator" else _completed(shapes, trained)
    pictures.write_sheet(run.folder / "samples.png", list(shown))


def _check(model: str, category: str, minutes: float, height: float) -> None:
    require_choice("model", model, TRAINABLE)
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", category):
        raise PartwiseError(
            "A category's name is up to 32 letters a to z, digits and _, and starts with a letter."
        )
    if not 0 < minutes <= MAX_MINUTES:
        raise PartwiseError(f"The minutes must be above 0 and at most {MAX_MINUTES:,}, not {minutes:g}.")
    if height and not 0.05 <= height <= 5:
        raise PartwiseError(f"The height must be between 0.05 and 5 metres, not {height:g}.")


def _part_counts(model: str, poses: int, shapes: int) -> dict[str, int]:
    if not (poses or shapes):
        return {}
    if model != "generator":
        raise PartwiseError("Only a generator has poses and shapes.")
    require_range("number of poses", poses, 2, MAX_POSES)
    require_range("number of shapes", shapes := shapes or poses - 1, 1, poses)
    return {"poses": poses, "shapes": shapes}


def _fingerprint(library: Library, pack: Pack) -> str:
    """By content, so the shapes may be moved, but not changed."""
    shapes = [list(map(shape_digest, files)) for files in (library.training, library.held_out)]
    reading = library.up, library.sized, library.heading
    return hashlib.sha256(repr((shapes, reading, pack.card["models"])).encode()).hexdigest()


def _old_fingerprint(library: Library, pack: Pack) -> str:
    """As in the plans of Partwise 0.1.0."""
    files = [(path.name, path.stat().st_size) for path in library.training + library.held_out]
    return hashlib.sha256(repr((files, pack.card["models"])).encode()).hexdigest()


def _prepare(
    model: str, category: str, library: Library, pack: Pack, scratch: bool, folder: Path
) -> tuple[dict[str, Any], Iterator, Corpus]:
    """The models that learn, by their names in the new pack; their stages; and shapes to show them on."""
    start = None if scratch else pack.for_category(category)
    if model == "generator":
        # The category gets a generator of its own, so the others give the same pieces as before.
        learner = own_shapes.with_categories(starting_model("generator", start), (category,)).to(pack.device)
        pieces = own_shapes.generator_data(library, learner.layout, folder)
        return (
            {f"generator-{category}": learner},
            generator_stages(learner, pieces, own_shapes.GENERATOR_BUDGETS),
            pieces.training,
        )
    known = tuple(dict.fromkeys((*pack.completer.config.categories, category)))
    learners = {
        name: own_shapes.with_categories(starting_model(name, start), known).to(pack.device)
        for name in ("completer", "frame_finder")
    }
    data = own_shapes.scan_data(library, category, folder)
    stages = own_shapes.scan_stages(
        learners["completer"], learners["frame_finder"], data, 2e-3 if scratch else 4e-4
    )
    return learners, stages, data.held_out if len(data.held_out) else data.own


def _prepare_unlabelled(
    request: dict[str, Any], library: Library, pack: Pack, folder: Path
) -> tuple[dict[str, Any], Iterator, Corpus]:
    category, clouds = request["category"], own_shapes.cloud_data(library, folder)
    learner = own_shapes.paper_model(category, request["shapes"], request["poses"], clouds).to(pack.device)
    return {f"generator-{category}": learner}, own_shapes.cloud_stages(learner, clouds), clouds.training


def _generated(category: str, pack: Pack) -> Iterator[Mesh]:
    return (piece.mesh() for piece in generate_many(category, range(_SHOWN), pack))


def _completed(shapes: Corpus, pack: Pack) -> Iterator[Mesh]:
    """Views of the shapes, each followed by its completion."""
    random = np.random.default_rng(0)
    for shape in shapes[random.permutation(len(shapes))[: _SHOWN // 4]]:
        view = observe(shape, "view", random)
        yield Mesh.cloud(view)
        with suppress(PartwiseError):  # a model that has learned little may find nothing
            yield complete(view, up="z", force=True, pack=pack)[0].mesh
