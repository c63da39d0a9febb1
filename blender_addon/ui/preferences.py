import os

import bpy


class PartwisePreferences(bpy.types.AddonPreferences):
    bl_idname = __package__.rpartition(".")[0]

    python: bpy.props.StringProperty(
        name="Backend Python",
        description="A Python 3.11 or newer with Partwise's requirements, in which the models run",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        if overriding := os.environ.get("PARTWISE_PYTHON"):
            self.layout.label(text=f"PARTWISE_PYTHON is set, so the backend runs in {overriding}")
        else:
            self.layout.prop(self, "python")
            self.layout.label(
                text="`python3 build.py setup` makes one in Partwise's folder, and prints its path."
            )
