"""Runs in a Blender with a window, where buttons do not block. It exits with 0 if all goes well.

The last argument names a story. Each `yield` lets Blender handle its events and redraw.
"""

import os
import sys
import time
import traceback

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

ADDON = "bl_ext.user_default.partwise"


def link():
    return sys.modules[f"{ADDON}.backend.link"]


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(region for region in view().regions if region.type == kind)


def do(operator, *arguments, **options):
    with bpy.context.temp_override(window=window(), area=view(), region=region("WINDOW")):
        return operator(*arguments, **options)


def hover(place):
    window().event_simulate("MOUSEMOVE", "NOTHING", **place)
    yield


def tap(key, place, **modifiers):
    yield from hover(place)
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, **place, **modifiers)
        yield


def hovered_command():
    """Blender tells what the button under the pointer does, but not where a button is."""
    with bpy.context.temp_override(window=window(), area=view(), region=region("UI")):
        for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
            if copy.poll():
                copy()
                return bpy.context.window_manager.clipboard
    return ""


def find_button(command, across=0.5):
    sidebar = region("UI")
    for y in range(sidebar.y + sidebar.height, sidebar.y, -16):
        yield from hover(place := {"x": sidebar.x + round(across * sidebar.width), "y": y})
        if hovered_command().startswith(command):
            return place
    raise AssertionError(f"No button does {command}")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        yield


def press(name, **options):
    assert do(getattr(bpy.ops.partwise, name), "INVOKE_DEFAULT", True, **options) == {"RUNNING_MODAL"}


def until_idle():
    yield from until(lambda: not window().modal_operators)


def pieces():
    return sorted(item.name for item in bpy.data.objects if item.type == "EMPTY")


def next_click_works():
    yield from until_idle()
    before = pieces()
    press("generate", category="TABLE", count=1)
    yield from until_idle()
    assert len(pieces()) == len(before) + 1


def open_sidebar():
    middle = {"x": view().x + view().width // 4, "y": view().y + view().height // 2}
    yield from tap("ESC", middle)  # the splash screen
    yield from tap("N", middle)
    yield from until(lambda: region("UI").active_panel_category != "UNSUPPORTED")
    region("UI").active_panel_category = "Partwise"
    view().tag_redraw()
    return middle


def clicks():
    middle = yield from open_sidebar()
    button = yield from find_button("bpy.ops.partwise.generate(")

    yield from tap("LEFTMOUSE", button)
    yield from until(pieces)
    assert pieces() == ["Chair 0"]

    bpy.context.scene.partwise.count = 1000
    view().tag_redraw()
    yield from tap("LEFTMOUSE", button)
    job = link().running_job()
    yield from until(lambda: job.share > 0)
    yield from hover(button | {"x": button["x"] + 1})
    assert not hovered_command(), "a progress bar is to stand in the button's place"
    assert job.share < 1
    yield from tap("ESC", middle)
    yield from until_idle()
    yield from until(job.finished)
    assert job.cancelled
    assert pieces() == ["Chair 0"]

    press("generate", count=150)  # and this one is cancelled while it is being built
    meshes = len(bpy.data.meshes)
    yield from until(lambda: len(bpy.data.meshes) > meshes)
    window().event_simulate("ESC", "PRESS", **middle)
    yield from until_idle()
    assert (pieces(), len(bpy.data.meshes), len(bpy.data.collections)) == (["Chair 0"], meshes, 1)

    yield from tap("Z", middle, ctrl=True)
    assert pieces() == []
    yield from tap("Z", middle, ctrl=True, shift=True)
    assert pieces() == ["Chair 0"]


def type_in(place, text):
    yield from tap("LEFTMOUSE", place)
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter, **place)  # a field reads only the letter
    yield from tap("RET", place)


def picker():
    middle = yield from open_sidebar()
    grid = sys.modules[f"{ADDON}.ui.picker"]
    yield from type_in((yield from find_button("partwise.wanted.prompt")), "red couch")
    yield from until(lambda: grid.grid.candidates)
    yield from until_idle()
    place = yield from find_button("bpy.ops.partwise.place(candidate=1)", across=0.42)
    for count in (1, 2):
        yield from tap("LEFTMOUSE", place)
        assert len(pieces()) == count
    assert pieces() == ["Sofa 1", "Sofa 1.001"]
    assert bpy.data.objects["Sofa 1.001"].location.x > 1
    yield from tap("LEFTMOUSE", place | {"x": place["x"] + region("UI").width // 7})
    yield from until(lambda: grid.grid.narrowings)
    assert grid.grid.candidates[0].name == "Sofa 1"
    yield from tap("Z", middle, ctrl=True)
    assert pieces() == ["Sofa 1"]


def edits():
    middle = yield from open_sidebar()
    do(bpy.ops.partwise.generate, True, prompt="dining table, 120 x 80 cm")
    yield from type_in((yield from find_button("partwise.changes.prompt")), "40 cm wider")
    yield from tap("LEFTMOUSE", (yield from find_button("bpy.ops.partwise.change(")))
    yield from until_idle()
    bpy.context.view_layer.update()  # which dimensions wait for
    assert max(part.dimensions.length for part in bpy.data.objects["Table 0"].children) > 1.6
    yield from tap("LEFTMOUSE", (yield from find_button("bpy.ops.partwise.dining_set(", across=0.7)))
    yield from until_idle()
    assert len(pieces()) == 5
    yield from tap("Z", middle, ctrl=True)
    assert pieces() == ["Table 0"]


def on_screen(place):
    x, y = location_3d_to_region_2d(region("WINDOW"), view().spaces.active.region_3d, place)
    return {"x": region("WINDOW").x + round(x), "y": region("WINDOW").y + round(y)}


def room():
    """The scan is the dining room of the tests' helpers, whose table has its top at (0.5, 0.1, 0.75)."""
    middle = yield from open_sidebar()
    bpy.context.preferences.view.smooth_view = 0
    do(bpy.ops.object.delete)
    do(bpy.ops.partwise.import_scan, True, filepath=sys.argv[-2])
    do(bpy.ops.view3d.view_axis, type="TOP")
    do(bpy.ops.view3d.view_selected)
    yield from tap("LEFTMOUSE", (yield from find_button("bpy.ops.partwise.complete_click(")))
    yield from tap("LEFTMOUSE", on_screen((0.5, 0.1, 0.75)))
    yield from until_idle()
    assert "table" in bpy.context.view_layer.objects.active["partwise_completion"]["summary"]
    yield from tap("Z", middle, ctrl=True)
    assert pieces() == []

    yield from tap("LEFTMOUSE", (yield from find_button("bpy.ops.partwise.room(")))
    yield from until_idle()
    assert len(pieces()) == 6
    table = next(name for name in pieces() if name.startswith("Table"))
    do(bpy.ops.partwise.room_select, True, name=table)
    do(bpy.ops.partwise.room_drop, True)
    assert table not in pieces()
    press("room_click")
    yield from tap("LEFTMOUSE", on_screen((0.5, 0.1, 0.75)))
    yield from until_idle()
    assert "Table 5" in pieces()
    for _ in range(4):  # adding, dropping, selecting and finding are a step each
        assert pieces()
        yield from tap("Z", middle, ctrl=True)
    assert pieces() == []


def disturbances():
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


steps = globals()[sys.argv[-1]]()


def tick():
    try:
        next(steps)
        return 0.1
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


bpy.app.timers.register(tick, first_interval=1, persistent=True)
