"""Reads the colour that a scan shows at each vertex, by following what feeds its materials' Base Color."""

from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import bpy
import numpy as np

from ..shared import arrays, capture
from . import materials, shaders
from .objects import read
from .scans import SCANNED
from .shown import Shown, count_points

Pictures: TypeAlias = dict[bpy.types.Image, arrays.Floats]  # those read so far, as objects share them

_TEXTURE_SIDE = 1024  # a baked texture is no larger
_NO_COLOURS = ((0.8, 0.8, 0.8), materials.CLAY)  # of a new material, and of a bare scan


def of(shown: Shown, pictures: Pictures) -> arrays.Colours | None:
    data = shown.data
    painted = _painted(data, _active_layer(data))
    if not isinstance(data, bpy.types.Mesh) or not data.polygons:
        return None if painted is None else capture.from_linear(painted)
    colours = np.full((len(data.vertices), 3), np.nan, np.float32) if painted is None else painted.copy()
    corners = _Corners(data)
    for slot, material in enumerate(shown.materials):
        if material and len(vertices := corners.vertices_with(slot)):
            colour = shaders.base_colour(material, _Samples(data, corners, vertices, pictures))
            # Paint tells more than a plain material does.
            if colour is not None and (colour.ndim == 2 or (painted is None and _is_chosen(colour))):
                colours[vertices] = colour
    unknown = np.isnan(colours[:, :1])
    if unknown.all():
        return None
    return np.where(unknown, np.uint8(capture.UNCOLOURED), capture.from_linear(np.nan_to_num(colours)))


def textures_of(shown: Shown, pictures: Pictures) -> list[capture.Texture]:
    """One for each material whose colour comes from a single picture. They are sharper than vertices."""
    data, textures = shown.data, []
    if not isinstance(data, bpy.types.Mesh) or not data.uv_layers:
        return []
    slots = read(data.loop_triangles, "material_index", kind=np.int32)[:, 0]
    loops = read(data.loop_triangles, "loops", 3, np.int32)
    for slot, material in enumerate(shown.materials):
        if material and len(faces := np.flatnonzero(slots == slot)):
            with suppress(_NoSinglePicture):
                samples = _Pixels(data, loops[faces].ravel(), pictures)
                textures.append(samples.texture(shaders.base_colour(material, samples), faces))
    return textures


def _is_chosen(colour: arrays.Floats) -> bool:
    return not any(np.allclose(colour, plain) for plain in _NO_COLOURS)


def _active_layer(data: Any) -> bpy.types.Attribute | None:
    return getattr(data.color_attributes, "active_color", None) or next(iter(data.color_attributes), None)


def _painted(data: Any, layer: bpy.types.Attribute | None) -> arrays.Floats | None:
    if layer is None or not len(layer.data):
        return None
    linear = read(layer.data, "color", 4)[:, :3]
    if (linear == np.array(SCANNED, np.float32)).all():  # what Import Scan gives points that have none
        return None
    if layer.domain == "POINT":
        return linear
    at_vertices = np.full((count_points(data), 3), capture.to_linear(np.array(capture.UNCOLOURED)))
    at_vertices[read(data.loops, "vertex_index", kind=np.int32)[:, 0]] = linear
    return at_vertices


