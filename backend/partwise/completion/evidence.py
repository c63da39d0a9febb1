"""Chooses the points to add. All positions are canonical: see Frame."""

import numpy as np

from ..arrays import Floats
from ..geometry.mesh import Mesh
from ..geometry.points import distances, thin
from .infer import Occupancy

SPACING = 0.004  # between added points
_COPY_GAP, _SURFACE_GAP = 0.008, 0.014  # nearer than this to what is known, a point adds nothing
_POSSIBLE, _LIKELY = -0.3, 1.5  # logits


def beyond(candidates: Floats, known: Floats, gap: float = _COPY_GAP) -> Floats:
    return candidates[distances(candidates, known, gap) >= gap]


def mirrored(observed: Floats, occupancy: Occupancy) -> Floats:
    """The scan's mirror image where the model expects a surface, so asymmetry survives."""
    image = observed * (-1, 1, 1)
    return beyond(image[occupancy.at(image) > _POSSIBLE], observed)


def surface_points(mesh: Mesh, known: Floats, random: np.random.Generator) -> Floats:
    points = mesh.sample(int(1.5 * mesh.area() / SPACING**2), random)
    return beyond(points[thin(points, SPACING)], known, _SURFACE_GAP)


def likely(points: Floats, occupancy: Occupancy) -> Floats:
    """Where the model cannot tell solid from air, its surface is a guess that adds no points."""
    return points[occupancy.widened().at(points) > _LIKELY]
