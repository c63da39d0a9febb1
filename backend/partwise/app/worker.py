"""The backend process: `python -m partwise.app.worker`, spoken to over its standard streams.

A request is {"job", "arguments", "pack", "device"}. The worker answers with any number of
{"progress", "doing"}, each of which waits for {"cancel": bool}, and then with {"result", "notices"},
{"error", "doubt"} or {"cancelled"}. A job that makes many things sends each ahead, as {"item"}.
The worker exits when its input closes.
"""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty

from ..core import wire
from ..core.errors import Doubt, Notice, PartwiseError
from .startup import load_torch

IDLE_SECONDS = 30.0  # after which a GPU's memory is given back, since Cycles may need it


class _Cancelled(BaseException):
    pass


class Server:
    def __init__(self) -> None:
        self._inbox, self._replies = wire.connect_to_parent()

    def serve(self) -> None:
        load_torch()  # only now, so that a parent's end is noticed meanwhile
        from . import services

        while True:
            try:
                request = self._inbox.get(timeout=IDLE_SECONDS)
            except Empty:
                services.rest()
                continue
            wire.send(self._replies, self._answer(request))

    def _progress(self, share: float, doing: str) -> None:
        wire.send(self._replies, {"progress": share, "doing": doing})
        if self._inbox.get()["cancel"]:
            raise _Cancelled

    def _answer(self, request: wire.Message) -> wire.Message:
        from . import services

        try:
            with warnings.catch_warnings(record=True, action="always", category=Notice) as heard:
                result = services.run(request, self._progress)
                if isinstance(result, Iterator):
                    for item in result:
                        wire.send(self._replies, {"item": item})
                    result = None
        except _Cancelled:
            return {"cancelled": True}
        except PartwiseError as error:
            return {"error": str(error), "doubt": isinstance(error, Doubt)}
        except Exception as error:
            with suppress(OSError):  # the log's disk may be full
                traceback.print_exc()
            return {
                "error": f"The backend failed ({type(error).__name__}: {error}). Its log has the details."
            }
        return {"result": result, "notices": [str(w.message) for w in heard if w.category is Notice]}


if __name__ == "__main__":
    Server().serve()
