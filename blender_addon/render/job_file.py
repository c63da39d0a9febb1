"""Writes a render job for objects of the open file."""

import json
from itertools import count
from pathlib import Path

import bpy

SETTINGS = {
    "STUDIO": "One picture of each piece",
    "TURNTABLE": "Pictures from all around each piece",
    "LOUNGE": "All the pieces in one living room, with others that Partwise makes",
    "DINING": "All the pieces in one dining room, with others that Partwise makes",
    "BEDROOM": "All the pieces in one bedroom, with others that Partwise makes",
    "OFFICE": "All the pieces in one office, with others that Partwise makes",
}
_GROUND_TRUTH = ["depth", "normals", "mask", "instances", "camera", "coco"]


def write(
    path: Path,
    roots: list[bpy.types.Object],
    setting: str,
    views: int,
    size: list[int],
    samples: int,
    truth: bool,
) -> None:
    """A copy of the objects goes beside it, under a name that no file has."""
    library = unused(path.with_name(f"{path.stem}_pieces.blend"))
    _save(library, roots)
    subject = {"files": library.name, "objects": [root.name for root in roots]}
    indoors = setting not in ("STUDIO", "TURNTABLE")
    kind = "turntable" if setting == "TURNTABLE" else "random" if indoors and views > 1 else "fixed"
    tables: dict[str, dict] = {
        "[interior]" if indoors else "[piece]": ({"kind": setting.lower()} if indoors else {}) | subject,
        "camera": {"kind": kind, "views": 1 if kind == "fixed" else views},
        "render": {"size": size, "samples": samples, "outputs": ["colour"] + _GROUND_TRUTH * truth},
    }
    # These values are written alike in JSON and in TOML.
    texts = (
        f"[{name}]\n"
        + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
        for name, table in tables.items()
    )
    path.write_text("\n".join(["version = 1\n", *texts]), "utf-8")


def unused(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}_{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())


def _save(path: Path, roots: list[bpy.types.Object]) -> None:
    scene, units = bpy.data.scenes.new("Pieces"), bpy.context.scene.unit_settings
    try:
        scene.unit_settings.system, scene.unit_settings.scale_length = units.system, units.scale_length
        scene.frame_current = bpy.context.scene.frame_current
        for item in {item for root in roots for item in (root, *root.children_recursive)}:
            scene.collection.objects.link(item)
        scene.view_layers[0].update()  # Blender crashes on writing a layer that was never brought up to date
        bpy.data.libraries.write(str(path), {scene}, path_remap="ABSOLUTE", compress=True)
    finally:
        bpy.data.scenes.remove(scene)
