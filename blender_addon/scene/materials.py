"""Plain materials that suit a part's role. Each is made once, and then is the artist's to change."""

import colorsys
import struct
import zlib

import bpy
import numpy as np

from ..shared import arrays, capture, finishes

Colour = tuple[float, float, float]

COLOUR_ATTRIBUTE = "Color"
CLAY, _POINTS = (0.46, 0.38, 0.3), (0.8, 0.35, 0.08)
_KEY = "partwise_finish"


def clay() -> bpy.types.Material:
    return _material("Clay", CLAY, 0.7, 0)


def of(finish: finishes.Finish) -> bpy.types.Material:
    kind, (r, g, b) = finishes.MATERIALS[finish.material], capture.to_linear(np.array(finish.colour)).tolist()
    material = _material(finish.name, (r, g, b), kind.roughness, kind.metallic)
    material[_KEY] = finish._replace(turning="").to_json()
    return material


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
    """The picture is packed into the .blend file."""
    image, data = bpy.data.images.new(name, 1, 1), _png(pixels)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    material = plain(name, CLAY)
    _colour_from(material, "ShaderNodeTexImage").image = image
    return material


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
