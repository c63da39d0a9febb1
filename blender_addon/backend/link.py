"""The one worker that this Blender uses, started when it is first needed and again if it dies."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from ..shared import errors
from . import environment, installer
from .client import Job, Worker

NOT_INSTALLED = "Install the backend first, with the button in the Partwise tab"
_ADDON = __package__.rpartition(".")[0]

worker: Worker | None = None
latest_job: Job | None = None
examination: Job | None = None  # its result is what the preferences show


def preferences() -> Any:
    return bpy.context.preferences.addons[_ADDON].preferences


def chosen_python() -> str:
    """Empty unless the user has named an interpreter of their own."""
    return os.environ.get("PARTWISE_PYTHON") or _absolute(preferences().python)


def pack_folder() -> str:
    """Empty for the bundled pack."""
    return _absolute(preferences().pack)


def _absolute(path: str) -> str:
    return path and bpy.path.abspath(os.path.expanduser(path))


def is_ready() -> bool:
    return bool(chosen_python()) or environment.is_ready()


def python() -> str:
    if not is_ready():
        raise errors.PartwiseError(f"{NOT_INSTALLED}.")
    return chosen_python() or str(environment.python())


def blender() -> str:
    """This Blender's program or, where it is a module, the Python that has it."""
    return bpy.app.binary_path or sys.executable


def log_path() -> Path:
    try:
        return Path(bpy.utils.extension_path_user(_ADDON, create=True), "backend.log")
    except OSError:
        return Path(os.devnull)


def submit(name: str, **arguments: Any) -> Job:
    global latest_job
    _require_idle()
    latest_job = _ask(name, arguments)
    return latest_job


def _require_idle() -> None:
    if running_job():
        raise errors.PartwiseError("Partwise is busy. Wait, or press Esc to cancel.")


def start_worker() -> Worker:
    """Unless it is running. By itself it loads only its libraries, and leaves the GPU alone."""
    global worker
    wanted = python()
    if worker is None or not worker.alive or worker.python != wanted:
        shut_down()
        worker = Worker(wanted, log_path())
    return worker


def _ask(name: str, arguments: dict[str, Any]) -> Job:
    running, device = start_worker(), preferences().device
    request = {
        "job": name,
        "arguments": arguments,
        "pack": pack_folder(),
        "device": "" if device == "AUTO" else device,
    }
    return Job(name, partial(running.exchange, request), running.stop)


def install(cpu_only: bool) -> Job:
    global latest_job
    if not installer.is_offline() and not bpy.app.online_access:
        raise errors.PartwiseError(
            "Installing needs the internet. Turn on Allow Online Access in Preferences > System > Network,"
            " or start Blender with --online-mode."
        )
    _require_idle()
    if latest_job and latest_job.name == "install":  # a cancelled one may still be clearing up
        latest_job.finished(within=30)
    restart()
    latest_job = Job("install", partial(installer.install, installer.choose_build(cpu_only), log_path()))
    return latest_job


def examine() -> Job:
    """Starts the worker and loads the models, so that the first click does not wait for them."""
    global examination
    examination = _ask("examine", {})
    return examination


def running_job() -> Job | None:
    job = latest_job
    return job if job and not job.cancelled and not job.finished() else None


def shut_down() -> None:
    global worker
    if worker:
        worker.stop()
    worker = None


def restart() -> None:
    """The next look at the panel, or the next click, starts a new worker."""
    global examination
    if latest_job:
        latest_job.cancelled = True
    examination = None
    shut_down()
