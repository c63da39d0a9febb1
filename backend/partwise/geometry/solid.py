"""The one rule that gives any mesh an inside, closed or not.

With the mesh's diagonal as the unit: space that a cube of 3/128 cannot reach from outside
is inside, and so is everything within THICKENING of the surface that can be reached.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..arrays import Floats, Mask
from .mesh import Mesh
from .points import bounds, diagonal, thin

THICKENING = 0.007
SOFTNESS = 0.003  # occupancy falls off as a logistic curve of this width, so it has no steps
REACH = 0.04  # distances are exact up to here
_CELL = 1 / 128
_SAMPLES_PER_CELL = 3


class Solid:
    def __init__(self, mesh: Mesh, random: np.random.Generator) -> None:
        self._unit = diagonal(mesh.vertices)
        self._cell = _CELL * self._unit
        low, high = bounds(mesh.vertices)
        self._origin = low - 3.5 * self._cell
        count = int(_SAMPLES_PER_CELL * mesh.area() / self._cell**2)
        samples = mesh.sample(min(count, 1_000_000), random)
        self._size = ((high - self._origin) / self._cell).astype(int) + 4
        walls = np.zeros(self._size, bool)
        cells = self._cells(samples)
        walls[cells] = True
        regions = ndimage.label(~ndimage.maximum_filter(walls, 3))[0]
        self._outside: Mask = ndimage.maximum_filter(regions == regions[0, 0, 0], 3)
        exposed = samples[ndimage.maximum_filter(self._outside, 3)[cells]]
        self.surface: Floats = exposed[thin(exposed, 0.65 * self._cell)]  # without buried faces

    def _cells(self, points: Floats) -> tuple[Floats, ...]:
        return tuple(((points - self._origin) / self._cell).astype(int).clip(0, self._size - 1).T)

    def signed_distance(self, points: Floats) -> Floats:
        """To the surface before thickening; negative inside."""
        reach = REACH * self._unit
        tree = KDTree(self.surface, balanced_tree=False, compact_nodes=False)
        distance, nearest = tree.query(points, distance_upper_bound=reach)
        distance = distance.clip(1e-12, reach)
        # The cells along the surface hold both sides, so look a little further from it.
        away = (points - self.surface[nearest % len(self.surface)]) / distance[:, None]
        probes = points + away * np.maximum(1.8 * self._cell - distance, 0)[:, None]
        return np.where(self._outside[self._cells(probes)], distance, -distance)
