"""Chooses the points to add. All positions are canonical: see Frame."""

import numpy as np

from ..arrays import Floats, Mask
from ..geometry.mesh import Mesh
from ..geometry.points import distances, spacing, tree
from .infer import Occupancy

_SPACINGS = 0.004, 0.009  # added points are as dense as the scan's, within these limits
COPY_GAP, SURFACE_GAP = 0.008, 0.012  # nearer than this to what is known, a point adds nothing
_POSSIBLE = 0.0  # a logit
# The less of the object is missing, the likelier new surface is a mistake. For each share that is
# missing, the logit that the model must give just beneath a point of it:
_MISSING, _SURE = (0.1, 0.3), (2.3, 1.2)
_BENEATH = 0.006


class Evidence:
    def __init__(self, observed: Floats, random: np.random.Generator) -> None:
        self.observed, self.tree = observed, tree(observed)
        self.spacing = float(np.clip(spacing(self.tree, random), *_SPACINGS))

    def is_new(self, points: Floats, gap: float = COPY_GAP) -> Mask:
        return np.isinf(self.tree.query(points, distance_upper_bound=gap)[0])

    def mirrored(self, occupancy: Occupancy) -> Floats:
        """The scan's mirror image where the model expects a surface, so asymmetry survives."""
        image = self.observed * (-1, 1, 1)
        image = image[occupancy.at(image) > _POSSIBLE]
        return image[self.is_new(image)]

    def surface_points(
        self, mesh: Mesh, copies: Floats, cautious: Occupancy | None, random: np.random.Generator
    ) -> Floats:
        """Where a `cautious` occupancy cannot tell solid from air, its surface adds no points."""
        count = int(mesh.area() / self.spacing**2)
        beneath = mesh.vertices - _BENEATH * mesh.normals() if cautious else mesh.vertices
        points, beneath = np.hsplit(mesh.sample(count, random, np.hstack([mesh.vertices, beneath])), 2)
        new = self.is_new(points, SURFACE_GAP)
        new[new] = distances(points[new], copies, SURFACE_GAP) >= SURFACE_GAP
        if cautious and new.any():
            new[new] = cautious.at(beneath[new]) > np.interp(new.mean(), _MISSING, _SURE)
        return points[new]
