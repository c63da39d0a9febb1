"""Opens gaps between slats that are too fine for the grid, from the stripes that the scan leaves bare."""

from itertools import permutations

import numpy as np

from ....core.arrays import Floats
from ....core.superquadric import SIZE, undeform
from .matter import Matter
from .shapes import CORNER, RIM, Blocks

_THICKEST, _NARROWEST = 0.02, 0.02  # half sizes of a board that may be a row of slats
_ON = 0.006  # a point this near to a board lies on it
_BIN, _INNER = 0.002, 0.8  # stripes are told at this step, over this share of their length
_BARE = 0.3  # of the density on the slats
_GAPS, _SLIMMEST = (0.005, 0.05), 0.006
_TELLING = 12  # the fewest points that a gap would have held, were it part of the board
_STRAYS = 8  # more points than this at the end of the gaps are a rail's
_DIPS = 1.2, 0.3  # logits by which the matter is fainter in one gap, or in several; in a shadow it is not
_ALIKE = 0.3  # slats whose widths differ by a smaller share get one width


def slatted(blocks: Blocks, scanned: Floats, matter: Matter) -> Blocks:
    """Of a symmetric piece, the blocks are those of the right half."""
    columns = np.ascontiguousarray(matter.both_sides(scanned).T, np.float32)
    thinnest, middle, _ = np.sort(blocks.shapes[:, SIZE], axis=1).T
    is_round = blocks.radii()[1] > 0.6 * middle
    boards = (thinnest < _THICKEST) & (middle > np.maximum(_NARROWEST, 1.5 * thinnest)) & ~is_round
    others = blocks.pick(~boards)
    return Blocks.join(
        [others, *(_row(blocks.pick([n]), others, columns, matter) for n in np.flatnonzero(boards))]
    )


def _row(board: Blocks, others: Blocks, columns: Floats, matter: Matter) -> Blocks:
    """The board, or else its slats, and those of their rails that are not among the others."""
    half = board.shapes[0, SIZE]
    plain = np.array(undeform(board.shapes[0], *board.local(columns)[0]))
    plain = plain[:, (np.abs(plain) < half[:, None] + _ON).all(axis=0)]
    for across, along in permutations(half.argsort()[1:]):
        inner = plain[across, np.abs(plain[along]) < _INNER * half[along]]
        spans = _spans(inner, half[across], _TELLING * (1 + matter.is_symmetric))
        if len(spans) > 1 and _dip(board, spans, across, along, matter) > _DIPS[len(spans) > 2]:
            break
    else:
        return board
    low, high = _opening(plain[across], plain[along], spans, half[along])
    rails = [ends for ends in ((-half[along], low), (high, half[along])) if np.ptp(ends) > _SLIMMEST]
    boxes = np.tile(np.column_stack([-half, half]), (len(spans) + len(rails), 1, 1))
    boxes[: len(spans), across], boxes[:, along] = _evened(spans), [(low, high)] * len(spans) + rails
    bars = board.pick([0] * len(boxes)).extended(boxes * (-1, 1) - half[:, None])
    bars.shapes[:, [RIM, CORNER]] = 0
    middles = bars.poses[:, :3, 3]
    is_new = others.distances(middles).min(axis=0, initial=1) > _ON
    return bars.pick(
        (is_new | (np.arange(len(boxes)) < len(spans)))
        & ((middles[:, 0] > -_BIN) | (not matter.is_symmetric))
    )


def _spans(places: Floats, half: float, telling: int) -> Floats:
    """(slats, 2): where the stripes of points begin and end."""
    edges = np.linspace(-half, half, int(2 * half / _BIN) + 1)
    counts = np.diff(np.sort(places).searchsorted(edges))
    density = np.sort(counts)[3 * len(counts) // 4]
    covered = np.convolve(counts, [0.25, 0.5, 0.25], "same") > _BARE * density
    ends = edges[np.flatnonzero(np.diff(covered, prepend=False, append=False))]
    widths = ends[2::2] - ends[1:-1:2]
    is_gap = (widths > _GAPS[0]) & (widths < _GAPS[1]) & (widths / _BIN * density > telling)
    spans = np.r_[-half, ends[1:-1].reshape(-1, 2)[is_gap].ravel(), half].reshape(-1, 2)
    return spans[np.diff(spans)[:, 0] > _SLIMMEST]


def _opening(across: Floats, along: Floats, spans: Floats, half: float) -> tuple[float, float]:
    """Where the gaps begin and end. Beyond that, rails join the slats."""
    middles, widths = (spans[1:, 0] + spans[:-1, 1]) / 2, spans[1:, 0] - spans[:-1, 1]
    within = along[(np.abs(across[:, None] - middles) < widths / 4).any(axis=1)]
    rails = half + within[within < -half / 3], half - within[within > half / 3]  # depths from each end
    low, high = (2 * np.median(depths) if len(depths) > _STRAYS else 0 for depths in rails)
    return min(low, half / 2) - half, half - min(high, half / 2)


def _dip(board: Blocks, spans: Floats, across: int, along: int, matter: Matter) -> float:
    middles = np.convolve(spans.ravel(), [0.5, 0.5], "valid")  # of slats and of gaps, in turn
    plain = np.zeros((3, len(middles), 9), np.float32)
    plain[across], plain[along] = middles[:, None], np.linspace(-_INNER, _INNER, 9) * board.shapes[0, along]
    logits = matter.at(board.place(plain.reshape(1, 3, -1))[0].T).reshape(len(middles), -1)
    return float(logits[::2].mean() - logits[1::2].mean())


def _evened(spans: Floats) -> Floats:
    widths = np.diff(spans)
    usual = np.median(widths)
    widths = np.where(np.abs(widths - usual) < _ALIKE * usual, usual, widths)
    return spans.mean(axis=1, keepdims=True) + widths * (-0.5, 0.5)
