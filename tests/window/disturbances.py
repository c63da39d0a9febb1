"""Runs in a Blender with a window, where buttons do not block. It exits with 0 if all goes well."""

import os
import sys
import time
import traceback

import bpy

ADDON = "bl_ext.user_default.partwise"


def link():
    return sys.modules[f"{ADDON}.backend.link"]


def do(operator, *arguments, **options):
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        return operator(*arguments, **options)


def press(name, **options):
    assert do(getattr(bpy.ops.partwise, name), "INVOKE_DEFAULT", True, **options) == {"RUNNING_MODAL"}


def until_idle():
    deadline = time.monotonic() + 120
    while bpy.context.window_manager.windows[0].modal_operators:
        assert time.monotonic() < deadline
        yield


def pieces():
    return sorted(item.name for item in bpy.data.objects if item.type == "EMPTY")


def next_click_works():
    yield from until_idle()
    before = pieces()
    press("generate", category="TABLE", count=1)
    yield from until_idle()
    assert len(pieces()) == len(before) + 1


def story():
    yield from next_click_works()

    before = pieces()
    press("generate", count=1000)
    yield
    link().worker.stop()
    yield from until_idle()
    assert pieces() == before
    yield from next_click_works()

    press("vary", copies=30)
    do(bpy.ops.ed.undo)  # takes away the piece that is being varied
    yield from until_idle()
    assert pieces() == before
    yield from next_click_works()

    press("complete", samples=3)
    do(bpy.ops.object.delete)
    yield from until_idle()
    assert sum("Completed" in name for name in pieces()) == 1
    yield from next_click_works()

    press("generate", count=1000)
    yield
    bpy.ops.wm.read_homefile(use_empty=True)
    yield
    yield from until_idle()
    assert not bpy.data.objects
    yield from next_click_works()

    before = pieces()
    press("generate", count=1000)
    yield
    do(bpy.ops.preferences.addon_disable, module=ADDON)
    yield
    do(bpy.ops.preferences.addon_enable, module=ADDON)
    yield
    assert pieces() == before
    yield from next_click_works()


def tick(steps=story()):  # noqa: B008
    try:
        next(steps)
        return 0.1
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


bpy.app.timers.register(tick, first_interval=1, persistent=True)
