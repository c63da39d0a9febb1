"""A helper process's own side: it ends when its parent is gone, however that went.

The parent holds the other end of the helper's standard input, and the system closes it for them.
As a script, `child.py PROGRAM ARGUMENT...` runs any other program in that way. Needs no other package.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO


def exit_with_parent(listen: Callable[[BinaryIO], object]) -> None:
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


def _supervise(command: list[str]) -> int:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def listen(stream: BinaryIO) -> None:
        stream.read()
        process.kill()
        process.wait()

    exit_with_parent(listen)
    while True:
        with suppress(KeyboardInterrupt):  # the program has had it too
            return process.wait()


if __name__ == "__main__":
    raise SystemExit(_supervise(sys.argv[1:]))
