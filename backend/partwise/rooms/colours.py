"""Gives a piece's shapes the colours that the scan has on them."""

import numpy as np

from ..core.arrays import Colours
from ..core.assembly import Assembly
from ..geometry.points import tree
from .sightings import Sighting

_SAMPLES, _REACH, _LEAST_POINTS = 4000, 0.05, 12
_SAME = 45  # of 255: twins that differ by less are lit differently, and not dyed differently


def shape_colours(piece: Assembly, seen: Sighting) -> Colours | None:
    """A shape that was not seen takes the colour of those of its role, or else of the whole piece."""
    if seen.colours is None:
        return None
    parts = piece.part_meshes(resolution=1)
    shape_of = np.repeat(piece.assignment, [len(part.vertices) for part in parts])[:, None]
    mesh = piece.mesh(resolution=1)
    surface = mesh.sample(_SAMPLES, np.random.default_rng(0), np.hstack([mesh.vertices, shape_of]))
    gaps, nearest = tree(surface[:, :3]).query(seen.points)
    shapes = np.where(gaps < _REACH, surface[nearest, 3].round(), -1)
    roles, colours = np.array(piece.shape_roles()), []
    for shape, role in enumerate(roles):
        groups = shapes == shape, np.isin(shapes, np.flatnonzero(roles == role)), np.ones(len(shapes), bool)
        enough = next((group for group in groups if group.sum() >= _LEAST_POINTS), groups[-1])
        colours.append(np.median(seen.colours[enough], axis=0))
    return np.array(colours, np.uint8)


def looks_alike(one: Sighting, other: Sighting) -> bool:
    if one.colours is None or other.colours is None:
        return True
    return bool(np.abs(np.median(one.colours, axis=0) - np.median(other.colours, axis=0)).max() < _SAME)
