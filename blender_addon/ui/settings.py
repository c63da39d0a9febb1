"""The options of each operator. The panel keeps a copy of them in the scene."""

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty

from ..shared import card, options

_CATEGORIES = [(name.upper(), name.title(), "") for name in card.categories(card.read_card())]
_METHODS = [(name.upper(), name.title(), about) for name, about in options.METHODS.items()]
_OUTPUTS = [
    ("PARTS", "Parts", "One mesh object for each part; repeated parts share a mesh"),
    ("POINTS", "Points", "A point cloud, coloured by part"),
    ("BOTH", "Both", "Parts and points"),
]


def side(name: str) -> FloatProperty:
    return FloatProperty(name=name, description="0 leaves it as it comes", min=0, soft_max=4, unit="LENGTH")


class GenerateOptions:
    category: EnumProperty(name="Category", description="The kind of furniture", items=_CATEGORIES)
    seed: IntProperty(name="Seed", description="The same seed always gives the same piece", min=0)
    count: IntProperty(
        name="Count",
        description="How many pieces, with consecutive seeds",
        default=1,
        min=1,
        max=1000,
        soft_max=25,
    )
    output: EnumProperty(name="Output", description="What to add to the scene", items=_OUTPUTS)
    width: side("Width")
    depth: side("Depth")
    height: side("Height")
    resolution: IntProperty(
        name="Resolution", description="How finely parts are meshed", default=2, min=1, max=8
    )


class CompleteOptions:
    method: EnumProperty(name="Method", description="How the missing surface is found", items=_METHODS)
    variant: IntProperty(name="Seed", description="Which random draw the Sample method makes", min=0)


class DecomposeOptions:
    detail: IntProperty(
        name="Detail",
        description="More gives more and smaller parts",
        default=5,
        min=1,
        max=options.MAX_DETAIL,
    )


class VaryOptions:
    strength: FloatProperty(
        name="Strength",
        description="0 stays close, 1 gives any piece",
        default=0.4,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    copies: IntProperty(
        name="Count", description="How many variations", default=4, min=1, max=100, soft_max=16
    )


class PartwiseSettings(
    GenerateOptions, CompleteOptions, DecomposeOptions, VaryOptions, bpy.types.PropertyGroup
):
    pass
