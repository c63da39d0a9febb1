"""The factor VAE's tables, for a trained run and for the bundled weights."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import partwise
import torch
from partwise.completion import surface
from partwise.completion.occupancy import AIR, Inference, occupancies
from partwise.core.arrays import Floats
from partwise.core.errors import PartwiseError
from partwise.core.mesh import Mesh
from partwise.evaluation import clouds, surfaces
from partwise.geometry.points import resample
from partwise.jobs.evaluate import Scores, averaged
from partwise.models.factor_vae import FactorVae
from partwise.models.pack import bundled_pack
from partwise.training.pictures import write_sheet

from .data import Data, read_mesh
from .factor_runs import FactorRun, cube, seen

_TESTED, _EVERY = ("chair", "table"), 4  # every fourth shape of these
_SAMPLES, _SHOWN_EVERY = 10, 9
_ONLY_IN_TRAINING = ("posterior", "whole")  # words in the names of weights

Completer = Callable[[Floats, float, int], list[Mesh]]  # of points, the shape's longest side, and a count


@torch.no_grad()
def of_run(run: FactorRun, model: FactorVae, data: Data, split: str, folder: Path) -> Scores:
    random = np.random.default_rng(0)

    def complete(points: Floats, side: float, count: int) -> list[Mesh]:
        frame = cube(side)
        inference = Inference(model, points, frame, "", False)
        drawn = occupancies(model, [inference.draw(random if count > 1 else None) for _ in range(count)])
        meshes = (
            surface.mesh_of(np.pad(o.logits, 1, constant_values=AIR), np.full(3, -1), o, 0)
            for o in drawn
            if o.logits.max() > 0
        )
        return [mesh.moved(np.linalg.inv(frame.to_canonical())) for mesh in meshes]

    return _scores(run.task, complete, data, split, folder) | {"parameters": _parameters(model)}


def of_bundled(task: str, data: Data, split: str, folder: Path) -> Scores:
    def complete(points: Floats, side: float, count: int) -> list[Mesh]:
        """As a user runs it: told neither the centre nor the size."""
        try:
            return [result.mesh for result in partwise.complete(points, samples=count, up="z", force=True)]
        except PartwiseError:  # of too few distinct points
            return []

    return _scores(task, complete, data, split, folder) | {
        "parameters": _parameters(bundled_pack().completer)
    }


def _parameters(model: FactorVae) -> int:
    weights = model.named_parameters()
    return sum(w.numel() for name, w in weights if not any(word in name for word in _ONLY_IN_TRAINING))


def _scores(task: str, complete: Completer, data: Data, split: str, folder: Path) -> Scores:
    random, rows, shown = np.random.default_rng(0), [], []
    shapes = [
        pair for c in _TESTED for pair in zip(data.meshes(c, split), data.solids(c, split), strict=True)
    ]
    for number, (path, solid) in enumerate(shapes[::_EVERY]):
        true_points, truth = solid["surface"].astype(float), read_mesh(path)
        partial = seen(task, true_points, random)
        meshes = complete(partial, solid["side"], 1 if task == "whole" else _SAMPLES)
        if not meshes:  # "shapes" and "samples" say how many were scored
            continue
        if task == "whole":
            rows.append(surfaces.compare(meshes[0], truth, random))
        else:
            completions = [mesh.sample(clouds.POINTS, random) for mesh in meshes]
            whole = resample(true_points, clouds.POINTS, random)
            rows.append(clouds.compare_completions(completions, partial, whole))
        if number % _SHOWN_EVERY == 0:
            shown += [truth, Mesh.cloud(partial), *meshes[:6]][: 8 if len(meshes) > 1 else 3]
    write_sheet(folder / "samples.png", shown)
    return averaged(rows)
