"""demo.py ZIP OUT: in real Blender, generates furniture, completes a scan, and renders both."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import scratch_blender

# Category, seed, position and heading in degrees.
ROOM = [
    ("SHELF", 9, (-2.9, 2.2), 0), ("SOFA", 5, (-0.7, 2.2), 0), ("CABINET", 1, (1.7, 2.3), 0),
    ("CHAIR", 0, (-2.7, -0.4), 35), ("CHAIR", 22, (-1.6, -0.6), 25), ("TABLE", 0, (0.1, -0.5), 0),
    ("CHAIR", 2, (1.8, -0.5), -25), ("STOOL", 6, (2.8, 0), 0),
]  # fmt: skip


def generate(bpy: Any, category: str, seed: int) -> Any:
    bpy.ops.partwise.generate(category=category, seed=seed)
    return bpy.context.active_object


def furnish(bpy: Any) -> None:
    for category, seed, place, heading in ROOM:
        piece = generate(bpy, category, seed)
        piece.location.xy, piece.rotation_euler.z = place, np.radians(heading)


def depth_scan(bpy: Any, eye: tuple[float, float, float], target: tuple[float, float, float]) -> Any:
    """What one noisy depth camera sees of the scene, as (n, 3)."""
    graph, random = bpy.context.evaluated_depsgraph_get(), np.random.default_rng(0)
    rays = np.subtract(target, eye) + random.uniform(-0.6, 0.6, (90_000, 3))
    hits = (bpy.context.scene.ray_cast(graph, eye, ray) for ray in rays)
    points = np.array([place for struck, place, *_ in hits if struck])
    return points + random.normal(0, 0.0015, points.shape)


def complete_a_scan(bpy: Any) -> None:
    """Leaves the scan, the completed points and the completed mesh side by side."""
    generate(bpy, "CHAIR", 9).rotation_euler.z = -0.5
    points = depth_scan(bpy, (-1.8, -0.5, 1.9), (0, 0, 0.5))
    scratch_blender.clear()
    objects = scratch_blender.addon_module("scene.objects")
    holder = objects.add_empty(bpy.context.collection, "Scan", 0.1)
    scan = scratch_blender.add_cloud(holder, points)
    scan.select_set(True)
    bpy.ops.partwise.complete()
    cloud, surface = scratch_blender.completion_members("points", "surface")
    cloud.location.x += 0.95
    surface.location.x += 1.9


@contextmanager
def logged(path: Path) -> Iterator[Callable[[str], None]]:
    """Blender and Cycles print into a file. Gives a function that still reaches the terminal."""
    with path.open("w") as log, open(os.dup(1), "w") as terminal:
        os.dup2(log.fileno(), 1)  # for good: Blender prints the last of it as the process ends
        yield lambda line: print(line, file=terminal, flush=True)


def main(archive: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        logged(out / "blender.log") as say,
    ):
        say("Starting Blender, and installing the add-on")
        scratch_blender.install(archive, Path(profile))
        import bpy

        studio = scratch_blender.addon_module("render.studio")
        for name, doing, fill in (
            ("generate", f"Generating {len(ROOM)} pieces", furnish),
            ("complete", "Scanning a chair, and completing the scan", complete_a_scan),
        ):
            say(doing)
            scratch_blender.clear()
            fill(bpy)
            say(f"Rendering {name}.jpg")
            studio.photograph(bpy.context.scene.objects, out / f"{name}.jpg", (1280, 560), azimuth=14)
            bpy.context.preferences.filepaths.save_version = 0
            bpy.ops.wm.save_as_mainfile(filepath=str(out.resolve() / f"{name}.blend"))
        say(f"Pictures and .blend files are in {out}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
