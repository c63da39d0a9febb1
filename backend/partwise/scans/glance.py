"""A first look at a scan: what it shows, which way is up, and what its unit is."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.options import UP_AXES
from ..core.transforms import Z, apply, rotation, scaling, translation, upright
from ..geometry.points import resample
from ..geometry.squaring import squaring
from ..models.devices import half_precision
from ..models.glancer import POINTS, SCENES, Glancer, in_cubes
from ..models.tensors import to_array, to_tensors

_WIDEST = 3  # times its thinnest side: of a scan that is twice as wide, only so much is looked at
_LEANING = np.cos(np.radians(18))
_Z, _Z_ODDS = UP_AXES.index("z"), 6
_READINGS, _LEAST_ODDS = 4, 0.03
_AS_GIVEN, _FAR_OFF = 1.5, 2.8  # the odds of metres with Z up, unless the guess is off by this factor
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
            unit: share * math.exp(-((np.log(guess / unit) / _GUESS_ERROR) ** 2) / 2)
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

    def readings(self) -> list[tuple[Floats, float]]:
        """Ways to level it and bring it to metres, and how likely each is. The first is to be tried first."""
        ups = np.minimum(self.ups / self.ups[_Z], 1)
        odds = {(up, unit): ups[up] * share for up in range(len(ups)) for unit, share in self.units().items()}
        given = int((_AXES @ self.levelling[:3, 2]).argmax())
        is_level = np.abs(self.levelling[:3, 2]).max() > _LEANING
        if is_level and ups[given] > _LEAST_ODDS and 1 / _FAR_OFF < self.guessed_unit < _FAR_OFF:
            odds[given, 1.0] = _AS_GIVEN
        best = sorted(
            (key for key in odds if odds[key] > _LEAST_ODDS), key=lambda key: (-odds[key], key[0] != _Z)
        )
        return [
            (scaling(unit) @ upright(UP_AXES[up]) @ self.levelling, odds[up, unit])
            for up, unit in best[:_READINGS]
        ]


def glance(points: Floats, up: str | None, model: Glancer) -> Impression:
    """`points` have no strays."""
    points = resample(points, min(len(points), 3 * POINTS), np.random.default_rng(0))
    stated = upright(up or "z") @ translation(-np.median(points[::20], axis=0))
    square = squaring(apply(stated, points))
    first = _look(points, square @ stated, model)
    if up:
        return first._replace(ups=np.eye(len(UP_AXES))[_Z])
    # Most scans come Z up. But where one leans far, the axis that is nearest to Z says little.
    ups = first.ups * np.where(np.arange(len(UP_AXES)) == _Z, _Z_ODDS if square[2, 2] > _LEANING else 1, 1)
    if ups.argmax() == _Z:
        return first._replace(ups=ups / ups.sum())
    turn = upright(UP_AXES[ups.argmax()])
    second = _look(points, turn @ first.levelling, model)
    return second._replace(ups=ups[(_AXES @ turn[:3, :3] @ _AXES.T).argmax(axis=1)] / ups.sum())


def _look(points: Floats, levelling: Floats, model: Glancer) -> Impression:
    """A wide scan shows its unit and its up only from nearer."""
    points = apply(levelling, points)
    whole = _from_each_side(points, levelling, model)
    low, high = np.quantile(points[::10], [0.01, 0.99], axis=0)
    middle = points[(np.abs(points - (low + high) / 2) < _WIDEST * min(high - low) / 2).all(axis=1)]
    if max(high - low) < 2 * _WIDEST * min(high - low) or len(middle) < POINTS / 8:
        return whole
    return _from_each_side(middle, levelling, model)._replace(scenes=whole.scenes, kinds=whole.kinds)


def _from_each_side(points: Floats, levelling: Floats, model: Glancer) -> Impression:
    turns = [rotation(Z, quarters * np.pi / 2)[:3, :3].round() for quarters in range(4)]
    with half_precision(next(model.parameters()).device):
        seen = model(to_tensors(in_cubes([points[:POINTS] @ turn.T for turn in turns]), model))
    scenes, ups, kinds = (to_array(logits.softmax(dim=1)) for logits in seen[:3])
    back = [
        chances[(_AXES @ turn.T @ _AXES.T).argmax(axis=1)] for chances, turn in zip(ups, turns, strict=True)
    ]
    return Impression(
        levelling, dict(zip(SCENES, scenes.mean(axis=0), strict=True)), np.mean(back, axis=0),
        kinds.mean(axis=0), float(seen.unit.mean().exp()),
    )  # fmt: skip
