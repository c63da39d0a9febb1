"""Finds the few blocks that explain the surface: grow many, fit the promising ones, keep the best."""

from functools import partial

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.superquadric import SIZE
from ..matter import Matter
from . import fitting, growing, regular
from .blocks import CORNER, RIM, Blocks
from .evidence import Samples
from .fitting import Claims

_ROUNDS = 36, 28, 16  # seeds
_BARE, _SWALLOWED = 0.009, 0.6
_ON, _OFF = 0.002, 0.017  # a point this near to a block is explained in full, and this far not at all
_REACH = 0.016  # of a block, for the points that it is fitted to
_WORTH = 0.002  # the least area that a part must explain
_BURIED = 0.015  # and this share of its own area: a sliver of a large block is a ripple of the field
_IN_AIR = 1.2  # the price of its area outside the solid
_ACROSS = np.float32([np.resize([-1, 1], 34), *(1.9 * ((np.arange(34) * [[1], [13]] % 34 + 0.5) / 34 - 0.5))])
_FACES = np.hstack([np.roll(_ACROSS, axis, axis=0) for axis in range(3)])  # spread evenly over a cube's
_POINTS = 110  # for each block
_MOST = 40
# Which of the thinnest, middle and longest sides become x, y and z. That decides which way a block
# can be round, tapered and bent. Each must fit better than the first by its handicap.
_ORDERS, _HANDICAPS = [(0, 1, 2), (1, 0, 2), (0, 2, 1), (2, 1, 0)], np.array([0, 0.5, 1, 1]) * 1e-4
_RIGID, _ALL = np.arange(14) < fitting.RADII.start, np.ones(14, bool)


class Judge:
    def __init__(self, matter: Matter, samples: Samples, area: float) -> None:
        self._matter, self.samples = matter, samples
        self.areas = samples.weights * np.float32(area / len(samples.weights))

    def explained(self, distances: Floats) -> Floats:
        """The area that each sample stands for, as far as it lies on a surface."""
        lack = (np.abs(distances) / _OFF).clip(max=1)
        return (1 - lack * lack) * self.areas

    def prices(self, blocks: Blocks, distances: Floats) -> Floats:
        half = blocks.shapes[:, SIZE]
        inner = Blocks(np.hstack([np.maximum(half - _ON, half / 2), blocks.shapes[:, 3:]]), blocks.poses)
        places = inner.surface(_FACES).swapaxes(0, 1)
        counted = places[0] > 0 if self._matter.is_symmetric else np.ones(places.shape[1:], bool)
        areas = counted * (8 * half.prod(axis=1, keepdims=True) / half).repeat(len(_ACROSS.T), axis=1)
        own = (areas * (_BURIED + _IN_AIR * ~self._matter.holds(places))).sum(axis=1) / len(_ACROSS.T)
        swallowed = (distances < -_BARE) @ self.areas * _SWALLOWED
        return (_WORTH + own) * (1 + 0.3 * blocks.lean()) + swallowed

    def best(self, distances: Floats, prices: Floats, union: Floats, slack: float = 0) -> Indices:
        """The candidates that are worth adding to parts at these distances, in the order of their gains."""
        explained, alive, chosen = (
            self.explained((np.abs(distances) - slack).clip(0)),
            np.arange(len(prices)),
            list[int](),
        )
        so_far = self.explained(union.clip(0))
        while len(alive) and len(chosen) < _MOST:
            gains = np.maximum(explained[alive] - so_far, 0).sum(axis=1) - prices[alive]
            best, alive = alive[gains.argmax()], alive[gains > 0]
            if len(alive) or not (chosen or so_far.any()):
                chosen.append(best)
                so_far = np.maximum(so_far, explained[best])
        return np.array(chosen, int)

    def pruned(self, blocks: Blocks) -> Blocks:
        distances = blocks.distances(self.samples.points)
        return blocks.pick(self.needed(distances, self.prices(blocks, distances)))

    def needed(self, distances: Floats, prices: Floats) -> Indices:
        """Without the blocks that others have made needless."""
        explained, kept = self.explained(distances), np.arange(len(prices))
        while len(kept) > 1:
            own = explained[kept]
            owners, everywhere = own.argmax(axis=0), np.arange(own.shape[1])
            first = own[owners, everywhere]
            own[owners, everywhere] = 0
            spare = np.bincount(owners, first - own.max(axis=0), len(kept)) - prices[kept]
            if spare.min() > 0 and len(kept) <= _MOST:
                break
            kept = np.delete(kept, spare.argmin())
        return kept


