"""The Partwise tab of the 3D view's sidebar."""

import textwrap
from contextlib import suppress

import bpy

from ..backend import link
from ..operators.complete import doubted
from ..scene import completions, pieces, rooms, selection
from . import warm_up
from .preferences import draw_installation
from .settings import CompleteOptions, DecomposeOptions, GenerateOptions, RoomOptions, VaryOptions


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Partwise"

    def button(self, context: bpy.types.Context, job: str, icon: str, options: type, text: str = "") -> None:
        """Runs the operator with the panel's settings. While its job runs, shows progress."""
        row = self.layout.row()
        row.scale_y = 1.4
        running = link.running_job()
        if running and running.name == job:
            row.progress(factor=running.share, text=f"{running.doing} (Esc cancels)")
            return
        _copy_settings(context, row.operator(f"partwise.{job}", text=text or job.title(), icon=icon), options)


def _copy_settings(context: bpy.types.Context, operator: bpy.types.OperatorProperties, options: type) -> None:
    for name in options.__annotations__:
        with suppress(TypeError):  # a category that this pack does not have
            setattr(operator, name, getattr(context.scene.partwise, name))


def _settings(column: bpy.types.UILayout, owner: bpy.types.PropertyGroup, *names: str) -> None:
    column.use_property_split, column.use_property_decorate = True, False
    for name in names:
        column.prop(owner, name)


class PARTWISE_PT_setup(_Sidebar):
    bl_label = "Set Up"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not link.is_ready()

    def draw(self, context: bpy.types.Context) -> None:
        draw_installation(self.layout, context)


class PARTWISE_PT_generate(_Sidebar):
    bl_label = "Generate"

    def draw(self, context: bpy.types.Context) -> None:
        warm_up.request()
        _settings(self.layout.column(), context.scene.partwise, "category", "seed", "count")
        header, body = self.layout.panel("partwise_more", default_closed=True)
        header.label(text="Size and Output")
        if body:
            _settings(
                body.column(), context.scene.partwise, "width", "depth", "height", "output", "resolution"
            )
        self.button(context, "generate", "ADD", GenerateOptions)


class PARTWISE_PT_complete(_Sidebar):
    bl_label = "Complete"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.partwise
        self.layout.operator("partwise.import_scan", icon="IMPORT")
        _settings(
            self.layout.column(), settings, "method", *["samples"] * (settings.method in ("AUTO", "SAMPLE"))
        )
        header, body = self.layout.panel("partwise_hints", default_closed=True)
        header.label(text="Hints")
        if body:
            _settings(column := body.column(), settings, "kind", "up", "variant")
            column.prop_search(settings, "box", context.scene, "objects")
        self.button(context, "complete", "MOD_REMESH", CompleteOptions)
        self.layout.operator("partwise.complete_click", icon="EYEDROPPER")
        if doubted and any(item.session_uid in doubted for item in selection.sources(context)):
            anyway = self.layout.operator("partwise.complete", text="Complete Anyway", icon="ERROR")
            _copy_settings(context, anyway, CompleteOptions)
            anyway.force = True


class PARTWISE_PT_completion(_Sidebar):
    bl_label = "Completion"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return completions.root_of(context.active_object) is not None

    def draw(self, context: bpy.types.Context) -> None:
        root = completions.root_of(context.active_object)
        assert root
        lines = self.layout.column(align=True)
        for line in textwrap.wrap(root[completions.KEY].get("summary", ""), 32):
            lines.label(text=line)
        if (count := root[completions.KEY]["count"]) > 1:
            column = self.layout.column(align=True)
            column.prop(root.partwise_view, "alternative", text=f"Alternative, of {count}")
            column.operator("partwise.keep_alternative", icon="CHECKMARK")
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for kind in ("scanned", "added", "points", "surface", "left out"):
            if completions.members(root, kind):
                grid.prop(root.partwise_view, kind.replace(" ", "_"), toggle=True)
        self.layout.operator("partwise.make_parts", icon="MOD_EXPLODE").detail = context.scene.partwise.detail


class PARTWISE_PT_room(_Sidebar):
    bl_label = "Room"

    def draw(self, context: bpy.types.Context) -> None:
        self.button(context, "room", "HOME", RoomOptions, "Find Furniture")
        if not (root := rooms.root_of(context.active_object)):
            return
        self.layout.prop(root.partwise_view, "empty_room", toggle=True)
        column, active = self.layout.column(align=True), rooms.piece_of(context.active_object)
        for piece in rooms.pieces_of(root):
            row = column.split(factor=0.72, align=True)
            row.operator("partwise.room_select", text=piece.name, depress=piece == active).name = piece.name
            row.label(text=f" {piece[rooms.PIECE_KEY]['confidence']:.0%}")
        row = self.layout.row(align=True)
        row.operator_menu_enum("partwise.room_set_kind", "kind", text="Change Kind")
        row.operator("partwise.room_drop", icon="X")
        self.layout.operator("partwise.room_click", icon="EYEDROPPER")


class PARTWISE_PT_decompose(_Sidebar):
    bl_label = "Decompose"

    def draw(self, context: bpy.types.Context) -> None:
        _settings(self.layout.column(), context.scene.partwise, "detail")
        self.button(context, "decompose", "MOD_EXPLODE", DecomposeOptions)


class PARTWISE_PT_piece(_Sidebar):
    bl_label = "Piece"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return pieces.root_of(context.active_object) is not None

    def draw(self, context: bpy.types.Context) -> None:
        _settings(self.layout.column(), context.scene.partwise, "strength", "copies")
        self.button(context, "vary", "DUPLICATE", VaryOptions)
        column = self.layout.column(align=True)
        for name in ("regenerate", "blend", "resize"):
            column.operator(f"partwise.{name}")
        self.layout.operator_menu_enum("partwise.set_finish", "finish", text="Finish")
        row = self.layout.row(align=True)
        row.operator("partwise.join", text="Join")
        row.operator("partwise.mark_asset", text="Mark as Asset")


class PARTWISE_PT_part(_Sidebar):
    bl_label = "Part"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode == "OBJECT" and pieces.is_part(context.active_object)

    def draw(self, context: bpy.types.Context) -> None:
        sliders = context.active_object.data.partwise_shape
        _settings(self.layout.column(), sliders, "size", "roundness", "taper", "bend")
        self.layout.operator("partwise.make_unique")


PANELS = [
    PARTWISE_PT_setup,
    PARTWISE_PT_generate,
    PARTWISE_PT_complete,
    PARTWISE_PT_completion,
    PARTWISE_PT_room,
    PARTWISE_PT_decompose,
    PARTWISE_PT_piece,
    PARTWISE_PT_part,
]
