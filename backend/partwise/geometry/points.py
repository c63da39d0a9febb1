"""Point clouds as (n, 3) arrays."""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads its parts when they are used, so that Generate does not wait for them

from ..core.arrays import Floats, Indices
from ..core.transforms import affine, translation


def bounds(points: Floats) -> Floats:
    """(2, 3): the lowest and the highest corner."""
    columns = np.ascontiguousarray(points.T)  # numpy reduces long rows far faster than columns
    return np.array([columns.min(axis=1), columns.max(axis=1)])


def diagonal(points: Floats) -> float:
    low, high = bounds(points)
    return float(np.linalg.norm(high - low))


def robust_diagonal(points: Floats) -> float:
    """One that a few far points do not change."""
    low, high = np.quantile(points[:: len(points) // 4000 + 1], [0.02, 0.98], axis=0)
    return float(np.linalg.norm(high - low))


def normalising(points: Floats) -> Floats:
    """The transform that centres the points' box and makes its diagonal 1."""
    scale = 1 / diagonal(points)
    return affine(np.eye(3) * scale, -bounds(points).mean(axis=0) * scale)


def grounding(points: Floats) -> Floats:
    """The shift that puts the middle of their box's underside at the origin."""
    low, high = bounds(points)
    return translation((*-(low + high)[:2] / 2, -low[2]))


def _cell_keys(points: Floats, cell: float) -> Indices:
    cells = ((points - bounds(points)[0]) / cell).astype(np.int64)
    return (cells[:, 0] << 42) | (cells[:, 1] << 21) | cells[:, 2]


def cell_members(points: Floats, cell: float) -> tuple[Indices, Indices]:
    """The first point in each occupied cell of a grid, and each point's place in that list."""
    _, firsts, members = np.unique(_cell_keys(points, cell), return_index=True, return_inverse=True)
    return firsts, members


def thin(points: Floats, cell: float) -> Indices:
    """One point from each occupied cell of a grid, in their original order."""
    if not len(points):
        return np.empty(0, int)
    return np.sort(np.unique(_cell_keys(points, cell), return_index=True)[1])


def resample(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """Exactly `count` of the points, shuffled; they repeat only if there are too few."""
    return points[np.resize(random.permutation(len(points)), count)]


def subsample(points: Floats, most: int, random: np.random.Generator) -> Floats:
    """At most so many of the points. The cost does not grow with their number."""
    return points if len(points) <= most else points[random.choice(len(points), most, replace=False)]


def spacing(points: "scipy.spatial.KDTree", random: np.random.Generator) -> float:
    """The side of the square of surface that each point stands for."""
    reach = points.query(subsample(points.data, 300, random), k=[9])[0]
    return float(np.median(reach) * np.sqrt(np.pi / 8))


def tree(points: Floats) -> "scipy.spatial.KDTree":
    """Built the quick way, as it is asked only once or twice."""
    return scipy.spatial.KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def distances(points: Floats, targets: Floats, limit: float = np.inf) -> Floats:
    """From each point to its nearest target, or `limit` if that is less. A limit saves time."""
    return np.minimum(tree(targets).query(points, distance_upper_bound=limit)[0], limit)


def chamfers(first: Sequence[Floats], second: Sequence[Floats], power: int = 2) -> Floats:
    """(first, second): the sum of both mean distances, which the papers square."""
    there = _mean_distances(first, second, power)
    return there + (there if first is second else _mean_distances(second, first, power)).T


def _mean_distances(clouds: Sequence[Floats], targets: Sequence[Floats], power: int) -> Floats:
    points, sizes = np.vstack(clouds), np.array([len(cloud) for cloud in clouds])
    gaps = (tree(target).query(points, workers=-1)[0] ** power for target in targets)
    return (np.array([np.add.reduceat(row, np.cumsum(sizes) - sizes) for row in gaps]) / sizes).T
