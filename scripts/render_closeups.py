"""render_closeups.py ZIP OUT [NAME...]: the README's pictures of generated pieces, in a showroom."""

import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scratch_blender

SIZE, SAMPLES, LENS = (840, 600), 12, 70
WALL, FLOOR, SKY = (0.7, 0.68, 0.64), (0.6, 0.57, 0.53), (0.33, 0.34, 0.36, 1)
WINDOWS = ((-12, -6, 8), 6, 2300), ((7, -9, 3), 8, 230)  # the place, width and watts of each


class Shot(NamedTuple):
    prompt: str
    seed: int
    azimuth: float
    elevation: float
    margin: float = 0.08
    opened: float = 0


SHOTS = {
    "chair": Shot("an oak Windsor chair", 0, 30, 14),
    "sofa": Shot("a tan leather sofa", 0, 26, 12),
    "bed": Shot("a walnut bed", 0, 36, 20),
    "cabinet": Shot("an oak sideboard with drawers", 0, 30, 20, opened=0.6),
}


def build_showroom(bpy: Any, rear: float) -> None:
    from mathutils import Vector

    materials = scratch_blender.addon_module("scene.materials")
    for colour, roughness, y, tilt in ((FLOOR, 0.45, 0, 0), (WALL, 0.9, rear, np.pi / 2)):
        bpy.ops.mesh.primitive_plane_add(size=40, location=(0, y, 0), rotation=(tilt, 0, 0))
        bpy.context.active_object.active_material = materials.plain("Showroom", colour, roughness)
    for place, width, watts in WINDOWS:
        facing = Vector(place).to_track_quat("Z", "Y").to_euler()
        bpy.ops.object.light_add(type="AREA", location=place, rotation=facing)
        bpy.context.active_object.data.size, bpy.context.active_object.data.energy = width, watts
    bpy.context.scene.world, background = scratch_blender.addon_module("render.studio").new_world()
    background.inputs["Color"].default_value = SKY


def photograph(bpy: Any, shot: Shot, path: Path) -> None:
    studio, shared = map(scratch_blender.addon_module, ("render.studio", "shared"))
    bpy.ops.partwise.generate(prompt=shot.prompt, seed=shot.seed, resolution=3)
    root, scene = bpy.context.active_object, bpy.context.scene
    scratch_blender.addon_module("scene.openings").set_all(root, shot.opened)
    bpy.context.view_layer.update()
    corners = np.vstack(
        [
            shared.transforms.apply(np.array(part.matrix_world), np.array(part.bound_box))
            for part in root.children
        ]
    )
    build_showroom(bpy, corners[:, 1].max() + 0.2)
    studio.add_camera(scene, LENS)
    view = shared.viewpoints.fit_view(
        corners, SIZE[1] / SIZE[0], shot.azimuth, shot.elevation, LENS, shot.margin
    )
    studio.aim(scene.camera, view, corners.mean(axis=0))
    scene.view_settings.view_transform, scene.cycles.filter_width = "Standard", 1.2
    scene.cycles.max_bounces, scene.cycles.denoising_prefilter = 5, "FAST"
    studio.render_still(scene, path, SIZE, SAMPLES)


def main(archive: Path, out: Path, names: list[str]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(archive, Path(profile))
        import bpy

        for name in names or SHOTS:
            scratch_blender.clear()
            photograph(bpy, SHOTS[name], out / f"{name}.jpg")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
