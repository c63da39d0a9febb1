"""The backend's private environment: where it lies, and how to run Python in it. Knows nothing of Blender.

It has a Python of its own, so every Blender on the machine shares it, and it outlives them.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from ..shared import errors, helper

BUNDLED = Path(__file__).parents[1] / "bundled"
VARIABLES = {"PYTHONPATH": str(BUNDLED), "PYTHONSAFEPATH": "1", "PYTHONUTF8": "1"}
# Only a folder with this file is ours. Once the installation is whole, it holds the lock file's hash.
MARK = "partwise-installed.txt"
_SECONDS_TO_STOP = 10


def home() -> Path:
    """Short, because torch's own paths are long and Windows allows 260 characters."""
    if chosen := os.environ.get("PARTWISE_HOME"):
        return Path(chosen).resolve()
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "Partwise")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "Partwise"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "partwise")


@cache
def python_version() -> str:
    return (BUNDLED / ".python-version").read_text("utf-8").strip()


def folder() -> Path:
    return home() / f"py{python_version().replace('.', '')}"


def python(venv: str = "env") -> Path:
    return folder() / venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


@cache
def stamp() -> bytes:
    return hashlib.sha256((BUNDLED / "uv.lock").read_bytes()).hexdigest().encode()


def is_ready() -> bool:
    mark = folder() / MARK
    return mark.is_file() and mark.read_bytes() == stamp() and python().exists()


def installed() -> list[Path]:
    """Also those of an older Partwise, and unfinished ones."""
    return sorted(path.parent for path in home().glob(f"py3*/{MARK}"))


def is_outdated() -> bool:
    """Whether all that there is was finished by another version of Partwise."""
    return not is_ready() and any((path / MARK).stat().st_size for path in installed())


def claim() -> Path:
    """Makes the folder, unless somebody else has."""
    folder().mkdir(parents=True, exist_ok=True)
    if folder() not in installed() and any(folder().iterdir()):
        raise errors.PartwiseError(
            f"{folder()} holds files that Partwise did not make. Move them, or set PARTWISE_HOME elsewhere."
        )
    (folder() / MARK).touch()
    return folder()


def remove(installation: Path) -> None:
    """An interrupted removal is still ours, and does not pass for an installation."""
    mark = installation / MARK
    mark.write_bytes(b"")
    for path in set(installation.iterdir()) - {mark}:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    mark.unlink()
    if not installation.is_symlink():
        installation.rmdir()


@contextmanager
def supervised(
    command: Sequence[str | Path], variables: Mapping[str, str], **streams: Any
) -> Iterator[subprocess.Popen]:
    """Runs a program that ends with the block, or with Blender if that is killed."""
    supervisor = [sys.executable, "-I", BUNDLED / "partwise" / "core" / "child.py"]
    process = helper.start(list(map(str, (*supervisor, *command))), variables, **streams)
    try:
        yield process
    finally:
        helper.stop(process, _SECONDS_TO_STOP)
