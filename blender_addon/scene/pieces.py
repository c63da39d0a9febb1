"""An Assembly as objects: one parent, one object for each part, one mesh for each shape."""

import colorsys

import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, assembly, transforms
from . import materials, objects

VERSION = 1  # of the custom properties named "partwise", which are saved in .blend files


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
    for role, shape, pose in zip(piece.roles, piece.assignment, piece.poses, strict=True):
        part = objects.add_child(root, role, meshes[shape])
        # Left to itself, Blender would show a mirror as three negative scales and a half turn.
        mirrored = np.linalg.det(pose) < 0
        part.matrix_basis = Matrix(pose @ transforms.MIRROR if mirrored else pose)
        part.scale = (-1 if mirrored else 1, 1, 1)


def add_part_points(root: bpy.types.Object, points: arrays.Floats, parts: arrays.Indices) -> None:
    """Each part's points have their own colour, and its number in the attribute "part"."""
    hues = [colorsys.hsv_to_rgb(0.618 * part % 1, 0.8, 0.7) for part in range(parts.max() + 1)]
    radius = 0.005 * float(np.linalg.norm(np.ptp(points, axis=0)))
    cloud = objects.add_points(root, points, np.array(hues)[parts], radius)
    objects.set_attribute(cloud.data, "part", parts.astype(np.int32))
