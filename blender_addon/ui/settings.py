"""The options of each operator. The panel keeps a copy of them in the scene."""

import bpy
from bpy.props import EnumProperty, IntProperty

from ..shared import card, options

_CATEGORIES = [(name.upper(), name.title(), "") for name in card.categories(card.read_card())]
_METHODS = [(name.upper(), name.title(), about) for name, about in options.METHODS.items()]
_OUTPUTS = [
    ("PARTS", "Parts", "One mesh object for each part; repeated parts share a mesh"),
    ("POINTS", "Points", "A point cloud, coloured by part"),
    ("BOTH", "Both", "Parts and points"),
]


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


class PartwiseSettings(GenerateOptions, CompleteOptions, DecomposeOptions, bpy.types.PropertyGroup):
    pass
