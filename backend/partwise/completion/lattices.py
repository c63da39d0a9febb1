"""Opens the gaps in an upright lattice, such as a back of slats, which the model blurs into a sheet.

Where the scan shows a row of bars and nothing between them, the scanner saw through.
"""

from itertools import permutations

import numpy as np

from ..core.arrays import Floats, Mask

_DEPTH = 0.035  # a sheet is no thicker to either side
_WIDEST_GAP, _WIDEST_BAR = 0.1, 0.07
_BESIDE, _AHEAD = 0.003, 0.012  # how far a scanned point covers: across the bars, and along them
_LONG = 0.025  # half the length of the shortest bar
_SURE = 3.0  # a logit that the model gives a board in a shadow, but not a gap
_OPEN = -2.5
_TELLING = 2e-5  # the least volume of a lattice's gaps


def open_gaps(field: Floats, scanned: Floats, cell: Floats) -> bool:
    """Returns whether there is a lattice. `scanned` is in nodes, and the field is positive where solid."""
    nodes, air = scanned.round().astype(int), field < 0
    covers = (np.abs(scanned - nodes) * cell < _BESIDE) & ((nodes >= 0) & (nodes < field.shape)).all(1)[
        :, None
    ]

    def near(marked: Mask, axis: int, length: float, join: np.ufunc = np.logical_or) -> Mask:
        """Nodes with a marked one so near: on either side, or with logical_and on both."""
        steps = max(round(length / cell[axis]), 1)
        return join(_trailed(marked, axis, steps), _trailed(marked, axis, -steps))

    gaps = np.zeros_like(air)
    for through in range(2):
        thin = near(air, through, _DEPTH, np.logical_and)
        for across, along in permutations((1 - through, 2)):
            seen = np.zeros_like(air)
            seen[tuple(nodes[covers[:, across]].T)] = True
            seen = near(near(seen, through, _DEPTH), along, _AHEAD)
            between = near(seen, across, _WIDEST_GAP, np.logical_and) & ~seen
            # A shadow lies between scanned places too, but seldom on both sides of a bar.
            bars = seen & thin & ~air & near(between, across, _WIDEST_BAR, np.logical_and)
            bars = ~near(~near(bars, through, _DEPTH / 2), along, _LONG)
            if bars.any():
                row = near(near(bars, along, 2 * _LONG), across, _WIDEST_GAP)
                gaps |= between & thin & row & ~near(field > _SURE, through, _DEPTH)
    if np.count_nonzero(gaps & ~air) * cell.prod() < _TELLING:
        return False
    np.minimum(field, _OPEN, out=field, where=gaps)
    return True


def _trailed(marked: Mask, axis: int, steps: int) -> Mask:
    """With so many nodes after each marked one, or before it if that is negative."""
    marked, done = marked.copy(), 0
    rows = np.moveaxis(marked, axis, 0)
    while step := min(done + 1, abs(steps) - done):
        if steps > 0:
            rows[step:] |= rows[:-step]
        else:
            rows[:-step] |= rows[step:]
        done += step
    return marked
