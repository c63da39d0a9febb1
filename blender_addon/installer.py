"""Builds the private environment with pip. Knows nothing of Blender."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from . import environment
from .client import Job
from .environment import Python
from .shared import errors, wire

CARRIED_WHEELS = Path(__file__).parent / "offline-wheels"


class Build(NamedTuple):
    label: str
    flavour: str  # among PyTorch's own downloads; empty if PyPI has this one
    download: float  # gigabytes, about
    disk: float


def choose_build(cpu_only: bool) -> Build:
    windows = sys.platform == "win32"
    if sys.platform == "darwin":
        return Build("Apple GPU", "", 0.2, 0.9)
    if has_nvidia_driver() and not cpu_only and not is_offline():
        return Build("NVIDIA GPU", "cu130", 2.1, 3.8) if windows else Build("NVIDIA GPU", "", 2.9, 5.6)
    return Build("CPU", "" if windows else "cpu", 0.3, 1.1)


@cache
def has_nvidia_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/proc/driver/nvidia").exists()


def is_offline() -> bool:
    return CARRIED_WHEELS.is_dir()


def install(build: Build, log: Path, job: Job) -> wire.Message:
    """Everything is made in a folder of its own, which takes its place only once it is seen to work."""
    work = environment.folder().with_suffix(".new")
    try:
        shutil.rmtree(work, ignore_errors=True)
        (work / "tmp").mkdir(parents=True)
        needed, free = build.download + build.disk, shutil.disk_usage(work).free / 1e9
        if free < needed:
            raise errors.PartwiseError(
                f"Installing needs {needed:.1f} GB free in {work.parent}, which has {free:.1f}."
                " Make room and try again."
            )
        _run_pip(build, work, log, job)
        job.note(0.95, "Checking")
        with log.open("ab") as output:
            check = Python(sys.executable, work / "lib").start(
                "partwise.lifeline", "partwise", "doctor", stdout=output, stderr=output
            )
            _follow(check, job, log)
        (work / "lib" / environment.STAMP).write_bytes(environment.stamp())
        environment.discard(environment.folder())
        (work / "lib").rename(environment.folder())
    except OSError as error:
        raise errors.PartwiseError(f"Cannot install in {work.parent}: {error.strerror}.") from error
    finally:
        shutil.rmtree(work, ignore_errors=True)
    return {"result": None, "notices": []}


def _run_pip(build: Build, work: Path, log: Path, job: Job) -> None:
    arguments = ["install", "--target", str(work / "lib"), "--requirement", str(environment.REQUIREMENTS)]
    arguments += ["--only-binary", ":all:", "--no-compile", "--no-input", "--no-user", "--retries", "2"]
    links = os.environ.get("PARTWISE_TORCH_LINKS", f"https://download.pytorch.org/whl/{build.flavour}/torch/")
    if is_offline():
        arguments += ["--no-index", "--find-links", str(CARRIED_WHEELS)]
    elif build.flavour and links:
        arguments += ["--find-links", links]
    variables = {
        "TMPDIR": str(work / "tmp"),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_REQUIRE_VIRTUALENV": "0",
    }
    with log.open("wb") as output:
        pip = Python(sys.executable).start(
            "partwise.lifeline",
            "pip",
            *arguments,
            path=_pip_wheel(),
            variables=variables,
            stdout=output,
            stderr=output,
        )
        _follow(pip, job, log, work, 1e9 * (build.download * (not is_offline()) + build.disk))


def _pip_wheel() -> tuple[Path, ...]:
    """A Linux distribution's Python may have pip only as the wheel that seeds its venvs."""
    if importlib.util.find_spec("pip"):
        return ()
    places = (
        sysconfig.get_config_var("WHEEL_PKG_DIR"),
        Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"),
    )
    wheels = tuple(wheel for place in places if place for wheel in Path(place).glob("pip-*.whl"))
    if not wheels:
        raise errors.PartwiseError(
            "Blender's Python has no pip. Install your system's python3-pip, and try again."
        )
    return wheels[:1]


def _follow(
    process: subprocess.Popen, job: Job, log: Path, growing: Path | None = None, size: float = 0
) -> None:
    """Progress is how far a folder has grown."""
    with process:
        while process.poll() is None and not job.cancelled:
            if growing:
                job.note(max(job.share, 0.9 * min(_bytes_in(growing) / size, 1)), "Installing")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.7)
        process.kill()
    if job.cancelled:
        raise errors.PartwiseError("The installation was cancelled.")
    if process.returncode:
        lines = log.read_text("utf-8", "replace").strip().splitlines() or ["the disk may be full"]
        cause = next((line for line in lines if line.startswith("ERROR")), lines[-1])
        raise errors.PartwiseError(
            f"The installation failed ({cause[:200]}). Check the connection and the disk,"
            f" and try again, or see {log}"
        )


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        with suppress(OSError):  # pip moves its files about
            total += sum(os.stat(os.path.join(parent, name)).st_size for name in names)
    return total
