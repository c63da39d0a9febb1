"""What every operator that waits for the worker has in common."""

from collections.abc import Callable
from typing import Any

import bpy

from ..client import Job
from ..scene import selection
from ..shared import errors

Status = set[Any]


class JobOperator(bpy.types.Operator):
    """From a script it blocks. From a button it polls, so the window stays live and Esc cancels."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender's own convention)

    def submit(self, context: bpy.types.Context) -> Job:
        raise NotImplementedError

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        """Adds the result to the scene, and returns the objects to select."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Status:
        return self.reporting(lambda: self._finish(context, self.submit(context)))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        return self.execute(context) if bpy.app.background else self.reporting(lambda: self._start(context))

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        _redraw_sidebars(context)
        if not self._job.finished():
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return self.reporting(lambda: self._finish(context, self._job))

    def cancel(self, context: bpy.types.Context) -> None:
        self._job.cancelled = True
        context.window_manager.event_timer_remove(self._timer)
        _redraw_sidebars(context)

    def _start(self, context: bpy.types.Context) -> Status:
        self._job = self.submit(context)
        self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _finish(self, context: bpy.types.Context, job: Job) -> Status:
        result = job.result()
        if context.mode != "OBJECT":  # Edit Mode's undo step would not hold the new objects
            bpy.ops.object.mode_set(mode="OBJECT")
        selection.replace(context, self.build(context, result))
        return {"FINISHED"}

    def reporting(self, action: Callable[[], Status]) -> Status:
        try:
            return action()
        except errors.PartwiseError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}


def _redraw_sidebars(context: bpy.types.Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()
