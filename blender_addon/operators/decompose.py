from typing import Any

import bpy
import numpy as np

from ..backend import link
from ..backend.client import Job
from ..scene import completions, outliner, pieces, selection
from ..shared import assembly
from ..ui.settings import DecomposeOptions
from .job import JobOperator, Status


class _Decomposing(DecomposeOptions, JobOperator):
    def submit_objects(
        self, context: bpy.types.Context, name: str, chosen: list[bpy.types.Object], up: Any
    ) -> Job:
        self._name, self._shape = name, selection.read(context, chosen)
        vertices, faces = self._shape
        return link.submit("decompose", vertices=vertices, faces=faces, detail=self.detail, up=up)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        piece, name = assembly.Assembly.from_json(result["assembly"]), f"{self._name} Parts"
        points, labels = self._shape.vertices, result["labels"]
        return [pieces.add_decomposition(outliner.home(), name, piece, result["base"], points, labels)]


class PARTWISE_OT_decompose(_Decomposing):
    """Add editable parts over the selected meshes or points (in Edit Mode, the selected vertices)"""

    bl_idname = "partwise.decompose"
    bl_label = "Decompose into Parts"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if selection.has_sources(context) else selection.NOTHING_SELECTED

    def submit(self, context: bpy.types.Context) -> Job:
        chosen = selection.sources(context)
        return self.submit_objects(context, selection.name_of(context, chosen), chosen, "z")


class PARTWISE_OT_make_parts(_Decomposing):
    """Turn the completion that is shown into editable parts, and hide it"""

    bl_idname = "partwise.make_parts"
    bl_label = "Make Editable Parts"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        root = completions.root_of(context.active_object)
        return (
            ""
            if root and _surfaces(root) and context.mode == "OBJECT"
            else "Select a completion in Object Mode"
        )

    def execute(self, context: bpy.types.Context) -> Status:
        return {"FINISHED"} if self._add_own_parts(context) else super().execute(context)

    def start(self, context: bpy.types.Context) -> Status:
        return {"FINISHED"} if self._add_own_parts(context) else super().start(context)

    def _add_own_parts(self, context: bpy.types.Context) -> bool:
        """Those that its mesh was built of. For another Detail, or in an older file, they are fitted anew."""
        root = completions.root_of(context.active_object)
        assert root
        is_default = self.detail == self.properties.bl_rna.properties["detail"].default
        if made := is_default and completions.add_parts(outliner.home(), root):
            completions.show(root, "", False)
            selection.replace(context, [made])
        return bool(made)

    def submit(self, context: bpy.types.Context) -> Job:
        root = completions.root_of(context.active_object)
        assert root
        self._uid, up = root.session_uid, np.array(root.matrix_world)[:3, :3] @ root[completions.KEY]["up"]
        return self.submit_objects(context, root.name, _surfaces(root), up)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        for root in (item for item in bpy.data.objects if item.session_uid == self._uid):
            completions.show(root, "", False)
        return super().build(context, result)


def _surfaces(root: bpy.types.Object) -> list[bpy.types.Object]:
    return completions.members(root, "surface", completions.shown(root))


OPERATORS = [PARTWISE_OT_decompose, PARTWISE_OT_make_parts]
