"""The messages between Blender and the worker.

A message is a 4-byte little-endian length, that many bytes of JSON, and then the raw bytes of
its arrays, in the order in which the JSON mentions them as {"$array": dtype, "shape": [...]}.
"""

import json
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO, Any

import numpy as np

from . import child

Message = dict[str, Any]

GREETING = b"Partwise is listening\n"  # a helper may print other things as it starts
_LONGEST_HEADER = 1 << 26  # more is surely text that something printed into the stream


def send(stream: IO[bytes], message: Message) -> None:
    arrays: list[np.ndarray] = []

    def describe(array: np.ndarray) -> Message:
        arrays.append(np.ascontiguousarray(array))
        return {"$array": array.dtype.str, "shape": array.shape}

    header = json.dumps(message, default=describe).encode()
    stream.write(len(header).to_bytes(4, "little") + header)
    for array in arrays:
        stream.write(array.reshape(-1).view(np.uint8).data)
    stream.flush()


def receive(stream: IO[bytes]) -> Message:
    """Raises EOFError if the stream ends, and ValueError if it holds something else."""

    def read(count: int) -> bytes:
        data = stream.read(count)
        if len(data) < count:
            raise EOFError
        return data

    def restore(record: Message) -> Any:
        if "$array" not in record:
            return record
        kind, shape = np.dtype(record["$array"]), record["shape"]
        return np.frombuffer(read(kind.itemsize * int(np.prod(shape))), kind).reshape(shape)

    length = int.from_bytes(read(4), "little")
    if length > _LONGEST_HEADER:
        raise ValueError("The stream does not hold a message.")
    return json.loads(read(length), object_hook=restore)


def connect_to_parent(at_end: Callable[[], object] = lambda: None) -> tuple[SimpleQueue[Message], IO[bytes]]:
    """In a helper: the requests as they arrive, and the stream for replies. It ends with its parent."""
    requests: SimpleQueue[Message] = SimpleQueue()

    def listen(stream: IO[bytes]) -> None:
        try:
            while True:
                requests.put(receive(stream))
        finally:
            at_end()

    replies = child.private_output()
    child.exit_with_parent(listen)
    replies.write(GREETING)
    replies.flush()
    return requests, replies
