"""Finds the few blocks that explain the surface: grow many, shape the promising ones, keep the best."""

import numpy as np

from ....core.arrays import Floats
from ....core.superquadric import SIZE
from . import fitting, growing, merging, regular
from .evidence import Samples
from .fitting import Claims
from .judge import Judge
from .matter import Matter
from .shapes import CORNER, RIM, Blocks

_DISCOUNT = 0.4  # of the price of a box that is not yet shaped
_REACH = 0.016  # of a block, for the points that it is fitted to
_POINTS = 110  # for each block
# Which of the thinnest, middle and longest sides become x, y and z. That decides which way a block
# can be round, tapered and bent. Each must fit better than the first by its handicap.
_ORDERS, _HANDICAPS = [(0, 1, 2), (1, 0, 2), (0, 2, 1), (2, 1, 0)], np.array([0, 0.5, 1, 1]) * 1e-4


def choose(matter: Matter, judge: Judge, rounds: tuple[int, ...], random: np.random.Generator) -> Blocks:
    """Each of the `rounds` sows so many seeds where the surface is still bare."""
    samples, parts = judge.samples, Blocks.none()
    distances, prices = np.empty((0, len(samples.points)), np.float32), np.empty(0)
    for seeds in rounds:
        union, new = distances.min(axis=0, initial=1), merging.merged(parts, matter.is_symmetric)
        if len(bare := judge.missed(union) if len(prices) else np.arange(len(union))):
            sprouts = growing.sprout(matter, samples.pick(bare), seeds, random)
            near = sprouts.distances(samples.points)
            promising = judge.best(near, _DISCOUNT * judge.prices(sprouts, near), union)
            new = Blocks.join([new, sprouts.pick(promising)])
        if not len(new.shapes):
            break
        # Shaping may turn a small box into a copy of its large neighbour, so both forms compete.
        new, reach = (
            regular.aligned(new, matter),
            np.minimum(np.abs(union) + judge.bare, _REACH * matter.slack),
        )
        new = Blocks.join([new, _shaped(new, samples, reach, matter)])
        near = new.distances(samples.points)
        parts, prices = Blocks.join([parts, new]), np.append(prices, judge.prices(new, near))
        distances = np.vstack([distances, near])
        kept = judge.best(distances, prices)
        kept = kept[judge.needed(distances[kept], prices[kept])]
        parts, distances, prices = parts.pick(kept), distances[kept], prices[kept]
    return parts


def _shaped(boxes: Blocks, samples: Samples, reach: Floats, matter: Matter) -> Blocks:
    """Aims the boxes, lets them grow on, and then rounds, tapers and bends them."""

    def claims(blocks: Blocks) -> Claims:
        claimed = np.abs(blocks.distances(samples.points)) < reach
        return Claims.of(claimed, samples, _POINTS, regular.is_centred(blocks), matter.slack)

    discs, own = boxes.shapes[:, CORNER] > 0, claims(boxes)
    boxes = _sorted(regular.aligned(fitting.fit(boxes, own, fitting.RIGID, 2), matter))
    boxes = regular.aligned(_sorted(growing.regrown(boxes, matter)), matter)
    tries = Blocks.join([boxes.turned(order) for order in _ORDERS])
    tries.shapes[:, RIM], tries.shapes[:, CORNER] = 0.2, 0.3
    corners = tries.shapes.reshape(len(_ORDERS), len(discs), -1)[..., CORNER]
    corners[1, boxes.shapes[:, 1] < 1.5 * boxes.shapes[:, 0]] = corners[-1, discs] = 1
    tries = fitting.fit(tries, own := claims(boxes).repeated(len(_ORDERS)), fitting.ALL, 3)
    best = (fitting.misfits(tries, own).reshape(len(_ORDERS), -1) + _HANDICAPS[:, None]).argmin(axis=0)
    blocks = regular.aligned(tries.pick(best * len(best) + np.arange(len(best))), matter)
    blocks = regular.aligned(growing.regrown(blocks, matter), matter)
    return regular.aligned(fitting.fit(blocks, claims(blocks), fitting.ALL, 3), matter)


def _sorted(boxes: Blocks) -> Blocks:
    """With the thinnest side as x, and the longest as z."""
    orders, (shapes, poses) = boxes.shapes[:, SIZE].argsort(axis=1), boxes.copy()
    shapes[:, SIZE], shapes[:, CORNER] = np.take_along_axis(shapes, orders, axis=1), 0
    poses[..., :3] = np.take_along_axis(poses, orders[:, None], axis=2)
    return Blocks(shapes, poses)
