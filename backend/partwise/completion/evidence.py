"""Chooses the points to add. All positions are canonical: see Frame."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..geometry.envelope import Envelope
from ..geometry.mesh import Mesh
from ..geometry.points import spacing, tree
from .infer import Occupancy

_SPACINGS = 0.004, 0.009  # added points are as dense as the scan's, within these limits
_COPY_GAP, SURFACE_GAP = 0.008, 0.012  # nearer than this to what is known, a point adds nothing
_POSSIBLE = 0.0  # a logit
# The less of the object is missing, the likelier new surface is a mistake. For each share that is
# missing, the logit that the model must give just beneath a point of it:
_MISSING, _SURE = (0.1, 0.3), (2.3, 1.2)
_BENEATH = 0.006
_FAR = 0.65  # past any frame, where junk would only make the envelope large


class Evidence:
    def __init__(self, observed: Floats, random: np.random.Generator) -> None:
        self.observed, self.tree = observed, tree(observed)
        self.spacing = float(np.clip(spacing(self.tree, random), *_SPACINGS))

    def is_new(self, points: Floats) -> Mask:
        return np.isinf(self.tree.query(points, distance_upper_bound=_COPY_GAP)[0])

    @cached_property
    def _new_image(self) -> Floats:
        image = self.observed * (-1, 1, 1)
        return image[self.is_new(image)]

    def mirrored(self, occupancy: Occupancy) -> Floats:
        """The scan's mirror image where the model expects a surface, so asymmetry survives."""
        return self._new_image[occupancy.at(self._new_image) > _POSSIBLE]

    def surface_points(
        self, mesh: Mesh, copies: Floats, cautious: Occupancy | None, random: np.random.Generator
    ) -> Floats:
        """Where a `cautious` occupancy cannot tell solid from air, its surface adds no points."""
        count = int(mesh.area() / self.spacing**2)
        known = Envelope(np.vstack([self.observed, copies]).clip(-_FAR, _FAR), SURFACE_GAP)
        if not cautious:
            points = mesh.sample(count, random)
            return points[~known.holds(points)]
        beneath = mesh.vertices - _BENEATH * mesh.normals()
        points, beneath = np.hsplit(mesh.sample(count, random, np.hstack([mesh.vertices, beneath])), 2)
        new = ~known.holds(points)
        new[new] = cautious.at(beneath[new]) > np.interp(new.mean(), _MISSING, _SURE)
        return points[new]
