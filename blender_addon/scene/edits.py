"""Brings the results of edits into the scene, keeping what the artist did by hand."""

import bpy
import numpy as np

from ..shared import assembly, superquadric
from . import objects, outliner, pieces, shapes
from .shapes import KEY


def refit(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    """Gives the root's own parts, in order, the shapes and poses of `piece`."""
    parts = pieces.parts_of(root)
    scales = [pieces.pose_and_scale(part)[1] for part in parts]
    as_placed = list(map(pieces.is_as_placed, parts))
    for shape, numbers in enumerate(piece.shapes.copy()):
        sharers = np.flatnonzero(piece.assignment == shape)
        scale = scales[sharers[0]]
        numbers[superquadric.BEND] *= scale[2] / scale[0]
        numbers[superquadric.SIZE] /= scale
        shapes.reshape(pieces.own_mesh([parts[index] for index in sharers]), numbers)
    for index in sorted(range(len(parts)), key=lambda index: _depth(parts[index])):
        pieces.set_pose(parts[index], piece.poses[index], scales[index])
        if as_placed[index]:
            parts[index][KEY]["pose"] = piece.poses[index].ravel().tolist()


def _depth(item: bpy.types.Object) -> int:
    return 1 + _depth(item.parent) if item.parent else 0


def add_relative(
    source: bpy.types.Object,
    name: str,
    piece: assembly.Assembly,
    kept: list[bpy.types.Object],
    own_look: bool = False,
) -> bpy.types.Object:
    """A new piece where `source` stands, with copies of the `kept` parts, which `piece` lists first.

    Its new parts take the source's materials, unless it has its `own_look`.
    """
    models = pieces.parts_of(source)
    home = outliner.home([source, *models])
    root = pieces.add_root(home, name, piece)
    root.matrix_world = source.matrix_world
    meshes = {data: outliner.local_copy(data) for data in {part.data for part in kept}}
    copies = {part: outliner.local_copy(part) for part in kept}
    for part, copy in copies.items():
        copy.data, copy.parent, copy.parent_type = meshes[part.data], root, "OBJECT"
        copy.matrix_parent_inverse = outliner.parent_space(source, part)
        copy.hide_render &= not source.hide_render  # which Join hides whole
        _retarget(copy, copies | {source: root})
        home.objects.link(copy)
    _add_rest([home], root, piece, len(kept), models, own_look)
    return root


def _retarget(part: bpy.types.Object, copies: dict[bpy.types.Object, bpy.types.Object]) -> None:
    """A copied part is mirrored about, or follows, its own piece rather than the original."""
    for setting in (*part.modifiers, *part.constraints):
        for field in setting.bl_rna.properties:
            if field.type == "POINTER" and (copy := copies.get(getattr(setting, field.identifier))):
                setattr(setting, field.identifier, copy)


def replace_rest(root: bpy.types.Object, piece: assembly.Assembly, kept: list[bpy.types.Object]) -> None:
    """Swaps the parts that are not `kept` for the new ones of `piece`."""
    before = pieces.parts_of(root)
    _add_rest(outliner.homes_in_place_of(before), root, piece, len(kept), before)
    pieces.describe(root, piece)
    objects.remove([part for part in before if part not in kept])


def replace_all(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    """The root stays, with whatever else the artist has parented to it."""
    before = pieces.parts_of(root)
    first, *others = outliner.homes_in_place_of(before)
    for part in pieces.add_parts(first, root, piece, before[0].data[KEY]["resolution"]):
        for home in others:
            home.objects.link(part)
    pieces.describe(root, piece)
    objects.remove(before)


def _add_rest(
    homes: list[bpy.types.Collection],
    root: bpy.types.Object,
    piece: assembly.Assembly,
    kept: int,
    models: list[bpy.types.Object],
    own_look: bool = False,
) -> None:
    """New parts take the material that their role has among `models`."""
    finishes = {model.data[KEY]["role"]: model.active_material for model in reversed(models) if not own_look}
    first_number = 1 + max(model.get(KEY, {}).get("part", 0) for model in models)
    rest = piece.only(list(range(kept, len(piece.poses))))
    for part in pieces.add_parts(homes[0], root, rest, models[0].data[KEY]["resolution"], first_number):
        part.data.materials[0] = finishes.get(part.data[KEY]["role"], part.data.materials[0])
        for home in homes[1:]:
            home.objects.link(part)
