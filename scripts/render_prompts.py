"""render_prompts.py ZIP SENTENCES OUT.jpg: a Cycles picture of each line of a text file, from seed 0 up."""

import math
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

import scratch_blender
from render_sheets import arrange

COLUMNS, ELEVATION = 8, 28


def caption(bpy: Any, root: Any, sentence: str, ink: Any) -> None:
    """Lettering that faces the camera, in front of the piece."""
    text = bpy.data.curves.new("Caption", "FONT")
    text.body, text.size, text.align_x, text.align_y = textwrap.fill(sentence, 26), 0.085, "CENTER", "BOTTOM"
    text.offset = 0.0008
    letters = bpy.data.objects.new("Letters", text)
    item = bpy.data.objects.new("Caption", bpy.data.meshes.new_from_object(letters))
    item.data.materials.clear()
    item.data.materials.append(ink)
    item.location, item.visible_shadow = (root.location.x, root.location.y - 0.92, 0.03), False
    item.rotation_euler.x = math.radians(90 - ELEVATION)
    bpy.context.collection.objects.link(item)


def main(archive: Path, sentences: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(archive, Path(profile))
        import bpy

        lines, roots = sentences.read_text("utf-8").splitlines(), []
        for seed, line in enumerate(lines):
            bpy.ops.partwise.generate(prompt=line, seed=seed)
            roots.append(bpy.context.active_object)
        arrange(bpy, roots, COLUMNS, pitch=3.1)
        ink = bpy.data.materials.new("Ink")
        surface = ink.node_tree.nodes["Principled BSDF"].inputs
        surface["Base Color"].default_value, surface["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
        for root, line in zip(roots, lines, strict=True):
            caption(bpy, root, line, ink)
        studio = scratch_blender.addon_module("render.studio")
        studio.photograph(bpy.data.objects, out, (1300, 1180), 0, ELEVATION, lens=400)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
