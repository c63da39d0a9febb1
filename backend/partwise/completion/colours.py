"""Colours for what was added. All positions are upright: see Scan."""

import numpy as np

from ..arrays import Colours, Floats
from ..geometry.points import thin, tree
from .reading import Filling

_CELL = 0.005


class Palette:
    def __init__(self, points: Floats, colours: Colours) -> None:
        kept = thin(points, _CELL)
        self._points, self._colours, self._tree = points[kept], colours[kept], tree(points[kept])

    def at(self, points: Floats) -> Colours:
        """Each takes the colour of about its nearest neighbour."""
        return self._colours[self._tree.query(points, eps=0.5)[1]]

    def paint(self, filling: Filling) -> tuple[Colours, Colours]:
        """The added points, copies first, and the mesh's vertices."""
        copied = self.at(filling.sources)
        wider = Palette(np.vstack([self._points, filling.copies]), np.vstack([self._colours, copied]))
        return np.vstack([copied, wider.at(filling.guessed)]), wider.at(filling.mesh.vertices)
