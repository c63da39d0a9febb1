"""What a completion shows: `parent.partwise_view`. The switches store nothing of their own."""

import bpy
from bpy.props import BoolProperty, IntProperty

from ..scene import completions


def _switch(kind: str, description: str) -> BoolProperty:
    return BoolProperty(
        name=kind.title(),
        description=description,
        get=lambda self: completions.is_showing(self.id_data, kind),
        set=lambda self, value: completions.show(self.id_data, kind, value),
    )


class CompletionSwitches(bpy.types.PropertyGroup):
    alternative: IntProperty(
        name="Alternative",
        description="Which completion is shown. The first is the best",
        min=1,
        get=lambda self: completions.shown(self.id_data) if completions.KEY in self.id_data else 1,
        set=lambda self, value: completions.flip_to(self.id_data, value),
    )
    points: _switch("points", "The scanned points and the added ones")
    surface: _switch("surface", "The closed mesh of the whole object")
    scanned: _switch("scanned", "The object's own faces, with their UVs and materials")
    added: _switch("added", "The surface that the scan lacks")
    left_out: _switch("left out", "The floor, walls, clutter and strays")
