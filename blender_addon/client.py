"""Starts the worker process and talks to it. Knows nothing of Blender."""

import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .shared import errors, wire

_BACKEND = Path(__file__).parent / "backend"
PATIENCE_SECONDS = 180.0  # of silence, after which the worker counts as stuck


class Worker:
    def __init__(self, python: str, log: Path) -> None:
        self.python, self._log = python, log
        self._busy = threading.Lock()
        # Blender's own Python settings would point the other interpreter at the wrong libraries.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
        environment |= {"PYTHONPATH": str(_BACKEND), "PYTHONSAFEPATH": "1"}
        try:
            with log.open("wb") as stderr:
                self._process = subprocess.Popen(
                    [python, "-m", "partwise.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    env=environment,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise errors.PartwiseError(
                f"Cannot start {python} ({error.strerror}). Check Backend Python in Partwise's preferences."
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

    def exchange(self, request: wire.Message, job: "Job") -> wire.Message:
        """Sends a request and blocks until its last reply, telling `job` of the progress."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        with self._busy, suppress(OSError, EOFError, ValueError):
            wire.send(requests, request)
            while "progress" in (reply := wire.receive(replies)):
                job.note(reply["progress"], reply["doing"])
                wire.send(requests, {"cancel": job.cancelled})
            return reply
        self.stop()
        return {"error": self._why_it_stopped()}

    def _why_it_stopped(self) -> str:
        if missing := re.search(r"No module named '(\w+)", self._log.read_text("utf-8", "replace")):
            return f"{self.python} lacks {missing[1]}. Choose a Python that has Partwise's requirements."
        return f"The backend stopped. Try again to restart it; if it stops again, see {self._log}"


class Job:
    """One request. Its thread does the waiting, touches nothing of Blender's, and ends with it."""

    def __init__(self, worker: Worker, name: str, arguments: wire.Message) -> None:
        self.name, self.cancelled = name, False
        self._worker = worker
        self._reply: wire.Message = {}
        self.note(0, "Starting")
        self._thread = threading.Thread(target=self._run, args=(name, arguments), daemon=True)
        self._thread.start()

    def _run(self, name: str, arguments: wire.Message) -> None:
        self._reply = self._worker.exchange({"job": name, "arguments": arguments}, self)

    def note(self, share: float, doing: str) -> None:
        self.share, self.doing, self._heard_at = share, doing, time.monotonic()

    def finished(self, within: float = 0) -> bool:
        self._thread.join(within)
        if self._thread.is_alive() and time.monotonic() - self._heard_at > PATIENCE_SECONDS:
            self._worker.stop()
        return not self._thread.is_alive()

    def result(self) -> Any:
        """Waits for it. Raises PartwiseError if the job failed."""
        while not self.finished(within=0.5):
            pass
        if "result" not in self._reply:
            raise errors.PartwiseError(self._reply.get("error", "The job was cancelled."))
        return self._reply["result"]
