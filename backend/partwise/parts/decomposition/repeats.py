"""Finds the parts that are turned or mirrored copies of one another."""

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.superquadric import SIZE
from .superquadrics import TURNS, Superquadrics

_HIDDEN = 0.002  # what lies this near to another part does not show
_LONGER = 0.08  # of its length: how much further a twin's end may run on within its neighbour
_STOUTER = 0.06  # of its half thickness: how much more a stout part may differ
_ORDERS = np.abs(TURNS[:, :3, :3]).argmax(axis=2)  # the model's axis that each turn lays on x, y and z


def share[Parts: Superquadrics](
    parts: Parts, groups: Indices, slight: Floats | float
) -> tuple[Parts, Indices]:
    """Gives groups one shape wherever that moves no surface that shows by more than a `slight` length."""
    parts, groups = parts.copy(), groups.copy()
    tolerances = slight + _STOUTER * parts.shapes[:, SIZE].min(axis=1)
    leaders = np.unique(groups, return_index=True)[1]
    settled: list[int] = []
    for part in leaders[tolerances[leaders].argsort(kind="stable")]:
        models, moves = _trials(parts.shapes[part, SIZE], parts.shapes[settled][:, SIZE], tolerances[part])
        if len(models):
            models, others = np.array(settled)[models], parts.pick(np.arange(len(groups)) != part)
            trials = type(parts)(parts.shapes[models], parts.poses[part] @ moves)
            errors = _mismatch(parts.pick([part]), trials, others)
            if errors[best := errors.argmin()] < tolerances[part] / 2:
                members = groups == groups[part]
                parts.shapes[members], groups[members] = trials.shapes[best], groups[models[best]]
                parts.poses[members] = parts.poses[members] @ moves[best]
                continue
        settled.append(int(part))
    return parts, groups


def _trials(half: Floats, models: Floats, tolerance: float) -> tuple[Indices, Floats]:
    """The models of about these half sizes, and moves that lay them on the part, flush at either end."""
    excess = models[:, _ORDERS] - half  # (models, turns, 3)
    found, turns = np.nonzero((np.abs(excess) < tolerance + _LONGER * half).all(axis=2))
    excess = excess[found, turns]
    shifts = excess * (np.arange(3) == np.abs(excess).argmax(axis=1, keepdims=True))
    moves = np.tile(TURNS[turns], (3, 1, 1))
    moves[:, :3, 3] = np.vstack([0 * shifts, shifts, -shifts])
    return np.tile(found, 3), moves


def _mismatch(part: Superquadrics, trials: Superquadrics, others: Superquadrics) -> Floats:
    """(trials,): the root mean square distance between what shows of the part and of each."""
    own, theirs = part.surface()[0], trials.surface()
    places = np.vstack([own.T, theirs.swapaxes(1, 2).reshape(-1, 3)])
    beside = others.pick(others.distances(places[:: len(places) // 300 + 1]).min(axis=1) < 0.03)
    shows = (beside.distances(places).min(axis=0, initial=1) > _HIDDEN).reshape(-1, own.shape[1])
    squares = (
        np.square(trials.own_distances(own)) * shows[0] + np.square(part.own_distances(theirs)) * shows[1:]
    )
    return np.sqrt(squares.sum(axis=1) / (shows[0].sum() + shows[1:].sum(axis=1) + 1))
