"""Distances between (n, 3) clouds, and the measures of completions and parts that follow from them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..arrays import Floats
from ..geometry.points import tree


def chamfers(first: Sequence[Floats], second: Sequence[Floats]) -> Floats:
    """(first, second): the sum of both mean squared distances."""
    there = _mean_squares(first, second)
    return there + (there if first is second else _mean_squares(second, first)).T


def _mean_squares(clouds: Sequence[Floats], targets: Sequence[Floats]) -> Floats:
    points, sizes = np.vstack(clouds), np.array([len(cloud) for cloud in clouds])
    starts = np.cumsum(sizes) - sizes
    sums = [np.add.reduceat(tree(target).query(points, workers=-1)[0] ** 2, starts) for target in targets]
    return (np.array(sums) / sizes).T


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


def self_similarity(parts: Sequence[Floats]) -> tuple[float, float]:
    """The mean and the least Chamfer distance between parts, each in its canonical position."""
    matrix = chamfers(parts, parts)
    pairs = [matrix[pair] for pair in combinations(range(len(parts)), 2)]
    return float(np.mean(pairs)), float(min(pairs))


def mcd(parts: Sequence[Floats], true_parts: Sequence[Floats]) -> float:
    """The mean, over the parts, of the Chamfer distance to the likest true part."""
    return float(chamfers(parts, true_parts).min(axis=1).mean())
