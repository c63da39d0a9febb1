"""A completion as objects: one parent over its points and its mesh."""

import bpy
import numpy as np

from ..shared import arrays, mesh, transforms
from . import materials, objects

_SCANNED, _ADDED = (0.12, 0.16, 0.22), (0.9, 0.3, 0.04)


def add(
    collection: bpy.types.Collection, name: str, points: arrays.Floats, added: arrays.Mask, surface: mesh.Mesh
) -> bpy.types.Object:
    """Takes world coordinates. The attribute "added" marks the points that were not scanned."""
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    foot, size = np.array([*(low + high)[:2] / 2, low[2]]), float(np.linalg.norm(high - low))
    root = objects.add_empty(collection, name, 0.1 * size)
    root.location = foot
    foot = np.array(root.location)  # as Blender rounded it
    cloud = objects.add_points(root, points - foot, np.where(added[:, None], _ADDED, _SCANNED), 0.0025 * size)
    objects.set_attribute(cloud.data, "added", added)
    data = objects.new_mesh("Surface", surface.moved(transforms.translation(-foot)))
    data.materials.append(materials.finish("Clay"))
    objects.add_child(root, "Surface", data)
    return root
