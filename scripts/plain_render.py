"""plain_render.py ZIP FOLDER: renders a job's pieces again as a plain script would, for benchmark.py.

It takes 16 samples, and Cycles' own choice of denoising. Each item gains a plain.png.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import scratch_blender


def render(item: Path) -> None:
    import bpy

    about, camera = (json.loads((item / name).read_bytes()) for name in ("item.json", "000_camera.json"))
    studio = scratch_blender.addon_module("render.studio")
    scratch_blender.clear()
    bpy.ops.partwise.generate(category=about["category"].upper(), seed=about["seed"])
    scene = bpy.context.scene
    stage = studio.Studio(scene)
    studio.add_camera(scene, 60)
    studio.aim(scene.camera, np.linalg.inv(camera["world_to_camera"]) @ np.diag([1, -1, -1, 1]), np.zeros(3))
    stage.follow(scene.camera, np.zeros(3))
    scene.render.engine, scene.cycles.samples = "CYCLES", 16
    scene.render.resolution_x, scene.render.resolution_y = camera["width"], camera["height"]
    scene.render.filepath = str(item / "plain.png")
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(Path(sys.argv[1]), Path(profile))
        for record in sorted(Path(sys.argv[2]).glob("*/item.json")):
            render(record.parent)
        scratch_blender.addon_module("backend.link").shut_down()
