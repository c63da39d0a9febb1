"""Evaluate: a folder of results is scored against a folder of true shapes, with the papers' measures."""

import json
from collections.abc import Callable
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from ..core.assembly import Assembly
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import EVALUATIONS, SCAN_SUFFIXES, require_choice, require_range
from ..evaluation import clouds, parts, sets, surfaces
from ..geometry.points import diagonal, normalising
from ..io.ply import read_labelled
from ..io.read import read_shape
from ..scans.clean import usable_shape

Scores = dict[str, float]

_MAX_SET = 2000
_ASTRAY = 3  # diagonals: a result that reaches further is in other coordinates than its truth


def evaluate(
    kind: str, results: Path | str, truth: Path | str, *, points: bool = False, emd_points: int = 256
) -> Scores:
    """Of a shape that is there both as .ply and as .glb, the mesh counts, unless `points` is set."""
    require_choice("evaluation", kind, EVALUATIONS)
    require_range("number of points for EMD", emd_points, 0, clouds.POINTS)
    results, truth, random = Path(results), Path(truth), np.random.default_rng(0)
    found = _by_name(results, (".json",) if kind == "parts" else SCAN_SUFFIXES, ".ply" if points else ".glb")
    if kind == "generation":
        return _generation(list(found.values()), list(_by_name(truth).values()), emd_points, random)
    rows = []
    truths = _by_name(
        truth / "truth" if kind == "completion" else truth, (".ply",) if kind == "parts" else SCAN_SUFFIXES
    )
    for name, path in truths.items():
        if name not in found:
            raise PartwiseError(f"{results} has no result for {path.name}.")
        if kind == "completion":
            others = takewhile(found.__contains__, (f"{name}_{number}" for number in count(2)))
            samples = [found[sample] for sample in (name, *others)]
            rows.append(_completion(samples, truth / "partial" / path.name, path, random))
        else:
            rows.append((_parts if kind == "parts" else _reconstruction)(found[name], path, random))
    return averaged(rows)


def averaged(rows: list[Scores]) -> Scores:
    measures = dict.fromkeys(measure for row in rows for measure in row)
    return {"shapes": len(rows)} | {m: float(np.mean([row[m] for row in rows if m in row])) for m in measures}


def _by_name(
    folder: Path, suffixes: tuple[str, ...] = SCAN_SUFFIXES, preferred: str = ".glb"
) -> dict[str, Path]:
    files = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes)
    if not files:
        raise PartwiseError(f"{folder} holds no files to score, such as {suffixes[0]}.")
    return {path.stem: path for path in files} | {p.stem: p for p in files if p.suffix.lower() == preferred}


def _read[Content](reader: Callable[[Path], Content], path: Path) -> Content:
    try:
        return reader(path)
    except (PartwiseError, ValueError, KeyError, AttributeError) as error:
        raise PartwiseError(f"Cannot score {path}: {error}") from error


def _shape(path: Path) -> Mesh:
    shape = usable_shape(read_shape(path))[0]
    if not len(shape.vertices) or not diagonal(shape.vertices):
        raise PartwiseError("It has no extent.")
    return shape


def _generation(
    samples: list[Path], references: list[Path], emd_points: int, random: np.random.Generator
) -> Scores:
    """On sets of equal size, as all these measures depend on it."""
    size = min(len(samples), len(references), _MAX_SET)
    shapes = (
        _read(_shape, files[n * len(files) // size]) for files in (samples, references) for n in range(size)
    )
    both = [clouds.even_cloud(shape.moved(normalising(shape.vertices)), random) for shape in shapes]
    return sets.compare(both[:size], both[size:], emd_points)


def _completion(samples: list[Path], partial: Path, truth: Path, random: np.random.Generator) -> Scores:
    whole = _read(_shape, truth)
    unit = normalising(whole.vertices)
    shapes = [*(_read(_shape, path) for path in (partial, *samples)), whole]
    seen, *completions, true = (clouds.even_cloud(shape.moved(unit), random) for shape in shapes)
    return clouds.compare_completions(completions, seen, true)


def _reconstruction(result: Path, truth: Path, random: np.random.Generator) -> Scores:
    ours, true = _read(_shape, result), _read(_shape, truth)
    if not len(ours.faces) or not len(true.faces):
        raise PartwiseError(
            f"{truth if len(ours.faces) else result} has no faces. These measures compare meshes."
        )
    if diagonal(np.vstack([ours.vertices, true.vertices])) > _ASTRAY * diagonal(true.vertices):
        raise PartwiseError(f"{result} does not lie on {truth}. Give both the same unit and position.")
    return surfaces.compare(ours, true, random)


def _parts(result: Path, truth: Path, random: np.random.Generator) -> Scores:
    piece = _read(lambda path: Assembly.from_json(json.loads(path.read_bytes())), result)
    return parts.compare(piece, *_read(read_labelled, truth), random)
