"""A plain studio: a floor, soft light, and a camera."""

import math
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..scene import materials, objects
from ..shared import arrays, mesh, transforms, viewpoints

BOUNCES = 3
_GPU_KINDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")
_QUICK_SAMPLES = 4


class Studio:
    """Furnishes an empty scene."""

    def __init__(self, scene: bpy.types.Scene, strength: float = 1) -> None:
        scene.world, background = new_world()
        background.inputs["Color"].default_value = (0.62, 0.63, 0.66, 1)
        self.sky = background.inputs["Strength"]
        self.sky.default_value = strength
        self.sun = bpy.data.objects.new("Key", bpy.data.lights.new("Key", "SUN"))
        self.sun.data.energy, self.sun.data.angle = 1.9 * strength, math.radians(22)
        square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
        floor = objects.new_mesh("Floor", mesh.Mesh(square, np.array([[0, 1, 2], [0, 2, 3]])))
        self.floor = bpy.data.objects.new("Floor", floor)
        for item in (self.sun, self.floor):
            scene.collection.objects.link(item)
        scene.cycles.max_bounces, scene.cycles.denoising_prefilter = BOUNCES, "FAST"
        scene.view_settings.view_transform = "Standard"

    def follow(self, camera: bpy.types.Object, foot: arrays.Floats) -> None:
        """Puts the floor under the subject, and lights it from the camera's left."""
        pose = np.array(camera.matrix_world)
        self.sun.rotation_euler = (math.radians(42), 0, math.atan2(pose[1, 0], pose[0, 0]) - math.radians(50))
        self.floor.location, self.floor.scale = foot, (40 * np.linalg.norm(pose[:3, 3] - foot),) * 3


def new_world() -> tuple[bpy.types.World, bpy.types.Node]:
    world = bpy.data.worlds.new("Partwise Studio")
    return world, materials.node_of(world, "BACKGROUND")


def add_camera(scene: bpy.types.Scene, lens: float) -> None:
    optics = bpy.data.cameras.new("Camera")
    optics.lens, optics.sensor_width, optics.sensor_fit = lens, viewpoints.SENSOR, "HORIZONTAL"
    scene.camera = bpy.data.objects.new("Camera", optics)
    scene.collection.objects.link(scene.camera)


def aim(camera: bpy.types.Object, pose: arrays.Floats, subject: arrays.Floats) -> None:
    camera.matrix_world = Matrix(pose)
    distance = np.linalg.norm(pose[:3, 3] - subject)
    camera.data.clip_start, camera.data.clip_end = distance / 100, distance * 1000


def set_samples(scene: bpy.types.Scene, samples: int, denoise: bool) -> None:
    """Some Linux distributions build Blender without the denoiser. More samples then stand in for it."""
    import _cycles

    scene.cycles.use_denoising = denoise and _cycles.with_openimagedenoise
    scene.cycles.samples = samples if scene.cycles.use_denoising == denoise else 4 * samples


def set_quick(scene: bpy.types.Scene) -> None:
    """The studio's light is so even that the denoiser makes nearly the same picture of a few samples."""
    if scene.cycles.use_denoising:
        scene.cycles.samples, scene.cycles.denoising_quality = _QUICK_SAMPLES, "FAST"


def use_a_gpu(scene: bpy.types.Scene) -> None:
    """If Cycles finds one. This changes the preferences, so it is only for a Blender of our own."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    scene.cycles.device = "CPU"
    for kind in _GPU_KINDS:
        with suppress(TypeError):  # not on this platform
            preferences.compute_device_type = kind
            devices = preferences.get_devices_for_type(kind)
            if any(device.type == kind for device in devices):
                for device in devices:
                    device.use = device.type == kind
                scene.cycles.device, scene.cycles.denoising_use_gpu = "GPU", True
                return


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
    foot = np.array([*corners.mean(axis=0)[:2], corners[:, 2].min()])
    stage = bpy.data.scenes.new("Partwise Studio")
    studio = Studio(stage)
    add_camera(stage, lens)
    aim(stage.camera, viewpoints.fit_view(corners, size[1] / size[0], azimuth, elevation, lens, 0.06), foot)
    studio.follow(stage.camera, foot)
    for item in subjects:
        stage.collection.objects.link(item)
    render_still(stage, path, size, 12)
    props = [stage.camera, studio.sun, studio.floor]
    bpy.data.batch_remove([stage, stage.world, *props, *(item.data for item in props)])


def render_still(scene: bpy.types.Scene, path: Path, size: tuple[int, int], samples: int) -> None:
    scene.render.engine = "CYCLES"
    set_samples(scene, samples, denoise=True)
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    scene.render.image_settings.quality = 84
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True, scene=scene.name)
