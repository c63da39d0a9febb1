"""Quick small pictures of pieces, without Blender."""

import numpy as np

from ..core import details, palettes
from ..core.arrays import Colours, Floats, Indices
from ..core.assembly import Assembly
from ..core.mesh import join
from ..core.viewpoints import fit_view

SIDE = 128  # pixels
_FINER = 2  # it is drawn this much larger, for smooth edges
_AZIMUTH, _ELEVATION, _MARGIN = 32, 22, 0.08
_LIGHT = np.array([-0.35, 0.75, 0.56])  # in the camera's axes: from the left, above and in front
_BACKDROP = 205  # against which both white and black pieces show


def thumbnail(piece: Assembly) -> Colours:
    """(SIDE, SIDE, 3), with the top row first."""
    parts, side = details.part_meshes(piece, resolution=1), SIDE * _FINER
    mesh = join(parts)
    mesh = mesh._replace(
        vertices=mesh.vertices @ fit_view(mesh.vertices, 1, _AZIMUTH, _ELEVATION, 50, 0)[:3, :3]
    )
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    scale = (1 - _MARGIN) * side / (high - low)[:2].max()
    corners = ((mesh.vertices - (low + high) / 2) * scale + side / 2)[mesh.faces]
    normals = mesh.area_vectors()
    facing = normals[:, 2] > 0
    light = (normals[facing] @ _LIGHT / np.linalg.norm(normals[facing], axis=1)).clip(0)
    colours = palettes.shape_colours(piece)[piece.assignment].repeat([len(p.faces) for p in parts], axis=0)
    shades = colours[facing] * (0.5 + 0.55 * light[:, None]) + 22 * light[:, None]
    faces, depths = _nearest_faces(corners[facing], side)
    pixels = np.vstack([shades, [_BACKDROP] * 3])[faces] * _outlines(depths)[..., None]
    return pixels.reshape(SIDE, _FINER, SIDE, _FINER, 3).mean(axis=(1, 3)).clip(0, 255).astype(np.uint8)[::-1]


def _nearest_faces(corners: Floats, side: int) -> tuple[Indices, Floats]:
    """For each pixel, the triangle with the greatest z, or -1, and that z. `corners` is (faces, 3, 3)."""
    faces, rows = _spans(corners[..., 1].min(axis=1), corners[..., 1].max(axis=1))
    start, end = corners[faces], np.roll(corners[faces], 1, axis=1)
    along = (rows[:, None] - start[..., 1]) / (end[..., 1] - start[..., 1] + 1e-12)
    crossings, crosses = start + along[..., None] * (end - start), (along >= 0) & (along <= 1)
    left, right = (
        crossings[np.arange(len(rows)), np.where(crosses, sign * crossings[..., 0], np.inf).argmin(axis=1)]
        for sign in (1, -1)
    )
    spans, columns = _spans(left[:, 0], right[:, 0] * crosses.any(axis=1))
    slopes = (right[:, 2] - left[:, 2]) / (right[:, 0] - left[:, 0] + 1e-12)
    z, places = left[spans, 2] + slopes[spans] * (columns - left[spans, 0]), rows[spans] * side + columns
    depths, nearest = np.full(side * side, -10.0 * side), np.full(side * side, -1)
    np.maximum.at(depths, places, z)
    nearest[places[z == depths[places]]] = faces[spans][z == depths[places]]
    return nearest.reshape(side, side), depths.reshape(side, side)


def _spans(low: Floats, high: Floats) -> tuple[Indices, Indices]:
    """Every whole number between each pair of bounds, and which pair it is of."""
    first = np.ceil(low).astype(int)
    counts = (np.ceil(high).astype(int) - first).clip(0)
    owners = np.repeat(np.arange(len(low)), counts)
    return owners, first[owners] + np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _outlines(depths: Floats) -> Floats:
    """Darkens what lies just behind an edge, so that drawers and cushions of one colour stand apart."""
    steps = sum(np.roll(depths, step, axis) for step in (1, -1) for axis in (0, 1)) - 4 * depths
    return 1 - 0.35 * (steps / 2.5).clip(0, 1)
