"""The edits of a piece that Blender does by itself, at once."""

import random
from collections.abc import Iterable

import bpy

from ..scene import exports, outliner, pieces, selection
from ..shared import errors, finishes, palettes
from .job import LINKED, Status, reporting

_FINISHES = [
    ("ROLE", "By Role", "Wood, fabric and metal, as suits each part"),
    ("WOOD", "Wood", ""),
    ("METAL", "Metal", ""),
    ("FABRIC", "Fabric", ""),
    ("COLOURS", "Colour by Part", "Parts that share a shape share a colour"),
]


class _Instant(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender's own convention)
    in_place = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        root = pieces.root_of(context.active_object)
        if context.mode != "OBJECT" or not root or not pieces.parts_of(root):
            return "Select a piece that has parts, in Object Mode"
        return LINKED if cls.in_place and not pieces.is_local(root) else ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(obstacle := cls.obstacle(context))
        return not obstacle

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Status:
        return reporting(self, lambda: self.apply(context, pieces.root_of(context.active_object)))


class PARTWISE_OT_set_finish(_Instant):
    """Give every part of the piece a preset material"""

    bl_idname = "partwise.set_finish"
    bl_label = "Set Finish"
    in_place = True
    finish: bpy.props.EnumProperty(name="Finish", description="The materials to use", items=_FINISHES)

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        pieces.set_finish(root, self.finish)


def _names(first: str, names: Iterable[str]) -> list[tuple[str, str, str]]:
    return [(name.upper().replace(" ", "_"), name.title(), "") for name in (first, *names)]


class PARTWISE_OT_set_material(_Instant):
    """Change this piece's upholstery to a soft material, or its woodwork to a hard one"""

    bl_idname = "partwise.set_material"
    bl_label = "Change Material"
    in_place = True
    material: bpy.props.EnumProperty(
        name="Material",
        description="The new material",
        items=_names("keep", palettes.CHOICES),
        options={"SKIP_SAVE"},
    )
    colour: bpy.props.EnumProperty(
        name="Colour",
        description="The new colour",
        items=_names("keep", finishes.COLOURS),
        options={"SKIP_SAVE"},
    )

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        names = (name.lower().replace("_", " ").removeprefix("keep") for name in (self.material, self.colour))
        material, colour = names
        if not (material or colour):
            raise errors.PartwiseError("Choose a material or a colour.")
        pieces.dress(root, palettes.refinish(pieces.read(root), material, colour))


class PARTWISE_OT_new_palette(_Instant):
    """Give this piece another set of materials that go together"""

    bl_idname = "partwise.new_palette"
    bl_label = "New Palette"
    in_place = True
    seed: bpy.props.IntProperty(name="Seed", description="The same seed gives the same palette", min=0)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        self.seed = random.randrange(100_000)
        return self.execute(context)

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        pieces.dress(root, palettes.dress(pieces.read(root), self.seed))


class PARTWISE_OT_make_unique(_Instant):
    """Give this part a shape of its own, which its twins no longer follow"""

    bl_idname = "partwise.make_unique"
    bl_label = "Make Unique"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        part = context.active_object
        if context.mode != "OBJECT" or not pieces.is_part(part) or part.data.users < 2:
            return "Select a part that has twins, in Object Mode"
        return "" if outliner.is_local(part) else LINKED

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        pieces.own_mesh([context.active_object])


class PARTWISE_OT_join(_Instant):
    """Add the piece as one mesh, and hide its parts"""

    bl_idname = "partwise.join"
    bl_label = "Join into One Mesh"

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        selection.replace(context, [exports.join(root)])


class PARTWISE_OT_mark_asset(_Instant):
    """Put the piece in the asset browser, with a rendered preview"""

    bl_idname = "partwise.mark_asset"
    bl_label = "Mark Piece as Asset"

    def apply(self, context: bpy.types.Context, root: bpy.types.Object) -> None:
        self.report({"INFO"}, f"{exports.mark_asset(root).name} is now an asset")


OPERATORS = [
    PARTWISE_OT_set_finish,
    PARTWISE_OT_set_material,
    PARTWISE_OT_new_palette,
    PARTWISE_OT_make_unique,
    PARTWISE_OT_join,
    PARTWISE_OT_mark_asset,
]
