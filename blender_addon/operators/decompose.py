from typing import Any

import bpy
import numpy as np

from ..backend import link
from ..backend.client import Job
from ..scene import completions, cuts, outliner, pieces, selection
from ..shared import assembly, capture
from ..ui.settings import CutOptions, DecomposeOptions
from .job import JobOperator, Status


class _Decomposing(DecomposeOptions, JobOperator):
    def submit_objects(
        self,
        context: bpy.types.Context,
        name: str,
        chosen: list[bpy.types.Object],
        up: Any,
        cut: bool = False,
    ) -> Job:
        self._name, self._sources = name, selection.snapshots(context, chosen)
        if cut:
            cuts.require_faces(self._sources)
        scan = capture.combine([source.scan for source in self._sources])
        self._points = scan.mesh.vertices
        return link.submit("decompose", scan=scan.to_message(), detail=self.detail, up=up, cut=cut)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        piece, name = assembly.Assembly.from_json(result["assembly"]), f"{self._name} Parts"
        home, base, sources, self._sources = outliner.home(), result["base"], self._sources, []
        if result["faces"] is not None:
            return [cuts.add(home, name, sources, result["faces"], piece.roles, base)]
        return [pieces.add_decomposition(home, name, piece, base, self._points, result["labels"])]


class PARTWISE_OT_decompose(CutOptions, _Decomposing):
    """Add editable parts over the selected meshes or points (in Edit Mode, the selected vertices)"""

    bl_idname = "partwise.decompose"
    bl_label = "Decompose into Parts"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if selection.has_sources(context) else selection.NOTHING_SELECTED

    def submit(self, context: bpy.types.Context) -> Job:
        chosen = selection.sources(context)
        return self.submit_objects(context, selection.name_of(context, chosen), chosen, "z", self.cut)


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
