"""The Partwise tab of the 3D view's sidebar."""

import bpy

from .. import backend_link
from .settings import CompleteOptions, DecomposeOptions, GenerateOptions


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Partwise"

    def options_column(self) -> bpy.types.UILayout:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        return column

    def button(self, context: bpy.types.Context, job: str, icon: str, options: type) -> None:
        """Runs the operator with the panel's settings. While its job runs, shows progress."""
        row = self.layout.row()
        row.scale_y = 1.4
        running = backend_link.running_job()
        if running and running.name == job:
            row.progress(factor=running.share, text=f"{running.doing} (Esc cancels)")
            return
        row.enabled = running is None
        operator = row.operator(f"partwise.{job}", text=job.title(), icon=icon)
        for name in options.__annotations__:
            setattr(operator, name, getattr(context.scene.partwise, name))


class PARTWISE_PT_setup(_Sidebar):
    bl_label = "Set Up"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not backend_link.interpreter()

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.label(text="Choose the backend's Python:", icon="INFO")
        self.layout.prop(backend_link.preferences(), "python", text="")


class PARTWISE_PT_generate(_Sidebar):
    bl_label = "Generate"

    def draw(self, context: bpy.types.Context) -> None:
        column = self.options_column()
        for name in GenerateOptions.__annotations__:
            column.prop(context.scene.partwise, name)
        self.button(context, "generate", "ADD", GenerateOptions)


class PARTWISE_PT_complete(_Sidebar):
    bl_label = "Complete"

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = context.scene.partwise, self.options_column()
        column.prop(settings, "method")
        if settings.method == "SAMPLE":
            column.prop(settings, "variant")
        self.button(context, "complete", "MOD_REMESH", CompleteOptions)


class PARTWISE_PT_decompose(_Sidebar):
    bl_label = "Decompose"

    def draw(self, context: bpy.types.Context) -> None:
        self.options_column().prop(context.scene.partwise, "detail", slider=True)
        self.button(context, "decompose", "MOD_EXPLODE", DecomposeOptions)


PANELS = [PARTWISE_PT_setup, PARTWISE_PT_generate, PARTWISE_PT_complete, PARTWISE_PT_decompose]
