"""Partwise in Blender. The models run in another process: see backend/client.py."""

from typing import Any

import bpy

from . import command
from .backend import link
from .operators import (
    click,
    complete,
    decompose,
    edit,
    files,
    generate,
    installation,
    picker,
    redesign,
    render,
    room,
    tidy,
)
from .ui import menus, panels, warm_up
from .ui.picker import clear as clear_picker
from .ui.preferences import PartwisePreferences
from .ui.settings import PartwiseSettings
from .ui.sliders import ShapeSliders, open_slider, span_slider
from .ui.switches import CompletionSwitches
from .ui.wish_menus import ChangeWishes, NewWishes

_OPERATORS = [
    operator
    for module in (
        installation,
        generate,
        picker,
        complete,
        room,
        click,
        decompose,
        edit,
        redesign,
        tidy,
        files,
        render,
    )
    for operator in module.OPERATORS
]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [
        PartwisePreferences,
        NewWishes,
        ChangeWishes,
        PartwiseSettings,
        ShapeSliders,
        CompletionSwitches,
        *_OPERATORS,
        *panels.PANELS,
    ]
)
_commands: list[Any] = []


def register() -> None:
    _register_classes()
    bpy.types.Scene.partwise = bpy.props.PointerProperty(type=PartwiseSettings)
    bpy.types.Mesh.partwise_shape = bpy.props.PointerProperty(type=ShapeSliders)
    bpy.types.Object.partwise_view = bpy.props.PointerProperty(type=CompletionSwitches)
    bpy.types.Object.partwise_open = open_slider()
    bpy.types.Object.partwise_span = span_slider()
    for menu, draw in menus.ENTRIES:
        menu.append(draw)
    _commands.append(bpy.utils.register_cli_command("partwise", command.run))
    warm_up.start()


def unregister() -> None:
    warm_up.stop()
    clear_picker()
    link.restart()
    bpy.utils.unregister_cli_command(_commands.pop())
    for menu, draw in menus.ENTRIES:
        menu.remove(draw)
    del bpy.types.Scene.partwise, bpy.types.Mesh.partwise_shape, bpy.types.Object.partwise_view
    del bpy.types.Object.partwise_open, bpy.types.Object.partwise_span
    _unregister_classes()
