import os

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..backend import builds, environment, installer, link
from ..shared import errors
from . import warm_up

_DEVICES = [
    ("AUTO", "Automatic", "A GPU if one works, and else the CPU"),
    ("CUDA", "NVIDIA GPU", "CUDA"),
    ("MPS", "Apple GPU", "Metal Performance Shaders"),
    ("CPU", "CPU", "Leaves the GPU to Blender"),
]


def _changed(preferences: bpy.types.AddonPreferences, context: bpy.types.Context) -> None:
    link.restart()


class PartwisePreferences(bpy.types.AddonPreferences):
    bl_idname = __package__.rpartition(".")[0]

    device: EnumProperty(name="Device", description="Where the models run", items=_DEVICES, update=_changed)
    pack: StringProperty(
        name="Model Pack",
        description="A folder of trained models to use in place of the bundled ones",
        subtype="DIR_PATH",
        update=_changed,
    )
    python: StringProperty(
        name="Other Python",
        description="A Python with Partwise's requirements, in place of the installed backend",
        subtype="FILE_PATH",
        update=_changed,
    )
    start_early: BoolProperty(
        name="Start with Blender",
        description="The first click is then answered at once. The waiting backend takes about 250 MB",
        default=True,
    )
    cpu_only: BoolProperty(
        name="CPU Only", description="Take the small build, which is quick enough for most work"
    )

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        if link.is_ready():
            warm_up.request()
            _draw_facts(layout.box().column(align=True))
        else:
            draw_installation(layout.box(), context)
        column = layout.column()
        column.use_property_split = True
        column.prop(self, "device")
        column.prop(self, "start_early")
        column.prop(self, "pack", placeholder="Bundled")
        if os.environ.get("PARTWISE_PYTHON"):
            column.label(text="PARTWISE_PYTHON chooses the backend's Python", icon="INFO")
        else:
            column.prop(self, "python", placeholder="None")
        row = layout.row()
        for name in ("free_memory", "open_log", "uninstall"):
            row.operator(f"partwise.{name}")


def _draw_facts(column: bpy.types.UILayout) -> None:
    examination = link.examination
    if not examination or not examination.finished():
        column.label(text="The backend has not answered yet", icon="TIME")
        return
    try:
        facts = examination.result()
    except errors.PartwiseError as error:
        for sentence in str(error).split(". "):
            column.label(text=sentence, icon="ERROR")
        return
    for name, fact in facts.items():
        row = column.split(factor=0.2)
        row.label(text=name)
        row.label(text=fact)
    for notice in examination.notices:
        column.label(text=notice, icon="ERROR")


def draw_installation(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    preferences, job = link.preferences(), link.running_job()
    build, column = installer.choose_build(preferences.cpu_only), layout.column(align=True)
    if obstacle := builds.this_machine().obstacle():
        for sentence in obstacle.split(". "):
            column.label(text=sentence, icon="ERROR")
        return
    outdated = environment.is_outdated() and not job
    column.label(
        text="The backend needs rebuilding." if outdated else "The models need PyTorch.", icon="INFO"
    )
    column.label(
        text="Nothing to download" if installer.is_offline() else f"About {build.download:g} GB to download"
    )
    column.label(text=f"{build.disk:g} GB on disk, for the {build.label}")
    if obstacle := builds.this_machine().gpu_obstacle():
        column.label(text=obstacle)
    elif builds.this_machine().gpus:
        layout.prop(preferences, "cpu_only")
    if not installer.is_offline() and not bpy.app.online_access:
        layout.prop(context.preferences.system, "use_online_access")
    row = layout.row()
    row.scale_y = 1.4
    if job:
        row.progress(factor=job.share, text=f"{job.doing} (Esc cancels)")
    else:
        text = "Rebuild Backend" if outdated else "Install Backend"
        row.operator("partwise.install", text=text, icon="IMPORT").cpu_only = preferences.cpu_only
