from typing import Any

import bpy

from .. import backend_link
from ..client import Job
from ..scene import completions, selection
from ..shared import mesh
from ..ui.settings import CompleteOptions
from .job import JobOperator


class PARTWISE_OT_complete(CompleteOptions, JobOperator):
    """Add the whole object over the selected scan (in Edit Mode, over the selected vertices)"""

    bl_idname = "partwise.complete"
    bl_label = "Complete Scan"

    def submit(self, context: bpy.types.Context) -> Job:
        self._scan_name, scan = selection.read(context)
        return backend_link.submit(
            "complete",
            vertices=scan.vertices,
            faces=scan.faces,
            method=self.method.lower(),
            seed=self.variant,
        )

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        (made,) = result
        name, surface = f"{self._scan_name} Completed", mesh.Mesh(*made["mesh"])
        return [completions.add(context.collection, name, made["points"], made["added"], surface)]
