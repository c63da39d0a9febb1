"""Distances between (n, 3) clouds, and the measures of completions and parts that follow from them."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..core.arrays import Floats
from ..core.mesh import Mesh
from ..core.transforms import apply
from ..geometry.points import chamfers, normalising, resample, thin, tree
from ..geometry.solid import Solid

POINTS = 2048


def even_cloud(shape: Mesh, random: np.random.Generator) -> Floats:
    """Shuffled points, spread evenly. A mesh's buried faces do not count."""
    unit = normalising(shape.vertices)
    shape = shape.moved(unit)
    points = Solid.of_mesh(shape, random).surface if len(shape.faces) else shape.vertices
    points = points[thin(points, 0.005)] if len(points) > 2 * POINTS else points
    return apply(np.linalg.inv(unit), resample(points, POINTS, random))


def earth_movers(first: Floats, second: Floats, squared: bool = False) -> float:
    """The mean cost of the best one-to-one matching of two equally large clouds."""
    costs = cdist(first, second, "sqeuclidean" if squared else "euclidean")
    return float(costs[linear_sum_assignment(costs)].mean())


def uhd(partial: Floats, completions: Sequence[Floats]) -> float:
    """The greatest distance from the input to a completion, averaged over the completions."""
    return float(np.mean([tree(completion).query(partial)[0].max() for completion in completions]))


def tmd(completions: Sequence[Floats]) -> float:
    """2 / (k - 1) times the sum of the Chamfer distances of all pairs."""
    return float(chamfers(completions, completions).sum() / (len(completions) - 1))


def compare_completions(completions: Sequence[Floats], partial: Floats, truth: Floats) -> dict[str, float]:
    """Pasting the input lowers UHD and noise raises TMD, so the distance to the truth comes with them."""
    errors = chamfers(completions, [truth])
    scores = {"samples": len(completions), "uhd": uhd(partial, completions)}
    scores |= {"tmd": tmd(completions)} if len(completions) > 1 else {}
    return scores | {"chamfer": errors.mean(), "best_chamfer": errors.min()}


def self_similarity(parts: Sequence[Floats]) -> dict[str, float]:
    """The mean and the least Chamfer distance between parts, each in its canonical position."""
    pairs = chamfers(parts, parts)[np.triu_indices(len(parts), 1)]
    return {"self_similarity_mean": pairs.mean(), "self_similarity_min": pairs.min()} if len(pairs) else {}


def mcd(parts: Sequence[Floats], true_parts: Sequence[Floats]) -> float:
    """The mean, over the parts, of the Chamfer distance to the likest true part."""
    return float(chamfers(parts, true_parts).min(axis=1).mean())
