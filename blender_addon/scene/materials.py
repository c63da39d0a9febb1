"""The materials of parts and scans. Each is made once, and then is the artist's to change."""

import colorsys
import struct
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import bpy
import numpy as np

from ..shared import arrays, capture, finishes, shading

Colour = Sequence[float]

COLOUR_ATTRIBUTE = "Color"
CLAY, _POINTS = (0.46, 0.38, 0.3), (0.8, 0.35, 0.08)
_KEY = "partwise_finish"


def clay() -> bpy.types.Material:
    return _material("Clay", CLAY, 0.7, 0)


def of(finish: finishes.Finish) -> bpy.types.Material:
    """Pieces share it, and materials of one pattern share their images."""
    name, record = f"Partwise {finish.name}", finish._replace(form="").to_json()
    for material in chain([bpy.data.materials.get((name, None))], bpy.data.materials):
        # An older file may have a plain material of that name.
        is_ours = material and _KEY in material and material.name.startswith(name) and not material.library
        if is_ours and material[_KEY].to_dict() == record:
            return material
    look, kind = shading.shading(finish), finishes.MATERIALS[finish.material]
    material = plain(name, capture.to_linear(np.array(finish.colour)).tolist(), kind.roughness, kind.metallic)
    material[_KEY], inputs = record, node_of(material, "BSDF_PRINCIPLED").inputs
    inputs["Transmission Weight"].default_value = look.transmission
    if look.transmission:
        material.use_raytrace_refraction = True
    if look.sheen:
        inputs["Sheen Weight"].default_value, inputs["Sheen Tint"].default_value = 1, (*look.sheen, 1)
    if look.pattern:
        _add_maps(material, look)
    return material


def _add_maps(material: bpy.types.Material, look: shading.Shading) -> None:
    """With those nodes that Blender's own glTF exporter understands."""
    tree, shader, tiles = material.node_tree, node_of(material, "BSDF_PRINCIPLED"), shading.maps(look.pattern)

    def add(
        kind: str, column: int, row: int, source: bpy.types.NodeSocket | None, into: int | str = 0
    ) -> Any:
        node = tree.nodes.new(f"ShaderNode{kind}")
        node.location = shader.location.x - 290 * column, shader.location.y - 290 * row
        if source:
            tree.links.new(source, node.inputs[into])
        return node

    mapping = add("Mapping", 4, 1, add("TexCoord", 5, 1, None).outputs["UV"])
    mapping.inputs["Scale"].default_value = (1 / tiles.size[0], 1 / tiles.size[1], 1)

    def picture(name: str, row: int) -> bpy.types.NodeSocket:
        node, full_name = add("TexImage", 3, row, mapping.outputs[0]), f"Partwise {look.pattern} {name}"
        node.image = bpy.data.images.get((full_name, None)) or _image(
            full_name, _encoded(look.pattern)[name], row > 0
        )
        return node.outputs["Color"]

    if tiles.colour is not None:
        tint = add("Mix", 1, 0, None)
        tint.label, tint.data_type, tint.blend_type = "Colour", "RGBA", "MULTIPLY"
        first, second = (socket for socket in tint.inputs if socket.type == "RGBA")
        tint.inputs[0].default_value, second.default_value = 1, (*look.colour, 1)
        tree.links.new(picture("colour", 0), first)
        tree.links.new(
            next(socket for socket in tint.outputs if socket.type == "RGBA"), shader.inputs["Base Color"]
        )
    rough = add("Math", 1, 1, add("SeparateColor", 2, 1, picture("surface", 1)).outputs["Green"])
    rough.operation, rough.inputs[1].default_value = "MULTIPLY", look.roughness
    tree.links.new(rough.outputs[0], shader.inputs["Roughness"])
    bumps = add("NormalMap", 1, 2, picture("normal", 2), "Color")
    tree.links.new(bumps.outputs[0], shader.inputs["Normal"])


def prepare() -> Iterator[str]:
    """Draws one pattern at each step, so that the first piece in that material need not wait for it."""
    for pattern in shading.PATTERNS:
        _encoded(pattern)
        yield pattern


@cache
def _encoded(pattern: str) -> dict[str, bytes]:
    tiles = shading.maps(pattern)
    named = {"colour": tiles.colour, "surface": tiles.surface, "normal": tiles.normal}
    return {name: _png(pixels) for name, pixels in named.items() if pixels is not None}


def finish_of(material: bpy.types.Material | None) -> finishes.Finish:
    """An artist's own material counts as its plain colour."""
    if material and _KEY in material:
        return finishes.Finish.from_json(material[_KEY])
    r, g, b = capture.from_linear(np.array(material.diffuse_color[:3] if material else CLAY)).tolist()
    return finishes.Finish("plain", (r, g, b))


def part_colour(number: int) -> Colour:
    return colorsys.hsv_to_rgb(0.618 * number % 1, 0.8, 0.7)


def coloured(number: int) -> bpy.types.Material:
    return _material(f"Colour {number + 1}", part_colour(number), 0.6, 0)


def _material(name: str, colour: Colour, roughness: float, metallic: float) -> bpy.types.Material:
    if existing := bpy.data.materials.get((f"Partwise {name}", None)):  # not one from a library
        return existing
    material = plain(f"Partwise {name}", colour, roughness, metallic)
    if name == "Points":
        _colour_from(material, "ShaderNodeAttribute").attribute_name = COLOUR_ATTRIBUTE
    return material


def plain(name: str, colour: Colour, roughness: float = 0.7, metallic: float = 0) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    shader = node_of(material, "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color = (*colour, 1)
    shader.inputs["Roughness"].default_value = material.roughness = roughness
    shader.inputs["Metallic"].default_value = material.metallic = metallic
    return material


def textured(name: str, pixels: arrays.Colours) -> bpy.types.Material:
    material = plain(name, CLAY)
    _colour_from(material, "ShaderNodeTexImage").image = _image(name, _png(pixels))
    return material


def _image(name: str, png: bytes, is_data: bool = False) -> bpy.types.Image:
    """It is packed into the .blend file."""
    image = bpy.data.images.new(name, 1, 1, is_data=is_data)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    return image


def _png(pixels: arrays.Colours) -> bytes:
    """Blender takes pixels only as floats, which for a 16K texture are 4 GB."""
    height, width, _ = pixels.shape
    rows = np.full((height, 1 + 3 * width), 2, np.uint8)  # filter 2: each row less the one above it
    rows[:, 1:] = pixels.reshape(height, -1)
    rows[1:, 1:] -= pixels[:-1].reshape(height - 1, 3 * width)
    header = struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.data, 1), b"IEND"
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed])


def node_of(owner: bpy.types.Material | bpy.types.World, kind: str) -> bpy.types.Node:
    if bpy.app.version < (5,):
        owner.use_nodes = True
    return next(node for node in owner.node_tree.nodes if node.type == kind)


def _colour_from(material: bpy.types.Material, kind: str) -> bpy.types.Node:
    shader = node_of(material, "BSDF_PRINCIPLED")
    source = material.node_tree.nodes.new(kind)
    source.location.x = shader.location.x - 300
    material.node_tree.links.new(source.outputs["Color"], shader.inputs["Base Color"])
    return source


def for_points() -> bpy.types.Material:
    return _material("Points", _POINTS, 0.6, 0)
