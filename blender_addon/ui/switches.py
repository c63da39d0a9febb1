"""What a completion or a room shows: `parent.partwise_view`. The switches store nothing of their own."""

import bpy
from bpy.props import BoolProperty, IntProperty

from ..scene import completions, rooms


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
    empty_room: BoolProperty(
        name="Scan Without Furniture",
        description="Show the room's scan with its furniture left out, in place of your own",
        get=lambda self: rooms.is_empty_shown(self.id_data),
        set=lambda self, value: rooms.show_empty(self.id_data, value),
    )
