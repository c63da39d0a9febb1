"""Builds what an item shows, from the backend's message."""

from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..scene import materials, objects, outliner, pieces, rooms, scans
from ..shared import assembly, capture, finishes, mesh, wire
from ..shared import rooms as results
from .own_files import OwnFiles

_CUBE_FACES = np.array([
    [0, 1, 3], [0, 3, 2], [4, 6, 7], [4, 7, 5], [0, 4, 5], [0, 5, 1],
    [2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 5, 7], [1, 7, 3],
])  # fmt: skip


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
    colours = shell["colours"] | {"trim": (0.8, 0.8, 0.78), "frame": (0.02, 0.02, 0.02)}
    surfaces = {name: materials.plain(f"Room {name}", colour, 0.85) for name, colour in colours.items()}
    surfaces["floor"] = materials.of(finishes.Finish.of(shell["floor"]))
    for surface, material in surfaces.items():
        if blocks := [_block(each["corners"]) for each in shell["blocks"] if each["surface"] == surface]:
            # Each block shows another stretch of the texture, as no two planks are alike.
            uvs = np.vstack([block.box_uvs() + 0.371 * number for number, block in enumerate(blocks)])
            data = objects.new_mesh(surface, mesh.join(blocks))
            data.uv_layers.new(name="UVMap").uv.foreach_set("vector", uvs.astype(np.float32).ravel())
            data.shade_flat()
            data.materials.append(material)
            objects.add_child(root, surface, data)
    for lamp in shell["lamps"]:
        light = bpy.data.lights.new("Lamp", "AREA" if "size" in lamp else "SUN")
        light.energy, light.color = lamp["power"], lamp["colour"]
        if "size" in lamp:
            light.shape, (light.size, light.size_y) = "RECTANGLE", lamp["size"]
        item = objects.add_child(root, "Lamp", light)
        item.location, item.visible_camera = lamp.get("place", (0, 0, 0)), False
        item.rotation_euler = Vector(lamp["direction"]).to_track_quat("-Z", "Y").to_euler()


def _block(corners: list[list[float]]) -> mesh.Mesh:
    sides = np.transpose(corners)
    return mesh.Mesh(np.stack(np.meshgrid(*sides, indexing="ij"), axis=-1).reshape(-1, 3), _CUBE_FACES)


def remove(root: bpy.types.Object) -> None:
    gone = [root, *root.children_recursive]
    bpy.data.batch_remove({*gone, *(item.data for item in gone if item.data)})
    bpy.data.batch_remove(
        [each for each in bpy.data.materials if each.name.startswith("Room ") and not each.users]
    )
