"""demo.py ZIP OUT: in real Blender, generates furniture, completes a scan and a room, and renders them."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import scratch_blender

SHELF, SOFA = "oak bookcase with four shelves, 100 x 32 x 150 cm", "green velvet sofa, straight, 210 cm wide"
CABINET, TABLE = "walnut sideboard, 150 cm wide", "rectangular oak dining table on legs, 160 x 90 cm"
CHAIR, ARMCHAIR = "oak slat-back dining chair on legs, without arms", "tan leather club chair with arms"
# What is asked for, its position and its heading in degrees.
ROOM = [
    (SHELF, (-2.9, 2.2), 0), (SOFA, (-0.7, 2.2), 0), (CABINET, (1.7, 2.3), 0), (ARMCHAIR, (-2.7, -0.4), 35),
    ("walnut Windsor chair", (-1.5, -0.6), 25), (TABLE, (0.1, -0.5), 0),
    ("navy office chair on casters", (1.8, -0.5), -25), ("leather bar stool", (2.8, 0), 0),
]  # fmt: skip
FLAT = [
    (SOFA, (1.3, 1.65), 0), (CABINET, (-1.5, 1.9), 0), (SHELF, (-2.6, 0.2), 90), (TABLE, (-0.4, -0.7), 0),
    (CHAIR, (-0.75, -0.15), 4), (CHAIR, (0, 0), -12), (CHAIR, (-0.7, -1.35), 175), (CHAIR, (0.1, -1.5), 200),
    (ARMCHAIR, (2, -0.2), -110),
]  # fmt: skip
SHELL = [((0, 0, -0.05), (5.6, 4.4, 0.1)), ((0, 2.25, 1), (5.6, 0.1, 2)), ((-2.85, 0, 1), (0.1, 4.4, 2))]
EYES = [
    (1.2, -1.6),
    (1, 0.4),
    (-1.8, -1.6),
    (-1.6, 0.8),
    (2.4, -1.8),
    (-0.2, 1.1),
]  # where the scanner is held


def furnish(bpy: Any, plan: Sequence[tuple[str, tuple[float, float], float]] = ROOM) -> None:
    for prompt, place, heading in plan:
        bpy.ops.partwise.generate(prompt=prompt, seed=0)
        piece = bpy.context.active_object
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
    furnish(bpy, [(CHAIR, (0, 0), -29)])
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


def scan_a_room(bpy: Any) -> None:
    """Leaves a coloured scan of a furnished room, and beside it the room that Partwise makes of it."""
    furnish(bpy, FLAT)
    for middle, size in SHELL:
        bpy.ops.mesh.primitive_cube_add(size=1, location=middle, scale=size)
    graph, random = bpy.context.evaluated_depsgraph_get(), np.random.default_rng(0)
    hits = [
        bpy.context.scene.ray_cast(graph, (*eye, 1.6), ray)
        for eye in EYES
        for ray in random.uniform((-2.9, -2.3, -0.3), (2.9, 2.6, 1.3), (22_000, 3)) - (*eye, 1.6)
    ]
    hits = [hit for hit in hits if hit[0]]
    points = np.array([place for _, place, *_ in hits]) + random.normal(0, 0.004, (len(hits), 3))
    paints = [
        item.active_material.diffuse_color[:3] if item.active_material else (0.5, 0.48, 0.45)
        for *_, item, _ in hits
    ]
    scratch_blender.clear()
    scan = scratch_blender.addon_module("scene.objects").add_points(
        bpy.context.collection, points, np.array(paints), 0.009
    )
    scan.select_set(True)
    bpy.ops.partwise.room()
    bpy.context.active_object.location.x += 6.3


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
            ("room", "Scanning a room, and finding its furniture", scan_a_room),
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
