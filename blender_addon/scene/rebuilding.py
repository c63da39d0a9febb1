"""Turns a piece in the scene into one with other parts, and keeps as many of its objects as it can."""

import bpy
import numpy as np

from ..shared import assembly
from . import edits, materials, objects, outliner, pieces
from .shapes import KEY


def become(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    """A part that has a counterpart is refitted, and so keeps whatever the artist did to it."""
    old, before = pieces.parts_of(root), pieces.read(root)
    homes, pairs = outliner.homes_in_place_of(old), _counterparts(piece, before)
    parts = {new: old[own] for new, own in pairs.items()}
    restyled = {
        piece.assignment[new]
        for new, own in pairs.items()
        if piece.finishes[piece.assignment[new]] != before.finishes[before.assignment[own]]
    }
    number = max(part.get(KEY, {}).get("part", 0) for part in old)
    resolution = old[0].data[KEY]["resolution"]
    meshes = pieces.new_meshes(piece, resolution)
    for new in (new for new in range(len(piece.poses)) if new not in pairs):
        twins = (parts[each] for each in pairs if piece.assignment[each] == piece.assignment[new])
        data = next((twin.data for twin in twins), meshes[piece.assignment[new]])
        number += 1
        (parts[new],) = pieces.add_parts(homes[0], root, piece.only([new]), resolution, number, [data])
        for home in homes[1:]:
            home.objects.link(parts[new])
    bpy.data.batch_remove([data for data in meshes if not data.users])
    objects.remove([part for part in old if part not in parts.values()])
    place = {part: new for new, part in parts.items()}
    in_order = piece.only([place[part] for part in pieces.parts_of(root)])
    edits.refit(root, in_order)
    for shape in restyled:
        for new in np.flatnonzero(piece.assignment == shape):
            parts[new].active_material = materials.of(piece.finishes[shape])
    pieces.renew_details(root, in_order)
    pieces.describe(root, piece)


def _counterparts(new: assembly.Assembly, old: assembly.Assembly) -> dict[int, int]:
    """From parts of the new piece to the nearest old ones of their role, as if both had one size."""
    here, there = (
        (piece.poses[:, :3, 3] - (box := piece.bounds())[0]) / np.ptp(box, axis=0) for piece in (new, old)
    )
    distances = np.linalg.norm(here[:, None] - there, axis=2)
    distances[np.not_equal.outer(new.roles, old.roles)] = np.inf
    pairs = {}
    while np.isfinite(distances.min()):
        part, own = np.unravel_index(distances.argmin(), distances.shape)
        pairs[int(part)], distances[part], distances[:, own] = int(own), np.inf, np.inf
    return pairs
