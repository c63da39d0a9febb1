"""A copy of the user's own mesh, cut along its parts."""

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, errors
from . import objects
from .selection import Snapshot


def add(
    collection: bpy.types.Collection,
    name: str,
    sources: list[Snapshot],
    labels: arrays.Indices,
    roles: tuple[str, ...],
    base: arrays.Floats,
) -> bpy.types.Object:
    """`labels` give the part of each of the sources' triangles, or -1. The parent stands at `base`."""
    root = objects.add_empty(collection, name, 0.1)
    root.matrix_world = Matrix(base)
    inward = np.linalg.inv(np.array(root.matrix_world, float))
    starts = np.cumsum([source.triangles for source in sources])
    for source, own in zip(sources, np.split(labels, starts[:-1]), strict=True):
        if len(own):
            whole = source.add_copy(root, name, np.ones(len(own), bool), inward)
            polygons = _polygon_labels(whole.data, own)
            for part in np.unique(polygons):
                _add_only(whole, roles[part] if part >= 0 else "Left Out", polygons == part)
            objects.remove([whole])
    return root


def require_faces(sources: list[Snapshot]) -> None:
    if not any(source.triangles for source in sources):
        raise errors.PartwiseError("Only a mesh can be cut, and what is selected has no faces.")


def _polygon_labels(data: bpy.types.Mesh, labels: arrays.Indices) -> arrays.Indices:
    """Each polygon goes with its largest triangle."""
    polygons = objects.read(data.loop_triangle_polygons, "value", kind=np.int32)[:, 0]
    order, found = objects.read(data.loop_triangles, "area")[:, 0].argsort(), np.full(len(data.polygons), -1)
    found[polygons[order]] = labels[order]
    return found


def _add_only(whole: bpy.types.Object, name: str, polygons: arrays.Mask) -> None:
    data, faces = whole.data.copy(), bmesh.new()
    faces.from_mesh(data)
    unwanted = [face for face, kept in zip(faces.faces, polygons, strict=True) if not kept]
    bmesh.ops.delete(faces, geom=unwanted, context="FACES")
    faces.to_mesh(data)
    data.name = name
    objects.add_child(whole.parent, name, data).matrix_parent_inverse = whole.matrix_parent_inverse
