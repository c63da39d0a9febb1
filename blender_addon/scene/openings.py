"""Opens a piece's doors and drawers. Edits still read the piece as closed."""

import bpy
import numpy as np
from mathutils import Matrix

from ..shared import details, errors, finishes, mesh, openings, transforms
from . import materials, objects, outliner, pieces, shapes
from .shapes import KEY


def can_open(item: bpy.types.Object) -> bool:
    return pieces.is_part(item) and item.data[KEY]["role"] in openings.ROLES and bool(pieces.root_of(item))


def amount(part: bpy.types.Object) -> float:
    return part.get(KEY, {}).get("open", 0.0)


def set_amount(slab: bpy.types.Object, share: float) -> None:
    """From 0, closed, to 1. Its handles go with it, and a drawer has a box while it is open."""
    root, share = pieces.root_of(slab), min(max(share, 0.0), 1.0)
    if not root or not can_open(slab):
        raise errors.PartwiseError(f"{slab.name} is neither a door nor the front of a drawer.")
    if not pieces.is_local(root):
        raise errors.PartwiseError(f"{root.name} is linked from another file. Make it local to open it.")
    parts, piece = pieces.parts_of(root), pieces.read(root)
    opening = openings.Opening(piece, parts.index(slab))
    motion, moving = opening.motion(share), [parts[number] for number in opening.parts]
    for part, closed in [(part, pieces.pose_and_scale(part)) for part in moving]:
        pieces.set_pose(part, *closed, motion if share else None)
    if share:
        slab[KEY]["open"] = share
    if opening.is_drawer and share and not objects.fittings(slab):
        _add_box(slab, opening, np.linalg.inv(motion) @ np.array(outliner.matrix_below(root, slab)))


def set_all(root: bpy.types.Object, share: float) -> None:
    for slab in filter(can_open, pieces.parts_of(root)):
        set_amount(slab, share)


def _add_box(slab: bpy.types.Object, opening: openings.Opening, closed: np.ndarray) -> None:
    box = opening.box()
    whole, boards = mesh.join(details.part_meshes(box)), details.surfaces(box)
    middle = transforms.translation(closed[:3, 3])
    data = objects.new_mesh("Drawer", whole.moved(np.linalg.inv(middle)))
    shapes.set_uvs(data, np.vstack([boards[shape].uvs for shape in box.assignment]))
    shapes.shade(data, whole)
    data.materials.append(materials.of(finishes.Finish.of("beech")))
    drawer = objects.add_child(slab, "Drawer", data)
    drawer.matrix_parent_inverse = Matrix(np.linalg.inv(closed) @ middle)
    drawer[objects.FITTING] = {"version": 1}
