from typing import Any

import bpy
import numpy as np

from ..backend import link
from ..backend.client import Job
from ..scene import completions, outliner, selection
from ..shared import capture, errors, results
from ..ui.settings import CompleteOptions
from .job import LINKED, JobOperator, Status

doubted: set[int] = set()  # the objects for which the panel offers Complete Anyway


class PARTWISE_OT_complete(CompleteOptions, JobOperator):
    """Add the whole object over the selected scan (in Edit Mode, over the selected vertices)"""

    bl_idname = "partwise.complete"
    bl_label = "Complete Scan"
    force: bpy.props.BoolProperty(
        name="Complete Anyway",
        description="Even if it does not look like one piece of furniture",
        options={"SKIP_SAVE"},
    )

    at: bpy.props.FloatVectorProperty(
        name="At", description="A point on the piece", subtype="XYZ", unit="LENGTH", options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if selection.has_sources(context) else selection.NOTHING_SELECTED

    def submit(self, context: bpy.types.Context) -> Job:
        box = context.scene.objects.get(self.box)
        if self.box and not box:
            raise errors.PartwiseError(f"There is no object {self.box!r} to be the box.")
        chosen = [source for source in selection.sources(context) if source != box]
        self._name, self._uids = selection.name_of(context, chosen), {source.session_uid for source in chosen}
        self._sources = selection.snapshots(context, chosen, textured=True)
        doubted.clear()
        return link.submit(
            "complete",
            scan=capture.combine([source.scan for source in self._sources]).to_message(),
            method=self.method.lower(),
            samples=self.samples if self.method in ("AUTO", "SAMPLE") else 1,
            up=None if self.up == "AUTO" else self.up.lower(),
            seed=self.variant,
            category="" if self.kind == "ANY" else self.kind.lower(),
            box=box and selection.oriented_box(box),
            force=self.force,
            at=tuple(self.at) if self.properties.is_property_set("at") else None,
        )

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        alternatives, sources, self._sources = results.from_message(result), self._sources, []
        show_colours(context, alternatives[0].observed.colours)
        root = completions.add(outliner.home(), f"{self._name} Completed", alternatives, sources)
        self.report({"INFO"}, alternatives[0].observed.summary)
        # The outline of selected points would hide their colours.
        selection.replace(context, [root], children=False)
        return []

    def fail(self, error: errors.PartwiseError) -> None:
        if isinstance(error, errors.Doubt):
            doubted.update(self._uids)
            error = errors.Doubt(f"{error} Or press Complete Anyway.")
        super().fail(error)


def show_colours(context: bpy.types.Context, colours: np.ndarray | list | None) -> None:
    """Solid shading shows neither the colours of points nor textures."""
    view = context.space_data
    if colours is not None and view and view.type == "VIEW_3D" and view.shading.type == "SOLID":
        view.shading.type = "MATERIAL"


class PARTWISE_OT_keep_alternative(bpy.types.Operator):
    """Keep the completion that is shown, and delete its alternatives"""

    bl_idname = "partwise.keep_alternative"
    bl_label = "Keep This One"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender's own convention)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a completion that has alternatives, in Object Mode")
        root = completions.root_of(context.active_object)
        if root and not all(map(outliner.is_local, [root, *root.children])):
            cls.poll_message_set(LINKED)
            return False
        return context.mode == "OBJECT" and root is not None and root[completions.KEY]["count"] > 1

    def execute(self, context: bpy.types.Context) -> Status:
        root = completions.root_of(context.active_object)
        selection.replace(context, [root], children=False)
        completions.keep_shown(root)
        return {"FINISHED"}


OPERATORS = [PARTWISE_OT_complete, PARTWISE_OT_keep_alternative]
