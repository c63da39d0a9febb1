"""Plain materials that suit a part's role. Each is made once, and then is the artist's to change."""

import colorsys

import bpy

Colour = tuple[float, float, float]

COLOUR_ATTRIBUTE = "Color"

# Base colour, roughness, metallic.
_FINISHES = {
    "Wood": ((0.42, 0.21, 0.085), 0.45, 0.0),
    "Fabric": ((0.1, 0.2, 0.27), 0.9, 0.0),
    "Linen": ((0.75, 0.71, 0.62), 0.9, 0.0),
    "Metal": ((0.12, 0.12, 0.13), 0.35, 0.8),
    "Paint": ((0.3, 0.38, 0.48), 0.3, 0.0),
    "Clay": ((0.62, 0.6, 0.56), 0.7, 0.0),
    "Points": ((0.8, 0.35, 0.08), 0.6, 0.0),
}


def finish(name: str) -> bpy.types.Material:
    return _material(name, *_FINISHES[name])


def part_colour(number: int) -> Colour:
    return colorsys.hsv_to_rgb(0.618 * number % 1, 0.8, 0.7)


def coloured(number: int) -> bpy.types.Material:
    return _material(f"Colour {number + 1}", part_colour(number), 0.6, 0)


def _material(name: str, colour: Colour, roughness: float, metallic: float) -> bpy.types.Material:
    if existing := bpy.data.materials.get(f"Partwise {name}"):
        return existing
    material = bpy.data.materials.new(f"Partwise {name}")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color = (*colour, 1)
    shader.inputs["Roughness"].default_value = material.roughness = roughness
    shader.inputs["Metallic"].default_value = material.metallic = metallic
    if name == "Points":
        attribute = nodes.new("ShaderNodeAttribute")
        attribute.attribute_name, attribute.location.x = COLOUR_ATTRIBUTE, shader.location.x - 250
        material.node_tree.links.new(attribute.outputs["Color"], shader.inputs["Base Color"])
    return material


def for_points() -> bpy.types.Material:
    return finish("Points")


def for_part(role: str, thickness: float, roles: tuple[str, ...]) -> bpy.types.Material:
    """`thickness` is the part's least, in metres; `roles` are those of the whole piece."""
    if "Fuselage" in roles:
        return finish("Metal" if role in ("Wheel", "Leg", "Canopy", "Engine") else "Paint")
    if role in ("Mattress", "Pillow"):
        return finish("Linen")
    upholstery = role in ("Seat", "Back", "Arm", "Cushion", "Base", "Side") and "Seat" in roles
    if upholstery and thickness > (0.038 if role in ("Seat", "Back") else 0.06):
        return finish("Fabric")
    swivels = "Spoke" in roles and "Seat" in roles and role not in ("Seat", "Back")
    tube = role in ("Leg", "Runner", "Post", "Arm post") and thickness < 0.024
    return finish("Metal" if swivels or tube or role in ("Handle", "Caster") else "Wood")
