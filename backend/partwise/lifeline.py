"""Ends a helper process when whoever started it is gone, however they went. Needs no other package.

The starter holds the other end of the helper's standard input, and the system closes it for them.
"""

import os
import runpy
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO


def hold(listen: Callable[[BinaryIO], object] = lambda stream: stream.read()) -> None:
    """Gives the input to `listen`, on a thread of its own. The process ends when that does."""
    # On Windows a read that waits on descriptor 0 keeps libraries from loading, so it waits on a copy.
    stream = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        with suppress(EOFError, OSError, ValueError):
            listen(stream)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def private_output() -> BinaryIO:
    """The real standard output. Whatever libraries print from now on goes to standard error."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream


if __name__ == "__main__":  # lifeline.py MODULE ARGUMENT...: as `python -m`, but held
    hold()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
