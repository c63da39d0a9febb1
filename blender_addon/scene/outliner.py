"""Where objects stand in a file: their collections, their parents, and whether they show and may change."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from mathutils import Matrix


def is_local(block: bpy.types.ID) -> bool:
    """Neither linked from another file nor an override, so that changes to it are safe and are saved."""
    return not block.library and not block.override_library


def local_copy(block: Any) -> Any:
    copy = block.copy()
    return copy.make_local(clear_liboverride=True) if copy.override_library else copy


def home(beside: list[bpy.types.Object] | None = None) -> bpy.types.Collection:
    """For new objects: a collection that the user sees, if possible one that holds those `beside` them.

    An asset is passed over, unless it is the active collection, as it would gain what is put in it.
    """
    context = bpy.context
    seen = [each for each in _seen(context.view_layer.layer_collection) if is_local(each)]
    held = (each for item in beside or [] for each in item.users_collection if not each.asset_data)
    nearby = next((each for each in held if each in seen), context.collection)
    return nearby if nearby in seen else context.scene.collection


def _seen(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Collection]:
    collection = layer.collection
    if not (layer.hide_viewport or collection.hide_viewport or collection.hide_select):
        yield from [collection] * (not layer.exclude)
        for child in layer.children:
            yield from _seen(child)


def homes_in_place_of(items: list[bpy.types.Object]) -> list[bpy.types.Collection]:
    """For objects that replace these: one that the user sees, and all that hold most of them."""
    counts = Counter(each for item in items for each in item.users_collection if is_local(each))
    usual = [each for each, count in counts.items() if 2 * count > len(items)]
    seen = set(_seen(bpy.context.view_layer.layer_collection))
    return sorted(usual, key=lambda each: each not in seen) if seen & {*usual} else [home(items), *usual]


def set_visible(item: bpy.types.Object, visible: bool) -> None:
    with suppress(RuntimeError):  # it is not in this view layer
        item.hide_set(not visible)
    if not item.library:
        item.hide_render = not visible


def is_hidden(item: bpy.types.Object) -> bool:
    """By `set_visible`, or by the user's H."""
    return item.hide_get() if is_in_layer(item) else item.hide_render


def is_in_layer(item: bpy.types.Object) -> bool:
    return item in bpy.context.view_layer.objects.values()


def matrix_below(ancestor: bpy.types.Object | None, item: bpy.types.Object) -> Matrix:
    """In the ancestor's coordinates. Unlike `matrix_world`, it is never stale in a hidden object."""
    if item == ancestor:
        return Matrix()
    return parent_space(ancestor, item) @ item.matrix_basis


def parent_space(ancestor: bpy.types.Object | None, item: bpy.types.Object) -> Matrix:
    """What the item's own location, rotation and scale start from, in the ancestor's coordinates."""
    if not item.parent:
        return Matrix()
    if item.parent_type == "OBJECT":
        return matrix_below(ancestor, item.parent) @ item.matrix_parent_inverse
    outward = ancestor.matrix_world.inverted_safe() if ancestor else Matrix()
    return outward @ item.matrix_world @ item.matrix_basis.inverted_safe()


def move_up(item: bpy.types.Object, ancestor: bpy.types.Object | None) -> None:
    """Makes it a child of the ancestor, where it stands."""
    space = parent_space(ancestor, item)
    item.parent, item.parent_type = ancestor, "OBJECT"
    if ancestor:
        item.matrix_parent_inverse = space
    else:
        item.matrix_basis = space @ item.matrix_basis
