"""Starts the bpy module with a throwaway profile, and installs the add-on's zip in it."""

import importlib
import os
from pathlib import Path
from types import ModuleType
from typing import Any

ADDON = "bl_ext.user_default.partwise"
BACKEND_PYTHON = (
    Path(__file__).parents[1] / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
)


def install(archive: Path, profile: Path) -> None:
    """Call it before anything imports bpy. Unless told otherwise, the backend is that of .venv."""
    os.environ["BLENDER_USER_RESOURCES"] = str(profile)
    os.environ.setdefault("PARTWISE_PYTHON", str(BACKEND_PYTHON))
    import bpy

    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    clear()


def clear() -> None:
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)


def addon_module(name: str) -> ModuleType:
    return importlib.import_module(f"{ADDON}.{name}")


def add_cloud(parent: Any, points: Any) -> Any:
    return addon_module("scene.scans").add_cloud(
        parent, "Scan", addon_module("shared").capture.Capture.cloud(points)
    )


def completion_members(*kinds: str) -> list[Any]:
    """Of the active completion."""
    import bpy

    return [addon_module("scene.completions").members(bpy.context.active_object, kind)[0] for kind in kinds]
