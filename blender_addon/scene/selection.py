"""Reads what the user selected as one mesh in world coordinates, without changing it."""

import bpy
import numpy as np

from ..shared import errors, mesh
from . import objects

_READABLE = ("MESH", "POINTCLOUD")


def sources(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The objects being edited, or else those selected. A selected empty stands for its children."""
    if context.mode == "EDIT_MESH":
        return list(context.objects_in_mode)
    chosen = list(context.selected_objects)
    chosen += [c for o in chosen if o.type == "EMPTY" for c in o.children_recursive if c.visible_get()]
    return [source for source in dict.fromkeys(chosen) if source.type in _READABLE]


def read(context: bpy.types.Context) -> tuple[str, mesh.Mesh]:
    """Also returns a name for it."""
    chosen = sources(context)
    if not chosen:
        raise errors.PartwiseError("Select a mesh or a point cloud first.")
    graph = context.evaluated_depsgraph_get()
    shapes = [
        (_selected_vertices(source) if source.mode == "EDIT" else _as_shown(source, graph)).moved(
            np.array(source.matrix_world)
        )
        for source in chosen
    ]
    return (context.active_object or chosen[0]).name, mesh.join(shapes)


def _as_shown(source: bpy.types.Object, graph: bpy.types.Depsgraph) -> mesh.Mesh:
    """With its modifiers, unless they leave no mesh, as those that display points do."""
    shown = objects.geometry(source.evaluated_get(graph).data)
    return shown if len(shown.vertices) else objects.geometry(source.data)


def _selected_vertices(source: bpy.types.Object) -> mesh.Mesh:
    source.update_from_editmode()
    copy = source.data.copy()  # in Edit Mode the mesh itself shows no attributes
    whole, selected = objects.geometry(copy), np.empty(len(copy.vertices), bool)
    copy.vertices.foreach_get("select", selected)
    bpy.data.meshes.remove(copy)
    faces = whole.faces[selected[whole.faces].all(axis=1)]
    return mesh.Mesh(whole.vertices[selected], (np.cumsum(selected) - 1)[faces])


def replace(context: bpy.types.Context, parents: list[bpy.types.Object]) -> None:
    """Selects these with their children, so that moving, copying or deleting takes them whole."""
    if not parents:
        return
    for selected in context.selected_objects:
        selected.select_set(False)
    wanted = set(parents)
    for item in parents[-1].users_collection[0].objects:
        if item in wanted or item.parent in wanted:
            item.select_set(True)
    context.view_layer.objects.active = parents[-1]
