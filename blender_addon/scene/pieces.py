"""An Assembly as objects: one parent, one object for each part, one mesh for each shape."""

import colorsys
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, assembly, transforms
from . import materials, objects

VERSION = 1  # of the custom properties named "partwise", which are saved in .blend files
_NO_PART = (0.3, 0.3, 0.3)


def add_root(collection: bpy.types.Collection, name: str, piece: assembly.Assembly) -> bpy.types.Object:
    root = objects.add_empty(collection, name, 0.15)
    root["partwise"] = {"version": VERSION, "category": piece.category}
    if piece.latent:
        root["partwise"]["latent"] = {"pack": piece.latent.pack, "code": piece.latent.code.tolist()}
    return root


def add_parts(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    meshes = []
    rows = zip(piece.shape_names(), piece.shape_roles(), piece.shapes, piece.shape_meshes(), strict=True)
    for name, role, shape, surface in rows:
        data = objects.new_mesh(name, surface)
        data.normals_split_custom_set_from_vertices(surface.normals().tolist())
        data.materials.append(materials.for_part(role, 2 * shape[:3].min(), piece.roles))
        data["partwise"] = {"version": VERSION, "role": role, "shape": shape.tolist()}
        meshes.append(data)
    for number, (shape, pose) in enumerate(zip(piece.assignment, piece.poses, strict=True)):
        part = objects.add_child(root, piece.roles[number], meshes[shape])
        part["partwise"] = {"version": VERSION, "part": number}
        # Left to itself, Blender would show a mirror as three negative scales and a half turn.
        mirrored = np.linalg.det(pose) < 0
        part.matrix_basis = Matrix(pose @ transforms.MIRROR if mirrored else pose)
        part.scale = (-1 if mirrored else 1, 1, 1)


def add_part_points(root: bpy.types.Object, points: arrays.Floats, parts: arrays.Indices) -> bpy.types.Object:
    """Each part's points have their own colour, and its number in the attribute "part"."""
    hues = [colorsys.hsv_to_rgb(0.618 * part % 1, 0.8, 0.7) for part in range(parts.max() + 1)]
    radius = 0.005 * float(np.linalg.norm(np.ptp(points[parts >= 0], axis=0)))
    cloud = objects.add_points(root, points, np.array([*hues, _NO_PART])[parts], radius)
    objects.set_attribute(cloud.data, "part", parts.astype(np.int32))
    return cloud


def add_decomposition(
    collection: bpy.types.Collection,
    name: str,
    piece: assembly.Assembly,
    base: arrays.Floats,
    points: arrays.Floats,
    labels: arrays.Indices,
) -> bpy.types.Object:
    """Takes world coordinates. The labels go on a hidden copy of the points, not on the user's."""
    root = add_root(collection, name, piece)
    root.matrix_world = Matrix(base)
    root.empty_display_size = 0.3 * piece.shapes[:, :3].max()
    to_root = np.linalg.inv(np.array(root.matrix_world, float))
    add_parts(root, replace(piece, poses=to_root @ piece.poses))
    cloud = add_part_points(root, transforms.apply(to_root, points), labels)
    cloud.name, cloud.hide_render = "Labelled Points", True
    cloud.hide_set(True)
    return root
