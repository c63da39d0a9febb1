"""Partwise's entries in Blender's own menus."""

import bpy


def _add(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator_menu_enum("partwise.generate", "category", text="Furniture", icon="MOD_BUILD")


def _import(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator("partwise.import_scan", text="Scan (.ply, .las, .e57, .pcd, .xyz ...)")
    menu.layout.operator("partwise.import_assembly", text="Partwise Assembly (.json)")


def _export(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator("partwise.export_game", text="Partwise Piece for Games (.glb)")


ENTRIES = [
    (bpy.types.VIEW3D_MT_add, _add),
    (bpy.types.TOPBAR_MT_file_import, _import),
    (bpy.types.TOPBAR_MT_file_export, _export),
]
