"""Builds what an item shows, from the backend's message."""

from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from ..scene import materials, objects, outliner, pieces, rooms, scans, shapes
from ..shared import assembly, capture, finishes, mesh, wire
from ..shared import rooms as results
from .own_files import OwnFiles

_OWN = "Partwise Room"  # the materials that go with a room


class Built(NamedTuple):
    before: list[bpy.types.Object]  # a scan
    pieces: list[list[bpy.types.Object]]  # the parts of each


def build(root: bpy.types.Object, subject: wire.Message, finish: str, files: OwnFiles) -> Built:
    if "exhibits" in subject:
        files.keep_only([each["file"] for each in subject["exhibits"] if "file" in each])
        if "shell" in subject:
            _add_shell(root, subject["shell"])
        return Built([], [_add_exhibit(root, each, finish, files) for each in subject["exhibits"]])
    before = [scans.add_cloud(root, "Before", capture.Capture.from_message(subject["before"]))]
    if "after" in subject:
        return Built(
            before, [[scans.add_mesh(root, "After", capture.Capture.from_message(subject["after"]))]]
        )
    rooms.describe(root, {}, "AUTO")
    furniture = rooms.add_pieces(root, results.Room.from_message(subject["room"]), subject["placing"])
    return Built(before, list(map(pieces.parts_of, furniture)))


def _add_exhibit(
    parent: bpy.types.Object, exhibit: wire.Message, finish: str, files: OwnFiles
) -> list[bpy.types.Object]:
    root = objects.add_empty(home := parent.users_collection[0], "Piece", 1)
    root.parent, root.matrix_basis = parent, Matrix(exhibit["pose"])
    if "piece" in exhibit:
        pieces.describe(root, piece := assembly.Assembly.from_json(exhibit["piece"]))
        parts = pieces.add_parts(home, root, piece)
        if finish != "role":
            pieces.set_finish(root, finish.upper())
        return parts
    # Each new object makes Blender evaluate again, so all is copied first.
    copies = [
        (part, outliner.local_copy(part.shown.data)) for part in files.parts(exhibit["file"], exhibit["name"])
    ]
    parts = []
    for part, data in copies:
        for slot, material in enumerate(part.shown.materials[: len(data.materials)]):
            data.materials[slot] = material
        parts.append(objects.add_child(root, part.name, data))
        parts[-1].matrix_parent_inverse = Matrix(part.matrix)
    return parts


def _add_shell(root: bpy.types.Object, shell: wire.Message) -> None:
    for surface in shell["surfaces"]:
        data, look = objects.new_mesh(surface["name"], mesh.Mesh(*surface["mesh"])), surface["look"]
        shapes.set_uvs(data, surface["uvs"])
        if not surface["smooth"]:
            data.shade_flat()
        is_finish = isinstance(look, dict)
        data.materials.append(
            materials.of(finishes.Finish.from_json(look)) if is_finish else materials.plain(_OWN, look)
        )
        objects.add_child(root, surface["name"], data)
    for lamp in shell["lamps"]:
        light = bpy.data.lights.new("Lamp", "AREA" if "size" in lamp else "SUN")
        light.energy, light.color = lamp["power"], lamp["colour"]
        if "size" in lamp:
            light.shape, (light.size, light.size_y) = "RECTANGLE", lamp["size"]
        item = objects.add_child(root, "Lamp", light)
        item.location, item.visible_camera = lamp.get("place", (0, 0, 0)), False
        item.rotation_euler = Vector(lamp["direction"]).to_track_quat("-Z", "Y").to_euler()


def remove(root: bpy.types.Object) -> None:
    gone = [root, *root.children_recursive]
    bpy.data.batch_remove({*gone, *(item.data for item in gone if item.data)})
    bpy.data.batch_remove(
        [each for each in bpy.data.materials if each.name.startswith(_OWN) and not each.users]
    )
