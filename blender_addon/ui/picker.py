"""The grid of candidates. They are not saved with the file."""

from typing import Any, NamedTuple

import bpy
import bpy.utils.previews
import numpy as np

from ..backend import link
from ..shared import wire
from . import redraw

COUNT = 12
_CELL = 72  # pixels, at the least


class Candidate(NamedTuple):
    name: str
    assembly: wire.Message
    icon: int


class Grid(NamedTuple):
    candidates: list[Candidate]
    wishes: wire.Message  # that they were made for
    narrowings: int  # how often More Like This has been pressed
    notices: tuple[str, ...] = ()  # such as wishes that the pack cannot follow


grid = Grid([], {}, 0)
_previews: list[Any] = []  # at most one collection


def show(names: list[str], made: list[wire.Message], wishes: wire.Message, narrowings: int = 0) -> None:
    global grid
    clear()
    _previews.append(bpy.utils.previews.new())
    candidates: list[Candidate] = []
    for name, each in zip(names, made, strict=True):
        pixels, preview = each["thumbnail"][::-1], _previews[0].new(str(len(candidates)))
        preview.image_size = pixels.shape[1::-1]
        opaque = np.pad(pixels, [(0, 0), (0, 0), (0, 1)], constant_values=255)
        preview.image_pixels.foreach_set(np.ascontiguousarray(opaque).view(np.int32).ravel())
        candidates.append(Candidate(name, each["assembly"], preview.icon_id))
    grid = Grid(candidates, wishes, narrowings, tuple(link.latest_job.notices if link.latest_job else ()))
    redraw()


def clear() -> None:
    global grid
    grid = Grid([], {}, 0)
    if _previews:
        bpy.utils.previews.remove(_previews.pop())


def draw(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    if not grid.candidates:
        return
    header, body = layout.panel("partwise_candidates")
    header.label(text="Candidates")
    if not body:
        return
    width = context.region.width / context.preferences.system.ui_scale - 50
    columns = next((count for count in (6, 4, 3) if width >= count * _CELL), 3)
    cells = body.grid_flow(row_major=True, columns=columns, even_columns=True)
    for number, candidate in enumerate(grid.candidates):
        cell = cells.column(align=True)
        cell.template_icon(candidate.icon, scale=width / columns / 20)
        row = cell.row(align=True)
        row.operator("partwise.place", text="Place").candidate = number
        row.operator("partwise.more_like_this", text="", icon="ZOOM_IN").candidate = number


def refresh_soon() -> None:
    """Once a sentence is entered. An operator may not be run while a property is being set."""
    if not bpy.app.background and not bpy.app.timers.is_registered(_refresh):
        bpy.app.timers.register(_refresh)


def _refresh() -> None:
    window = bpy.context.window_manager.windows[0]
    settings = window.scene.partwise
    if link.is_ready() and not link.running_job() and not settings.wanted.stored().get("refused"):
        with bpy.context.temp_override(window=window):
            bpy.ops.partwise.browse("INVOKE_DEFAULT", seed=settings.seed, **settings.wanted.arguments())
