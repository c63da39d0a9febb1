"""The backend's private environment: where it lies, and how to run Python in it. Knows nothing of Blender.

It is a plain folder of packages, which any Blender with the same Python version can run. A venv
would be tied to the Blender that made it.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

BACKEND = Path(__file__).parent / "backend"
REQUIREMENTS = BACKEND / "requirements.txt"
STAMP = "partwise-installed.txt"


def home() -> Path:
    """Short, because torch's own paths are long and Windows allows 260 characters."""
    if chosen := os.environ.get("PARTWISE_HOME"):
        return Path(chosen).resolve()
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "Partwise")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "Partwise"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "partwise")


def folder() -> Path:
    return home() / f"py{sys.version_info.major}{sys.version_info.minor}"


def stamp() -> bytes:
    return platform.machine().encode() + b"\n" + REQUIREMENTS.read_bytes()


def is_ready() -> bool:
    path = folder() / STAMP
    return path.is_file() and path.read_bytes() == stamp()


def installed() -> list[Path]:
    """Also those for another Python or an older Partwise."""
    return sorted(path.parent for path in home().glob(f"py3*/{STAMP}"))


def remove() -> None:
    for path in installed():
        discard(path)


def discard(path: Path) -> None:
    """Renamed first, so that an interrupted removal cannot pass for an installation."""
    doomed = path.with_suffix(".old")
    shutil.rmtree(doomed, ignore_errors=True)
    if path.exists():
        shutil.rmtree(path.rename(doomed), ignore_errors=True)


class Python(NamedTuple):
    """An interpreter that finds the backend."""

    program: str
    packages: Path | None = None  # in place of the interpreter's own

    def start(
        self, module: str, *arguments: str, path: tuple[Path, ...] = (), **options: Any
    ) -> subprocess.Popen:
        """The module is to end when its standard input closes: see the backend's lifeline.py."""
        # Blender's own Python settings would point the other interpreter at the wrong libraries.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        search = os.pathsep.join(str(place) for place in (BACKEND, self.packages, *path) if place)
        variables |= {"PYTHONPATH": search, "PYTHONSAFEPATH": "1", "PYTHONUTF8": "1"} | options.pop(
            "variables", {}
        )
        return subprocess.Popen(
            [self.program, *["-S"] * bool(self.packages), "-m", module, *arguments],
            stdin=subprocess.PIPE,
            env=variables,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if "stdout" in options else 0,
            **options,
        )
