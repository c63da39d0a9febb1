"""render_sheets.py ZIP OUT [SHEET...]: Cycles pictures of seeds 0 to 39 of each category."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import scratch_blender

COLUMNS, ROWS = 10, 4


def arrange(bpy: Any, roots: list[Any], columns: int, pitch: float = 2.4) -> None:
    """In reading order, each turned a little and scaled to fill its place."""
    bpy.context.view_layer.update()
    for number, root in enumerate(roots):
        shown = [child for child in root.children if not child.hide_render]
        corners = [child.matrix_local @ vertex.co for child in shown for vertex in child.data.vertices]
        width, depth, height = np.ptp(corners, axis=0)
        root.scale = (0.92 / max(np.hypot(width, depth), height),) * 3
        root.location, root.rotation_euler = (number % columns, -pitch * (number // columns), 0), (0, 0, -0.6)


def main(archive: Path, out: Path, wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(archive, Path(profile))
        import bpy

        studio, shared = map(scratch_blender.addon_module, ("render.studio", "shared"))
        for sheet in wanted or shared.card.categories(shared.card.read_card()):
            scratch_blender.clear()
            bpy.ops.partwise.generate(category=sheet.upper(), seed=0, count=COLUMNS * ROWS)
            arrange(bpy, [bpy.data.objects[f"{sheet.title()} {n}"] for n in range(COLUMNS * ROWS)], COLUMNS)
            studio.photograph(bpy.data.objects, out / f"{sheet}.jpg", (1400, 660), 0, 28, lens=400)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
