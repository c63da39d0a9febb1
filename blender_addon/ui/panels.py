"""The Partwise tab of the 3D view's sidebar."""

import textwrap
from typing import Any

import bpy

from ..backend import link
from ..operators.complete import doubted
from ..scene import completions, pieces, rooms, selection
from ..shared import wishes
from . import picker, sliders, warm_up
from .preferences import draw_installation
from .settings import (
    CompleteOptions,
    DecomposeOptions,
    GenerateOptions,
    RenderOptions,
    RoomOptions,
    VaryOptions,
    chosen,
)
from .wish_menus import WishMenus


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Partwise"

    def button(
        self, context: bpy.types.Context, job: str, icon: str, options: type, text: str = "", **more: Any
    ) -> None:
        """Runs the operator with the panel's settings. While its job runs, shows progress."""
        row = self.layout.row()
        row.scale_y = 1.4
        running = link.running_job()
        if running and running.name == job:
            row.progress(factor=running.share, text=f"{running.doing} (Esc cancels)")
            return
        operator = row.operator(f"partwise.{job}", text=text or job.title(), icon=icon)
        _set(operator, chosen(context, options) | more)


def _set(operator: bpy.types.OperatorProperties, arguments: dict[str, Any]) -> None:
    for name, value in arguments.items():
        setattr(operator, name, value)


def _settings(column: bpy.types.UILayout, owner: bpy.types.PropertyGroup, *names: str) -> None:
    column.use_property_split, column.use_property_decorate = True, False
    for name in names:
        column.prop(owner, name)


def _text(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, alert: bool = False) -> None:
    lines = layout.column(align=True)
    lines.alert, lines.scale_y = alert, 0.8
    for line in textwrap.wrap(
        text, int(context.region.width / context.preferences.system.ui_scale - 50) // 6
    ):
        lines.label(text=line, translate=False)


def _prompt(layout: bpy.types.UILayout, context: bpy.types.Context, menus: WishMenus, example: str) -> None:
    layout.prop(menus, "prompt", text="", placeholder=example)
    if len(menus.wishes().given()) > 1:
        _text(layout, context, wishes.described(menus.wishes()))
    for notice in menus.stored().get("notices", ()):
        _text(layout, context, notice, alert=True)


def _menus(layout: bpy.types.UILayout, name: str, menus: WishMenus) -> None:
    header, body = layout.panel(name, default_closed=True)
    header.label(text="Wishes")
    if body:
        _settings(body.column(), menus, *menus.shown_menus())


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
        settings = context.scene.partwise
        _prompt(self.layout, context, settings.wanted, "round oak table for six")
        _settings(self.layout.column(), settings, "category")
        _menus(self.layout, "partwise_wishes", settings.wanted)
        header, body = self.layout.panel("partwise_more", default_closed=True)
        header.label(text="Seed and Output")
        if body:
            _settings(body.column(), settings, "seed", "count", "output", "resolution")
        asked = settings.wanted.arguments() | {"seed": settings.seed}
        self.button(context, "generate", "ADD", GenerateOptions, **asked)
        _set(self.layout.operator("partwise.browse", icon="IMGDISPLAY"), asked)
        for notice in picker.grid.notices:
            _text(self.layout, context, notice, alert=True)
        picker.draw(self.layout, context)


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
            _set(anyway, chosen(context, CompleteOptions) | {"force": True})


class PARTWISE_PT_completion(_Sidebar):
    bl_label = "Completion"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return completions.root_of(context.active_object) is not None

    def draw(self, context: bpy.types.Context) -> None:
        root = completions.root_of(context.active_object)
        assert root
        _text(self.layout, context, root[completions.KEY].get("summary", ""))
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
        settings = context.scene.partwise
        _prompt(self.layout, context, settings.changes, "no arms, 10 cm wider")
        _menus(self.layout, "partwise_changes", settings.changes)
        _set(self.layout.operator("partwise.change", icon="MODIFIER"), settings.changes.arguments())
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator("partwise.reroll")
        grid.operator("partwise.resize", text="Resize")
        grid.operator_menu_enum("partwise.match", "category", text="Matching")
        grid.operator("partwise.dining_set")
        _settings(self.layout.column(), settings, "strength", "copies")
        row = self.layout.row(align=True)
        row.label(text="Hold")
        row.prop(settings, "hold")
        self.button(context, "vary", "DUPLICATE", VaryOptions)
        column = self.layout.column(align=True)
        for name in ("regenerate", "blend"):
            column.operator(f"partwise.{name}")
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator_menu_enum("partwise.set_material", "material", text="Material")
        grid.operator_menu_enum("partwise.set_material", "colour", text="Colour")
        grid.operator("partwise.new_palette")
        grid.operator_menu_enum("partwise.set_finish", "finish", text="Finish")
        row = self.layout.row(align=True)
        row.operator("partwise.join", text="Join")
        row.operator("partwise.mark_asset", text="Mark as Asset")
        self.layout.operator("partwise.export_game", icon="EXPORT")
        if sliders.can_open(root := pieces.root_of(context.active_object)):
            self.layout.prop(root, "partwise_open", text="Open Doors and Drawers")


class PARTWISE_PT_part(_Sidebar):
    bl_label = "Part"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode == "OBJECT" and pieces.is_part(context.active_object)

    def draw(self, context: bpy.types.Context) -> None:
        part = context.active_object
        if sliders.can_open(part):
            _settings(self.layout.column(), part, "partwise_open")
        if sliders.carries_piece(part):
            _settings(self.layout.column(), part, "partwise_span")
        _settings(self.layout.column(), part.data.partwise_shape, "size", "roundness", "taper", "bend")
        self.layout.operator("partwise.make_unique")


class PARTWISE_PT_render(_Sidebar):
    bl_label = "Render"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012 (Blender's own convention)

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.partwise
        names = [
            name for name in RenderOptions.__annotations__ if name != "views" or settings.setting != "STUDIO"
        ]
        _settings(self.layout.column(), settings, *names, "render_folder")
        self.button(
            context,
            "render_selected",
            "RENDER_STILL",
            RenderOptions,
            "Render Selected",
            out=settings.render_folder,
        )
        _set(self.layout.operator("partwise.save_job", icon="FILE_TICK"), chosen(context, RenderOptions))


PANELS = [
    PARTWISE_PT_setup,
    PARTWISE_PT_generate,
    PARTWISE_PT_piece,
    PARTWISE_PT_part,
    PARTWISE_PT_complete,
    PARTWISE_PT_completion,
    PARTWISE_PT_room,
    PARTWISE_PT_decompose,
    PARTWISE_PT_render,
]
