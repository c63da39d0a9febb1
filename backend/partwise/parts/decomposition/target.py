"""The shape being fitted: points of its outer surface, and how far any place lies outside it."""

import numpy as np
from scipy import ndimage

from ...core.arrays import Floats
from ...core.mesh import Mesh
from ...geometry.points import distances, resample, spacing, tree
from ...geometry.solid import Solid

_CELL = 1 / 110
_POINTS = 3500


class Target:
    def __init__(self, shape: Mesh, random: np.random.Generator) -> None:
        if len(shape.faces):
            cell = _CELL
            solid = Solid.of_mesh(shape, random, cell)
        else:
            cell = float(np.clip(1.15 * spacing(tree(shape.vertices), random), _CELL, 0.05))
            solid = Solid(shape.vertices, cell)
        self.slack = 0.55 * cell  # how far the distance grid can be trusted
        self.dense = resample(solid.surface, len(solid.surface), random).astype(np.float32)
        self.points = self.dense[:_POINTS]
        self.area = len(self.dense) * (0.8 * cell) ** 2
        grid, to_grid = solid.distance_grid()
        self._grid, self._scale, self._shift = (
            grid,
            float(to_grid[0, 0]),
            to_grid[:3, 3, None].astype(np.float32),
        )

    def outside(self, places: Floats) -> Floats:
        """(..., n) for (..., 3, n): how far each lies outside, beyond doubt; negative inside."""
        nodes = np.moveaxis(places * self._scale + self._shift, -2, 0)
        within = np.array(
            [values.clip(0, size - 1) for values, size in zip(nodes, self._grid.shape, strict=True)]
        )
        beyond = np.abs(nodes - within).sum(axis=0) / self._scale
        return ndimage.map_coordinates(self._grid, within, order=1) + beyond - self.slack

    def is_symmetric(self) -> bool:
        """Left to right."""
        near = max(0.015, 2 * self.slack)  # a sparse cloud's image falls between its points
        return bool((distances(self.points[:600] * (-1, 1, 1), self.dense, near) < near).mean() > 0.9)
