"""Starts the worker process and talks to it. Knows nothing of Blender."""

import os
import re
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .environment import Python
from .shared import errors, wire

PATIENCE_SECONDS = 180.0  # of silence, after which the worker counts as stuck


class Worker:
    def __init__(self, python: Python, log: Path) -> None:
        self.python, self._log = python, log
        self._busy = threading.Lock()
        try:
            output = log.open("wb")
        except OSError:  # a full disk is no reason not to work
            output = open(os.devnull, "wb")  # noqa: SIM115
        try:
            with output:
                self._process = python.start("partwise.worker", stdout=subprocess.PIPE, stderr=output)
        except OSError as error:
            raise errors.PartwiseError(
                f"Cannot start {python.program} ({error.strerror}). See Partwise's preferences."
            ) from error

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        # On Windows a venv's python.exe only launches the real one, which ends when its input does.
        with suppress(OSError, ValueError):
            assert self._process.stdin
            self._process.stdin.close()

    def exchange(self, request: wire.Message, job: "Job") -> wire.Message:
        """Sends a request and blocks until its last reply, telling `job` of all that comes before."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        with self._busy, suppress(OSError, EOFError, ValueError):
            wire.send(requests, request)
            while True:
                match reply := wire.receive(replies):
                    case {"progress": share, "doing": doing}:
                        job.note(share, doing)
                        wire.send(requests, {"cancel": job.cancelled})
                    case {"item": item}:
                        job.arrived.append(item)
                    case _:
                        return reply
        self.stop()
        return {"error": self._why_it_stopped()}

    def _why_it_stopped(self) -> str:
        said = self._log.read_text("utf-8", "replace") if self._log.is_file() else ""
        if not (missing := re.search(r"No module named '(\w+)", said)):
            return f"The backend stopped. Try again to restart it; if it stops again, see {self._log}"
        if self.python.packages:
            return f"The backend lacks {missing[1]}. Install it again in Partwise's preferences."
        return f"{self.python.program} lacks {missing[1]}. Choose a Python that has Partwise's requirements."


class Job:
    """Work that takes a while. Its thread touches nothing of Blender's, and ends with it."""

    def __init__(
        self, name: str, work: Callable[["Job"], wire.Message], if_stuck: Callable[[], None] | None = None
    ) -> None:
        self.name, self.cancelled, self._if_stuck = name, False, if_stuck
        self._reply: wire.Message = {}
        self.arrived: deque[Any] = deque()
        self.note(0, "Starting")
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[["Job"], wire.Message]) -> None:
        try:
            self._reply = work(self)
        except errors.PartwiseError as error:
            self._reply = {"error": str(error)}

    def note(self, share: float, doing: str) -> None:
        self.share, self.doing, self._heard_at = share, doing, time.monotonic()

    def finished(self, within: float = 0) -> bool:
        self._thread.join(within)
        if (
            self._if_stuck
            and self._thread.is_alive()
            and time.monotonic() - self._heard_at > PATIENCE_SECONDS
        ):
            self._if_stuck()
        return not self._thread.is_alive()

    def result(self) -> Any:
        """Waits for it. Raises PartwiseError if the job failed."""
        while not self.finished(within=0.5):
            pass
        if "result" not in self._reply:
            kind = errors.Doubt if self._reply.get("doubt") else errors.PartwiseError
            raise kind(self._reply.get("error", "The job was cancelled."))
        return self._reply["result"]

    def items(self) -> Iterator[Any]:
        """What it sends ahead, as that arrives. At the end, raises PartwiseError if the job failed."""
        finished = False
        while not finished:
            finished = self.finished(within=0.005)
            while self.arrived:
                yield self.arrived.popleft()
        self.result()

    @property
    def notices(self) -> list[str]:
        return self._reply.get("notices", [])
