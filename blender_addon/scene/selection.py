"""Reads what the user selected, in world coordinates and without changing it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, capture, errors, mesh, transforms
from . import colours, objects, shown, splats

_READABLE = ("MESH", "POINTCLOUD", "CURVE", "CURVES", "SURFACE", "FONT", "META")
_EDIT_MODES = ("EDIT_MESH", "EDIT_POINTCLOUD")
_MOST_TEXTURED = 32  # meshes: each has a copy of its pictures made, and more are instances, not a scan
NOTHING_SELECTED = "Select a mesh or a point cloud first"


class Snapshot:
    """One mesh or cloud as it is now. It holds nothing of Blender's that undo or deleting could take away."""

    def __init__(self, source: shown.Shown, pictures: colours.Pictures, textured: bool) -> None:
        data, self._matrix = source.data, source.matrix
        self._materials = [material and material.session_uid for material in source.materials]
        textures = colours.textures_of(source, pictures) if textured else []
        self.scan = _surface(source, colours.of(source, pictures), textures)
        self.triangles = len(self.scan.mesh.faces)
        if self.triangles:
            self._polygons = objects.read(data.loop_triangle_polygons, "value", kind=np.int32)[:, 0]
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
    if context.mode in _EDIT_MODES:
        return list(context.objects_in_mode)
    chosen = list(context.selected_objects)
    children = [child for item in chosen if item.type == "EMPTY" for child in item.children_recursive]
    chosen += [child for child in children if child.visible_get() and not shown.is_outline(child)]
    return list(filter(_has_geometry, dict.fromkeys(chosen)))


def has_sources(context: bpy.types.Context) -> bool:
    """As `sources`, but quick enough for every redraw."""
    selected = (
        _has_geometry(item) or (item.type == "EMPTY" and item.children) for item in context.selected_objects
    )
    return context.mode in _EDIT_MODES or any(selected)


def _has_geometry(item: bpy.types.Object) -> bool:
    return item.type in _READABLE or (item.instance_type == "COLLECTION" and bool(item.instance_collection))


def name_of(context: bpy.types.Context, chosen: list[bpy.types.Object]) -> str:
    if not chosen:
        raise errors.PartwiseError(f"{NOTHING_SELECTED}.")
    active = context.active_object
    return (active if active and (active in chosen or active.select_get()) else chosen[0]).name


def snapshots(
    context: bpy.types.Context, chosen: list[bpy.types.Object], textured: bool = False
) -> list[Snapshot]:
    """One for each mesh or cloud that these objects show. If not `textured`, only vertices have colours."""
    pictures: colours.Pictures = {}
    with _as_shown(context, chosen) as found:
        return [Snapshot(source, pictures, textured and len(found) <= _MOST_TEXTURED) for source in found]


def read(context: bpy.types.Context, chosen: list[bpy.types.Object]) -> mesh.Mesh:
    with _as_shown(context, chosen) as found:
        return mesh.join([_surface(source, None, []).mesh for source in found])


def _surface(
    source: shown.Shown, painted: arrays.Colours | None, textures: list[capture.Texture]
) -> capture.Capture:
    data, shape = source.data, objects.geometry(source.data)
    if len(shape.faces):
        return capture.Capture(shape, painted, textures).moved(source.matrix)
    kept, painted = splats.solid(data, shape.vertices) or (np.ones(len(shape.vertices), bool), painted)
    if bpy.context.mode == "EDIT_POINTCLOUD" and (selected := data.attributes.get(".selection")):
        kept &= objects.read(selected.data, "value")[:, 0] > 0
    cloud = capture.Capture(mesh.Mesh.cloud(shape.vertices[kept]), None if painted is None else painted[kept])
    return cloud.moved(source.matrix)


@contextmanager
def _as_shown(context: bpy.types.Context, chosen: list[bpy.types.Object]) -> Iterator[list[shown.Shown]]:
    if context.mode != "EDIT_MESH":
        if not (found := shown.by(chosen, context.evaluated_depsgraph_get())):
            raise errors.PartwiseError(f"What is selected shows no surface. {NOTHING_SELECTED}.")
        yield found
        return
    found = [shown.of(source, _selected_in(source.data), source.matrix_world) for source in chosen]
    try:
        yield found
    finally:
        bpy.data.batch_remove([source.data for source in found])


def _selected_in(edited: bpy.types.Mesh) -> bpy.types.Mesh:
    selected, data = bmesh.from_edit_mesh(edited).copy(), bpy.data.meshes.new("Selected")
    bmesh.ops.delete(selected, geom=[vertex for vertex in selected.verts if not vertex.select])
    selected.to_mesh(data)
    return data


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
    for item in context.view_layer.objects:
        if item and (item in wanted or (children and item.parent in wanted)):
            item.select_set(True)
    with suppress(RuntimeError):  # it is not in this view layer
        context.view_layer.objects.active = parents[-1]
