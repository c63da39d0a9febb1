"""benchmark.py runs this in a Blender with a window and the add-on. Its argument is a file for the times.

A pause is the processor time that Blender's own thread takes between two turns of its event loop.
The view looks away from the pieces, so that a virtual screen's slow drawing does not count.
"""

import json
import os
import sys
import traceback
from collections.abc import Generator, Iterator
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any

SETTLING, AIMING = 8.0, 0.5  # seconds from Blender's start to the tab, and from there to the first click


def wait(seconds: float) -> Iterator[None]:
    deadline = perf_counter() + seconds
    while perf_counter() < deadline:
        yield


def press(name: str, **options: Any) -> Generator[None, None, tuple[float, list[float]]]:
    """The seconds until it is done, and the pauses."""
    import bpy

    window, start, turns = bpy.context.window_manager.windows[0], perf_counter(), [thread_time()]
    with bpy.context.temp_override(window=window):
        getattr(bpy.ops.partwise, name)("INVOKE_DEFAULT", True, **options)
    while window.modal_operators:
        yield
        turns.append(thread_time())
    seconds = perf_counter() - start
    yield  # the redraw
    return seconds, [b - a for a, b in zip(turns, [*turns[1:], thread_time()], strict=True)]


def story() -> Iterator[None]:
    import bpy

    view = next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
    view.spaces.active.region_3d.view_location = (-500, 0, 0)
    yield from wait(SETTLING)
    view.spaces.active.show_region_ui = True
    sidebar = next(region for region in view.regions if region.type == "UI")
    while sidebar.active_panel_category == "UNSUPPORTED":
        yield
    sidebar.active_panel_category = "Partwise"
    view.tag_redraw()
    yield from wait(AIMING)
    times = {}
    for name, operator, options in (
        ("first click", "generate", {"category": "TABLE"}),
        ("second click", "generate", {"category": "TABLE", "seed": 1}),
        ("twelve thumbnails", "browse", {"prompt": "oak dining chair with arms"}),
        ("1,000 tables", "generate", {"category": "TABLE", "count": 1000}),
    ):
        seconds, pauses = yield from press(operator, **options)
        times[name] = seconds, sorted(pauses)
    Path(sys.argv[-1]).write_text(json.dumps(times))


def tick(steps: Iterator[None] = story()) -> float:  # noqa: B008 (it is meant to be made once)
    try:
        next(steps)
    except Exception as error:
        if failed := not isinstance(error, StopIteration):
            traceback.print_exc()
        os._exit(failed)
    return 0.01


if __name__ == "__main__":
    import bpy

    bpy.app.timers.register(tick, first_interval=0.1)
