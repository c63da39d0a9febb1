from typing import Any

import bpy

from .. import backend_link
from ..client import Job
from ..scene import pieces, selection
from ..shared import assembly
from ..ui.settings import DecomposeOptions
from .job import JobOperator


class PARTWISE_OT_decompose(DecomposeOptions, JobOperator):
    """Add editable parts over the selected meshes or points (in Edit Mode, the selected vertices)"""

    bl_idname = "partwise.decompose"
    bl_label = "Decompose into Parts"

    def submit(self, context: bpy.types.Context) -> Job:
        self._source_name, self._shape = selection.read(context)
        vertices, faces = self._shape
        return backend_link.submit("decompose", vertices=vertices, faces=faces, detail=self.detail)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        piece, name = assembly.Assembly.from_json(result["assembly"]), f"{self._source_name} Parts"
        points, labels = self._shape.vertices, result["labels"]
        return [pieces.add_decomposition(context.collection, name, piece, result["base"], points, labels)]
