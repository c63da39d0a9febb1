"""Starts the worker process and talks to it. Knows nothing of Blender."""

import os
import re
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..shared import errors, helper, wire
from . import environment

PATIENCE_SECONDS = 180.0  # of silence, after which the worker counts as stuck


class Worker(helper.Helper):
    def __init__(self, python: str, log: Path) -> None:
        self.python, self._log_path = python, log
        self._busy = threading.Lock()
        try:
            output = log.open("w+b")
        except OSError:  # a full disk is no reason not to work
            output = open(os.devnull, "w+b")  # noqa: SIM115 (it lives with the process)
        try:
            super().__init__([python, "-m", "partwise.app.worker"], environment.VARIABLES, output)
        except OSError as error:
            raise errors.PartwiseError(
                f"Cannot start {python} ({error.strerror}). See Partwise's preferences."
            ) from error

    def exchange(self, request: wire.Message, job: "Job") -> wire.Message:
        """Sends a request and blocks until its last reply, telling `job` of all that comes before."""
        try:
            with self._busy:
                self.send(request)
                while True:
                    match reply := self.receive():
                        case {"progress": share, "doing": doing}:
                            job.note(share, doing)
                            self.send({"cancel": job.cancelled})
                        case {"item": item}:
                            job.arrived.append(item)
                        case _:
                            return reply
        except helper.Stopped as last_output:
            return {"error": self._why_it_stopped(str(last_output))}

    def _why_it_stopped(self, last_output: str) -> str:
        if not (missing := re.search(r"No module named '(\w+)", last_output)):
            return f"The backend stopped. Try again to restart it; if it stops again, see {self._log_path}"
        if self.python == str(environment.python()):
            return f"The backend lacks {missing[1]}. Install it again in Partwise's preferences."
        return f"{self.python} lacks {missing[1]}. Choose a Python that has Partwise's requirements."


class Job:
    """Work that takes a while. Its thread touches nothing of Blender's, and ends with it."""

    def __init__(
        self, name: str, work: Callable[["Job"], wire.Message], abandon: Callable[[], None] | None = None
    ) -> None:
        self.name, self.cancelled, self._abandon = name, False, abandon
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
        except Exception as error:
            traceback.print_exc()
            self._reply = {"error": f"Partwise failed ({type(error).__name__}: {error})."}
            if self._abandon:  # it may have been left halfway through a message
                self._abandon()

    def note(self, share: float, doing: str) -> None:
        self.share, self.doing, self._heard_at = share, doing, time.monotonic()

    def finished(self, within: float = 0) -> bool:
        self._thread.join(within)
        if self._abandon and self._thread.is_alive() and time.monotonic() - self._heard_at > PATIENCE_SECONDS:
            self._abandon()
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
