"""Times every job through the Python API, the shell and Blender's operators, and prints a table.

Each row is a process of its own. Cold is from its start to the first result, and warm the median
of the later ones, for each piece or file. Memory is the peak of its largest process. Needs Unix.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter, time
from typing import Any, NamedTuple

import scratch_blender

BLENDER_PYTHON = f"{sys.prefix}-blender/bin/python"
SCRIPTS = Path(__file__).resolve().parent
PROMPT = "walnut ladder-back chair with arms, seat 46 cm high"
PAUSE = 0.2  # seconds without a redraw that are felt as a freeze

Calls = Iterator[Callable[[], Any]]  # what comes between them is not timed


@dataclass(frozen=True)
class Case:
    name: str
    job: str
    inputs: list[str]  # files, first seeds, or a slider's values
    count: int = 1  # of pieces, or of alternatives
    doors: tuple[str, ...] = ("API", "shell", "operator")


def cases(scans: Path, meshes: Path, rooms: Path | None, work: Path, wanted: str) -> Iterator[Case]:
    views, shapes = ([str(path) for path in sorted(folder.glob("*.ply"))] for folder in (scans, meshes))
    yield Case("generate a table", "generate", list(map(str, range(31))))
    yield Case("generate a prompted chair", "prompt", list(map(str, range(31))), doors=("operator",))
    yield Case("generate 100 tables", "generate", ["0", "100", "200", "300"], 100, doors=("operator",))
    yield Case("generate 1,000 tables", "generate", ["0", "1000"], 1000)
    yield Case("move a slider", "slide", [str(bend / 200) for bend in range(60)], doors=("operator",))
    yield Case("complete", "complete", views)
    yield Case("complete, 10 alternatives", "complete", views, 10)
    yield Case("decompose", "decompose", shapes)
    if rooms:
        yield Case("room", "room", [str(path) for path in sorted(rooms.glob("*.ply"))])
    for job, millions in (("complete", 1), ("complete", 10), ("decompose", 1)):
        if wanted in (name := f"{job} {millions} million points"):
            yield Case(name, job, [denser(views[0], millions, work / f"{n}.ply") for n in range(2)])


def denser(scan: str, millions: int, path: Path) -> str:
    """In another process, or this one's memory would count towards its children's peaks."""
    subprocess.run([sys.executable, SCRIPTS / "densify.py", scan, f"{millions}000000", path], check=True)
    return str(path)


def api_calls(case: Case, work: Path) -> Calls:
    import partwise

    for item in case.inputs:
        if case.job == "generate":
            seeds = range(int(item), int(item) + case.count)
            yield partial(list, partwise.generate_many("table", seeds))
        else:
            options = {"samples": case.count} if case.job == "complete" else {}
            yield partial(getattr(partwise, case.job), partwise.read_scan(item), **options)


def shell_calls(case: Case, work: Path) -> Calls:
    """The command's own function. Even when warm, it loads the pack, and reads and writes files."""
    from partwise.app.cli import main

    for item in case.inputs:
        arguments = {
            "generate": ["table", f"--seed={item}", f"--count={case.count}"],
            "complete": [item, f"--samples={case.count}"],
            "decompose": [item],
            "room": [item],
        }
        yield partial(main, [case.job, *arguments[case.job], f"--out={work / 'out'}"])


def operator_calls(case: Case, work: Path) -> Calls:
    import bpy

    def slide(value: float) -> None:
        if not bpy.data.objects:
            bpy.ops.partwise.generate()
        bpy.data.meshes["Seat"].partwise_shape.bend = value
        bpy.context.view_layer.update()

    for item in case.inputs:
        if case.job == "slide":
            yield partial(slide, float(item))
            continue
        scratch_blender.clear()
        if case.job == "generate":
            yield partial(bpy.ops.partwise.generate, category="TABLE", seed=int(item), count=case.count)
        elif case.job == "prompt":
            yield partial(bpy.ops.partwise.generate, prompt=PROMPT, seed=int(item))
        else:
            bpy.ops.wm.ply_import(filepath=item)
            options = {"samples": case.count} if case.job == "complete" else {}
            yield partial(getattr(bpy.ops.partwise, case.job), **options)
    scratch_blender.addon_module("backend.link").shut_down()  # so that the worker's memory is counted


DOORS = {"API": api_calls, "shell": shell_calls, "operator": operator_calls}


def measure(door: str, case: dict, archive: str, work: str, started: float) -> None:
    if door == "operator":  # Blender is already running when a user clicks
        scratch_blender.install(Path(archive), Path(work) / "profile")
        started = time()
    cold, warm = 0.0, []
    for call in DOORS[door](Case(**case), Path(work)):
        start = perf_counter()
        call()
        warm.append(perf_counter() - start)
        cold = cold or time() - started
    each = median(warm[1:]) / (case["count"] if case["job"] == "generate" else 1)
    (Path(work) / "times.json").write_text(json.dumps([cold, each]))


