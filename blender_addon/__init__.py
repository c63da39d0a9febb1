"""Partwise in Blender. The models run in another process: see client.py."""

import bpy

from . import backend_link
from .operators import edit, tidy
from .operators.complete import PARTWISE_OT_complete
from .operators.decompose import PARTWISE_OT_decompose
from .operators.generate import PARTWISE_OT_generate
from .ui import panels
from .ui.preferences import PartwisePreferences
from .ui.settings import PartwiseSettings
from .ui.sliders import ShapeSliders

_JOBS = [PARTWISE_OT_generate, PARTWISE_OT_complete, PARTWISE_OT_decompose]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [
        PartwisePreferences,
        PartwiseSettings,
        ShapeSliders,
        *_JOBS,
        *edit.OPERATORS,
        *tidy.OPERATORS,
        *panels.PANELS,
    ]
)


def register() -> None:
    _register_classes()
    bpy.types.Scene.partwise = bpy.props.PointerProperty(type=PartwiseSettings)
    bpy.types.Mesh.partwise_shape = bpy.props.PointerProperty(type=ShapeSliders)


def unregister() -> None:
    backend_link.shut_down()
    del bpy.types.Scene.partwise, bpy.types.Mesh.partwise_shape
    _unregister_classes()
