"""A headless Blender in the service of `partwise render`.

It is sent the job's look, and then for each item its subject and, one by one, its views.
"""

import re
import shutil
import traceback
from functools import partial
from pathlib import Path
from time import perf_counter

import bpy
import numpy as np
from mathutils import Matrix

from ..scene import layout, objects
from ..shared import arrays, errors, transforms, wire
from . import studio, subjects
from .own_files import OwnFiles

ANCHOR = "Partwise"  # the object of a stage at which pieces stand
_DAYLIGHT = 2.5  # how much brighter the sky is, seen from a room
_ROOM_BOUNCES = 3  # more than in the studio, or corners go dark
_PASSES = ("use_pass_z", "use_pass_normal", "use_pass_object_index")


class Renderer:
    def __init__(self, look: wire.Message) -> None:
        self._look, self._settings = look, look["render"]
        self._scene = scene = _open_stage(self._settings["stage"])
        self._studio = None if self._settings["stage"] else studio.Studio(scene, look["light"]["strength"])
        self._metre, anchor = layout.metre(scene), scene.objects.get(ANCHOR)
        location, turn, _ = (anchor.matrix_world if anchor else Matrix()).decompose()
        self._placing = np.array(Matrix.LocRotScale(location, turn, None), float)
        self._before: list[bpy.types.Object] = []
        self._after: list[bpy.types.Object] = []
        self.files = OwnFiles()
        self._root: bpy.types.Object | None = None
        if look["camera"]["kind"] != "stage":
            studio.add_camera(scene, look["camera"]["lens"])
        elif not scene.camera or scene.camera.data.type != "PERSP":
            raise errors.PartwiseError("camera.kind: the stage has no active perspective camera.")
        if (name := look["material"]["from_stage"]) and name not in bpy.data.materials:
            raise errors.PartwiseError(f"material.from_stage: the stage has no material {name!r}.")
        if look["light"]["hdri"]:
            self._light_with(look["light"]["hdri"], look["light"]["strength"])
        self._configure()

    def _light_with(self, path: str, strength: float) -> None:
        image = bpy.data.images.load(path)
        if not image.size[0]:
            raise errors.PartwiseError(f"light.hdri: Blender cannot read {path}.")
        self._scene.world, background = studio.new_world()
        tree = self._scene.world.node_tree
        sky = tree.nodes.new("ShaderNodeTexEnvironment")
        sky.image, background.inputs["Strength"].default_value = image, strength
        tree.links.new(sky.outputs["Color"], background.inputs["Color"])

    def _configure(self) -> None:
        scene, render = self._scene, self._scene.render
        render.resolution_x, render.resolution_y = self._settings["size"]
        render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
        render.use_border = render.use_sequencer = render.use_multiview = False
        render.film_transparent, render.use_persistent_data = self._settings["transparent"], True
        if self._look["threads"]:
            render.threads_mode, render.threads = "FIXED", self._look["threads"]
        for stamp in (name for name in dir(render) if name.startswith("use_stamp")):
            setattr(render, stamp, False)  # dates and timings would make equal pictures differ
        scene.eevee.taa_render_samples = self._settings["samples"]
        studio.use_a_gpu(scene)
        for layer in scene.view_layers:
            layer.use = layer == bpy.context.view_layer
        for item in bpy.data.objects:
            item.pass_index = 0

    def show(self, subject: wire.Message) -> wire.Message:
        """Returns the names of each piece's parts. The passes number all parts from 1, in that order."""
        if self._root:
            subjects.remove(self._root)
        self._root = root = objects.add_empty(self._scene.collection, "Subject", 1)
        root.matrix_world = Matrix(self._placing @ transforms.scaling(self._metre))
        self._before, shown = subjects.build(root, subject, self._look["material"]["finish"], self.files)
        self._after = [part for parts in shown for part in parts]
        for number, item in enumerate(self._after, 1):
            item.pass_index = number
            if name := self._look["material"]["from_stage"]:
                item.active_material = bpy.data.materials[name]
        if self._studio:
            self._set_up_studio(indoors="shell" in subject)
        return {"parts": [[re.sub(r"\.\d+$", "", part.name) for part in parts] for parts in shown]}

    def _set_up_studio(self, indoors: bool) -> None:
        assert self._studio
        bare = self._settings["transparent"] and self._settings["engine"] != "cycles"
        self._studio.floor.is_shadow_catcher = self._settings["transparent"]
        self._studio.floor.hide_render = indoors or bare
        self._studio.sun.hide_render = indoors or bool(self._look["light"]["hdri"])
        self._studio.sky.default_value = self._look["light"]["strength"] * (_DAYLIGHT if indoors else 1)
        self._scene.cycles.max_bounces = studio.BOUNCES + _ROOM_BOUNCES * indoors
        self._scene.view_settings.view_transform = "Khronos PBR Neutral" if indoors else "Standard"

    def shoot(
        self, view: arrays.Floats | None, lens: float, shift: float, colour: bool, passes: bool
    ) -> wire.Message:
        camera, foot, self._seconds = self._scene.camera, self._placing[:3, 3], 0.0
        if view is not None:
            camera.data.lens, camera.data.shift_y = lens, shift
            studio.aim(
                camera, self._placing @ transforms.affine(view[:3, :3], self._metre * view[:3, 3]), foot
            )
        bpy.context.view_layer.update()
        if self._studio:
            self._studio.follow(camera, foot)
        pictures = {}
        for name, shown in (("before", self._before), ("colour", self._after)):
            for item in self._before + self._after:
                item.hide_render = item not in shown
            if colour and shown:
                pictures[name] = self._picture()
        layers = self._layers() if passes else None
        pose = np.array(camera.matrix_world.normalized(), float)
        own = np.linalg.inv(self._placing) @ pose
        width, height = self._settings["size"]
        projection = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=width, y=height)
        return {
            "pictures": pictures, "passes": layers, "seconds": self._seconds, "metre": self._metre,
            "turn": pose[:3, :3], "pose": transforms.affine(own[:3, :3], own[:3, 3] / self._metre),
            "projection": np.array(projection, float),
        }  # fmt: skip

    def _picture(self) -> np.ndarray:
        scene, engine = self._scene, self._settings["engine"]
        eevee = "BLENDER_EEVEE" if bpy.app.version >= (5,) else "BLENDER_EEVEE_NEXT"
        scene.render.engine = {"cycles": "CYCLES", "eevee": eevee, "workbench": "BLENDER_WORKBENCH"}[engine]
        studio.set_samples(scene, self._settings["samples"], self._settings["denoise"])
        if self._look["quick"]:
            studio.set_quick(scene)
        image = _set_format(scene, "PNG", "IMAGE")
        image.color_mode, image.color_depth = "RGBA" if scene.render.film_transparent else "RGB", "8"
        return self._render("picture.png")

    def _layers(self) -> np.ndarray:
        """Cycles sends its first sample through the pixel's centre, so one sample mixes no edges."""
        scene, layer = self._scene, bpy.context.view_layer
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
        for name in _PASSES:
            setattr(layer, name, True)
        layer.name = "Layer"
        image = _set_format(scene, "OPEN_EXR_MULTILAYER", "MULTI_LAYER_IMAGE")
        image.color_depth, image.exr_codec = "32", "NONE"
        # Blur moves the sample, compositing would replace it, and a shadow catcher would hide it.
        switches = [
            (scene.camera.data.dof, "use_dof"),
            (scene.render, "use_motion_blur"),
            (scene.render, "use_compositing"),
        ]
        switches += [(self._studio.floor, "is_shadow_catcher")] if self._studio else []
        were = [getattr(*switch) for switch in switches]
        for switch in switches:
            setattr(*switch, False)
        try:
            return self._render("layers.exr")
        finally:
            for switch, was in zip(switches, were, strict=True):
                setattr(*switch, was)

    def _render(self, name: str) -> np.ndarray:
        start, path = perf_counter(), Path(bpy.app.tempdir, name)
        bpy.ops.render.render()
        self._seconds += perf_counter() - start
        next(image for image in bpy.data.images if image.type == "RENDER_RESULT").save_render(str(path))
        return np.fromfile(path, np.uint8)