class Timing(NamedTuple):
    cold: float  # seconds
    warm: float
    megabytes: float


def timing(door: str, case: Case, archive: Path) -> Timing:
    with tempfile.TemporaryDirectory() as work:
        task = {"door": door, "case": asdict(case), "archive": str(archive), "work": work, "started": time()}
        python = BLENDER_PYTHON if door == "operator" else sys.executable
        child = subprocess.Popen([python, __file__, "--measure", json.dumps(task)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{case.name} failed through the {door}.")
        cold, warm = json.loads((Path(work) / "times.json").read_text())
    return Timing(cold, warm, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def row(door: str, case: Case, archive: Path) -> str:
    cold, warm, megabytes = timing(door, case, archive)
    return f"| {case.name} | {door} | {cold:.2f} | {warm:.3g} | {megabytes:.0f} |"


@contextmanager
def busy_cores() -> Iterator[None]:
    """A process spins on each core, as when Cycles renders in the viewport."""
    spinning = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)
    ]
    try:
        yield
    finally:
        for process in spinning:
            process.kill()
            process.wait()


def catalogue(archive: Path, work: Path) -> Iterator[str]:
    """The catalogue job beside a plain script. Processor time is that of all their processes."""
    import numpy as np
    from PIL import Image
    from skimage.metrics import structural_similarity

    job, out = work / "catalog.toml", work / "catalog"
    job.write_text((SCRIPTS / "jobs" / job.name).read_text().replace('"colour",', '"colour", "camera",'))
    yield "| Catalogue | Seconds | Processor seconds |\n|---|---|---|"
    for name, command in (
        ("partwise render", (sys.executable, "-m", "partwise", "render", job, "--out", out)),
        ("plain script", (BLENDER_PYTHON, SCRIPTS / "plain_render.py", archive, out)),
    ):
        start, before = perf_counter(), os.times()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        yield f"| {name} | {perf_counter() - start:.1f} | {sum(os.times()[2:4]) - sum(before[2:4]):.1f} |"
    scores = [
        structural_similarity(
            *(np.array(Image.open(each).convert("RGB")) for each in (path, path.with_name("000_colour.png"))),
            channel_axis=2,
        )
        for path in out.glob("*/plain.png")
    ]
    yield f"\nSSIM: {np.mean(scores):.3f} on average, and {min(scores):.3f} at the least"


def window(program: Path, archive: Path, work: Path) -> Iterator[str]:
    variables = os.environ | {"BLENDER_USER_RESOURCES": str(work), "PARTWISE_PYTHON": sys.executable}
    for arguments in (
        ("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive),
        ("--python", SCRIPTS / "time_window.py", "--", work / "times.json"),
    ):
        subprocess.run([program, *arguments], env=variables, stdout=subprocess.DEVNULL, check=True)
    yield f"| In a window | Seconds | Longest pause, s | Pauses over {PAUSE} s |\n|---|---|---|---|"
    for name, (seconds, pauses) in json.loads((work / "times.json").read_text()).items():
        yield f"| {name} | {seconds:.2f} | {max(pauses):.2f} | {sum(pause > PAUSE for pause in pauses)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, metavar="ZIP")
    parser.add_argument("scans", type=Path, help="a folder of .ply scans")
    parser.add_argument("meshes", type=Path, help="a folder of .ply meshes")
    parser.add_argument("--rooms", type=Path, help="a folder of .ply scans of rooms")
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases with this in their names")
    parser.add_argument("--window", type=Path, metavar="BLENDER", help="its program, for the case: window")
    parser.add_argument("--through", nargs="+", choices=DOORS, default=DOORS)
    parser.add_argument("--busy", action="store_true", help="while another process works on each core")
    arguments = parser.parse_args()
    start = perf_counter()
    subprocess.run([sys.executable, "-c", "import os, torch; os._exit(0)"], check=True)
    print(f"import torch: {perf_counter() - start:.2f} s\n")
    print("| Case | Through | Cold, s | Warm, s | Memory, MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work, busy_cores() if arguments.busy else nullcontext():
        for case in cases(arguments.scans, arguments.meshes, arguments.rooms, Path(work), arguments.only):
            for door in case.doors:
                if arguments.only in case.name and door in arguments.through:
                    print(row(door, case, arguments.archive), flush=True)
        if arguments.window and arguments.only in "window":
            print("", *window(arguments.window, arguments.archive, Path(work)), sep="\n")
        if arguments.only in "catalogue":
            print("", *catalogue(arguments.archive, Path(work)), sep="\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(**json.loads(sys.argv[2]))
    else:
        main()
