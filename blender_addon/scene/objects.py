"""Meshes, point clouds and empties, made in bulk from arrays."""

from typing import Any, TypeAlias

import bpy
import numpy as np

from ..shared import arrays, mesh
from . import materials, outliner

Owner: TypeAlias = bpy.types.Object | bpy.types.Collection  # a parent, or where an object without one goes

_ATTRIBUTE_TYPES: dict[str, Any] = {"b": "BOOLEAN", "i": "INT", "f": "FLOAT"}
_POINT_NODES = "Partwise Points"
FITTING = "partwise_fitting"  # marks what comes and goes with a part, such as a drawer's box


def add_empty(collection: bpy.types.Collection, name: str, size: float) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_size = size
    collection.objects.link(empty)
    return empty


def add_child(owner: Owner, name: str, data: bpy.types.Mesh) -> bpy.types.Object:
    child = bpy.data.objects.new(name, data)
    if isinstance(owner, bpy.types.Object):
        child.parent, owner = owner, owner.users_collection[0]
    owner.objects.link(child)
    return child


def root_with(key: str, item: bpy.types.Object | None) -> bpy.types.Object | None:
    """The nearest empty that has this custom property: the object itself, or an ancestor."""
    while item and not (item.type == "EMPTY" and key in item):
        item = item.parent
    return item


def fittings(part: bpy.types.Object) -> list[bpy.types.Object]:
    return [child for child in part.children if FITTING in child]


def remove(gone: list[bpy.types.Object]) -> None:
    """With their fittings, and the meshes that only they used. Their other children stay where they are."""
    leaving = set(gone)
    leaving |= {item for item in bpy.data.objects if item.parent in leaving and FITTING in item}
    for orphan in [item for item in bpy.data.objects if item.parent in leaving and item not in leaving]:
        ancestor = orphan.parent
        while ancestor in leaving:
            ancestor = ancestor.parent
        outliner.move_up(orphan, ancestor)
    meshes = {item.data for item in leaving if item.data}
    bpy.data.batch_remove(leaving)
    bpy.data.batch_remove([data for data in meshes if not data.users])


def new_mesh(name: str, shape: mesh.Mesh) -> bpy.types.Mesh:
    data = bpy.data.meshes.new(name)
    fill(data, shape)
    return data


def fill(data: bpy.types.Mesh, shape: mesh.Mesh) -> None:
    """Replaces the geometry, and keeps the material slots."""
    data.clear_geometry()
    data.vertices.add(len(shape.vertices))
    data.attributes["position"].data.foreach_set("vector", shape.vertices.astype(np.float32).ravel())
    if len(shape.faces):
        data.loops.add(shape.faces.size)
        data.polygons.add(len(shape.faces))
        # A hundred times quicker than through `loops`.
        data.attributes[".corner_vert"].data.foreach_set("value", shape.faces.astype(np.int32).ravel())
        data.polygons.foreach_set("loop_start", np.arange(0, shape.faces.size, 3, dtype=np.int32))
    data.update(calc_edges=True)


def set_normals(data: bpy.types.Mesh, normals: arrays.Floats) -> None:
    """(faces, 3, 3). They are stored relative to the faces, and so follow sculpting."""
    data.normals_split_custom_set(normals.reshape(-1, 3).tolist())


def set_attribute(data: bpy.types.Mesh, name: str, values: np.ndarray) -> None:
    attribute = data.attributes.new(name, _ATTRIBUTE_TYPES[values.dtype.kind], "POINT")
    attribute.data.foreach_set("value", values)


def set_colours(data: bpy.types.Mesh, colours: arrays.Floats) -> None:
    opaque = np.ones((len(colours), 4), np.float32)
    opaque[:, :3] = colours
    layers = data.color_attributes
    layers.new(materials.COLOUR_ATTRIBUTE, "FLOAT_COLOR", "POINT").data.foreach_set("color", opaque.ravel())
    layers.active_color_index = layers.render_color_index = 0


def add_points(
    owner: Owner, points: arrays.Floats, colours: arrays.Floats, radius: float, name: str = "Points"
) -> bpy.types.Object:
    """Bare vertices, which stay editable, under a modifier that shows them as coloured balls."""
    data = new_mesh(name, mesh.Mesh.cloud(points))
    set_attribute(data, "radius", np.full(len(points), radius, np.float32))
    set_colours(data, colours)
    cloud = add_child(owner, name, data)
    cloud.modifiers.new("Show Points", "NODES").node_group = _point_nodes()
    return cloud


def node_chain(name: str, *kinds: str) -> tuple[bpy.types.NodeTree, list[bpy.types.Node]]:
    """Geometry nodes of these kinds, one after another, between the group's input and output."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    chain = [tree.nodes.new(kind) for kind in ("NodeGroupInput", *kinds, "NodeGroupOutput")]
    for number, node in enumerate(chain):
        node.location.x = 220 * number
        if number:
            tree.links.new(chain[number - 1].outputs[0], node.inputs[0])
    return tree, chain


def _point_nodes() -> bpy.types.NodeTree:
    if existing := bpy.data.node_groups.get((_POINT_NODES, None)):
        return existing
    tree, chain = node_chain(_POINT_NODES, "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial")
    radius = tree.nodes.new("GeometryNodeInputRadius")
    radius.location.y = -150
    tree.links.new(radius.outputs[0], chain[1].inputs["Radius"])
    chain[2].inputs["Material"].default_value = materials.for_points()
    return tree


def read(items: Any, name: str, width: int = 1, kind: type = np.float32) -> np.ndarray:
    """(items, width): a property of each item of one of Blender's collections."""
    values: np.ndarray = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def geometry(data: Any) -> mesh.Mesh:
    """Of a mesh, as triangles, or of a point cloud."""
    if "position" not in data.attributes:
        return mesh.Mesh.cloud(np.empty((0, 3)))
    vertices = read(data.attributes["position"].data, "vector", 3)
    if not isinstance(data, bpy.types.Mesh):
        return mesh.Mesh.cloud(vertices)
    return mesh.Mesh(vertices, read(data.loop_triangles, "vertices", 3, np.int32))
