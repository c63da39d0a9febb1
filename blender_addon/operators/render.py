"""Render jobs: from a file, or of the selected pieces."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..backend import link
from ..backend.client import Job
from ..render import job_file
from ..scene import pieces
from ..shared import errors
from ..ui.settings import RenderOptions
from .job import JobOperator, Status, reporting

_NOTHING_SELECTED = "Select the pieces to render, in Object Mode"


def _absolute(path: str) -> Path:
    if path.startswith("//") and not bpy.data.filepath:
        raise errors.PartwiseError("Save the .blend file first, or choose a folder.")
    return Path(bpy.path.abspath(path)).resolve()


def _selected(context: bpy.types.Context) -> list[bpy.types.Object]:
    """Whole pieces, and other objects with what hangs from them."""
    chosen = {
        pieces.root_of(item) or item
        for item in context.selected_objects
        if item.type not in ("LIGHT", "CAMERA")
    }
    return sorted((item for item in chosen if item.parent not in chosen), key=lambda item: item.name)


def _write_job(options: Any, context: bpy.types.Context, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        size = list(options.picture_size)
        job_file.write(
            path,
            _selected(context),
            options.setting,
            options.views,
            size,
            options.render_samples,
            options.ground_truth,
        )
    except OSError as error:
        raise errors.PartwiseError(f"Cannot write {path}: {error.strerror or error}.") from error


class _Rendering(JobOperator):
    bl_options = set()  # noqa: RUF012 (nothing to undo)

    def submit_job(self, job: Path, out: Path, workers: int = 1) -> Job:
        self._out = out
        return link.submit("render", job=str(job), out=str(out), blender=link.blender(), workers=workers)

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        for name, error in result["failures"].items():
            self.report({"ERROR"}, f"{name}: {error}")
        self.report({"INFO"}, f"Rendered {result['rendered']} and kept {result['kept']} in {self._out}")


class PARTWISE_OT_render(_Rendering):
    """Render the pictures that a job file asks for, in Blenders of their own"""

    bl_idname = "partwise.render"
    bl_label = "Render Job"
    job: StringProperty(name="Job", description="A TOML job file", subtype="FILE_PATH")
    out: StringProperty(name="Output", description="The folder for the results", subtype="DIR_PATH")
    workers: IntProperty(
        name="Workers", description="How many Blenders run at once", default=1, min=1, max=64
    )

    def submit(self, context: bpy.types.Context) -> Job:
        if not self.job or not self.out:
            raise errors.PartwiseError("Name a job file and an output folder.")
        job, out = (Path(bpy.path.abspath(path)).resolve() for path in (self.job, self.out))
        return self.submit_job(job, out, self.workers)


class PARTWISE_OT_render_selected(RenderOptions, _Rendering):
    """Render the selected pieces into a new folder within the output folder"""

    bl_idname = "partwise.render_selected"
    bl_label = "Render Selected"
    out: StringProperty(name="Output", description="Where the new folder goes", default="//")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if context.mode == "OBJECT" and _selected(context) else _NOTHING_SELECTED

    def submit(self, context: bpy.types.Context) -> Job:
        folder = job_file.unused(_absolute(self.out or "//") / "render")
        _write_job(self, context, folder / "job.toml")
        return self.submit_job(folder / "job.toml", folder)


class PARTWISE_OT_save_job(RenderOptions, bpy.types.Operator):
    """Save a job file that renders the selected pieces, with a copy of them beside it"""

    bl_idname = "partwise.save_job"
    bl_label = "Save Job"
    filepath: StringProperty(subtype="FILE_PATH", default="job.toml")
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(_NOTHING_SELECTED)
        return context.mode == "OBJECT" and bool(_selected(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """So that the file browser warns of the file that will really be replaced."""
        before, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".toml")
        return before != self.filepath

    def execute(self, context: bpy.types.Context) -> Status:
        self.check(context)
        return reporting(self, lambda: _write_job(self, context, _absolute(self.filepath)))


OPERATORS = [PARTWISE_OT_render, PARTWISE_OT_render_selected, PARTWISE_OT_save_job]
