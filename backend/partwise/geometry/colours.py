"""Gives a piece's shapes the colours that a scan has on them."""

import numpy as np

from ..core.arrays import Colours, Floats
from ..core.assembly import Assembly
from ..core.mesh import join
from ..core.palettes import in_colours
from .points import diagonal, subsample, tree

_SAMPLES, _MOST_POINTS, _LEAST_POINTS = 4000, 4000, 8
_REACH = 0.04  # of the diagonal


def in_scanned_colours(piece: Assembly, points: Floats, colours: Colours | None) -> Assembly:
    """The piece and the points are in the same coordinates. Without colours it stays as it is."""
    return piece if colours is None else in_colours(piece, scanned_colours(piece, points, colours))


def scanned_colours(piece: Assembly, points: Floats, colours: Colours) -> Colours:
    """(shapes, 3). A shape that was not seen takes the colour of its role, or else of the whole piece."""
    random, parts = np.random.default_rng(0), piece.part_meshes(resolution=1)
    some = subsample(np.flatnonzero(np.isfinite(points).all(axis=1)), _MOST_POINTS, random)
    mesh, shape_of = join(parts), np.repeat(piece.assignment, [len(part.vertices) for part in parts])
    surface = mesh.sample(_SAMPLES, random, np.column_stack([mesh.vertices, shape_of]))
    gaps, nearest = tree(surface[:, :3]).query(points[some], eps=0.3)
    shapes = np.where(gaps < _REACH * diagonal(mesh.vertices), surface[nearest, 3].round(), -1)
    roles, medians = np.array(piece.shape_roles()), []
    for shape, role in enumerate(roles):
        groups = shapes == shape, np.isin(shapes, np.flatnonzero(roles == role)), np.ones(len(shapes), bool)
        enough = next((group for group in groups if group.sum() >= _LEAST_POINTS), groups[-1])
        medians.append(np.median(colours[some[enough]], axis=0))
    return np.array(medians, np.uint8)
