"""The backend process: `python -m partwise.worker`, spoken to over its standard streams.

A request is {"job", "arguments"}. The worker answers with any number of {"progress", "doing"},
each of which waits for {"cancel": bool}, and then with {"result"}, {"error"} or {"cancelled"}.
It exits when its input closes.
"""

import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from . import wire
from .arrays import Floats, Indices
from .assembly import Assembly
from .errors import PartwiseError
from .geometry.mesh import Mesh
from .jobs import Progress


class _Cancelled(Exception):
    pass


def _generate(
    progress: Progress, category: str, seeds: list[int], points: bool, size: Sequence[float] = (0, 0, 0)
) -> list[wire.Message]:
    from .jobs.edit import resize
    from .jobs.generate import decode_points, generate

    pieces = []
    for done, seed in enumerate(seeds):
        progress(done / len(seeds), "Generating")
        piece = resize(generate(category, seed), size)
        pieces.append({"assembly": piece.to_json(), "cloud": decode_points(piece) if points else None})
    return pieces


def _resize(progress: Progress, piece: wire.Message, size: list[float]) -> wire.Message:
    from .jobs.edit import resize

    return resize(Assembly.from_json(piece), size).to_json()


def _vary(progress: Progress, piece: wire.Message, seeds: list[int], **options: Any) -> list[wire.Message]:
    from .jobs.edit import variations

    made = variations(Assembly.from_json(piece), seeds, progress=progress, **options)
    return [variation.to_json() for variation in made]


def _blend(progress: Progress, pieces: list[wire.Message], share: float) -> wire.Message:
    from .jobs.edit import blend

    first, second = map(Assembly.from_json, pieces)
    return blend(first, second, share).to_json()


def _complete(progress: Progress, vertices: Floats, faces: Indices, **options: Any) -> list[wire.Message]:
    from .jobs.complete import complete

    return [vars(result) for result in complete(Mesh(vertices, faces), progress=progress, **options)]


def _decompose(progress: Progress, vertices: Floats, faces: Indices, detail: int) -> wire.Message:
    from .jobs.decompose import decompose

    result = decompose(Mesh(vertices, faces), detail, progress=progress)
    return vars(result) | {"assembly": result.assembly.to_json()}


JOBS: dict[str, Any] = {
    "generate": _generate,
    "complete": _complete,
    "decompose": _decompose,
    "resize": _resize,
    "vary": _vary,
    "blend": _blend,
}


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    def progress(share: float, doing: str) -> None:
        wire.send(replies, {"progress": share, "doing": doing})
        if wire.receive(requests)["cancel"]:
            raise _Cancelled

    with suppress(EOFError, BrokenPipeError):
        while True:
            wire.send(replies, _answer(wire.receive(requests), progress))


def _answer(request: wire.Message, progress: Progress) -> wire.Message:
    try:
        return {"result": JOBS[request["job"]](progress, **request["arguments"])}
    except (EOFError, BrokenPipeError, ModuleNotFoundError):
        raise  # no later request can succeed either
    except _Cancelled:
        return {"cancelled": True}
    except PartwiseError as error:
        return {"error": str(error)}
    except Exception as error:
        traceback.print_exc()
        return {"error": f"The backend failed ({type(error).__name__}: {error}). Its log has the details."}


if __name__ == "__main__":
    # Keep the real output for messages, and send whatever libraries print to the log.
    message_stream = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    serve(sys.stdin.buffer, message_stream)
