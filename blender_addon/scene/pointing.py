"""The point of a scan that lies under the mouse."""

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector

from ..shared import arrays, transforms
from . import objects, shown

_PIXELS = 6, 20  # the nearest point within the first of these reaches that holds any


def under(
    context: bpy.types.Context, region: bpy.types.Region, mouse: Vector, among: list[bpy.types.Object]
) -> arrays.Floats | None:
    """In world coordinates. Blender's own rays pass through point clouds."""
    origin = np.array(view3d_utils.region_2d_to_origin_3d(region, region.data, mouse))
    way = np.array(view3d_utils.region_2d_to_vector_3d(region, region.data, mouse))
    hits = []
    for source in shown.by(among, context.evaluated_depsgraph_get()):
        shape = objects.geometry(source.data).moved(source.matrix)
        if len(shape.faces):
            hits += _on_faces(shape.vertices[shape.faces] - origin, way, origin)
        else:
            hits += _on_points(shape.vertices, region, mouse, origin, way)
    return min(hits, key=lambda hit: (hit - origin) @ way, default=None)


def _on_faces(corners: arrays.Floats, way: arrays.Floats, origin: arrays.Floats) -> list[arrays.Floats]:
    """The ray meets a face if it passes all three edges on one side."""
    sides = np.cross(corners, np.roll(corners, 1, axis=1)) @ way
    met = (sides > 0).all(axis=1) | (sides < 0).all(axis=1)
    weights = np.roll(sides[met], 1, axis=1)
    places = (corners[met] * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    return list(origin + places[places @ way > 0])


def _on_points(
    points: arrays.Floats, region: bpy.types.Region, mouse: Vector, origin: arrays.Floats, way: arrays.Floats
) -> list[arrays.Floats]:
    projection = np.array(region.data.perspective_matrix)
    depths = points @ projection[3, :3] + projection[3, 3]
    points, depths = points[depths > 0], depths[depths > 0]
    pixels = (
        (transforms.apply(projection, points)[:, :2] / depths[:, None] + 1)
        / 2
        * (region.width, region.height)
    )
    gaps = np.linalg.norm(pixels - mouse, axis=1)
    near = next((points[gaps < reach] for reach in _PIXELS if (gaps < reach).any()), None)
    return [] if near is None else [near[((near - origin) @ way).argmin()]]
