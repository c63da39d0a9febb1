"""A room as objects: one parent over its pieces, and over a copy of the scan that leaves them out."""

from collections.abc import Iterable

import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, capture, rooms, transforms
from . import materials, objects, outliner, pieces, scans, shown
from .selection import Snapshot

KEY, PIECE_KEY, REST_KEY, VERSION = "partwise_room", "partwise_room_piece", "partwise_room_rest", 1
_LABELS, _NODES = "piece", "Partwise Without Furniture"
_MOST_POINTS = 3_000_000  # in the copy of a cloud


def add(
    collection: bpy.types.Collection, name: str, room: rooms.Room, sources: list[Snapshot],
    originals: Iterable[bpy.types.Object], up: str,
) -> bpy.types.Object:  # fmt: skip
    """Takes world coordinates."""
    root = objects.add_empty(collection, name, 0.3 / room.unit)
    root.location = np.mean([piece.pose[:3, 3] for piece in room.pieces], axis=0)
    inward = transforms.translation(-np.array(root.location))  # as Blender rounded it
    describe(root, {str(number): item for number, item in enumerate(originals)}, up)
    starts = np.cumsum([len(source.scan.mesh.vertices) for source in sources[:-1]], dtype=int)
    for source, labels in zip(sources, np.split(room.labels, starts), strict=True):
        _add_rest(root, source, labels, inward)
    add_pieces(root, room, inward)
    return root


def describe(root: bpy.types.Object, originals: dict[str, bpy.types.Object], up: str) -> None:
    root[KEY] = {"version": VERSION, "up": up, "next": 0, "scans": originals}


