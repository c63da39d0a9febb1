"""What every operator that waits for the worker has in common."""

from collections.abc import Callable
from typing import Any

import bpy

from ..backend import link
from ..backend.client import Job
from ..scene import selection
from ..shared import errors
from ..ui import redraw

Status = set[Any]
LINKED = "This is linked from another file. To change it, use Object > Relations > Make Local"


class JobOperator(bpy.types.Operator):
    """From a script it blocks. From a button it polls, so the window stays live and Esc cancels."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender's own convention)
    needs_backend = True

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        """What the user must do first, if anything."""
        return ""

    def submit(self, context: bpy.types.Context) -> Job:
        raise NotImplementedError

    def outcome(self, job: Job) -> Any:
        return job.result()

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        """Adds the result to the scene, and returns the objects to select."""
        raise NotImplementedError

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        leave_edit_mode(context)
        selection.replace(context, self.build(context, result))

    def fail(self, error: errors.PartwiseError) -> None:
        self.report({"ERROR"}, str(error))

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        missing = cls.needs_backend and not link.is_ready()
        obstacle = link.NOT_INSTALLED if missing else cls.obstacle(context)
        cls.poll_message_set(obstacle)
        return not obstacle

    def execute(self, context: bpy.types.Context) -> Status:
        return self.reporting(lambda: self._conclude(context, self.submit(context)))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        return self.execute(context) if bpy.app.background else self.reporting(lambda: self.start(context))

    def start(self, context: bpy.types.Context) -> Status:
        self._job, self._shown = self.submit(context), ""
        self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if (event.type, event.value) == ("ESC", "PRESS") or self._job.cancelled:
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not self._job.finished() or _user_is_mid_gesture(context):
            self.show(context, self._job.doing, self._job.share)
            return {"PASS_THROUGH"}
        status = self.reporting(lambda: self.receive(context))
        if status != {"PASS_THROUGH"}:
            self._stop_watching(context)
        return status

    def receive(self, context: bpy.types.Context) -> Status:
        """The job has finished. To be called again, pass the event through."""
        return self._conclude(context, self._job)

    def cancel(self, context: bpy.types.Context) -> None:
        if hasattr(self, "_timer"):  # a dialog, too, is cancelled this way
            self._job.cancelled = True
            self._stop_watching(context)

    def show(self, context: bpy.types.Context, doing: str, share: float) -> None:
        self._show(context, f"Partwise: {doing}, {share:.0%}. Esc cancels")

    def _show(self, context: bpy.types.Context, text: str | None) -> None:
        if text != self._shown:
            self._shown = text or ""
            if context.workspace:
                context.workspace.status_text_set(text)
            redraw()

    def _stop_watching(self, context: bpy.types.Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._show(context, None)

    def _conclude(self, context: bpy.types.Context, job: Job) -> Status:
        self.finish(context, self.outcome(job))
        return self.concluded(job)

    def concluded(self, job: Job) -> Status:
        for notice in job.notices:
            self.report({"WARNING"}, notice)
            link.examination = None  # it may be that the device has changed
        return {"FINISHED"}

    def reporting(self, action: Callable[[], Status]) -> Status:
        try:
            return action()
        except errors.PartwiseError as error:
            self.fail(error)
            return {"CANCELLED"}


def reporting(operator: bpy.types.Operator, action: Callable[[], object]) -> Status:
    """For an operator that does its work at once."""
    try:
        action()
    except errors.PartwiseError as error:
        operator.report({"ERROR"}, str(error))
        return {"CANCELLED"}
    return {"FINISHED"}


def leave_edit_mode(context: bpy.types.Context) -> None:
    """Its undo step would not hold new objects."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def _user_is_mid_gesture(context: bpy.types.Context) -> bool:
    """Changing the scene under a drag or a brush stroke would spoil it."""
    gestures = ("TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT")
    return any(operator.bl_idname.startswith(gestures) for operator in context.window.modal_operators)
