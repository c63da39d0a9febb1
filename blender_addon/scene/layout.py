"""Where new pieces go, and how large they are."""

import math
from collections import defaultdict

import bpy
import numpy as np
from mathutils import Vector

from ..shared import arrays, assembly, transforms
from . import pieces

_SPREAD = 1.35  # of the pieces' own width and depth
_GAP = 0.25  # metres between a new piece and one that was in its way


def metre(scene: bpy.types.Scene) -> float:
    """In the scene's units."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else 1 / units.scale_length


def unit_of(root: bpy.types.Object) -> float:
    """How many metres one unit of the piece's own coordinates is."""
    return root.matrix_world.median_scale / metre(bpy.context.scene)


def in_metres(root: bpy.types.Object) -> assembly.Assembly:
    return pieces.read(root).scaled(unit_of(root))


def grid(made: list[assembly.Assembly]) -> list[Vector]:
    """Offsets that keep the pieces apart, starting from zero."""
    if len(made) == 1:
        return [Vector((0, 0, 0))]
    poses = np.abs(np.concatenate([piece.poses for piece in made]))
    sizes = np.concatenate([piece.shapes[piece.assignment, :3, None] for piece in made])
    reach = (poses[:, :3, :3] @ sizes + poses[:, :3, 3:]).max(axis=0)[:, 0]  # of the parts' boxes
    across, deep, _ = 2 * reach * _SPREAD
    columns = math.ceil(math.sqrt(len(made)))
    return [Vector((n % columns * across, n // columns * deep, 0)) for n in range(len(made))]


def stand(
    context: bpy.types.Context, roots: list[bpy.types.Object], made: list[assembly.Assembly], make_room: bool
) -> None:
    """In a grid at the 3D cursor."""
    unit = metre(context.scene)
    for root, offset in zip(roots, grid(made), strict=True):
        root.location, root.scale = context.scene.cursor.location + unit * offset, (unit,) * 3
    if make_room:
        move_clear(context, roots)


def move_clear(context: bpy.types.Context, roots: list[bpy.types.Object]) -> None:
    """Slides new pieces along X together, until no other piece is in their way."""
    context.view_layer.update()
    boxes, gap = _boxes(context), _GAP * metre(context.scene)
    own = np.vstack([boxes.pop(root, np.array([root.location])) for root in roots])
    low, high, shift = own.min(axis=0), own.max(axis=0), np.zeros(3)
    for other in sorted(boxes.values(), key=lambda box: box[0, 0]):
        if ((low + shift < other[1] + (gap / 2, 0, 0)) & (high + shift > other[0] - (gap / 2, 0, 0))).all():
            shift[0] = other[1, 0] + gap - low[0]
    for root in roots:
        root.location.x += shift[0]


def _boxes(context: bpy.types.Context) -> dict[bpy.types.Object, arrays.Floats]:
    """(2, 3) for each visible piece, in the world."""
    corners = defaultdict(list)
    for item in context.view_layer.objects:
        if item.type == "MESH" and (root := pieces.root_of(item)) and item.visible_get():
            corners[root].append(transforms.apply(np.array(item.matrix_world), np.array(item.bound_box)))
    return {
        root: np.array([np.min(own, axis=(0, 1)), np.max(own, axis=(0, 1))]) for root, own in corners.items()
    }
