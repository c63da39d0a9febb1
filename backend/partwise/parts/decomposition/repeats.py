"""Finds the parts that are turned or mirrored copies of one another."""

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.superquadric import SIZE
from .superquadrics import TURNS, Superquadrics


def share(parts: Superquadrics, groups: Indices, tolerances: Floats) -> tuple[Superquadrics, Indices]:
    """Gives groups one shape wherever that moves no surface by more than its part's tolerance."""
    shapes, poses, groups = parts.shapes.copy(), parts.poses.copy(), groups.copy()
    leaders = np.unique(groups, return_index=True)[1]
    leaders = leaders[tolerances[leaders].argsort(kind="stable")]
    settled: list[int] = []
    for part in leaders:
        sizes = np.sort(shapes[:, SIZE], axis=1)
        differences = np.abs(sizes[settled] - sizes[part])
        alike = (differences < tolerances[part] * np.array([1, 1.5, 3])).all(axis=1)
        models = np.array(settled, int)[alike]
        if len(models):
            errors = _mismatch(shapes[part], shapes[models])
            model, turn = np.unravel_index(errors.argmin(), errors.shape)
            if errors.min() < tolerances[part] / 2:
                members = groups == groups[part]
                shapes[members], groups[members] = shapes[models[model]], groups[models[model]]
                poses[members] = poses[members] @ TURNS[turn]
                continue
        settled.append(int(part))
    return Superquadrics(shapes, poses), groups


def _mismatch(shape: Floats, models: Floats) -> Floats:
    """(models, turns): the root mean square distance between the shape and each turned model."""
    own, turned = Superquadrics(shape, np.eye(4, dtype=np.float32)), Superquadrics(models[:, None], TURNS)
    there, back = turned.own_distances(own.surface()), own.own_distances(turned.surface())
    return np.sqrt((np.square(there) + np.square(back)).mean(axis=-1) / 2)
