"""A first look at a scan: what it shows, which way is up, and what its unit is."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.options import UP_AXES
from ..core.transforms import Z, apply, rotation, scaling, translation, upright
from ..geometry.points import resample
from ..geometry.squaring import squaring
from ..models.devices import half_precision
from ..models.glancer import POINTS, SCENES, Glancer
from ..models.tensors import to_array

_WIDEST = 3  # times its thinnest side: of a scan that is twice as wide, only so much is looked at
_LEANING = np.cos(np.radians(18))
_SURELY_TURNED = 0.95
_AXES = np.array([upright(axis)[2, :3] for axis in UP_AXES])
_UNITS = {1.0: 1.0, 0.001: 0.8, 0.01: 0.6, 0.0254: 0.3, 0.3048: 0.25}  # in metres, and how common each is
_UNCOMMON = 0.3  # a scan from photographs has a unit of its own
_GUESS_ERROR = 0.55  # of the unit's log


class Impression(NamedTuple):
    levelling: Floats  # (4, 4), rigid: turns the scan Z up and square, and brings it to the origin
    scenes: dict[str, float]  # the chance of each of SCENES
    ups: Floats  # the chance that each of UP_AXES is up, once it is levelled
    kinds: Floats  # the chance of each of FURNITURE, if it is a lone piece
    guessed_unit: float  # in metres

    def units(self) -> dict[float, float]:
        """Those worth trying, the likeliest first; and how likely each is beside that one."""
        guess = self.guessed_unit
        odds = {
            unit: share * np.exp(-((np.log(guess / unit) / _GUESS_ERROR) ** 2) / 2)
            for unit, share in _UNITS.items()
        }
        if all(abs(np.log(guess / unit)) > 0.15 for unit in _UNITS):
            odds[guess] = _UNCOMMON
        best = max(odds.values())
        return {
            unit: odds[unit] / best
            for unit in sorted(odds, key=lambda u: -odds[u])[:3]
            if odds[unit] > best / 4
        }

    def to_metres(self, unit: float) -> Floats:
        return scaling(unit) @ self.levelling


def glance(points: Floats, up: str | None, model: Glancer) -> Impression:
    """`points` have no strays."""
    points = resample(points, min(len(points), 5 * POINTS), np.random.default_rng(0))
    stated = upright(up or "z") @ translation(-np.median(points[::20], axis=0))
    square = squaring(apply(stated, points))
    first = _look(points, square @ stated, model)
    # Where a scan leans far, the axis that is nearest to Z says little.
    if up or 1 - first.ups[UP_AXES.index("z")] < (0.5 if square[2, 2] < _LEANING else _SURELY_TURNED):
        return first
    return _look(points, upright(UP_AXES[first.ups.argmax()]) @ first.levelling, model)


def _look(points: Floats, levelling: Floats, model: Glancer) -> Impression:
    """The mean of a look from each side."""
    points = apply(levelling, points)
    low, high = np.quantile(points[::10], [0.01, 0.99], axis=0)
    near = (np.abs(points - (low + high) / 2) < _WIDEST * min(high - low) / 2).all(axis=1)
    if max(high - low) > 2 * _WIDEST * min(high - low) and near.sum() > POINTS / 8:
        points = points[near]
    turns = [rotation(Z, quarters * np.pi / 2)[:3, :3].round() for quarters in range(4)]
    with half_precision(next(model.parameters()).device):
        seen = model([points[:POINTS] @ turn.T for turn in turns])
    scenes, ups, kinds = (to_array(logits.softmax(dim=1)) for logits in seen[:3])
    back = [
        chances[(_AXES @ turn.T @ _AXES.T).argmax(axis=1)] for chances, turn in zip(ups, turns, strict=True)
    ]
    return Impression(
        levelling, dict(zip(SCENES, scenes.mean(axis=0), strict=True)), np.mean(back, axis=0),
        kinds.mean(axis=0), float(seen.unit.mean().exp()),
    )  # fmt: skip
