"""render_examples.py ZIP OUT SCAN ROUGH_MESH MESH...: pictures of Complete, Decompose and Vary."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import scratch_blender
from render_sheets import arrange


def load(bpy: Any, path: Path) -> Any:
    bpy.ops.wm.ply_import(filepath=str(path))
    return bpy.context.active_object


def complete_beside_a_table(bpy: Any, scan: Path) -> None:
    source = load(bpy, scan)
    bpy.ops.partwise.complete()
    source.hide_render = True
    root = bpy.context.active_object
    cloud, surface = scratch_blender.completion_members("points", "surface")
    root.location, root.scale = (0, 0, 0), (0.85 / surface.dimensions.z,) * 3
    added = np.array([value.value for value in cloud.data.attributes["added"].data])
    scanned = np.array([vertex.co for vertex in cloud.data.vertices])[~added]
    before = scratch_blender.add_cloud(root, scanned)
    for place, item in enumerate((before, cloud, surface)):
        item.location.x, item.rotation_euler.z = (place - 2) * 1.05 / root.scale.x, 1.0
    bpy.context.scene.cursor.location = (1.45, 0, 0)
    bpy.ops.partwise.generate(category="TABLE", seed=0)


def complete_beside_itself(bpy: Any, path: Path) -> None:
    source = load(bpy, path)
    bpy.ops.partwise.complete()
    (surface,), root = scratch_blender.completion_members("surface"), bpy.context.active_object
    for member in root.children:
        member.hide_render = member != surface
    source.active_material = scratch_blender.addon_module("scene.materials").clay()
    root.location.x += 0.85 * source.dimensions.x


def decompose_in_a_row(bpy: Any, meshes: list[Path]) -> None:
    for place, path in enumerate(meshes):
        source = load(bpy, path)
        source.data.shade_flat()
        source.active_material = scratch_blender.addon_module("scene.materials").clay()
        bpy.ops.partwise.decompose()
        bpy.ops.partwise.set_finish(finish="COLOURS")
        piece, scale = bpy.context.active_object, 1 / max(source.dimensions.xy.length, source.dimensions.z)
        copy = bpy.data.objects.new("Holder", None)
        bpy.context.collection.objects.link(copy)
        piece.parent = copy
        for item, row in ((source, 2.6), (copy, 0)):
            item.location, item.rotation_euler.z, item.scale = (1.05 * place, row, 0), -0.6, (scale,) * 3


def vary_in_a_row(bpy: Any) -> None:
    bpy.ops.partwise.generate(prompt="oak slat-back dining chair with arms, green fabric seat")
    bpy.ops.partwise.vary(copies=5)
    arrange(
        bpy, sorted((item for item in bpy.data.objects if not item.parent), key=lambda o: o.session_uid), 6
    )


def main(archive: Path, out: Path, scan: Path, rough: Path, *meshes: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(archive, Path(profile))
        import bpy

        studio = scratch_blender.addon_module("render.studio")
        complete_beside_a_table(bpy, scan)
        studio.photograph(bpy.data.objects, out / "redwood.jpg", (1400, 420), 0, 16, lens=200)
        scratch_blender.clear()
        complete_beside_itself(bpy, rough)
        studio.photograph(bpy.data.objects, out / "rough.jpg", (1000, 420), 0, 14, lens=200)
        scratch_blender.clear()
        decompose_in_a_row(bpy, list(meshes))
        studio.photograph(bpy.data.objects, out / "decompose.jpg", (1400, 480), 0, 26, lens=400)
        scratch_blender.clear()
        vary_in_a_row(bpy)
        studio.photograph(bpy.data.objects, out / "vary.jpg", (1200, 300), 0, 18, lens=400)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
