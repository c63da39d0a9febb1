"""Where new pieces go, and how large they are."""

import math

import bpy
import numpy as np
from mathutils import Vector

from ..shared import assembly

_SPREAD = 1.35  # of the pieces' own width and depth


def metre(scene: bpy.types.Scene) -> float:
    """In the scene's units."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else 1 / units.scale_length


def grid(pieces: list[assembly.Assembly]) -> list[Vector]:
    """Offsets that keep the pieces apart, starting from zero."""
    if len(pieces) == 1:
        return [Vector((0, 0, 0))]
    poses = np.abs(np.concatenate([piece.poses for piece in pieces]))
    sizes = np.concatenate([piece.shapes[piece.assignment, :3, None] for piece in pieces])
    reach = (poses[:, :3, :3] @ sizes + poses[:, :3, 3:]).max(axis=0)[:, 0]  # of the parts' boxes
    across, deep, _ = 2 * reach * _SPREAD
    columns = math.ceil(math.sqrt(len(pieces)))
    return [Vector((n % columns * across, n // columns * deep, 0)) for n in range(len(pieces))]
