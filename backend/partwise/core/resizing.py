"""Resizes a piece as a joiner would: spans change, while legs and boards keep their thickness."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from .arrays import Floats, Mask
from .assembly import Assembly
from .errors import PartwiseError
from .lengths import seat_level
from .superquadric import BEND, SIZE
from .transforms import translation

_THIN = 0.3  # a side this much shorter than the part's longest is a thickness
_SMALL = 0.04  # of the diagonal: such parts, knobs and casters, keep their whole size
_BOARD = 0.03  # a slab of more than this half thickness, such as a sofa's base, is a span
_PADDED = ("Arm", "Side", "Back", "Cushion", "Mattress", "Cover")  # these keep even a greater thickness
_ACROSS = 0.8  # the cosine from which a side lies along an axis
_STACKED = 0.93  # of its height: in a low bed that is all thicknesses, those must give
_NODES = 1024
_GIVE = 0.03  # thicknesses stretch space a little too, so that any size can be reached
_PASSES = 10
_FARTHEST_RATIO = 20
_LOWEST_BACK = 0.05  # metres: with less above its seat, a piece's height is its seat height
_LEAST_STEP = 1e-6


Marks = tuple[Floats, Floats, Floats]  # along each axis in rising order: the ends, and what must fit between


def resized_or_refused(
    piece: Assembly, size: Floats, seat: float = 0, mattress: tuple[float, float] | None = None
) -> Assembly:
    """As `resized`, for sizes that a user asked for."""
    now = np.ptp(piece.bounds(), axis=0)
    ratios = np.append(size / now, seat / now[2])[np.append(size, seat) != 0]
    if not ((ratios >= 1 / _FARTHEST_RATIO) & (ratios <= _FARTHEST_RATIO)).all():
        sizes = " x ".join(f"{side:.3g}" for side in now)
        raise PartwiseError(f"The piece is {sizes}. Ask for sizes within {_FARTHEST_RATIO} times those.")
    if seat and "Seat" not in piece.roles:
        raise PartwiseError("This piece has no seat, so it has no seat height.")
    if seat > size[2] > 0:
        raise PartwiseError("The seat cannot be higher than the whole piece.")
    result = resized(piece, size, seat, mattress)
    if not np.allclose(np.ptp(result.bounds(), axis=0)[size > 0], size[size > 0], rtol=0.02):
        raise PartwiseError(
            "The piece's parts are too thick for that size. Ask for a larger one, or scale it."
        )
    return result


def carried_by(piece: Assembly, part: int, size: Floats) -> Assembly:
    """With this part, a top or a seat, of a (2,) width and depth. The rest follows it."""
    for _ in range(3):  # what reaches past the part, such as splayed legs, does not grow in step
        growth = size - np.ptp(piece.only([part]).bounds(), axis=0)[:2]
        if np.abs(growth).max() < 1e-4 * size.max():
            break
        whole = np.ptp(piece.bounds(), axis=0)[:2] + growth
        piece = resized(piece, np.append(whole, 0))
    return piece


def resized(
    piece: Assembly, size: Floats, seat: float = 0, mattress: tuple[float, float] | None = None
) -> Assembly:
    """To a (3,) width, depth and height; a zero leaves that one alone. The underside stays put.

    A `seat` height and a `mattress`'s width and length are met too: a side left alone grows with them.
    """
    box = piece.bounds()
    marks = partial(
        _marks, seat=bool(seat) and box[1, 2] - seat_level(piece) > _LOWEST_BACK, bed=bool(mattress)
    )
    old = marks(piece, box)
    wanted = _wanted_steps(old, size, seat, mattress)
    aim, result, reached = wanted, piece, box
    for _ in range(_PASSES):  # slanted and bent parts reach a little past where their ends are sent
        result = _stretched(piece, box, old, aim)
        reached = result.bounds()
        steps = [np.diff(row).clip(_LEAST_STEP) for row in marks(result, reached)]
        if np.allclose(np.concatenate(steps), np.concatenate(wanted), rtol=0, atol=2e-4 * sum(wanted[2])):
            break
        aim = [sent * goal / step for sent, goal, step in zip(aim, wanted, steps, strict=True)]
    anchors = [np.array([*ends.mean(axis=0)[:2], ends[0, 2]]) for ends in (box, reached)]
    return replace(result, poses=translation(anchors[0] - anchors[1]) @ result.poses)


def _marks(piece: Assembly, box: Floats, seat: bool, bed: bool) -> Marks:
    inner: list[list[float]] = [[], [], [seat_level(piece)] if seat else []]
    if bed:
        low, high = piece.only([piece.roles.index("Mattress")]).bounds()
        inner[:2] = [[low[axis], high[axis]] for axis in (0, 1)]
    x, y, z = (np.array([box[0, axis], *inner[axis], box[1, axis]]) for axis in range(3))
    return x, y, z


def _wanted_steps(
    old: Marks, size: Floats, seat: float, mattress: tuple[float, float] | None
) -> list[Floats]:
    """The distances from mark to mark."""
    steps = [np.diff(row).clip(_LEAST_STEP) for row in old]
    fixed = {2: (0, seat)} if seat else {}
    if mattress:
        lengthways = steps[0][1] > 1.3 * steps[1][1]  # as a day bed lies
        fixed |= {axis: (1, mattress[axis ^ lengthways]) for axis in (0, 1)}
    for axis, row in enumerate(steps):
        free = np.ones(len(row), bool)
        if axis in fixed:
            index, row[index] = fixed[axis]
            free[index] = len(row) == 1
        if size[axis]:
            row[free] *= max(size[axis] - row[~free].sum(), _LEAST_STEP) / row[free].sum()
    return steps


def _stretched(piece: Assembly, box: Floats, marks: Marks, steps: list[Floats]) -> Assembly:
    shapes, poses = piece.shapes[piece.assignment], piece.poses.copy()
    half, centres = shapes[:, SIZE].copy(), piece.poses[:, None, :3, 3]
    longest = half.max(axis=1, keepdims=True)
    diagonal, short = np.linalg.norm(box[1] - box[0]), half < _THIN * longest
    is_bar = short.sum(axis=1, keepdims=True) == 2
    thin = short & (half < np.where(is_bar, _SMALL, _BOARD) * diagonal) | (longest < _SMALL * diagonal)
    thin |= (half < 1.05 * half.min(axis=1, keepdims=True)) & np.isin(piece.roles, _PADDED)[:, None]
    reaches = piece.poses[:, :3, :3].swapaxes(1, 2) * half[..., None]  # (parts, side, xyz)
    heights = np.linspace(*box[:, 2], _NODES + 1)
    if _thicknesses(heights, centres[:, 0, 2], reaches[..., 2], half, thin).mean() > _STACKED:
        thin &= np.abs(reaches[..., 2]) < _ACROSS * half
    ends = np.stack([centres - reaches, centres + reaches])
    for axis in range(3):
        knots = marks[axis][0] + np.append(0, np.diff(marks[axis]).clip(_LEAST_STEP).cumsum())
        nodes = np.union1d(np.linspace(knots[0], knots[-1], _NODES + 1), knots)
        rigid = _thicknesses(nodes, centres[:, 0, axis], reaches[..., axis], half, thin)
        runs = zip(pairwise(np.searchsorted(nodes, knots)), steps[axis], strict=True)
        moved = np.concatenate([[0], *(_spread(nodes[a : b + 1], rigid[a:b], step) for (a, b), step in runs)])
        ends[..., axis] = np.interp(ends[..., axis], nodes, moved.cumsum())
    spans = np.where(thin[..., None], reaches, (ends[1] - ends[0]) / 2)
    lengths = np.linalg.norm(spans, axis=2)
    shapes[:, BEND] *= half[:, 2] / lengths[:, 2]  # a curve keeps its depth
    shapes[:, SIZE] = lengths
    # Each side that spans says where the centre lies along it.
    says = (reaches * ~thin[..., None]) ** 2 + 1e-12
    poses[:, :3, 3] = np.average(ends.mean(axis=0), axis=1, weights=says)
    # Stretching skews a slanted part. Of the nearby rigid poses, take the one truest to its length.
    left, _, right = np.linalg.svd(spans.swapaxes(1, 2) * shapes[:, None, SIZE])
    poses[:, :3, :3] = left @ right
    return piece.with_parts(shapes, poses, piece.roles, piece.assignment)


def _thicknesses(nodes: Floats, centres: Floats, reaches: Floats, half: Floats, thin: Mask) -> Mask:
    """Which steps along one axis lie within the thickness of a part, at either of its ends."""
    across = thin & (np.abs(reaches) > _ACROSS * half)
    widths = (np.abs(reaches) * across).sum(axis=1)
    leans = reaches[np.arange(len(half)), half.argmax(axis=1)] * ~thin.all(axis=1)
    places = np.concatenate([centres - leans, centres + leans])
    return (np.abs((nodes[1:] + nodes[:-1]) / 2 - places[:, None]) < np.tile(widths, 2)[:, None]).any(axis=0)


def _spread(nodes: Floats, rigid: Mask, length: float) -> Floats:
    """The steps between the nodes when they span `length`, with the `rigid` ones hardly changed."""
    steps, powers = np.diff(nodes), np.where(rigid, _GIVE, 1)
    stretch = 0.0
    for _ in range(30):  # Newton's method on logarithms: loading scipy would take longer than ten pieces
        grown = steps * np.exp(stretch * powers)
        if abs(error := np.log(grown.sum() / length)) < 1e-9:
            break
        stretch -= error * grown.sum() / (grown @ powers)
    return grown
