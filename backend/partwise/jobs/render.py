"""Render: a job file becomes a folder of pictures, on this machine or on a Dask cluster."""

import os
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import PartwiseError, SetupError, explained
from ..core.options import require_range
from ..core.progress import Progress, quietly
from ..rendering.blenders import blender_command
from ..rendering.items import Item, list_items
from ..rendering.output_folder import LOCK, OutputFolder
from ..rendering.spec import SUBJECTS, read_spec
from . import render_item

_MAX_WORKERS = 64
_CLUSTER_QUEUE = 512  # items handed to a scheduler at one time
_MANIFEST_SECONDS = 10


@dataclass(frozen=True)
class Report:
    rendered: int
    kept: int  # from an earlier run
    failures: dict[str, str]
    engine_seconds: float  # inside the render engine, summed over the workers


def render(
    job: Path | str,
    out: Path | str,
    blender: Path | None = None,
    workers: int = 1,
    scheduler: str = "",
    progress: Progress = quietly,
    pack: Path | None = None,
    device: str = "",
) -> Report:
    """Renders the items that `out` does not hold yet. A bad item is recorded, and the others go on.

    `pack` serves a job that names none.
    """
    require_range("number of workers", workers, 1, _MAX_WORKERS)
    spec, out = read_spec(Path(job), pack), Path(out)
    items = list_items(spec)
    if not scheduler:
        blender_command(blender)
    threads = max(1, (os.cpu_count() or 1) // workers) if workers > 1 else 0
    look = spec.model_copy(update={table: [] for table in SUBJECTS})
    order = render_item.Order(uuid.uuid4().hex, look, blender, threads, device, spec.is_quick)
    with _alone_in(out), ExitStack() as stack:
        executor = stack.enter_context(_cluster(scheduler, order) if scheduler else _local(workers, order))
        if spec.render.stage:
            links = executor.submit(render_item.stage_links, order).result()
            items = [item.depending_on(links) for item in items]
        results = OutputFolder(out, items, coco := "coco" in spec.render.outputs)
        waiting = [item for item in items if item.name not in results.records]
        stack.callback(results.write_manifest)
        seconds, written = 0.0, time.monotonic()
        for item, outcome in _outcomes(
            executor, _CLUSTER_QUEUE if scheduler else 2 * workers, order, waiting, progress
        ):
            try:
                results.add(item, outcome.files, outcome.error)
            except OSError as failure:
                results.add(item, {}, explained(failure))
            seconds += outcome.engine_seconds
            if time.monotonic() - written > _MANIFEST_SECONDS:
                results.write_manifest()
                written = time.monotonic()
        results.write_manifest()
        results.write_sheet()
        if coco:
            results.write_coco()
    failures = {item.name: error for item in waiting if (error := results.records[item.name]["error"])}
    return Report(len(waiting) - len(failures), len(items) - len(waiting), failures, seconds)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, blocking=False):
            yield
    except Timeout as error:
        raise PartwiseError(f"Another job is rendering into {folder}.") from error


@contextmanager
def _local(workers: int, order: render_item.Order) -> Iterator[Executor]:
    """Threads are enough, as each has a Blender process of its own."""
    executor = ThreadPoolExecutor(workers)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        render_item.finish(order.run)


@contextmanager
def _cluster(address: str, order: render_item.Order) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise PartwiseError("A cluster needs Dask: install Partwise with its extra, cluster.") from error
    try:
        client = Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise PartwiseError(f"No Dask scheduler answers at {address}.") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        finally:
            client.run(render_item.finish, order.run, on_error="ignore")


def _outcomes(
    executor: Executor, queue: int, order: render_item.Order, items: list[Item], progress: Progress
) -> Iterator[tuple[Item, render_item.Outcome]]:
    """As they finish. Only so many are under way at once, so memory does not grow with the job."""
    coming, done, started = iter(items), 0, time.monotonic()
    under_way: dict[Future, Item] = {}
    while done < len(items):
        for item in islice(coming, queue - len(under_way)):
            under_way[executor.submit(render_item.render, order, item)] = item
        left = timedelta(seconds=round((time.monotonic() - started) / max(done, 1) * (len(items) - done)))
        progress(done / len(items), f"{done} of {len(items)}" + f", {left} left" * (done > 0))
        for future in wait(under_way, 1, FIRST_COMPLETED).done:
            error = future.exception()
            if isinstance(error, SetupError):
                raise error
            yield (
                under_way.pop(future),
                render_item.Outcome({}, explained(error)) if error else future.result(),
            )
            done += 1