def _add_rest(
    root: bpy.types.Object, source: Snapshot, labels: arrays.Indices, inward: arrays.Floats
) -> None:
    if source.triangles:
        rest = source.add_copy(root, "Empty Room", np.ones(source.triangles, bool), inward)
    else:
        some, colours = slice(None, None, len(labels) // _MOST_POINTS + 1), source.scan.colours
        cloud = capture.Capture.cloud(
            source.scan.mesh.vertices[some], None if colours is None else colours[some]
        )
        rest, labels = (
            scans.add_cloud(root, "Empty Room", cloud.moved(inward), size=_reach(source) / 2),
            labels[some],
        )
    if _LABELS in rest.data.attributes:
        rest.data.attributes.remove(rest.data.attributes[_LABELS])
    objects.set_attribute(rest.data, _LABELS, labels.astype(np.int32))
    rest.modifiers.new("Without Furniture", "NODES").node_group = _deleting_nodes()
    rest.modifiers.move(len(rest.modifiers) - 1, 0)
    rest[REST_KEY] = {"version": VERSION}
    outliner.set_visible(rest, False)


def _reach(source: Snapshot) -> float:
    points = source.scan.mesh.vertices
    return float(
        np.linalg.norm(
            np.ptp(np.nanquantile(points[:: len(points) // 4000 + 1], [0.01, 0.99], axis=0), axis=0)
        )
    )


def _deleting_nodes() -> bpy.types.NodeTree:
    if existing := bpy.data.node_groups.get((_NODES, None)):
        return existing
    tree, (_, delete, _) = objects.node_chain(_NODES, "GeometryNodeDeleteGeometry")
    label, is_piece = (tree.nodes.new(kind) for kind in ("GeometryNodeInputNamedAttribute", "ShaderNodeMath"))
    label.data_type, label.inputs["Name"].default_value = "INT", _LABELS
    is_piece.operation, is_piece.inputs[1].default_value = "GREATER_THAN", -0.5
    label.location, is_piece.location = (-220, -150), (0, -150)
    tree.links.new(label.outputs["Attribute"], is_piece.inputs[0])
    tree.links.new(is_piece.outputs[0], delete.inputs["Selection"])
    return tree


def add_pieces(root: bpy.types.Object, room: rooms.Room, inward: arrays.Floats) -> list[bpy.types.Object]:
    """Pieces of one design share their meshes. `inward` leads to the root's coordinates."""
    collection, added = outliner.home([root]), []
    firsts: dict[int, tuple[rooms.RoomPiece, list[bpy.types.Mesh]]] = {}
    for piece in room.pieces:
        number, assembly = root[KEY]["next"], piece.assembly.scaled(room.unit)
        root[KEY]["next"] += 1
        parent = pieces.add_root(collection, f"{piece.category.title()} {number}", assembly)
        parent.parent, parent.matrix_basis = (
            root,
            Matrix(inward @ piece.pose @ transforms.scaling(1 / room.unit)),
        )
        parent[PIECE_KEY] = {"version": VERSION, "number": number, "confidence": float(piece.confidence)}
        first, meshes = firsts.get(piece.design, (piece, None))
        parts = pieces.add_parts(collection, parent, assembly, meshes=meshes)
        by_shape = dict(zip(assembly.assignment.tolist(), parts, strict=True))
        firsts[piece.design] = first, [by_shape[shape].data for shape in sorted(by_shape)]
        if piece.colours is not None and (first is piece or (piece.colours != first.colours).any()):
            _paint(parent, parts, piece, "DATA" if first is piece else "OBJECT")
        added.append(parent)
    return added


def _paint(
    parent: bpy.types.Object, parts: list[bpy.types.Object], piece: rooms.RoomPiece, link: str
) -> None:
    assert piece.colours is not None
    looks = zip(piece.assembly.shape_names(), capture.to_linear(piece.colours).tolist(), strict=True)
    paints = [materials.plain(f"{parent.name} {name}", colour) for name, colour in looks]
    for part, shape in zip(parts, piece.assembly.assignment, strict=True):
        part.material_slots[0].link = link
        part.material_slots[0].material = paints[shape]


def root_of(item: bpy.types.Object | None) -> bpy.types.Object | None:
    return objects.root_with(KEY, item)


def piece_of(item: bpy.types.Object | None) -> bpy.types.Object | None:
    while item and not (PIECE_KEY in item and item.parent and KEY in item.parent):
        item = item.parent
    return item


def pieces_of(root: bpy.types.Object) -> list[bpy.types.Object]:
    return sorted((c for c in root.children if PIECE_KEY in c), key=lambda piece: piece[PIECE_KEY]["number"])


def rests(root: bpy.types.Object) -> list[bpy.types.Object]:
    return [child for child in root.children if REST_KEY in child and _LABELS in child.data.attributes]


def scan_of(root: bpy.types.Object) -> capture.Capture:
    """With its furniture, in the root's coordinates."""
    whole = (shown.of(rest, rest.data, outliner.matrix_below(root, rest)) for rest in rests(root))
    return capture.combine([Snapshot(source, {}, False).scan for source in whole])


def labels_of(root: bpy.types.Object) -> arrays.Indices:
    """In the order of `scan_of`."""
    layers = (rest.data.attributes[_LABELS].data for rest in rests(root))
    return np.concatenate(
        [np.empty(0, np.int32), *(objects.read(layer, "value", kind=np.int32)[:, 0] for layer in layers)]
    )


def relabel(root: bpy.types.Object, labels: arrays.Indices) -> None:
    for rest in rests(root):
        own, labels = np.split(labels, [len(rest.data.vertices)])
        rest.data.attributes[_LABELS].data.foreach_set("value", own.astype(np.int32))
        rest.data.update()


def drop(piece: bpy.types.Object) -> None:
    """Its points go back to the empty room, unless a duplicate of it stays. The user's own objects stay."""
    root, number = piece.parent, piece[PIECE_KEY]["number"]
    objects.remove([piece, *pieces.parts_of(piece)])
    if all(other[PIECE_KEY]["number"] != number for other in pieces_of(root)):
        labels = labels_of(root)
        relabel(root, np.where(labels == number, -1, labels))


def is_empty_shown(root: bpy.types.Object) -> bool:
    return not all(map(outliner.is_hidden, rests(root)))


def show_empty(root: bpy.types.Object, empty: bool) -> None:
    """In place of the user's scan, which is hidden meanwhile and then is as it was."""
    about = root[KEY]
    originals = {key: item for key, item in about["scans"].items() if item and outliner.is_in_layer(item)}
    if empty and "hidden" not in about:
        about["hidden"] = {key: [item.hide_get(), item.hide_render] for key, item in originals.items()}
        for item in originals.values():
            outliner.set_visible(item, False)
    elif not empty and "hidden" in about:
        for key, (in_view, in_renders) in about["hidden"].items():
            if item := originals.get(key):
                outliner.set_visible(item, not in_renders)
                item.hide_set(bool(in_view))
        del about["hidden"]
    for rest in rests(root):
        outliner.set_visible(rest, empty)
