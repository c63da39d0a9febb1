"""The operators that start from a file: a scan, or an assembly."""

import os
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty, FloatProperty, StringProperty

from ..backend import link
from ..backend.client import Job
from ..scene import layout, outliner, pieces, scans
from ..shared import assembly, capture, options, transforms
from ..ui.settings import AXES
from .complete import show_colours
from .job import JobOperator, Status


class ImportOperator(JobOperator):
    bl_options = {"UNDO"}  # noqa: RUF012 (Blender's own convention)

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
        again = getattr(bpy.ops.partwise, self.bl_idname.rpartition("_OT_")[2])
        again("INVOKE_DEFAULT", True, **self.as_keywords(ignore=("filter_glob",)))
        return {"CANCELLED"}

    def path(self) -> str:
        return os.path.abspath(bpy.path.abspath(self.filepath))


class PARTWISE_OT_import_scan(ImportOperator):
    """Add a mesh or a point cloud from a scanner's file, with its colours and its full precision"""

    bl_idname = "partwise.import_scan"
    bl_label = "Import Scan"
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffix in options.SCAN_SUFFIXES), options={"HIDDEN"}
    )
    up: EnumProperty(
        name="Up",
        description="The file's axis that is turned to Z",
        items=[
            ("AUTO", "As the Format Says", "Y for glTF and SPZ, what a USD file states, and otherwise Z"),
            *AXES,
        ],
    )
    scale: FloatProperty(
        name="Scale", description="0.001 for a file in millimetres", default=1, min=1e-6, precision=4
    )

    def submit(self, context: bpy.types.Context) -> Job:
        return link.submit("import_scan", path=self.path())

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        scan, path = capture.Capture.from_message(result), Path(self.filepath)
        if self.up != "AUTO":
            as_read = transforms.upright(result["own_up"])
            scan = scan.moved(transforms.upright(self.up.lower()) @ as_read.T)
        show_colours(context, scan.textures or scan.colours)
        scaled = scan.moved(transforms.scaling(self.scale * layout.metre(context.scene)))
        return [scans.add(outliner.home(), path.stem, scaled)]


class PARTWISE_OT_import_assembly(ImportOperator):
    """Add an editable piece from the JSON that Partwise writes, in the place that the file gives it"""

    bl_idname = "partwise.import_assembly"
    bl_label = "Import Assembly"
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def submit(self, context: bpy.types.Context) -> Job:
        return link.submit("import_assembly", path=self.path())

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        piece, metre = assembly.Assembly.from_json(result), layout.metre(context.scene)
        low, high = piece.bounds()
        foot = np.array([*(low + high)[:2] / 2, low[2]])
        if np.linalg.norm(foot) < np.linalg.norm(high - low) / 10:  # as Generate leaves it
            foot[:] = 0
        root = pieces.add_root(home := outliner.home(), Path(self.filepath).stem, piece)
        pieces.add_parts(home, root, piece.moved(transforms.translation(-foot)))
        root.location, root.scale = metre * foot, (metre,) * 3
        return [root]


OPERATORS = [PARTWISE_OT_import_scan, PARTWISE_OT_import_assembly]
