"""Reads what the user selected, in world coordinates and without changing it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, capture, errors, mesh, transforms
from . import colours, objects

_READABLE = ("MESH", "POINTCLOUD")
NOTHING_SELECTED = "Select a mesh or a point cloud first"


class Snapshot:
    """One object as it is now. It holds nothing of Blender's that undo or deleting could take away."""

    def __init__(self, source: bpy.types.Object, graph: bpy.types.Depsgraph) -> None:
        self._matrix = np.array(source.matrix_world, float)
        self._materials = [slot.material and slot.material.session_uid for slot in source.material_slots]
        with _as_shown(source, graph) as data:
            self.scan = capture.Capture(objects.geometry(data), colours.of(data)).moved(self._matrix)
            self.triangles = len(self.scan.mesh.faces)
            if self.triangles:
                self._polygons = np.empty(self.triangles, np.int32)
                data.loop_triangle_polygons.foreach_get("value", self._polygons)
                self._faces = bmesh.new()
                self._faces.from_mesh(data)

    def add_copy(
        self, parent: bpy.types.Object, name: str, triangles: arrays.Mask, inward: arrays.Floats
    ) -> bpy.types.Object:
        """With the faces that these triangles belong to, and all their UVs, colours and materials."""
        kept = np.bincount(self._polygons, triangles) > 0
        unwanted = [face for face, keep in zip(self._faces.faces, kept, strict=True) if not keep]
        bmesh.ops.delete(self._faces, geom=unwanted, context="FACES")
        data, known = (
            bpy.data.meshes.new(name),
            {material.session_uid: material for material in bpy.data.materials},
        )
        for uid in self._materials:
            data.materials.append(known.get(uid))
        self._faces.to_mesh(data)
        if data.color_attributes:
            data.color_attributes.active_color_index = data.color_attributes.render_color_index = 0
        copy = objects.add_child(parent, name, data)
        copy.matrix_parent_inverse = Matrix(inward @ self._matrix)  # unlike its own, this may be sheared
        return copy


def sources(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The objects being edited, or else those selected. A selected empty stands for its children."""
    if context.mode == "EDIT_MESH":
        return list(context.objects_in_mode)
    chosen = list(context.selected_objects)
    chosen += [c for o in chosen if o.type == "EMPTY" for c in o.children_recursive if c.visible_get()]
    return [source for source in dict.fromkeys(chosen) if source.type in _READABLE]


def has_sources(context: bpy.types.Context) -> bool:
    """As `sources`, but quick enough for every redraw."""
    selected = (
        item.type in _READABLE or (item.type == "EMPTY" and item.children)
        for item in context.selected_objects
    )
    return context.mode == "EDIT_MESH" or any(selected)


def name_of(context: bpy.types.Context, chosen: list[bpy.types.Object]) -> str:
    if not chosen:
        raise errors.PartwiseError(f"{NOTHING_SELECTED}.")
    active = context.active_object
    return (active if active and (active in chosen or active.select_get()) else chosen[0]).name


def read(context: bpy.types.Context, chosen: list[bpy.types.Object]) -> mesh.Mesh:
    graph, shapes = context.evaluated_depsgraph_get(), []
    for source in chosen:
        with _as_shown(source, graph) as data:
            shapes.append(objects.geometry(data).moved(np.array(source.matrix_world, float)))
    return mesh.join(shapes)


@contextmanager
def _as_shown(source: bpy.types.Object, graph: bpy.types.Depsgraph) -> Iterator[Any]:
    """With its modifiers, unless they leave no mesh, as those that display points do."""
    if source.mode != "EDIT":
        shown = source.evaluated_get(graph).data
        yield shown if len(getattr(shown.attributes.get("position"), "data", ())) else source.data
        return
    selected, data = bmesh.from_edit_mesh(source.data).copy(), bpy.data.meshes.new("Selected")
    bmesh.ops.delete(selected, geom=[vertex for vertex in selected.verts if not vertex.select])
    for material in source.data.materials:
        data.materials.append(material)
    selected.to_mesh(data)
    try:
        yield data
    finally:
        bpy.data.meshes.remove(data)


def oriented_box(item: bpy.types.Object) -> arrays.Floats:
    """The matrix that carries the cube [-1, 1]^3 onto an object's bounds, or onto an empty's cube."""
    low, high = (-item.empty_display_size * np.ones(3), item.empty_display_size * np.ones(3))
    if item.type != "EMPTY":
        low, high = np.min(item.bound_box, axis=0), np.max(item.bound_box, axis=0)
    return np.array(item.matrix_world, float) @ transforms.affine(np.diag((high - low) / 2), (low + high) / 2)


def replace(context: bpy.types.Context, parents: list[bpy.types.Object], children: bool = True) -> None:
    """Selects these with their children, so that moving, copying or deleting takes them whole."""
    if not parents:
        return
    for selected in context.selected_objects:
        selected.select_set(False)
    wanted = set(parents)
    for item in parents[-1].users_collection[0].objects:
        if item in wanted or (children and item.parent in wanted):
            item.select_set(True)
    context.view_layer.objects.active = parents[-1]
