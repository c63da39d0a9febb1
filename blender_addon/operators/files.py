"""The operators that start from a file: a scan, or a render job."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from .. import backend_link
from ..client import Job
from ..scene import layout, scans
from ..shared import capture, errors, options, transforms
from ..ui.settings import AXES
from .complete import show_colours
from .job import JobOperator, Status


class PARTWISE_OT_import_scan(JobOperator):
    """Add a mesh or a point cloud from a scanner's file, with its colours and its full precision"""

    bl_idname = "partwise.import_scan"
    bl_label = "Import Scan"
    bl_options = {"UNDO"}  # noqa: RUF012 (Blender's own convention)
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffix in options.SCAN_SUFFIXES), options={"HIDDEN"}
    )
    up: EnumProperty(
        name="Up",
        description="The file's axis that is turned to Z",
        items=[("AUTO", "Z, or Y for GLB", ""), *AXES],
    )
    scale: FloatProperty(
        name="Scale", description="0.001 for a file in millimetres", default=1, min=1e-6, precision=4
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if self.filepath:
            return super().invoke(context, event)
        self._browsing = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> Status:
        if not getattr(self, "_browsing", False):
            return super().execute(context)
        # The file browser calls this, and would freeze the window, so a second call does the reading.
        bpy.ops.partwise.import_scan("INVOKE_DEFAULT", True, **self.as_keywords(ignore=("filter_glob",)))
        return {"CANCELLED"}

    def submit(self, context: bpy.types.Context) -> Job:
        return backend_link.submit("import_scan", path=str(Path(bpy.path.abspath(self.filepath)).resolve()))

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        scan, path = capture.Capture.from_message(result), Path(self.filepath)
        if self.up != "AUTO":
            as_read = transforms.upright("y" if path.suffix.lower() == ".glb" else "z")
            scan = scan.moved(transforms.upright(self.up.lower()) @ as_read.T)
        show_colours(context, scan.textures or scan.colours)
        scaled = scan.moved(transforms.scaling(self.scale * layout.metre(context.scene)))
        return [scans.add(context.collection, path.stem, scaled)]


class PARTWISE_OT_render(JobOperator):
    """Render the pictures that a job file asks for, in Blenders of their own"""

    bl_idname = "partwise.render"
    bl_label = "Render Job"
    bl_options = set()  # noqa: RUF012 (nothing to undo)
    job: StringProperty(name="Job", description="A TOML job file", subtype="FILE_PATH")
    out: StringProperty(name="Output", description="The folder for the results", subtype="DIR_PATH")
    workers: IntProperty(
        name="Workers", description="How many Blenders run at once", default=1, min=1, max=64
    )

    def submit(self, context: bpy.types.Context) -> Job:
        if not self.job or not self.out:
            raise errors.PartwiseError("Name a job file and an output folder.")
        job, out = (str(Path(bpy.path.abspath(path)).resolve()) for path in (self.job, self.out))
        return backend_link.submit(
            "render", job=job, out=out, blender=backend_link.blender(), workers=self.workers
        )

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        for name, error in result["failures"].items():
            self.report({"ERROR"}, f"{name}: {error}")
        self.report({"INFO"}, f"Rendered {result['rendered']} and kept {result['kept']}")


OPERATORS = [PARTWISE_OT_import_scan, PARTWISE_OT_render]
