"""A plain studio: a floor, soft light, and a camera that frames whatever is in the scene."""

import math
from collections.abc import Iterable
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Vector

from ..scene import objects
from ..shared import arrays, mesh, transforms

_SENSOR = 36.0  # millimetres


def photograph(
    items: Iterable[bpy.types.Object],
    path: Path,
    size: tuple[int, int],
    azimuth: float = 25,
    elevation: float = 20,
    lens: float = 70,
) -> None:
    """Renders the meshes among `items` with Cycles, in a scene of its own that is then removed."""
    bpy.context.view_layer.update()
    subjects = [item for item in items if item.type == "MESH" and not item.hide_render]
    corners = np.vstack([transforms.apply(np.array(o.matrix_world), np.array(o.bound_box)) for o in subjects])
    stage = bpy.data.scenes.new("Partwise Studio")
    stage.world = _world()
    stage.camera = _camera(corners, size[1] / size[0], azimuth, elevation, lens)
    props = [stage.camera, _floor(corners), _sun(azimuth)]
    for item in subjects + props:
        stage.collection.objects.link(item)
    stage.render.engine, stage.cycles.samples = "CYCLES", 12
    stage.cycles.max_bounces, stage.cycles.denoising_prefilter = 3, "FAST"
    stage.view_settings.view_transform = "Standard"
    stage.render.resolution_x, stage.render.resolution_y = size
    stage.render.image_settings.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    stage.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True, scene=stage.name)
    bpy.data.batch_remove([stage, stage.world, *props, *(item.data for item in props)])


def _world() -> bpy.types.World:
    world = bpy.data.worlds.new("Partwise Studio")
    world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (0.62, 0.63, 0.66, 1)
    return world


def _sun(azimuth: float) -> bpy.types.Object:
    light = bpy.data.lights.new("Key", "SUN")
    light.energy, light.angle = 1.9, math.radians(22)
    sun = bpy.data.objects.new("Key", light)
    sun.rotation_euler = (math.radians(42), 0, math.radians(azimuth - 50))
    return sun


def _floor(corners: arrays.Floats) -> bpy.types.Object:
    reach = 200 * np.ptp(corners, axis=0).max()
    square = reach * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    data = objects.new_mesh("Floor", mesh.Mesh(square, np.array([[0, 1, 2], [0, 2, 3]])))
    floor = bpy.data.objects.new("Floor", data)
    floor.location = (*corners.mean(axis=0)[:2], corners[:, 2].min())
    return floor


def _camera(
    corners: arrays.Floats, aspect: float, azimuth: float, elevation: float, lens: float
) -> bpy.types.Object:
    turn = Euler((math.radians(90 - elevation), 0, math.radians(azimuth)))
    axes = np.array(turn.to_matrix())
    seen = corners @ axes
    slopes = 0.94 * _SENSOR / 2 / lens * np.array([1, aspect])
    # Each side of the view's pyramid is pushed in until it touches a corner.
    high = (seen[:, :2] + slopes * seen[:, 2:]).max(axis=0)
    low = (seen[:, :2] - slopes * seen[:, 2:]).min(axis=0)
    depth = ((high - low) / 2 / slopes).max()
    optics = bpy.data.cameras.new("Camera")
    optics.lens, optics.sensor_width, optics.sensor_fit = lens, _SENSOR, "HORIZONTAL"
    distance = depth - seen[:, 2].mean()
    optics.clip_start, optics.clip_end = distance / 100, distance * 100
    camera = bpy.data.objects.new("Camera", optics)
    camera.location, camera.rotation_euler = Vector(axes @ (*(high + low) / 2, depth)), turn
    return camera
