"""Candidate parts: blocks that grow from points of the surface until they meet air."""

import numpy as np

from ....core.arrays import Floats
from ....core.superquadric import BEND, SIZE
from ..contacts import beyond_ends
from .evidence import Samples
from .matter import Matter
from .shapes import CORNER, Blocks

_STEP = 0.008  # about a cell of the grid
_STAGES = np.split(_STEP * np.arange(1, 115, dtype=np.float32), [5, 20, 55])  # most faces stop early
_PROBES = 13
_SPOTS = (2.1 * ((np.arange(_PROBES) * [[1], [5]] % _PROBES + 0.5) / _PROBES - 0.5)).astype(np.float32)
_FEWEST = 13  # probes in the solid, for a face to go on
_PATCH = 0.045  # the radius within which normals tell how a part lies
_SQUARE = np.cos(np.radians(5))
_INSET = 0.004  # of the probes, so that a thin bar is not stopped by every notch
_CLOSING = np.arange(0.001, 0.06, 0.004, dtype=np.float32)  # how far a face may go to close a gap
_SEED = 0.001
_DISCS = 3  # of the seeds that face up, so many also grow as round tops


def sprout(matter: Matter, bare: Samples, count: int, random: np.random.Generator) -> Blocks:
    """From up to `count` places far apart: square to the piece, and leaning as the surface there does."""
    seeds = bare.pick(_far_apart(bare.points[:1000], count))
    frames = _frames(seeds, bare)
    leaning = np.abs(frames).max(axis=1).min(axis=1) < _SQUARE
    frames = np.concatenate([np.broadcast_to(np.eye(3), frames.shape), frames[leaning]])
    orders = random.permuted(np.tile(np.arange(3), (len(frames), 1)), axis=1)
    centres = seeds.points - 0.003 * seeds.normals
    poses = np.tile(np.eye(4, dtype=np.float32), (len(frames), 1, 1))
    poses[:, :3, :3] = np.take_along_axis(frames, orders[:, None], axis=2)
    poses[:, :3, 3] = np.vstack([centres, centres[leaning]])
    shapes = np.tile(np.float32([_SEED] * 3 + [0.0] * 5), (len(poses), 1))
    level = np.flatnonzero(seeds.normals[:, 2] > 0.98)[:_DISCS]
    discs = Blocks(shapes[level], poses[level])
    discs.shapes[:, CORNER], discs.poses[:, :3, :3] = 1, np.eye(3)
    blocks = _grown(Blocks.join([Blocks(shapes, poses), discs]), matter, (0, 1))
    discs = _grown(blocks.pick(np.arange(len(poses), len(blocks.poses))), matter, (0,))
    return _grown(Blocks.join([blocks.pick(np.arange(len(poses))), discs]), matter, (2,))


def as_discs(boxes: Blocks, matter: Matter) -> Blocks:
    """Round about their z. A board that stopped where its corners met air may then grow on."""
    discs = boxes.copy()
    wide = discs.shapes[:, 1] > np.maximum(0.5 * discs.shapes[:, 0], 2 * discs.shapes[:, 2])
    discs.shapes[wide, CORNER] = 1
    if wide.any():
        discs.shapes[wide], discs.poses[wide] = _grown(discs.pick(wide), matter, (1, 0), _STEP)
    return discs


def regrown(blocks: Blocks, matter: Matter) -> Blocks:
    """Blocks that were turned or bent since they grew may have room to grow on."""
    half = blocks.shapes[:, SIZE]
    changed = blocks.lean() | (np.abs(blocks.shapes[:, BEND]) * half[:, 2] > _INSET)
    slender = half.min(axis=1, keepdims=True) < 0.5 * half
    for axis in (2, 1, 0):
        if len(chosen := np.flatnonzero(slender[:, axis] & changed)):
            blocks = blocks.copy()
            blocks.shapes[chosen], blocks.poses[chosen] = _grown(
                blocks.pick(chosen), matter, (axis,), 2 * _STEP
            )
    return blocks


