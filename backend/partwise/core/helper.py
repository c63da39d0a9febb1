"""A helper process, as its parent sees it: the worker, or a Blender that renders. See also child.py."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from . import wire
from .errors import PartwiseError

_LAST_OUTPUT = 2000  # bytes


class Stopped(PartwiseError):
    """The helper is gone."""


def start(command: Sequence[str], variables: Mapping[str, str], **streams: Any) -> subprocess.Popen:
    """Holds its standard input. Our own Python settings would point it at the wrong libraries."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        env=inherited | dict(variables),
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if streams else 0,
        **streams,
    )


def stop(process: subprocess.Popen, patience: float = 0) -> None:
    """Closing its input asks it to end. After `patience` seconds it is killed."""
    assert process.stdin
    if not patience:  # closing would wait for a write that is under way
        process.kill()
    # On Windows a venv's python.exe only launches the real one, which ends when its input does.
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        process.stdin.close()
        process.wait(patience)
    process.kill()
    process.wait()


class Helper:
    """Messages go over its standard streams. What it prints goes to `log`, which it then owns."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str], log: IO[bytes]) -> None:
        self._log, self._has_greeted = log, False
        self._process: Any = start(command, variables, stdout=subprocess.PIPE, stderr=log)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: wire.Message) -> None:
        with self._connected():
            wire.send(self._process.stdin, message)

    def receive(self) -> wire.Message:
        with self._connected():
            return wire.receive(self._process.stdout)

    def stop(self, patience: float = 0) -> None:
        stop(self._process, patience)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Raises Stopped, with the last line that the helper printed, if the streams fail."""
        try:
            if not self._has_greeted:
                self._has_greeted = any(line.endswith(wire.GREETING) for line in self._process.stdout)
            yield
        except (OSError, EOFError, ValueError) as error:
            self.stop()
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LAST_OUTPUT, 0))
            printed = self._log.read(_LAST_OUTPUT).decode(errors="replace")
            raise Stopped(printed.strip().rpartition("\n")[2]) from error
