"""render_sheets.py ZIP OUT [SHEET...]: Cycles pictures of seeds 0 to 39 of each category, and of prompts."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import scratch_blender
from partwise.core.card import categories, read_card

COLUMNS, ROWS = 10, 4
PROMPTS = (
    "a walnut Windsor chair with arms",
    "a green velvet loveseat with brass legs",
    "a round marble pedestal table",
    "a navy chest of five drawers",
    "a tan leather bar stool",
    "an oak four-poster bed",
    "a white bookcase with five shelves",
    "a glass coffee table with black metal legs",
)


def arrange(bpy: Any, roots: list[Any], columns: int, pitch: float = 2.4) -> None:
    """In reading order, each turned a little and scaled to fill its place."""
    bpy.context.view_layer.update()
    for number, root in enumerate(roots):
        shown = [child for child in root.children if not child.hide_render]
        corners = [child.matrix_local @ vertex.co for child in shown for vertex in child.data.vertices]
        width, depth, height = np.ptp(corners, axis=0)
        root.scale = (0.92 / max(np.hypot(width, depth), height),) * 3
        root.location, root.rotation_euler = (number % columns, -pitch * (number // columns), 0), (0, 0, -0.6)


def from_prompt(bpy: Any, prompt: str) -> Any:
    bpy.ops.partwise.generate(prompt=prompt, seed=0)
    return bpy.context.active_object


def main(archive: Path, out: Path, wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(archive, Path(profile))
        import bpy

        studio = scratch_blender.addon_module("render.studio")
        for sheet in wanted or (*categories(read_card()), "prompts"):
            scratch_blender.clear()
            if sheet == "prompts":
                arrange(bpy, [from_prompt(bpy, prompt) for prompt in PROMPTS], len(PROMPTS) // 2)
            else:
                bpy.ops.partwise.generate(category=sheet.upper(), seed=0, count=COLUMNS * ROWS)
                arrange(
                    bpy, [bpy.data.objects[f"{sheet.title()} {n}"] for n in range(COLUMNS * ROWS)], COLUMNS
                )
            studio.photograph(bpy.data.objects, out / f"{sheet}.jpg", (1400, 660), 0, 28, lens=400)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
