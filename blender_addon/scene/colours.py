"""Reads the colour that a scan shows at each vertex: from its textures, or from a colour attribute."""

from typing import Any

import bpy
import numpy as np

from ..shared import arrays, capture, mesh
from .scans import SCANNED

_TEXTURE_SIDE = 1024  # enough for a colour at each vertex


def of(data: Any) -> arrays.Colours | None:
    painted = _painted(data)
    textures = _textures(data) if isinstance(data, bpy.types.Mesh) and data.uv_layers.active else []
    if not textures:
        return painted
    faces = _read(data.loop_triangles, "vertices", 3, np.int32)
    return capture.Capture(
        mesh.Mesh(np.empty((len(data.vertices), 3)), faces), painted, textures
    ).vertex_colours()


def _read(items: Any, name: str, width: int, kind: type) -> np.ndarray:
    values: np.ndarray = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _painted(data: Any) -> arrays.Colours | None:
    layer = getattr(data.color_attributes, "active_color", None) or next(iter(data.color_attributes), None)
    if layer is None:
        return None
    linear = _read(layer.data, "color", 4, np.float32)[:, :3]
    if (linear == np.array(SCANNED, np.float32)).all():  # what Import Scan gives points that have none
        return None
    colours = capture.from_linear(linear)
    if layer.domain == "POINT":
        return colours
    at_vertices = np.full((len(data.vertices), 3), capture.UNCOLOURED, np.uint8)
    at_vertices[_read(data.loops, "vertex_index", 1, np.int32)[:, 0]] = colours
    return at_vertices


def _textures(data: bpy.types.Mesh) -> list[capture.Texture]:
    images = {slot: image for slot, material in enumerate(data.materials) if (image := _image(material))}
    if not images:
        return []
    uvs = _read(data.uv_layers.active.uv, "vector", 2, np.float32)[
        _read(data.loop_triangles, "loops", 3, np.int32)
    ]
    slots = _read(data.loop_triangles, "material_index", 1, np.int32)[:, 0]
    covered = {slot: np.flatnonzero(slots == slot) for slot in images}
    return [capture.Texture(_pixels(images[slot]), faces, uvs[faces]) for slot, faces in covered.items()]


def _image(material: bpy.types.Material | None) -> bpy.types.Image | None:
    nodes = material.node_tree.nodes if material and material.node_tree else []
    images = (node.image for node in nodes if node.type == "TEX_IMAGE" and node.image)
    return next((image for image in images if image.size[0] and not image.colorspace_settings.is_data), None)


def _pixels(image: bpy.types.Image) -> arrays.Colours:
    small = image.copy() if max(image.size) > _TEXTURE_SIDE else image
    if small != image:
        small.scale(_TEXTURE_SIDE, _TEXTURE_SIDE)
    values = np.empty(len(small.pixels), np.float32)
    small.pixels.foreach_get(values)
    pixels = values.reshape(small.size[1], small.size[0], -1)[::-1, :, :3]
    if small != image:
        bpy.data.images.remove(small)
    return capture.from_linear(pixels) if image.is_float else capture.as_colours(pixels)
