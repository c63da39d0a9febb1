"""The geometry that objects show: with their modifiers, their instances, and curves as surfaces."""

from collections import defaultdict
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..shared import arrays

_GEOMETRY = ("MESH", "POINTCLOUD")
_OUTLINES = ("WIRE", "BOUNDS")  # how cutters and other helpers are displayed
_MOST_PARTS = 1000  # more instances than this, on a cloud, are only a way to display its points


class Shown(NamedTuple):
    """Valid until the scene is next evaluated."""

    data: Any  # a Mesh or a PointCloud
    matrix: arrays.Floats  # to the world
    materials: list[bpy.types.Material | None]


def by(sources: list[bpy.types.Object], graph: bpy.types.Depsgraph) -> list[Shown]:
    """In the order of `sources`. One that is hidden gives its own geometry."""
    found: dict[bpy.types.Object, list[Shown]] = defaultdict(list)
    reading = set(sources)
    for instance in graph.object_instances:
        item = instance.object
        source = (instance.parent if instance.is_instance else item).original
        if source not in reading:
            continue
        is_helper = item.original != source and is_outline(item.original)
        if item.type in _GEOMETRY and instance.show_self and count_points(item.data) and not is_helper:
            found[source].append(of(item, item.data, instance.matrix_world))
        if len(found[source]) > _MOST_PARTS and _is_cloud(source):
            found[source] = [of(source, source.data, source.matrix_world)]
            reading.remove(source)
            if not reading:
                break
    return [shown for source in sources for shown in found[source] or _own(source, graph)]


def of(item: bpy.types.Object, data: Any, matrix: Any) -> Shown:
    materials = [slot.material and slot.material.original for slot in item.material_slots]
    return Shown(data, np.array(matrix, float), materials)


def is_outline(item: bpy.types.Object) -> bool:
    return item.display_type in _OUTLINES


def count_points(data: Any) -> int:
    return len(data.vertices if isinstance(data, bpy.types.Mesh) else data.points)


def _is_cloud(item: bpy.types.Object) -> bool:
    is_faceless = item.type == "POINTCLOUD" or (item.type == "MESH" and not item.data.polygons)
    return is_faceless and count_points(item.data) > _MOST_PARTS


def _own(source: bpy.types.Object, graph: bpy.types.Depsgraph) -> list[Shown]:
    if source.type not in _GEOMETRY:
        return []
    evaluated = source.evaluated_get(graph)
    item = evaluated if count_points(evaluated.data) else source
    return [of(item, item.data, source.matrix_world)]
