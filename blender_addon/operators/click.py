"""The operators that wait for a click on a piece in a scan."""

import bpy
from mathutils import Vector

from ..scene import pointing, rooms, selection
from ..shared import arrays
from ..ui.settings import CompleteOptions, chosen
from .job import Status


class _Click(bpy.types.Operator):
    bl_options = {"INTERNAL"}  # noqa: RUF012 (the job that it starts makes the undo step)

    def targets(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        raise NotImplementedError

    def start(self, context: bpy.types.Context, at: arrays.Floats) -> None:
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click on the piece. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC") or event.alt:
            return {"PASS_THROUGH"}  # so that the view can be turned
        self.cancel(context)
        if event.type != "LEFTMOUSE" or not self.poll(context):
            return {"CANCELLED"}
        for region in (r for area in context.screen.areas if area.type == "VIEW_3D" for r in area.regions):
            mouse = Vector((event.mouse_x - region.x, event.mouse_y - region.y))
            is_under = (
                region.type == "WINDOW" and 0 <= mouse.x < region.width and 0 <= mouse.y < region.height
            )
            if is_under and (at := pointing.under(context, region, mouse, self.targets(context))) is not None:
                self.start(context, at)
                return {"FINISHED"}
        self.report({"WARNING"}, "The click missed the scan")
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)


class PARTWISE_OT_complete_click(_Click):
    """Complete the piece that you click on in the selected scan"""

    bl_idname = "partwise.complete_click"
    bl_label = "Click on a Piece"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bpy.ops.partwise.complete.poll()

    def targets(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        return selection.sources(context)

    def start(self, context: bpy.types.Context, at: arrays.Floats) -> None:
        bpy.ops.partwise.complete("INVOKE_DEFAULT", True, at=at, **chosen(context, CompleteOptions))


class PARTWISE_OT_room_click(_Click):
    """Click on a piece that was missed, to add it to the room"""

    bl_idname = "partwise.room_click"
    bl_label = "Add Missed Piece"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bpy.ops.partwise.room_add.poll()

    def targets(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        root = rooms.root_of(context.active_object)
        assert root
        scans = [*root[rooms.KEY]["scans"].values(), *rooms.rests(root)]
        return [item for item in scans if item and item.visible_get()] or rooms.rests(root)

    def start(self, context: bpy.types.Context, at: arrays.Floats) -> None:
        bpy.ops.partwise.room_add("INVOKE_DEFAULT", True, at=at)


OPERATORS = [PARTWISE_OT_complete_click, PARTWISE_OT_room_click]
