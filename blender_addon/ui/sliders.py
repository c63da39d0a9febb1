"""A part's shape as live sliders: `mesh.partwise_shape`. They store nothing of their own."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty, FloatVectorProperty

from ..scene import edits, openings, pieces, shapes
from ..shared import resizing, superquadric

_FARTHEST_STEP = 5  # as a ratio: a slip of the keyboard must not crush the piece


def _bound_to(numbers: slice | int, factor: float = 1) -> dict[str, Any]:
    def read(sliders: bpy.types.PropertyGroup) -> Any:
        data = sliders.id_data
        shape = shapes.numbers(data) if shapes.KEY in data else np.zeros(superquadric.SHAPE_LENGTH)
        return (factor * shape[numbers]).tolist()

    def write(sliders: bpy.types.PropertyGroup, value: Any) -> None:
        data = sliders.id_data
        shape = shapes.numbers(data)
        shape[numbers] = np.divide(value, factor)
        shapes.reshape(data, shape)
        data[shapes.KEY]["by_hand"] = True

    return {"get": read, "set": write}


class ShapeSliders(bpy.types.PropertyGroup):
    size: FloatVectorProperty(
        name="Size", description="Along the part's own axes", subtype="XYZ_LENGTH", min=1e-4, step=0.2,
        precision=3, **_bound_to(superquadric.SIZE, factor=2),
    )  # fmt: skip
    roundness: FloatVectorProperty(
        name="Roundness", description="Of the ends, and of the cross-section: 1 is round", size=2,
        min=0.03, max=2, soft_max=1, step=1, **_bound_to(superquadric.EXPONENTS),
    )  # fmt: skip
    taper: FloatVectorProperty(
        name="Taper", description="How X and Y widen along the part's Z", size=2, subtype="XYZ",
        min=-0.95, max=0.95, step=1, **_bound_to(superquadric.TAPER),
    )  # fmt: skip
    bend: FloatProperty(
        name="Bend", description="How far the ends move towards the part's X", min=-2, max=2,
        soft_min=-0.6, soft_max=0.6, step=1, **_bound_to(superquadric.BEND),
    )  # fmt: skip


def carries_piece(part: bpy.types.Object) -> bool:
    """Whether it is its piece's one top or seat."""
    if not (pieces.is_part(part) and (root := pieces.root_of(part)) and pieces.is_local(root)):
        return False
    role, roles = part.data[shapes.KEY]["role"], [p.data[shapes.KEY]["role"] for p in pieces.parts_of(root)]
    return role in ("Top", "Seat") and roles.count(role) == 1


def _span(part: bpy.types.Object) -> list[float]:
    if not carries_piece(part):
        return [0, 0]
    root = pieces.root_of(part)
    return np.ptp(pieces.read(root).only([pieces.parts_of(root).index(part)]).bounds(), axis=0)[:2].tolist()


def _set_span(part: bpy.types.Object, size: Any) -> None:
    if carries_piece(part):
        root, now = pieces.root_of(part), np.array(_span(part))
        size = np.clip(size, now / _FARTHEST_STEP, now * _FARTHEST_STEP)
        edits.refit(root, resizing.carried_by(pieces.read(root), pieces.parts_of(root).index(part), size))


def span_slider() -> FloatVectorProperty:
    """`object.partwise_span`: the width and depth of a top or a seat, which the other parts follow."""
    return FloatVectorProperty(
        name="Span", description="Width and depth. The legs and other parts follow", subtype="XYZ_LENGTH",
        size=2, min=1e-3, step=0.5, precision=3, options=set(), get=_span, set=_set_span,
    )  # fmt: skip


def _slabs(item: bpy.types.Object) -> list[bpy.types.Object]:
    return list(filter(openings.can_open, pieces.parts_of(item) if pieces.root_of(item) == item else [item]))


def can_open(item: bpy.types.Object) -> bool:
    return bool(_slabs(item)) and pieces.is_local(pieces.root_of(item))


def _open(item: bpy.types.Object, share: float) -> None:
    for slab in _slabs(item):
        openings.set_amount(slab, share)


def open_slider() -> FloatProperty:
    """`object.partwise_open`: of a door or a drawer's front, or of all those of a piece."""
    return FloatProperty(
        name="Open", description="Swings doors and slides drawers", subtype="FACTOR", min=0, max=1,
        options=set(), get=lambda item: max(map(openings.amount, _slabs(item)), default=0), set=_open,
    )  # fmt: skip
