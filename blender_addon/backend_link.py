"""The one worker that this Blender uses, started when it is first needed and again if it dies."""

import os
from pathlib import Path
from typing import Any

import bpy

from .client import Job, Worker
from .shared import errors

NO_PYTHON = "Set Backend Python in Partwise's preferences to a Python that has its requirements."

worker: Worker | None = None
latest_job: Job | None = None


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def interpreter() -> str:
    """Empty if the user has not named one."""
    return os.environ.get("PARTWISE_PYTHON") or os.path.expanduser(preferences().python)


def submit(name: str, **arguments: Any) -> Job:
    global worker, latest_job
    python = interpreter()
    if not python:
        raise errors.PartwiseError(NO_PYTHON)
    if worker is None or not worker.alive or worker.python != python:
        shut_down()
        folder = Path(bpy.utils.extension_path_user(__package__, create=True))
        worker = Worker(python, folder / "backend.log")
    latest_job = Job(worker, name, arguments)
    return latest_job


def running_job() -> Job | None:
    job = latest_job
    return job if job and not job.cancelled and not job.finished() else None


def shut_down() -> None:
    global worker
    if worker:
        worker.stop()
    worker = None
