"""Evaluate: a folder of results is scored against a folder of true shapes, with the papers' measures."""

import json
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..arrays import Floats
from ..assembly import Assembly
from ..errors import PartwiseError
from ..evaluation import clouds, sets, surfaces
from ..geometry.distance import part_distances
from ..geometry.mesh import Mesh
from ..geometry.points import diagonal, normalising, resample, subsample, thin
from ..geometry.solid import Solid
from ..geometry.transforms import apply
from ..io.meshes import read_labelled
from ..io.read import read_shape
from ..options import EVALUATIONS, SCAN_SUFFIXES, require_choice, require_range
from ..scans.prepare import usable_shape

Scores = dict[str, float]
Content = TypeVar("Content")

_POINTS, _PART_POINTS = 2048, 512
_MAX_SET = 2000
_ASTRAY = 3  # diagonals: a result that reaches further is in other coordinates than its truth


def evaluate(
    kind: str, results: Path | str, truth: Path | str, *, points: bool = False, emd_points: int = 256
) -> Scores:
    """Of a shape that is there both as .ply and as .glb, the mesh counts, unless `points` is set."""
    require_choice("evaluation", kind, EVALUATIONS)
    require_range("number of points for EMD", emd_points, 0, _POINTS)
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
    measures = dict.fromkeys(measure for row in rows for measure in row)
    return {"shapes": len(rows)} | {m: float(np.mean([row[m] for row in rows if m in row])) for m in measures}


def _by_name(
    folder: Path, suffixes: tuple[str, ...] = SCAN_SUFFIXES, preferred: str = ".glb"
) -> dict[str, Path]:
    files = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes)
    if not files:
        raise PartwiseError(f"{folder} holds no files to score, such as {suffixes[0]}.")
    return {path.stem: path for path in files} | {p.stem: p for p in files if p.suffix.lower() == preferred}


def _read(reader: Callable[[Path], Content], path: Path) -> Content:
    try:
        return reader(path)
    except (PartwiseError, ValueError, KeyError, AttributeError) as error:
        raise PartwiseError(f"Cannot score {path}: {error}") from error


def _shape(path: Path) -> Mesh:
    shape = usable_shape(read_shape(path))[0]
    if not len(shape.vertices) or not diagonal(shape.vertices):
        raise PartwiseError("It has no extent.")
    return shape


def _cloud(shape: Mesh, random: np.random.Generator) -> Floats:
    """Shuffled points, spread evenly. A mesh's buried faces do not count."""
    unit = normalising(shape.vertices)
    shape = shape.moved(unit)
    points = Solid.of_mesh(shape, random).surface if len(shape.faces) else shape.vertices
    points = points[thin(points, 0.005)] if len(points) > 2 * _POINTS else points
    return apply(np.linalg.inv(unit), resample(points, _POINTS, random))


def _generation(
    samples: list[Path], references: list[Path], emd_points: int, random: np.random.Generator
) -> Scores:
    """On sets of equal size, as all these measures depend on it."""
    size = min(len(samples), len(references), _MAX_SET)
    shapes = (
        _read(_shape, files[n * len(files) // size]) for files in (samples, references) for n in range(size)
    )
    both = [_cloud(shape.moved(normalising(shape.vertices)), random) for shape in shapes]
    made, true, chamfers = both[:size], both[size:], clouds.chamfers(both, both)
    scores = {
        "shapes": size,
        "jsd": sets.jsd(made, true),
        "jsd_coarse": sets.jsd(made, true, sets.PAPERS_SHRINK),
    }
    matrices = {"cd": chamfers[:size, size:]}
    for name, squared in {"emd": False, "emd_squared": True}.items() if emd_points else ():
        matrices[name] = np.array(
            [[clouds.earth_movers(a[:emd_points], b[:emd_points], squared) for b in true] for a in made]
        )
    for name, matrix in matrices.items():
        scores |= {f"mmd_{name}": sets.mmd(matrix), f"cov_{name}": sets.coverage(matrix)}
    return scores | {"one_nna": sets.one_nna(chamfers, size)}


def _completion(samples: list[Path], partial: Path, truth: Path, random: np.random.Generator) -> Scores:
    whole = _read(_shape, truth)
    unit = normalising(whole.vertices)
    seen, *completions = (_cloud(_read(_shape, path).moved(unit), random) for path in (partial, *samples))
    errors = clouds.chamfers(completions, [_cloud(whole.moved(unit), random)])
    scores = {"samples": len(samples), "uhd": clouds.uhd(seen, completions)}
    scores |= {"tmd": clouds.tmd(completions)} if len(samples) > 1 else {}
    return scores | {"chamfer": errors.mean(), "best_chamfer": errors.min()}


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
    points, labels = _read(read_labelled, truth)
    chosen = subsample(np.flatnonzero(labels >= 0), _POINTS, random)
    scale = 1 / diagonal(points[chosen])
    piece, points, labels = piece.scaled(scale), scale * points[chosen], labels[chosen]
    by_shape = [mesh.sample(_PART_POINTS, random) for mesh in piece.shape_meshes()]
    canonical = [by_shape[shape] for shape in piece.assignment]
    nearest = np.abs(part_distances(piece.shapes[piece.assignment], piece.poses, points)).argmin(axis=0)

    def shares(groups: np.ndarray) -> Iterator[Floats]:
        """A group that is no point's nearest counts by its own surface."""
        for group in np.unique(groups):
            own = points[groups[nearest] == group]
            yield (
                own
                if len(own)
                else piece.only(np.flatnonzero(groups == group)).mesh().sample(_PART_POINTS, random)
            )

    true_parts = [points[labels == label] for label in np.unique(labels)]
    groupings = {"mcd": np.arange(len(piece.poses)), "mcd_merged": piece.assignment}
    scores = {name: clouds.mcd(list(shares(groups)), true_parts) for name, groups in groupings.items()}
    if len(canonical) > 1:
        scores["self_similarity_mean"], scores["self_similarity_min"] = clouds.self_similarity(canonical)
    return scores
