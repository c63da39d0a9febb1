"""Spares the first click a cold start: the worker starts with Blender, and loads its models with the tab.

Neither registering nor drawing may change anything, so timers do.
"""

from contextlib import suppress

import bpy

from ..backend import link
from ..scene import materials
from ..shared import errors
from . import redraw

_patterns = materials.prepare()
_AFTER_BLENDER = 1.0  # seconds, so as not to slow its own start


def start() -> None:
    if not bpy.app.background:
        bpy.app.timers.register(_start_worker, first_interval=_AFTER_BLENDER, persistent=True)


def _start_worker() -> None:
    with suppress(errors.PartwiseError):  # the first click will say what is wrong
        if link.preferences().start_early and link.is_ready():
            link.start_worker()


def request() -> None:
    if link.examination is None and link.is_ready() and not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, persistent=True)


def stop() -> None:
    for timer in filter(bpy.app.timers.is_registered, (_start_worker, _tick)):
        bpy.app.timers.unregister(timer)


def _tick() -> float | None:
    with suppress(errors.PartwiseError):  # the first click will say what is wrong
        if link.running_job():
            return 0.3
        examination = link.examination or link.examine()
        if next(_patterns, None) or not examination.finished():
            return 0.15
        redraw()
    return None
