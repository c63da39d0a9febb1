"""The headless Blenders that render. Their side of the talk is the add-on's render/painter.py."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import wire
from ..errors import PartwiseError, SetupError

_BACKEND = Path(__file__).resolve().parents[2]
# In the repository, in the add-on's zip, and in the wheel.
_ADDON_PLACES = _BACKEND.parent / "blender_addon", _BACKEND.parent, _BACKEND / "partwise_addon"


class Crash(PartwiseError):
    pass


def blender_command(blender: Path | None) -> list[str]:
    addon = next(place for place in _ADDON_PLACES if (place / "blender_manifest.toml").exists())
    script = [str(addon / "render" / "launch.py"), "--", str(_BACKEND)]
    found = shutil.which(blender or "blender") or (
        not blender and importlib.util.find_spec("bpy") and sys.executable
    )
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


class Painter:
    """It starts at once, and is first waited for when it is first asked."""

    def __init__(self, command: list[str], look: wire.Message) -> None:
        self._look, self._is_ready = look, False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # The backend's libraries must not reach Blender's Python.
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, request: wire.Message) -> wire.Message:
        if not self._is_ready:
            assert self._process.stdout
            next((line for line in self._process.stdout if line.endswith(wire.GREETING)), None)
            try:
                self._exchange(self._look)
            except PartwiseError as error:
                raise SetupError(str(error)) from error
            self._is_ready = True
        return self._exchange(request)

    def _exchange(self, request: wire.Message) -> wire.Message:
        assert self._process.stdin
        assert self._process.stdout
        try:
            wire.send(self._process.stdin, request)
            reply = wire.receive(self._process.stdout)
        except (OSError, EOFError, ValueError) as error:
            self.stop()
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 2000, 0))
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Crash(f"Blender stopped. {last_words}".strip()) from error
        if "error" in reply:
            raise PartwiseError(reply["error"])
        return reply

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """Closing its input lets Blender clear its temporary files."""
        assert self._process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(2)
        self._process.kill()
        self._process.wait()


class Painters:
    """One for each thread that is rendering, kept from item to item."""

    def __init__(self, command: list[str], look: wire.Message) -> None:
        self._command, self._look, self._lock = command, look, threading.Lock()
        self._all: list[Painter] = []
        self._idle: list[Painter] = []
        self._closed = False

    @contextmanager
    def one(self) -> Iterator[Painter]:
        with self._lock:
            if self._closed:
                raise SetupError("The job was stopped.")
            self._all, self._idle = ([p for p in painters if p.alive] for painters in (self._all, self._idle))
            if not self._idle:
                self._idle.append(Painter(self._command, self._look))
                self._all.append(self._idle[0])
            painter = self._idle.pop()
        try:
            yield painter
        finally:
            with self._lock:
                self._idle.append(painter)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for painter in self._all:
            painter.stop()
