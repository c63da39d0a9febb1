"""What lies near a cloud, told by a grid: less exact than a k-d tree, and several times faster."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from .points import bounds

_CHUNK = 500_000
_RIM = 4  # cells around the points: two to grow into, and empty ones for everything beyond


class Envelope:
    """Holds all within 0.55 `reach` of the points, and nothing beyond 1.7. It needs 16 bytes a reach^3."""

    def __init__(self, points: Floats, reach: float) -> None:
        low, high = bounds(points)
        self._cell = reach / 2.5
        self._origin = low - _RIM * self._cell
        self._cells = np.zeros(((high - low) / self._cell).astype(int) + 2 * _RIM + 1, bool)
        flat = self._cells.ravel()
        flat[self._places(points)] = True
        # A cross, grown by a cube, is nearly a ball.
        for source in (flat.copy(), flat):
            for step in self._cells.strides:
                flat[step:] |= source[:-step]
                flat[:-step] |= source[step:]

    def _places(self, points: Floats) -> Indices:
        axes = zip(points.T, self._origin, self._cells.shape, self._cells.strides, strict=True)
        x, y, z = (((at - low) / self._cell).clip(0, n - 1).astype(int) * step for at, low, n, step in axes)
        return x + y + z

    def holds(self, points: Floats) -> Mask:
        chunks = np.array_split(points, len(points) // _CHUNK + 1)
        return np.concatenate([self._cells.take(self._places(chunk)) for chunk in chunks])