def _open_stage(path: str | None) -> bpy.types.Scene:
    if not path:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        return bpy.context.scene
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise errors.PartwiseError(f"render.stage: {str(error).strip()}") from error
    for tree in filter(
        None, [getattr(bpy.context.scene, name, None) for name in ("node_tree", "compositing_node_group")]
    ):
        for node in tree.nodes:
            node.mute |= node.type == "OUTPUT_FILE"  # it would write over the user's own renders
    return bpy.context.scene


def _set_format(scene: bpy.types.Scene, name: str, media: str) -> bpy.types.ImageFormatSettings:
    image = scene.render.image_settings
    if bpy.app.version >= (5,):
        image.media_type = media
    image.file_format = name
    return image


def serve() -> None:
    requests, replies = wire.connect_to_parent(partial(shutil.rmtree, bpy.app.tempdir, ignore_errors=True))
    renderer = None
    while True:
        request, reply = requests.get(), {}
        try:
            if renderer is None:
                renderer = Renderer(request)
            elif "links" in request:
                reply = {"links": bpy.utils.blend_paths(absolute=True)}
            elif "subject" in request:
                reply = renderer.show(request["subject"])
            elif "file" in request:
                reply = renderer.files.describe(request["file"], request["name"])
            else:
                reply = renderer.shoot(**request)
        except Exception as error:
            traceback.print_exc()
            reply = {"error": str(error).strip() or type(error).__name__}
        wire.send(replies, reply)
