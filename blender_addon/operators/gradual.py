"""For a result that is too large to build between two redraws."""

import time
from collections.abc import Generator
from typing import Any

import bpy

from .job import JobOperator, Status

Steps = Generator[float, None, None]  # each gives the share that is done
_SLICE = 0.1  # seconds of building between redraws
_LOOKING = ("TIMER", "MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "WINDOW")


class GradualOperator(JobOperator):
    """While it builds, the user can look around or cancel. An edit would split its undo step."""

    _steps: Steps | None = None

    def steps(self, context: bpy.types.Context, result: Any) -> Steps:
        """If it is closed early, it takes away what it has made."""
        raise NotImplementedError

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        for _ in self.steps(context, result):
            pass

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        status = super().modal(context, event)
        is_held_back = self._steps and status == {"PASS_THROUGH"} and not event.type.startswith(_LOOKING)
        return {"RUNNING_MODAL"} if is_held_back else status

    def receive(self, context: bpy.types.Context) -> Status:
        deadline = time.monotonic() + _SLICE
        self._steps = self._steps or self.steps(context, self.outcome(self._job))
        for share in self._steps:
            if time.monotonic() > deadline:
                self.show(context, "Building", share)
                return {"PASS_THROUGH"}
        return self.concluded(self._job)

    def cancel(self, context: bpy.types.Context) -> None:
        super().cancel(context)
        if self._steps:
            self._steps.close()
