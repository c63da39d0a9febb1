"""SPA-VAE's tables, for a trained run and for the bundled weights."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import partwise
import torch
from partwise.completion import twins
from partwise.core.arrays import Floats, Indices
from partwise.core.assembly import Assembly
from partwise.evaluation import clouds, parts, sets
from partwise.geometry.distance import part_distances
from partwise.geometry.points import chamfers, diagonal, normalising
from partwise.jobs.evaluate import Scores, averaged
from partwise.models.pack import bundled_pack
from partwise.models.spa_vae.model import ENCODED_POINTS, Decoded, SpaVae
from partwise.models.spa_vae.primitives import Primitives
from partwise.models.tensors import to_array, to_tensor
from partwise.training.paper_fit import PaperFit, Weights
from partwise.training.pictures import write_sheet

from .data import ARM, LABELLED, LEG, Data
from .pictures import draw_completions, draw_parts
from .spa_runs import SpaRun

REMOVED = (1, 100, 200, 300, 400)  # points
_CORRUPTED_CHAIRS, _SHOWN = 30, 8
_SAMPLED, _COMPARED = 100, 40  # shapes of a run: for JSD, and for the measures that compare every pair
_EMD_POINTS, _BUNDLED_EMD_POINTS = 128, 256

Completions = Callable[[Floats], dict[str, Floats]]  # of a cloud, by each method


@torch.no_grad()
def of_run(run: SpaRun, model: SpaVae, data: Data, split: str, folder: Path) -> Scores:
    torch.manual_seed(0)
    random, references = np.random.default_rng(0), list(data.clouds(run.clouds, split)[:_SAMPLED])
    meaning = (
        _meaning(lambda cloud: _encoded(model, cloud)[0], data, run.clouds, split)
        if run.clouds in LABELLED
        else {}
    )
    decoded = model.decoder(to_tensor(random.normal(size=(len(references), model.config.latent)), model))
    canonical, placed = _part_points(model, decoded)
    shown = [_segmented(model, cloud) for cloud in references[:_SHOWN]]
    if run.clouds == "toy":
        draw_parts(folder / "samples.png", shown)
        return meaning
    owners = np.arange(run.parts).repeat(placed.shape[2])
    assignments = decoded.slots.assignment.argmax(dim=2).cpu().numpy()
    drawn = [(placed[row].reshape(-1, 3), owners, assignments[row]) for row in range(len(shown) // 2)]
    draw_parts(folder / "samples.png", shown + drawn)
    counts = _points_per_part(
        model, to_tensor(data.clouds(run.clouds, "train")[:_SAMPLED], model), run.weights
    )
    kept = (placed.shape[2] * counts / counts.max()).round().astype(int)
    resampled = [
        np.vstack([random.permutation(p)[:n] for p, n in zip(cloud, kept, strict=True)]) for cloud in placed
    ]
    samples = [random.permutation(cloud.reshape(-1, 3)) for cloud in placed]
    scores = averaged([clouds.self_similarity(list(cloud)) for cloud in canonical])
    for name, made in {"": samples, "_resampled": resampled}.items():
        scores[f"jsd{name}"] = sets.jsd(made, references)
        scores[f"jsd_coarse{name}"] = sets.jsd(made, references, sets.PAPERS_SHRINK)
    scores |= {f"points_{n}": count for n, count in enumerate(sorted(counts, reverse=True), 1)}
    scores["points_deviation"] = counts.std()
    if run.compared:
        scores |= sets.compare(samples[:_COMPARED], references[:_COMPARED], _EMD_POINTS) | scores
    if run.clouds == "partnet" and run.sharing:
        scores |= _completions(lambda cloud: _by_paper(model, cloud), data, split)
    return scores | meaning


@torch.no_grad()
def of_bundled(name: str, data: Data, split: str, folder: Path) -> Scores:
    if name == "partnet":
        decomposed = _meaning(lambda cloud: partwise.decompose(cloud, up="z").assembly, data, name, split)
        scores = _meaning(_bundled_parts, data, name, split) | _completions(_by_bundled, data, split)
        draw_completions(folder / "completions.png", scores, REMOVED)
        return scores | {f"decompose_{measure}": value for measure, value in decomposed.items()}
    random, references = np.random.default_rng(0), list(data.clouds(name, split))
    pieces = list(partwise.generate_many(name, range(len(references))))
    pieces = [piece.scaled(1 / diagonal(piece.bounds())) for piece in pieces]
    meshes = [mesh.moved(normalising(mesh.vertices)) for mesh in map(Assembly.mesh, pieces)]
    write_sheet(folder / "samples.png", meshes[:_SHOWN])
    samples = [clouds.even_cloud(mesh, random) for mesh in meshes]
    scores = averaged([parts.self_similarity(piece, random) for piece in pieces])
    return scores | sets.compare(samples, references, _BUNDLED_EMD_POINTS)


def _part_points(model: SpaVae, decoded: Decoded) -> tuple[Floats, Floats]:
    """(batch, parts, n, 3), in canonical position and in place."""
    posed = Primitives.of(decoded.slots)
    canonical = posed.select(model.shape_points(decoded))
    return to_array(canonical), to_array(posed.place(canonical))


def _points_per_part(model: SpaVae, learnt: torch.Tensor, weights: Weights) -> Floats:
    """Table 7: how many of 2,048 true points are nearest to each part, on average."""
    decoded = model.decoder(model.encoder(learnt[:, :ENCODED_POINTS]).mean)
    labels = PaperFit(decoded, learnt, weights).labels.flatten()
    return clouds.POINTS * to_array(labels.bincount(minlength=len(model.layout.pose_roles))) / len(labels)


def _encoded(model: SpaVae, cloud: Floats) -> tuple[Assembly, Decoded]:
    decoded = model.decoder(model.encoder(to_tensor([cloud[:ENCODED_POINTS]], model)).mean)
    return model.layout.to_assembly(decoded.slots, 0, "", None), decoded


def _nearest_parts(piece: Assembly, cloud: Floats) -> Indices:
    return np.abs(part_distances(piece.shapes[piece.assignment], piece.poses, cloud)).argmin(axis=0)


def _segmented(model: SpaVae, cloud: Floats) -> tuple[Floats, Indices, Indices]:
    piece, _ = _encoded(model, cloud)
    return cloud, _nearest_parts(piece, cloud), piece.assignment


def _bundled_parts(cloud: Floats) -> Assembly:
    piece, placing = twins.infer_parts(bundled_pack().generator, cloud)
    scale = placing[0, 0]
    return piece.scaled(scale).moved(placing @ np.diag([1 / scale] * 3 + [1]))


def _meaning(infer: Callable[[Floats], Assembly], data: Data, name: str, split: str) -> Scores:
    """Table 4, and what the twins are."""
    random, shapes, rows = np.random.default_rng(0), data.labelled(name, split)[:_SAMPLED], []
    for cloud, labels in zip(shapes["surface"].astype(float), shapes["labels"], strict=True):
        piece = infer(cloud)
        scores = parts.compare(piece, cloud, labels, random)
        row = {measure: scores[measure] for measure in ("mcd", "mcd_merged")}
        row["mcd_merged_with_arms" if ARM in labels else "mcd_merged_armless"] = row["mcd_merged"]
        in_twin = np.bincount(piece.assignment)[piece.assignment[_nearest_parts(piece, cloud)]] > 1
        if LEG in labels and in_twin.any():
            row |= {
                "legs_in_twins": in_twin[labels == LEG].mean(),
                "twins_in_legs": (labels == LEG)[in_twin].mean(),
            }
        rows.append(row)
    return {measure: score for measure, score in averaged(rows).items() if measure != "shapes"}


def _by_paper(model: SpaVae, cloud: Floats) -> dict[str, Floats]:
    piece, decoded = _encoded(model, cloud)
    return {
        "similarity": np.vstack([cloud, twins.similarity(piece, np.eye(4), cloud, np.inf)[0]]),
        "reconstruction": _part_points(model, decoded)[1].reshape(-1, 3),
    }


def _by_bundled(cloud: Floats) -> dict[str, Floats]:
    methods = ("similarity", "reconstruction", "auto")
    results = {method: partwise.complete(cloud, method, up="z", force=True)[0] for method in methods}
    rebuilt = clouds.even_cloud(results["reconstruction"].mesh, np.random.default_rng(0))
    return {method: result.points for method, result in results.items()} | {"reconstruction": rebuilt}


def _completions(complete: Completions, data: Data, split: str) -> Scores:
    """Table 6, on the first chairs whose legs have points enough."""
    random, chairs = np.random.default_rng(0), data.labelled("partnet", split)
    chairs = chairs[(chairs["labels"] == LEG).sum(axis=1) >= 1.5 * max(REMOVED)][:_CORRUPTED_CHAIRS]
    rows = []
    for cloud, labels in zip(chairs["surface"].astype(float), chairs["labels"], strict=True):
        direction = random.uniform(size=3)
        row: Scores = {}
        for count in REMOVED:
            for name, damaged in corruptions(cloud, np.flatnonzero(labels == LEG), count, direction).items():
                results = {"uncompleted": damaged} | complete(damaged)
                errors = chamfers(list(results.values()), [cloud])[:, 0]
                row |= {f"{name}_{method}_{count}": e for method, e in zip(results, errors, strict=True)}
        rows.append(row)
    scores = averaged(rows)
    return {"corrupted": scores.pop("shapes")} | scores


def corruptions(cloud: Floats, part: Indices, count: int, direction: Floats) -> dict[str, Floats]:
    """Appendix E.2: the cloud without so many of the part's points."""
    ranked = part[np.argsort(-cloud[part] @ direction)]
    around = part[np.argsort(np.linalg.norm(cloud[part] - cloud[ranked[count - 1]], axis=1))]
    return {"cut": np.delete(cloud, ranked[:count], axis=0), "hole": np.delete(cloud, around[:count], axis=0)}
