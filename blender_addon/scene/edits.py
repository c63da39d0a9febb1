"""Brings the results of edits into the scene, keeping what the artist did by hand."""

import bpy
import numpy as np

from ..shared import assembly, superquadric
from . import objects, pieces, shapes
from .shapes import KEY


def refit(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    """Gives the root's own parts, in order, the shapes and poses of `piece`."""
    parts, meshes = pieces.parts_of(root), {}
    for shape in range(len(piece.shapes)):
        sharers = [parts[index] for index in np.flatnonzero(piece.assignment == shape)]
        data = sharers[0].data
        meshes[shape] = data.copy() if data.users > len(sharers) else data
        for part in sharers:
            part.data = meshes[shape]
        numbers, scale = piece.shapes[shape].copy(), pieces.pose_and_scale(sharers[0])[1]
        numbers[superquadric.BEND] *= scale[2] / scale[0]
        numbers[superquadric.SIZE] /= scale
        shapes.reshape(meshes[shape], numbers)
    for part, pose in zip(parts, piece.poses, strict=True):
        as_placed = pieces.is_as_placed(part)
        pieces.set_pose(part, pose, pieces.pose_and_scale(part)[1])
        if as_placed:
            part[KEY]["pose"] = pose.ravel().tolist()


def add_relative(
    source: bpy.types.Object, name: str, piece: assembly.Assembly, kept: list[bpy.types.Object]
) -> bpy.types.Object:
    """A new piece where `source` stands, with copies of the `kept` parts, which `piece` lists first."""
    root = pieces.add_root(source.users_collection[0], name, piece)
    root.matrix_world = source.matrix_world
    meshes = {data: data.copy() for data in {part.data for part in kept}}
    for part in kept:
        copy = part.copy()
        copy.data, copy.parent = meshes[part.data], root
        root.users_collection[0].objects.link(copy)
    _add_rest(root, piece, len(kept), pieces.parts_of(source))
    return root


def replace_rest(root: bpy.types.Object, piece: assembly.Assembly, kept: list[bpy.types.Object]) -> None:
    """Swaps the parts that are not `kept` for the new ones of `piece`."""
    before = pieces.parts_of(root)
    _add_rest(root, piece, len(kept), before)
    pieces.describe(root, piece)
    objects.remove([part for part in before if part not in kept])


def _add_rest(
    root: bpy.types.Object, piece: assembly.Assembly, kept: int, models: list[bpy.types.Object]
) -> None:
    """New parts take the material that their role has among `models`."""
    finishes = {model.data[KEY]["role"]: model.active_material for model in reversed(models)}
    first_number = 1 + max(model.get(KEY, {}).get("part", 0) for model in models)
    rest = piece.only(list(range(kept, len(piece.poses))))
    for part in pieces.add_parts(
        root.users_collection[0], root, rest, models[0].data[KEY]["resolution"], first_number
    ):
        part.data.materials[0] = finishes.get(part.data[KEY]["role"], part.data.materials[0])
