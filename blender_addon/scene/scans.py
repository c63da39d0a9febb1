"""Captures as objects: a cloud of coloured points, or a mesh with its colours and textures."""

import bpy
import numpy as np

from ..shared import arrays, capture, transforms
from . import materials, objects

SCANNED = (0.12, 0.16, 0.22)
_RADIUS = 0.0025  # of the diagonal


def add(collection: bpy.types.Collection, name: str, scan: capture.Capture) -> bpy.types.Object:
    """Blender's coordinates are floats, so a scan far from the origin gets its position as an offset."""
    points = scan.mesh.vertices[np.isfinite(scan.mesh.vertices).all(axis=1)]
    middle = np.median(points[:: len(points) // 1000 + 1], axis=0) if len(points) else np.zeros(3)
    offset = middle.astype(np.float32).astype(float) * (np.abs(middle).max() > 1000)
    near = scan.moved(transforms.translation(-offset)).finite()
    item = (add_mesh if len(near.mesh.faces) else add_cloud)(collection, name, near)
    item.location = offset
    return item


def add_cloud(
    owner: objects.Owner,
    name: str,
    cloud: capture.Capture,
    plain: arrays.Floats | tuple = SCANNED,
    size: float = 0,
) -> bpy.types.Object:
    """Points without colours of their own take the `plain` ones."""
    points = cloud.mesh.vertices
    if not size and len(points):
        size = float(
            np.linalg.norm(
                np.ptp(np.quantile(points[:: len(points) // 4000 + 1], [0.01, 0.99], axis=0), axis=0)
            )
        )
    colours = (
        np.broadcast_to(plain, points.shape) if cloud.colours is None else capture.to_linear(cloud.colours)
    )
    return objects.add_points(owner, points, colours, _RADIUS * size, name)


def add_mesh(
    owner: objects.Owner, name: str, surface: capture.Capture, material: bpy.types.Material | None = None
) -> bpy.types.Object:
    """A `material` stands for all its textures."""
    data = objects.new_mesh(name, surface.mesh)
    data.materials.append(
        material or (materials.clay() if surface.colours is None else materials.for_points())
    )
    if surface.colours is not None:
        objects.set_colours(data, capture.to_linear(surface.colours))
    if surface.textures or surface.uvs is not None:
        uvs, slots = np.zeros((len(data.polygons), 3, 2), np.float32), np.zeros(len(data.polygons), np.int32)
        if surface.uvs is not None:
            uvs[:] = surface.uvs
        for texture in surface.textures:
            uvs[texture.faces] = texture.uvs
            if not material:
                slots[texture.faces] = len(data.materials)
                data.materials.append(materials.textured(name, texture.image))
        data.uv_layers.new(name="UVMap", do_init=False).uv.foreach_set("vector", uvs.ravel())
        data.polygons.foreach_set("material_index", slots)
    return objects.add_child(owner, name, data)
