"""Installing, checking and removing the backend."""

from typing import Any

import bpy

from ..backend import environment, installer, link
from ..backend.client import Job
from ..shared import errors
from .job import JobOperator, Status


class PARTWISE_OT_install(JobOperator):
    """Download Python, PyTorch and the other libraries that the models need, into a folder of their own"""

    bl_idname = "partwise.install"
    bl_label = "Install Backend"
    bl_options = set()  # noqa: RUF012 (nothing to undo)
    needs_backend = False
    cpu_only: bpy.props.BoolProperty(
        name="CPU Only", description="Take the small build, even if there is a GPU"
    )

    def submit(self, context: bpy.types.Context) -> Job:
        return link.install(self.cpu_only)

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        self.report({"INFO"}, "Partwise is ready")


class PARTWISE_OT_uninstall(bpy.types.Operator):
    """Delete the libraries that Install Backend downloaded. Your files and objects are not touched"""

    bl_idname = "partwise.uninstall"
    bl_label = "Remove Backend"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("The backend is not installed")
        return bool(environment.installed())

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        return context.window_manager.invoke_confirm(self, event)

    def execute(self, context: bpy.types.Context) -> Status:
        link.restart()
        try:
            installer.uninstall()
        except errors.PartwiseError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except OSError as error:
            self.report(
                {"ERROR"}, f"Cannot remove it ({error.strerror}). Close any other Blender that uses it."
            )
            return {"CANCELLED"}
        return {"FINISHED"}


class PARTWISE_OT_free_memory(bpy.types.Operator):
    """Stop the backend, which frees all its GPU memory. The next click starts it again"""

    bl_idname = "partwise.free_memory"
    bl_label = "Free GPU Memory"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        busy = link.running_job() is not None
        cls.poll_message_set("The backend is busy" if busy else "The backend is not running")
        return link.worker is not None and not busy

    def execute(self, context: bpy.types.Context) -> Status:
        link.shut_down()
        return {"FINISHED"}


class PARTWISE_OT_open_log(bpy.types.Operator):
    """Open what the backend, or its installation, printed last"""

    bl_idname = "partwise.open_log"
    bl_label = "Open Log"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("There is no log yet")
        return link.log_path().is_file()

    def execute(self, context: bpy.types.Context) -> Status:
        return bpy.ops.wm.path_open(filepath=str(link.log_path()))


OPERATORS = [PARTWISE_OT_install, PARTWISE_OT_uninstall, PARTWISE_OT_free_memory, PARTWISE_OT_open_log]
