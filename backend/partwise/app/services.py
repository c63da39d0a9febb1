"""The jobs as the worker offers them: plain values in, plain values out.

Each imports what it needs, so that the first piece does not wait for the scan pipeline's libraries.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch

from ..core.assembly import Assembly
from ..core.capture import Capture
from ..core.card import BUNDLED
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.progress import Progress
from ..core.wire import Message
from ..core.wishes import Wishes
from ..models.devices import torch_threads
from ..models.pack import Pack

_open_packs: dict[tuple[str, str], Pack] = {}  # at most one


def run(request: Message, progress: Progress) -> Any:
    choice = request.get("pack") or str(BUNDLED), request.get("device", "")
    if choice not in _open_packs:
        rest()
        _open_packs.clear()
        _open_packs[choice] = Pack(*choice)
    return _JOBS[request["job"]](_open_packs[choice], progress, **request["arguments"])


def rest() -> None:
    for pack in _open_packs.values():
        if pack.device.type != "cpu":
            pack.release()


def _examine(pack: Pack, progress: Progress) -> Message:
    from .doctor import examine

    return examine(pack)


def _generate(
    pack: Pack,
    progress: Progress,
    category: str,
    seeds: list[int],
    points: bool,
    size: Sequence[float] = (0, 0, 0),
    wishes: Message | None = None,
) -> Iterator[Message]:
    from ..jobs.generate import BATCH, generate_sized

    progress(0, "Generating")
    made = generate_sized(category, seeds, size, points, pack, Wishes.from_json(wishes or {}))
    # Blender needs a core to build each batch while the next is made.
    with torch_threads(torch.get_num_threads() - 1) if len(seeds) > BATCH else nullcontext():
        for done, (piece, cloud) in enumerate(made, 1):
            if done % 16 == 0:  # each report waits for an answer
                progress(done / len(seeds), "Generating")
            yield {"assembly": piece.to_json(), "cloud": cloud}


def _browse(pack: Pack, progress: Progress, wishes: Message, seeds: list[int]) -> list[Message]:
    from ..jobs.generate import generate_many

    progress(0, "Generating")
    return _pictured(generate_many(wishes["category"], seeds, pack, Wishes.from_json(wishes)))


def _more_like(
    pack: Pack, progress: Progress, piece: Message, wishes: Message, seeds: list[int], strength: float
) -> list[Message]:
    """The piece itself comes first."""
    from ..jobs.edit import variations

    chosen, wanted = Assembly.from_json(piece), Wishes.from_json(wishes)
    made = variations(chosen, seeds, strength, (), pack, progress, ("family", "materials"), wanted)
    return _pictured([chosen, *made])


def _pictured(pieces: Iterable[Assembly]) -> list[Message]:
    from ..rendering.thumbnails import thumbnail

    return [{"assembly": piece.to_json(), "thumbnail": thumbnail(piece)} for piece in pieces]


def _resize(pack: Pack, progress: Progress, piece: Message, **options: Any) -> Message:
    from ..jobs.edit import resize

    return resize(Assembly.from_json(piece), **options).to_json()


def _change(pack: Pack, progress: Progress, piece: Message, wishes: Message) -> Message:
    from ..jobs.edit import change

    progress(0, "Changing")
    return change(Assembly.from_json(piece), Wishes.from_json(wishes), pack).to_json()


def _match(pack: Pack, progress: Progress, piece: Message, wishes: Message, seed: int) -> Message:
    from ..jobs.sets import matching

    progress(0, "Matching")
    return matching(Assembly.from_json(piece), Wishes.from_json(wishes), seed, pack).to_json()


def _dining_set(pack: Pack, progress: Progress, piece: Message, seats: int, seed: int) -> Message:
    from ..jobs.sets import dining_set

    progress(0, "Matching")
    (table, _), *chairs = dining_set(Assembly.from_json(piece), seats, seed, pack)
    return {"table": table.to_json(), "chair": chairs[0][0].to_json(), "poses": [pose for _, pose in chairs]}


def _vary(pack: Pack, progress: Progress, piece: Message, seeds: list[int], **options: Any) -> list[Message]:
    from ..jobs.edit import variations

    made = variations(Assembly.from_json(piece), seeds, pack=pack, progress=progress, **options)
    return [variation.to_json() for variation in made]


def _blend(pack: Pack, progress: Progress, pieces: list[Message], share: float) -> Message:
    from ..jobs.edit import blend

    first, second = map(Assembly.from_json, pieces)
    return blend(first, second, share, pack).to_json()


def _read(pack: Pack, progress: Progress, path: str) -> Message:
    from ..io.read import own_up_axis, read_scan

    progress(0, "Reading")
    return read_scan(Path(path)).to_message() | {"own_up": own_up_axis(Path(path))}


def _read_assembly(pack: Pack, progress: Progress, path: str) -> Message:
    from ..io.assemblies import read_assembly

    return read_assembly(path).to_json()


def _export(pack: Pack, progress: Progress, piece: Message, path: str, **options: Any) -> None:
    from ..io.game import write_game_asset

    progress(0, "Baking")
    try:
        write_game_asset(path, Assembly.from_json(piece), **options)
    except OSError as error:
        raise PartwiseError(f"Cannot write {path}: {error.strerror}.") from error


def _complete(pack: Pack, progress: Progress, scan: Message, **options: Any) -> Message:
    from ..core.results import to_message
    from ..jobs.complete import complete

    return to_message(complete(Capture.from_message(scan), pack=pack, progress=progress, **options))


def _room(pack: Pack, progress: Progress, scan: Message, **options: Any) -> Message:
    from ..jobs.room import room

    return room(Capture.from_message(scan), pack=pack, progress=progress, **options).to_message()


def _decompose(
    pack: Pack,
    progress: Progress,
    scan: Message | None = None,
    vertices: Any = None,
    faces: Any = None,
    cut: bool = False,
    **options: Any,
) -> Message:
    from ..jobs.decompose import decompose, face_labels

    shape = Capture.from_message(scan) if scan else Capture(Mesh(vertices, faces))
    result = decompose(shape, progress=progress, **options)
    return vars(result) | {
        "assembly": result.assembly.to_json(),
        "faces": face_labels(shape, result) if cut else None,
    }


def _render(pack: Pack, progress: Progress, job: str, out: str, blender: str, workers: int) -> Message:
    from ..jobs.render import render

    report = render(job, out, Path(blender), workers, "", progress, pack.folder, pack.device.type)
    return vars(report)


_JOBS: dict[str, Callable[..., Any]] = {
    "examine": _examine,
    "generate": _generate,
    "browse": _browse,
    "more_like": _more_like,
    "resize": _resize,
    "change": _change,
    "match": _match,
    "dining_set": _dining_set,
    "vary": _vary,
    "blend": _blend,
    "import_scan": _read,
    "import_assembly": _read_assembly,
    "export_game": _export,
    "complete": _complete,
    "room": _room,
    "decompose": _decompose,
    "render": _render,
}
