"""Finds the few blocks that explain the surface: grow many, shape the promising ones, keep the best."""

import numpy as np

from ....core.arrays import Floats
from ....core.superquadric import SIZE
from . import fitting, growing, merging, regular
from .fitting import Claims
from .judge import Judge
from .matter import Matter
from .shapes import CORNER, RIM, Blocks

_DISCOUNT = 0.4  # of the price of a box that is not yet shaped
_REACH = 0.026  # of a block, for the points that it is fitted to
_GAIN = 0.05  # the misfit that a form may have more, if it explains its own area more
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
            if len(prices):
                sprouts = Blocks.join([sprouts, _cropped(sprouts, samples.points[bare], judge.bare)])
            near = sprouts.distances(samples.points)
            promising = judge.best(near, _DISCOUNT * judge.prices(sprouts, near), union)
            new = Blocks.join([new, sprouts.pick(promising)])
        if not len(new.shapes):
            break
        # Shaping may turn a small box into a copy of its large neighbour, so both forms compete.
        new = regular.aligned(new, matter)
        new = Blocks.join([new, _shaped(new, judge, union, matter)])
        near = new.distances(samples.points)
        parts, prices = Blocks.join([parts, new]), np.append(prices, judge.prices(new, near))
        distances = np.vstack([distances, near])
        kept = judge.best(distances, prices)
        kept = kept[judge.needed(distances[kept], prices[kept])]
        parts, distances, prices = parts.pick(kept), distances[kept], prices[kept]
    return parts


def _cropped(boxes: Blocks, bare: Floats, margin: float) -> Blocks:
    """Without the ends that other blocks explain, so that a box can fill a gap between those."""
    half, local = boxes.shapes[:, SIZE, None], boxes.local(bare.T)
    own = (np.abs(local) < half + margin).all(axis=1, keepdims=True)
    reach = np.stack([np.where(own, sign * local, -1).max(axis=2) for sign in (-1, 1)], axis=2)
    travel = (reach + 2 * margin - half).clip(max=0)
    return boxes.extended(travel).pick((own.sum(axis=(1, 2)) > 2) & (travel.min(axis=(1, 2)) < -2 * margin))


def _shaped(boxes: Blocks, judge: Judge, union: Floats, matter: Matter) -> Blocks:
    """Aims the boxes, lets them grow on, and then rounds, tapers and bends them."""
    samples, reach = judge.samples, np.minimum(np.abs(union) + judge.bare, _REACH * min(matter.slack, 1.2))

    def claims(blocks: Blocks) -> Claims:
        claimed = np.abs(blocks.distances(samples.points)) < reach
        return Claims.of(claimed, samples, _POINTS, regular.is_centred(blocks), matter.slack)

    boxes = _sorted(regular.aligned(fitting.fit(boxes, claims(boxes), fitting.RIGID, 2), matter))
    boxes = regular.aligned(_sorted(growing.regrown(boxes, matter)), matter)
    discs = growing.as_discs(boxes.turned(_ORDERS[-1]), matter)
    tries = Blocks.join([*(boxes.turned(order) for order in _ORDERS[:-1]), regular.aligned(discs, matter)])
    tries.shapes[:, RIM], tries.shapes[:, CORNER] = 0.2, 0.3
    corners = tries.shapes.reshape(len(_ORDERS), len(boxes.shapes), -1)[..., CORNER]
    corners[1, boxes.shapes[:, 1] < 1.5 * boxes.shapes[:, 0]] = 1
    corners[-1] = np.maximum(discs.shapes[:, CORNER], 0.3)
    tries = fitting.fit(
        tries, own := claims(boxes).repeated(len(_ORDERS) - 1).plus(claims(discs)), fitting.ALL, 3
    )
    misfits = fitting.misfits(tries, own) - _GAIN * judge.gains(tries, union) / np.tile(
        boxes.areas(), len(_ORDERS)
    )
    best = (misfits.reshape(len(_ORDERS), -1) + _HANDICAPS[:, None]).argmin(axis=0)
    blocks = regular.aligned(tries.pick(best * len(best) + np.arange(len(best))), matter)
    blocks = regular.aligned(growing.regrown(blocks, matter), matter)
    return regular.aligned(fitting.fit(blocks, claims(blocks), fitting.ALL, 3), matter)


def _sorted(boxes: Blocks) -> Blocks:
    """With the thinnest side as x, and the longest as z."""
    orders, (shapes, poses) = boxes.shapes[:, SIZE].argsort(axis=1), boxes.copy()
    shapes[:, SIZE], shapes[:, CORNER] = np.take_along_axis(shapes, orders, axis=1), 0
    poses[..., :3] = np.take_along_axis(poses, orders[:, None], axis=2)
    return Blocks(shapes, poses)
