"""The options of each operator. The panel keeps a copy of them in the scene."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from ..backend import link
from ..render import job_file
from ..shared import card, errors, options
from .wish_menus import ChangeWishes, NewWishes

AXES = [(axis.upper(), axis.upper(), "") for axis in options.UP_AXES]
_METHODS = [(name.upper(), name.title(), about) for name, about in options.METHODS.items()]
_MAY_BE_RELATIVE: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
_OUTPUTS = [
    ("PARTS", "Parts", "One mesh object for each part; repeated parts share a mesh"),
    ("POINTS", "Points", "A point cloud, coloured by part"),
    ("BOTH", "Both", "Parts and points"),
]


def _number(category: str) -> int:
    """What a .blend file stores, which must mean the same with any pack."""
    return zlib.crc32(category.encode()) >> 8


def _categories_in(pack: str, of_scans: bool = False) -> list[tuple[str, str, str, int]]:
    folder = Path(pack) if pack else card.BUNDLED
    path = folder / card.CARD_NAME
    return _read_categories(folder, path.is_file() and path.stat().st_mtime, of_scans)


@cache  # which also keeps the strings alive, as Blender needs
def _read_categories(folder: Path, changed: float, of_scans: bool) -> list[tuple[str, str, str, int]]:
    try:
        listed = card.scan_categories if of_scans else card.categories
        names = listed(card.read_card(folder))
    except errors.PartwiseError:  # the click will say what is wrong with it
        names = list(options.FURNITURE)
    items = [(name.upper(), name.replace("_", " ").title(), "", _number(name)) for name in names]
    return [("ANY", "Any", "Partwise finds out", 0)] * of_scans + items


def side(name: str) -> FloatProperty:
    return FloatProperty(name=name, description="0 leaves it as it comes", min=0, soft_max=4, unit="LENGTH")


def up_axis() -> EnumProperty:
    return EnumProperty(
        name="Up",
        description="The axis along which the scanned object stands",
        items=[("AUTO", "Automatic", "Z, unless the scan plainly lies on its side"), *AXES],
    )


class WishOptions:
    prompt: StringProperty(
        name="Prompt", description='A sentence, such as "round oak table for six"', options={"SKIP_SAVE"}
    )
    wishes: StringProperty(
        description="As JSON. They prevail over the prompt", options={"HIDDEN", "SKIP_SAVE"}
    )


class CategoryOptions:
    category: EnumProperty(
        name="Category",
        description="The kind of furniture",
        items=lambda self, context: _categories_in(link.pack_folder()),
        default=_number("chair"),
    )


class SeedOptions:
    seed: IntProperty(name="Seed", description="The same seed always gives the same piece", min=0)


class GenerateOptions:
    count: IntProperty(
        name="Count",
        description="How many pieces, with consecutive seeds",
        default=1,
        min=1,
        max=1000,
        soft_max=25,
    )
    output: EnumProperty(name="Output", description="What to add to the scene", items=_OUTPUTS)
    resolution: IntProperty(
        name="Resolution", description="How finely parts are meshed", default=2, min=1, max=8
    )


class CompleteOptions:
    method: EnumProperty(name="Method", description="How the missing surface is found", items=_METHODS)
    samples: IntProperty(
        name="Alternatives",
        description="How many completions to choose from, best first",
        default=1,
        min=1,
        max=options.MAX_SAMPLES,
        soft_max=10,
    )
    variant: IntProperty(name="Seed", description="Which random alternatives are drawn", min=0)
    kind: EnumProperty(
        name="Category",
        description="What the scan shows, if you know",
        items=lambda self, context: _categories_in(link.pack_folder(), of_scans=True),
    )
    up: up_axis()
    box: StringProperty(
        name="Box", description="An object, such as a cube, whose bounds the result should fill"
    )


class RoomOptions:
    up: up_axis()


class DecomposeOptions:
    detail: IntProperty(
        name="Detail",
        description="More gives more and smaller parts",
        default=5,
        min=1,
        max=options.MAX_DETAIL,
    )


class CutOptions:
    cut: BoolProperty(
        name="Cut the Mesh",
        description="Cut a copy of the mesh along the parts, keeping its faces, UVs and materials",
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
    hold: EnumProperty(
        name="Hold",
        description="What the variations keep. Shift-click to choose several",
        items=[(name.upper(), name, "") for name in ("Family", "Size", "Materials")],
        options={"ENUM_FLAG"},
        default={"MATERIALS"},
    )


class RenderOptions:
    setting: EnumProperty(
        name="Setting",
        description="Where the pieces stand",
        items=[(name, name.title(), about) for name, about in job_file.SETTINGS.items()],
    )
    views: IntProperty(
        name="Views", description="Of a turntable or a room", default=4, min=1, max=1000, soft_max=36
    )
    picture_size: IntVectorProperty(
        name="Size",
        description="Width and height, in pixels",
        size=2,
        default=(1024, 768),
        min=8,
        max=8192,
        subtype="XYZ",
    )
    render_samples: IntProperty(
        name="Samples",
        description="More take longer, and leave less noise",
        default=32,
        min=1,
        max=65536,
        soft_max=512,
    )
    ground_truth: BoolProperty(
        name="Ground Truth", description="Also write depth, normals, masks, cameras, boxes and COCO JSON"
    )


class PartwiseSettings(
    CategoryOptions,
    SeedOptions,
    GenerateOptions,
    CompleteOptions,
    DecomposeOptions,
    CutOptions,
    VaryOptions,
    RenderOptions,
    bpy.types.PropertyGroup,
):
    render_folder: StringProperty(name="Output", default="//", subtype="DIR_PATH", options=_MAY_BE_RELATIVE)
    wanted: PointerProperty(type=NewWishes)
    changes: PointerProperty(type=ChangeWishes)


def chosen(context: bpy.types.Context, options: type) -> dict[str, Any]:
    """The panel's values of these options. A category that this pack does not have is left out."""
    values = {name: getattr(context.scene.partwise, name) for name in options.__annotations__}
    return {name: value for name, value in values.items() if value != ""}
