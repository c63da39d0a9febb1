"""Plain materials that suit a part's role. Each is made once, and then is the artist's to change."""

import colorsys

import bpy
import numpy as np

from ..shared import arrays, finishes

Colour = tuple[float, float, float]

COLOUR_ATTRIBUTE = "Color"


def finish(name: str) -> bpy.types.Material:
    return _material(name, *finishes.FINISHES[name])


def part_colour(number: int) -> Colour:
    return colorsys.hsv_to_rgb(0.618 * number % 1, 0.8, 0.7)


def coloured(number: int) -> bpy.types.Material:
    return _material(f"Colour {number + 1}", part_colour(number), 0.6, 0)


def _material(name: str, colour: Colour, roughness: float, metallic: float) -> bpy.types.Material:
    if existing := bpy.data.materials.get((f"Partwise {name}", None)):  # not one from a library
        return existing
    material = bpy.data.materials.new(f"Partwise {name}")
    shader = node_of(material, "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color = (*colour, 1)
    shader.inputs["Roughness"].default_value = material.roughness = roughness
    shader.inputs["Metallic"].default_value = material.metallic = metallic
    if name == "Points":
        _colour_from(material, "ShaderNodeAttribute").attribute_name = COLOUR_ATTRIBUTE
    return material


def textured(name: str, pixels: arrays.Colours) -> bpy.types.Material:
    """The picture is packed into the .blend file."""
    height, width, _ = pixels.shape
    values = np.ones((height, width, 4), np.float32)
    np.divide(pixels[::-1], 255, out=values[..., :3])
    image = bpy.data.images.new(name, width, height)
    image.pixels.foreach_set(values.ravel())
    image.pack()
    material = bpy.data.materials.new(name)
    _colour_from(material, "ShaderNodeTexImage").image = image
    return material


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
    return finish("Points")


def for_part(role: str, thickness: float, roles: tuple[str, ...]) -> bpy.types.Material:
    return finish(finishes.for_part(role, thickness, roles))
