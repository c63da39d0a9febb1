"""The edits of a piece that Blender does by itself, at once."""

import bpy

from ..scene import exports, pieces, selection
from .job import Status

_FINISHES = [
    ("ROLE", "By Role", "Wood, fabric and metal, as suits each part"),
    ("WOOD", "Wood", ""),
    ("METAL", "Metal", ""),
    ("FABRIC", "Fabric", ""),
    ("COLOURS", "Colour by Part", "Parts that share a shape share a colour"),
]


class _Instant(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender's own convention)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a piece that has parts, in Object Mode")
        root = pieces.root_of(context.active_object)
        return context.mode == "OBJECT" and root is not None and bool(pieces.parts_of(root))

    def root(self, context: bpy.types.Context) -> bpy.types.Object:
        return pieces.root_of(context.active_object)


class PARTWISE_OT_set_finish(_Instant):
    """Give every part of the piece a preset material"""

    bl_idname = "partwise.set_finish"
    bl_label = "Set Finish"
    finish: bpy.props.EnumProperty(name="Finish", description="The materials to use", items=_FINISHES)

    def execute(self, context: bpy.types.Context) -> Status:
        pieces.set_finish(self.root(context), self.finish)
        return {"FINISHED"}


class PARTWISE_OT_make_unique(_Instant):
    """Give this part a shape of its own, which its twins no longer follow"""

    bl_idname = "partwise.make_unique"
    bl_label = "Make Unique"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a part that has twins, in Object Mode")
        part = context.active_object
        return context.mode == "OBJECT" and pieces.is_part(part) and part.data.users > 1

    def execute(self, context: bpy.types.Context) -> Status:
        context.active_object.data = context.active_object.data.copy()
        return {"FINISHED"}


class PARTWISE_OT_join(_Instant):
    """Add the piece as one mesh, and hide its parts"""

    bl_idname = "partwise.join"
    bl_label = "Join into One Mesh"

    def execute(self, context: bpy.types.Context) -> Status:
        selection.replace(context, [exports.join(self.root(context))])
        return {"FINISHED"}


class PARTWISE_OT_mark_asset(_Instant):
    """Put the piece in the asset browser, with a rendered preview"""

    bl_idname = "partwise.mark_asset"
    bl_label = "Mark Piece as Asset"

    def execute(self, context: bpy.types.Context) -> Status:
        self.report({"INFO"}, f"{exports.mark_asset(self.root(context)).name} is now an asset")
        return {"FINISHED"}


OPERATORS = [PARTWISE_OT_set_finish, PARTWISE_OT_make_unique, PARTWISE_OT_join, PARTWISE_OT_mark_asset]