def choose(matter: Matter, judge: Judge, random: np.random.Generator) -> Blocks:
    """Of a symmetric piece, the samples, their area and the blocks are those of the right half."""
    samples, parts = judge.samples, Blocks.none()
    distances, prices = np.empty((0, len(samples.points)), np.float32), np.empty(0)
    for count in _ROUNDS:
        union, new = distances.min(axis=0, initial=1), growing.merged(parts)
        bare = np.flatnonzero(union > _BARE)
        if count and judge.areas[bare].sum() > _WORTH and len(bare) > 3:
            sprouts = growing.sprout(matter, samples.pick(bare), count, random)
            near = sprouts.distances(samples.points)
            new = Blocks.join(
                [new, sprouts.pick(judge.best(near, 0.4 * judge.prices(sprouts, near), union, _ON))]
            )
        if not len(new.shapes):
            break
        new = _tidy(new, matter)
        new = Blocks.join([new, _shaped(new, samples, np.minimum(np.abs(union) + _BARE, _REACH), matter)])
        near = new.distances(samples.points)
        parts, prices = Blocks.join([parts, new]), np.append(prices, judge.prices(new, near))
        distances = np.vstack([distances, near])
        kept = judge.best(distances, prices, np.ones_like(union))
        kept = kept[judge.needed(distances[kept], prices[kept])]
        parts, distances, prices = parts.pick(kept), distances[kept], prices[kept]
    return parts


def _tidy(blocks: Blocks, matter: Matter) -> Blocks:
    return regular.centred(regular.squared(blocks)) if matter.is_symmetric else regular.squared(blocks)


def _shaped(boxes: Blocks, samples: Samples, reach: Floats, matter: Matter) -> Blocks:
    """Aims the boxes, lets them grow on, and then rounds, tapers and bends them."""

    tidy = partial(_tidy, matter=matter)

    def claims(blocks: Blocks) -> Claims:
        distances = blocks.distances(samples.points)
        return Claims.of(np.abs(distances) < reach, samples, _POINTS, regular.is_centred(blocks))

    boxes, discs = boxes, boxes.shapes[:, CORNER] > 0
    boxes = _sorted(tidy(fitting.fit(boxes, claims(boxes), _RIGID, 2)))
    boxes = tidy(_sorted(growing.regrown(boxes, matter)))
    tries = Blocks.join([boxes.turned(order) for order in _ORDERS])
    tries.shapes[:, RIM], tries.shapes[:, CORNER] = 0.2, 0.3
    tries.shapes[-len(discs) :, CORNER][discs] = 1
    tries = fitting.fit(tries, own := claims(boxes).repeated(len(_ORDERS)), _ALL, 3)
    best = (fitting.misfits(tries, own).reshape(len(_ORDERS), -1) + _HANDICAPS[:, None]).argmin(axis=0)
    blocks = tidy(tries.pick(best * len(best) + np.arange(len(best))))
    blocks = tidy(growing.regrown(blocks, matter))
    return tidy(fitting.fit(blocks, claims(blocks), _ALL, 3))


def _sorted(boxes: Blocks) -> Blocks:
    """With the thinnest side as x, and the longest as z."""
    orders, (shapes, poses) = boxes.shapes[:, SIZE].argsort(axis=1), (array.copy() for array in boxes)
    shapes[:, SIZE] = np.take_along_axis(shapes, orders, axis=1)
    shapes[:, CORNER] = 0
    poses[..., :3] = np.take_along_axis(poses, orders[:, None], axis=2)
    return Blocks(shapes, poses)
