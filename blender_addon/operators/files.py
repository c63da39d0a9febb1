"""The operators that import and export files."""

import os
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..backend import link
from ..backend.client import Job
from ..scene import layout, outliner, pieces, scans
from ..shared import assembly, capture, errors, options, transforms
from ..ui.settings import AXES
from .complete import show_colours
from .edit import PieceOperator
from .job import JobOperator, Status


class FileOperator(JobOperator):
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
        # The file browser calls this, and would freeze the window, so a second call does the work.
        again = getattr(bpy.ops.partwise, self.bl_idname.rpartition("_OT_")[2])
        again("INVOKE_DEFAULT", True, **self.as_keywords(ignore=("filter_glob",)))
        return {"CANCELLED"}

    def path(self) -> str:
        return os.path.abspath(bpy.path.abspath(self.filepath))


class PARTWISE_OT_import_scan(FileOperator):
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


class PARTWISE_OT_import_assembly(FileOperator):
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


class PARTWISE_OT_export_game(FileOperator, PieceOperator):
    """Write the piece as one mesh with baked textures, levels of detail and a collision hull.
    Sculpting, modifiers and your own materials are left out"""

    bl_idname = "partwise.export_game"
    bl_label = "Export for Games"
    bl_options = set()  # noqa: RUF012 (nothing to undo)
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.glb", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    triangles: IntProperty(name="Triangles", description="At most", default=5000, min=12, max=1_000_000)
    texture: EnumProperty(
        name="Texture",
        description="The side of each baked map",
        items=[(str(2**n), f"{2**n} pixels", "") for n in range(8, 13)],
        default="1024",
    )
    levels: IntProperty(
        name="Levels of Detail",
        description="Each has about half the triangles of the last",
        default=3,
        min=1,
        max=5,
    )

    def check(self, context: bpy.types.Context) -> bool:
        """So that the file browser warns of the file that will really be replaced."""
        before = self.filepath
        if not os.path.basename(before) and (root := pieces.root_of(context.active_object)):
            self.filepath += bpy.path.clean_name(root.name)
        self.filepath = bpy.path.ensure_ext(self.filepath, ".glb")
        return before != self.filepath

    def submit(self, context: bpy.types.Context) -> Job:
        if not self.filepath:
            raise errors.PartwiseError("Name the file to write.")
        self.check(context)
        piece = layout.in_metres(self.take_piece(context)[0])
        options = {"triangles": self.triangles, "texture": int(self.texture), "levels": self.levels}
        return link.submit("export_game", piece=piece.to_json(), path=self.path(), **options)

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        self.report({"INFO"}, f"Wrote {self.path()}")


OPERATORS = [PARTWISE_OT_export_game, PARTWISE_OT_import_scan, PARTWISE_OT_import_assembly]
