"""Where new pieces go, and how large they are."""

import math
from collections import defaultdict

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..shared import arrays, assembly
from . import objects, pieces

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
    across, deep, _ = 2 * np.abs(_box(made)).max(axis=0) * _SPREAD
    columns = math.ceil(math.sqrt(len(made)))
    return [Vector((n % columns * across, n // columns * deep, 0)) for n in range(len(made))]


def _box(made: list[assembly.Assembly]) -> arrays.Floats:
    """(2, 3), around the boxes of all their parts."""
    poses = np.concatenate([piece.poses for piece in made])
    sizes = np.concatenate([piece.shapes[piece.assignment, :3] for piece in made])
    boxes = _placed(poses, np.zeros_like(sizes), sizes)
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _placed(matrices: arrays.Floats, middles: arrays.Floats, halves: arrays.Floats) -> arrays.Floats:
    """(n, 2, 3): the upright boxes around boxes that the matrices carry."""
    centres = np.einsum("nij,nj->ni", matrices[:, :3, :3], middles) + matrices[:, :3, 3]
    reaches = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), halves)
    return np.stack([centres - reaches, centres + reaches], axis=1)


def places(context: bpy.types.Context, made: list[assembly.Assembly], make_room: bool) -> list[Matrix]:
    """In a grid at the 3D cursor or, to `make_room`, beside the pieces that stand there."""
    unit, offsets, start = metre(context.scene), grid(made), context.scene.cursor.location.copy()
    if make_room:
        own = unit * (_box(made) + np.array([np.zeros(3), np.max(offsets, axis=0)])) + start
        start.x += _way_out(context, own, _boxes(context)[1])
    return [Matrix.LocRotScale(start + unit * offset, None, (unit,) * 3) for offset in offsets]


def move_clear(context: bpy.types.Context, roots: list[bpy.types.Object]) -> None:
    """Slides new pieces along X together, until no other piece is in their way."""
    owners, boxes = _boxes(context)
    is_own = np.array([owner in roots for owner in owners])
    own = np.array([boxes[is_own, 0].min(axis=0), boxes[is_own, 1].max(axis=0)])
    shift = _way_out(context, own, boxes[~is_own])
    for root in roots:
        root.location.x += shift


def _way_out(context: bpy.types.Context, own: arrays.Floats, others: arrays.Floats) -> float:
    """How far along X a box must go to be clear of the others."""
    gap, shift = _GAP * metre(context.scene), 0.0
    in_line = others[((others[:, 0] < own[1]) & (others[:, 1] > own[0]))[:, 1:].all(axis=1), :, 0]
    for left, right in sorted(in_line.tolist()):
        if own[0, 0] + shift < right + gap / 2 and own[1, 0] + shift > left - gap / 2:
            shift = right + gap - own[0, 0]
    return shift


def _boxes(context: bpy.types.Context) -> tuple[list[bpy.types.Object], arrays.Floats]:
    """The roots of the visible pieces, and their (n, 2, 3) boxes in the world."""
    context.view_layer.update()
    everything, rows = context.view_layer.objects, defaultdict(list)
    for row, item in enumerate(everything):
        if item.type == "MESH" and (root := pieces.root_of(item)) and item.visible_get():
            rows[root].append(row)
    matrices = objects.read(everything, "matrix_world", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    corners = objects.read(everything, "bound_box", 24).reshape(-1, 8, 3)
    parts = _placed(matrices, corners.mean(axis=1), np.ptp(corners, axis=1) / 2)
    boxes = [(parts[own, 0].min(axis=0), parts[own, 1].max(axis=0)) for own in rows.values()]
    return list(rows), np.reshape(boxes, (-1, 2, 3))