def closed_up(blocks: Blocks, matter: Matter) -> Blocks:
    """Where only solid lies between a face and a larger block, or the mirror plane, it goes on to that."""
    places = np.moveaxis(beyond_ends(blocks, _CLOSING, 0.7), 1, 0)  # (3, blocks, ends, spots, steps)
    solid = np.logical_and.accumulate(matter.holds(places).all(axis=2), axis=2)
    asked, areas = np.nonzero(solid), blocks.areas()
    points = np.moveaxis(places, 4, 3)[:, *asked].reshape(3, -1)
    within = (blocks.distances(points.T) < 0) & (areas[:, None] > areas[asked[0]].repeat(places.shape[3]))
    met = np.zeros_like(solid)
    met[asked] = (within.any(axis=0) | (points[0] < 0) & matter.is_symmetric).reshape(
        -1, places.shape[3]
    ).sum(axis=1) > 2
    travel = np.where(met.any(axis=2) & ~met[..., 0], _CLOSING[met.argmax(axis=2)], 0)
    return blocks.extended(travel.reshape(-1, 3, 2))


def _grown(blocks: Blocks, matter: Matter, axes: tuple[int, ...], least: float = 0) -> Blocks:
    """Along these axes of theirs in turn. An end stays where it is if it would gain less than `least`."""
    for axis in axes:
        travel = np.zeros((len(blocks.shapes), 3, 2), np.float32)
        travel[:, axis] = _room(blocks, matter, axis) + _STEP / 2 - matter.skin
        blocks = blocks.extended(travel * (travel > least))
    return blocks


def _room(blocks: Blocks, matter: Matter, axis: int) -> Floats:
    """(blocks, 2): how far the two ends can move and stay in the solid."""
    count, signs = len(blocks.shapes), np.float32([-1, 1])
    unit = np.insert(np.tile(_SPOTS, 2), axis, signs.repeat(_PROBES), axis=0)
    spread = np.ones((count, 3, 1), np.float32)
    spread[:, :2, 0] = 1 - (0.3 if axis == 2 else 0.8) * blocks.shapes[:, CORNER, None]
    spread[:, axis] = 1
    half = blocks.shapes[:, SIZE, None]
    inset = np.where(np.arange(3)[:, None] == axis, half, np.maximum(half - _INSET * matter.slack, 0))
    starts = blocks.place(unit * spread * inset).reshape(count, 3, 2, _PROBES)
    starts = starts.transpose(1, 3, 0, 2).reshape(3, _PROBES, 2 * count)
    sideways = (blocks.poses[:, :3, 0] * blocks.shapes[:, BEND, None] * (axis == 2)).T.repeat(2, axis=1)
    ahead = (blocks.poses[:, :3, axis, None] * signs).transpose(1, 0, 2).reshape(3, -1) + 2 * sideways
    curving = sideways / blocks.shapes[:, 2].repeat(2)
    room, going = np.zeros(2 * count, np.float32), np.arange(2 * count)
    for steps in _STAGES:
        ways = (ahead[:, going, None] + curving[:, going, None] * steps) * steps
        solid = matter.holds(starts[:, :, going, None], ways[:, None]).sum(axis=0, dtype=np.int8) >= _FEWEST
        free = np.logical_and.accumulate(solid, axis=1)
        room[going] += _STEP * free.sum(axis=1)
        if not len(going := going[free[:, -1]]):
            break
    return room.reshape(count, 2)


def _frames(seeds: Samples, around: Samples) -> Floats:
    """(seeds, 3, 3): along the bar, or across the board, that each lies on; and else as square as can be."""
    squares = np.square(around.points).sum(axis=1) - 2 * seeds.points @ around.points.T
    near = squares + np.square(seeds.points).sum(axis=1, keepdims=True) < _PATCH**2
    products = (around.normals[:, :, None] * around.normals[:, None]).reshape(-1, 9)
    spreads, axes = np.linalg.eigh((near.astype(np.float32) @ products).reshape(-1, 3, 3))
    main = np.where(spreads[:, 1:2] > 0.25 * spreads[:, 2:], axes[..., 0], axes[..., 2])
    squarest = np.eye(3)[(np.abs(main) - (0.1, 0, 0)).argmin(axis=1)]
    side = squarest - main * (main * squarest).sum(axis=1, keepdims=True)
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    return np.stack([side, np.cross(main, side), main], axis=2)


def _far_apart(points: Floats, count: int) -> np.ndarray:
    columns, chosen, gaps = np.ascontiguousarray(points.T), [0], np.full(len(points), np.inf, np.float32)
    while len(chosen) < count:
        np.minimum(gaps, np.square(columns - columns[:, chosen[-1], None]).sum(axis=0), out=gaps)
        if gaps[furthest := int(gaps.argmax())] < 0.02**2:
            break
        chosen.append(furthest)
    return np.array(chosen)
