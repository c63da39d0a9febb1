"""The headless Blenders that render. Their side of the talk is the add-on's render/server.py."""

import importlib.util
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core import wire
from ..core.errors import PartwiseError, SetupError
from ..core.helper import Helper, Stopped

_BACKEND = Path(__file__).resolve().parents[2]
# In the repository, in the add-on's zip, and in the wheel.
_ADDON_PLACES = _BACKEND.parent / "blender_addon", _BACKEND.parent, _BACKEND / "partwise_addon"
_SECONDS_TO_TIDY = 2  # in which a Blender clears its temporary files


def blender_command(blender: Path | None) -> list[str]:
    addon = next(place for place in _ADDON_PLACES if (place / "blender_manifest.toml").exists())
    script = [str(addon / "render" / "launch.py"), "--", str(_BACKEND)]
    found = shutil.which(blender or "blender") or (not blender and _python_with_bpy())
    if not found:
        raise SetupError(
            f"There is no program {blender}." if blender else "No Blender was found. Name one with --blender."
        )
    if Path(found).name.lower().startswith("python"):
        return [found, "-P", *script]
    return [
        found,
        "--background",
        "--factory-startup",
        "--disable-autoexec",
        "--python-exit-code",
        "1",
        "--python",
        *script,
    ]


def _python_with_bpy() -> str | None:
    """This one, or that of the environment which build.py makes beside this one's."""
    beside = Path(f"{sys.prefix}-blender", "Scripts" if os.name == "nt" else "bin")
    return sys.executable if importlib.util.find_spec("bpy") else shutil.which("python", path=beside)


class Blender(Helper):
    """It starts at once, and is first waited for when it is first asked."""

    def __init__(self, command: list[str], look: wire.Message) -> None:
        super().__init__(command, {}, tempfile.TemporaryFile())  # noqa: SIM115 (it lives with the process)
        self._look, self._is_ready = look, False

    def ask(self, request: wire.Message) -> wire.Message:
        if not self._is_ready:
            try:
                self._exchange(self._look)
            except PartwiseError as error:
                raise SetupError(str(error)) from error
            self._is_ready = True
        return self._exchange(request)

    def _exchange(self, request: wire.Message) -> wire.Message:
        try:
            self.send(request)
            reply = self.receive()
        except Stopped as error:
            raise Stopped(f"Blender stopped. {error}".strip()) from error
        if "error" in reply:
            raise PartwiseError(reply["error"])
        return reply


class BlenderPool:
    """One for each thread that is rendering, kept from item to item."""

    def __init__(self, command: list[str], look: wire.Message) -> None:
        self._command, self._look, self._lock = command, look, threading.Lock()
        self._all: list[Blender] = []
        self._idle: list[Blender] = []
        self._closed = False

    @contextmanager
    def one(self) -> Iterator[Blender]:
        with self._lock:
            if self._closed:
                raise SetupError("The job was stopped.")
            self._all, self._idle = ([p for p in blenders if p.alive] for blenders in (self._all, self._idle))
            if not self._idle:
                self._idle.append(Blender(self._command, self._look))
                self._all.append(self._idle[0])
            blender = self._idle.pop()
        try:
            yield blender
        finally:
            with self._lock:
                self._idle.append(blender)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for blender in self._all:
            blender.stop(_SECONDS_TO_TIDY)
