"""Starts the worker when a panel is first drawn. Drawing may not change anything, so a timer does."""

from contextlib import suppress

import bpy

from ..backend import link
from ..scene import materials
from ..shared import errors
from . import redraw

_patterns = materials.prepare()


def request() -> None:
    if link.examination is None and link.is_ready() and not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, persistent=True)


def stop() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def _tick() -> float | None:
    with suppress(errors.PartwiseError):  # the first click will say what is wrong
        if link.running_job():
            return 0.3
        examination = link.examination or link.examine()
        if next(_patterns, None) or not examination.finished():
            return 0.15
        redraw()
    return None