class _Corners:
    """One triangle's corner for each vertex that has any."""

    def __init__(self, data: bpy.types.Mesh) -> None:
        self._data = data

    @cached_property
    def _numbers(self) -> arrays.Indices:
        vertices = read(self._data.loop_triangles, "vertices", 3, np.int32).ravel()
        numbers = np.full(len(self._data.vertices), -1)
        numbers[vertices] = np.arange(len(vertices))
        return numbers

    @cached_property
    def _slots(self) -> arrays.Indices:
        slots = read(self._data.loop_triangles, "material_index", kind=np.int32)[:, 0]
        return np.where(self._numbers < 0, -1, slots[self._numbers // 3])

    @cached_property
    def _loops(self) -> arrays.Indices:
        return read(self._data.loop_triangles, "loops", 3, np.int32)

    def vertices_with(self, slot: int) -> arrays.Indices:
        return np.flatnonzero(self._slots == slot)

    def uvs(self, layer: bpy.types.MeshUVLoopLayer, vertices: arrays.Indices) -> arrays.Floats:
        """Taken just inside each corner, as a corner itself lies on a seam."""
        uvs, (triangles, corners) = read(layer.uv, "vector", 2), np.divmod(self._numbers[vertices], 3)
        return 0.9 * uvs[self._loops[triangles, corners]] + 0.1 * uvs[self._loops[triangles]].mean(axis=1)


class _Samples:
    """What a shader's input nodes give at some of a mesh's vertices."""

    def __init__(
        self, data: bpy.types.Mesh, corners: _Corners, vertices: arrays.Indices, pictures: Pictures
    ) -> None:
        self._data, self._corners, self._vertices, self._pictures = data, corners, vertices, pictures

    def paint(self, name: str) -> arrays.Floats | None:
        layers = self._data.color_attributes
        painted = _painted(self._data, layers.get(name or layers.default_color_name))
        return None if painted is None else painted[self._vertices]

    def uvs(self, name: str) -> arrays.Floats | None:
        layer = _uv_layer(self._data, name)
        return None if layer is None else self._corners.uvs(layer, self._vertices)

    def picture(self, image: bpy.types.Image, uvs: arrays.Floats) -> arrays.Floats:
        if image not in self._pictures:
            self._pictures[image] = _pixels(image)
        pixels = self._pictures[image]
        height, width, _ = pixels.shape
        u, v = (np.nan_to_num(uvs) % 1 * (width, height)).astype(int).T
        return pixels[v.clip(max=height - 1), u.clip(max=width - 1)]


class _NoSinglePicture(Exception):
    pass


class _Pixels:
    """Sends a whole picture through a shader, and notes where on it the corners lie."""

    def __init__(self, data: bpy.types.Mesh, loops: arrays.Indices, pictures: Pictures) -> None:
        self._data, self._loops, self._pictures = data, loops, pictures
        self._found: tuple[tuple[int, ...], arrays.Floats] | None = None

    def paint(self, name: str) -> arrays.Floats | None:
        raise _NoSinglePicture

    def uvs(self, name: str) -> arrays.Floats | None:
        if self._found:
            raise _NoSinglePicture
        return read(_uv_layer(self._data, name).uv, "vector", 2)[self._loops]

    def picture(self, image: bpy.types.Image, uvs: arrays.Floats) -> arrays.Floats:
        if self._found or len(uvs) != len(self._loops):
            raise _NoSinglePicture
        if image not in self._pictures:
            self._pictures[image] = _pixels(image)
        self._found = self._pictures[image].shape, uvs
        return self._pictures[image].reshape(-1, 3)

    def texture(self, colours: arrays.Floats | None, faces: arrays.Indices) -> capture.Texture:
        if not self._found or colours is None or colours.size != np.prod(self._found[0]):
            raise _NoSinglePicture
        shape, uvs = self._found
        return capture.Texture(
            capture.from_linear(colours).reshape(shape)[::-1], faces, uvs.reshape(-1, 3, 2)
        )


def _uv_layer(data: bpy.types.Mesh, name: str) -> Any:
    layers = data.uv_layers
    return layers.get(name) or next((layer for layer in layers if layer.active_render), layers.active)


def _pixels(image: bpy.types.Image) -> arrays.Floats:
    """Linear, the bottom row first."""
    is_copied = max(image.size) > _TEXTURE_SIDE and not image.is_dirty  # a copy lacks unsaved paint
    small = image.copy() if is_copied else image
    if is_copied:
        small.scale(_TEXTURE_SIDE, _TEXTURE_SIDE)
    values = np.empty(len(small.pixels), np.float32)
    small.pixels.foreach_get(values)
    step = max(max(small.size) // _TEXTURE_SIDE, 1)
    pixels = values.reshape(small.size[1], small.size[0], -1)[::step, ::step, :3]
    if is_copied:
        bpy.data.images.remove(small)
    is_linear = image.is_float or image.colorspace_settings.is_data
    return pixels.copy() if is_linear else capture.to_linear(capture.as_colours(pixels))
