"""What each command of `partwise` does. Heavy imports wait until the arguments have been checked."""

import json
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from ..core.assembly import Assembly
from ..core.capture import Capture
from ..core.errors import Doubt, Notice, PartwiseError, explained
from ..core.options import MAX_COUNT, MAX_DETAIL, MAX_SAMPLES, MAX_SEED, require_range
from ..core.transforms import affine, apply, upright
from ..core.wishes import Wishes
from ..io.result_folder import ResultFolder
from .startup import load_torch

if TYPE_CHECKING:
    from ..models.pack import Pack


def _with_progress[Item](items: Iterable[Item], unit: str) -> Iterable[Item]:
    return tqdm(items, unit=unit, disable=None, delay=1)


def _pack(arguments: Namespace) -> "Pack":
    load_torch()
    from ..models.pack import Pack

    return Pack(arguments.pack, arguments.device)


def generate(arguments: Namespace) -> int:
    require_range("count", arguments.count, 1, MAX_COUNT)
    require_range("seed", arguments.seed, 0, MAX_SEED - arguments.count + 1)
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    wishes, size = _wishes(arguments), (arguments.width, arguments.depth, arguments.height)
    stems = [f"{wishes.category}_{seed}" for seed in seeds]
    endings = [".glb", ".json"] + [".ply"] * arguments.points
    out = ResultFolder(arguments.out, "generate", stems, endings, overwrite=arguments.overwrite)
    pack = _pack(arguments)
    from ..io.write import write_assembly, write_points
    from ..jobs.generate import generate_sized

    pieces = generate_sized(str(wishes.category), seeds, size, arguments.points, pack, wishes)
    for stem, (piece, cloud) in zip(_with_progress(stems, "piece"), pieces, strict=True):
        with out.replacing(stem) as folder:
            for suffix in (".glb", ".json"):
                write_assembly(folder / (stem + suffix), piece)
            if cloud:
                points, parts = cloud
                write_points(folder / f"{stem}.ply", points, part=parts)
    print(f"Wrote {arguments.count} to {arguments.out}")
    return 0


def _wishes(arguments: Namespace) -> Wishes:
    if not arguments.prompt:
        if not arguments.category:
            raise PartwiseError("Give a category, such as chair, or a --prompt.")
        return Wishes(arguments.category)
    from ..jobs.prompts import understand

    reading = understand(arguments.prompt, arguments.category, arguments.pack)
    print(reading.summary())
    return reading.wishes


def change(arguments: Namespace) -> int:
    from ..jobs.prompts import change

    return _each_piece(arguments, "_changed", lambda piece, pack: change(piece, arguments.prompt, pack=pack))


def match(arguments: Namespace) -> int:
    require_range("seed", arguments.seed, 0, MAX_SEED)
    from ..jobs.prompts import understand

    reading = understand(arguments.prompt, pack=arguments.pack)
    print(reading.summary())
    load_torch()
    from ..jobs.sets import matching

    tag = f"_{reading.wishes.category}_{arguments.seed}"
    return _each_piece(
        arguments, tag, lambda piece, pack: matching(piece, reading.wishes, arguments.seed, pack)
    )


def _each_piece(arguments: Namespace, tag: str, make: Callable[[Assembly, "Pack"], Assembly]) -> int:
    endings = [".glb", ".json"]
    out, pack = _results_of_files(arguments, endings, tag), _pack(arguments)
    from ..io.assemblies import read_assembly
    from ..io.write import write_assembly

    def process(path: Path, folder: Path) -> None:
        piece = make(read_assembly(path), pack)
        for ending in endings:
            write_assembly(folder / (path.stem + tag + ending), piece)

    return _each_file(arguments, out, process, tag)


def complete(arguments: Namespace) -> int:
    require_range("number of samples", arguments.samples, 1, MAX_SAMPLES)
    extras = ["", *(f"_{number}" for number in range(2, arguments.samples + 1))]
    endings = [extra + ending for extra in extras for ending in (".ply", ".glb", "_closed.glb")]
    endings += ["_left_out.ply"] * arguments.left_out + ["_parts.glb", "_parts.json"] * arguments.parts
    out, pack = _results_of_files(arguments, endings), _pack(arguments)
    from ..io.write import write_completion, write_parts, write_points
    from ..jobs.complete import complete

    def process(path: Path, scan: Capture, up: str | None, folder: Path) -> None:
        box = arguments.box and _box_matrix(arguments.box, path)
        hints = {"category": arguments.category, "box": box, "force": arguments.force, "pack": pack}
        hints["at"] = arguments.at and apply(_from_file_axes(path), np.array(arguments.at))
        results = complete(scan, arguments.method, arguments.samples, up, arguments.seed, **hints)
        for result, extra in zip(results, extras, strict=True):
            write_completion(folder, path.stem + extra, result, scan)
        tqdm.write(f"{path}: {results[0].observed.summary}")
        if arguments.left_out:
            write_points(folder / f"{path.stem}_left_out.ply", results[0].observed.left_out)
        if arguments.parts:
            write_parts(folder, f"{path.stem}_parts", results[0])

    return _each_scan(arguments, out, process)


def _box_matrix(corners: list[float], path: Path) -> np.ndarray:
    low, high = np.reshape(corners, (2, 3))
    box = affine(np.diag((high - low) / 2), (low + high) / 2)
    return _from_file_axes(path) @ box


def _from_file_axes(path: Path) -> np.ndarray:
    """(4, 4): from the file's own axes to those of the scan that is read from it."""
    from ..io.read import own_up_axis

    return upright(own_up_axis(path))


def room(arguments: Namespace) -> int:
    out, pack = _results_of_files(arguments, [".ply", ".glb", ".json"]), _pack(arguments)
    from ..io.write import write_room
    from ..jobs.room import room

    def process(path: Path, scan: Capture, up: str | None, folder: Path) -> None:
        result = room(scan, up, pack=pack)
        write_room(folder, path.stem, result, scan)
        tqdm.write(f"{path}: {result.summary()}")

    return _each_scan(arguments, out, process)


def decompose(arguments: Namespace) -> int:
    require_range("detail", arguments.detail, 1, MAX_DETAIL)
    out = _results_of_files(arguments, [".glb", ".json", ".ply"] + ["_cut.glb"] * arguments.cut)
    from ..io.write import write_meshes, write_parts, write_points
    from ..jobs.decompose import cut, decompose

    def process(path: Path, scan: Capture, up: str | None, folder: Path) -> None:
        result = decompose(scan, arguments.detail, up or "z")
        write_parts(folder, path.stem, result)
        write_points(folder / f"{path.stem}.ply", scan.mesh.vertices, scan.colours, part=result.labels)
        if arguments.cut:
            write_meshes(folder / f"{path.stem}_cut.glb", cut(scan, result))

    return _each_scan(arguments, out, process)


def export(arguments: Namespace) -> int:
    out = _results_of_files(arguments, ["_game.glb"])
    from ..io.assemblies import read_assembly
    from ..io.game import write_game_asset

    def process(path: Path, folder: Path) -> None:
        options = arguments.triangles, arguments.texture, arguments.levels
        write_game_asset(folder / f"{path.stem}_game.glb", read_assembly(path), *options)

    return _each_file(arguments, out, process)


def render(arguments: Namespace) -> int:
    from ..jobs.render import render

    layout = "{percentage:3.0f}%|{bar}| {desc}"
    with tqdm(total=1.0, bar_format=layout, delay=2, mininterval=1 if sys.stderr.isatty() else 15) as bar:

        def progress(share: float, doing: str) -> None:
            bar.set_description_str(doing, refresh=False)
            bar.update(share - bar.n)

        report = render(
            arguments.job, arguments.out, arguments.blender, arguments.workers, arguments.scheduler, progress
        )
    for name, error in report.failures.items():
        print(f"partwise: {name}: {error}", file=sys.stderr)
    print(
        f"Rendered {report.rendered}, kept {report.kept} and failed {len(report.failures)} in {arguments.out}"
    )
    return 1 if report.failures else 0


def train(arguments: Namespace) -> int:
    from ..jobs.train import train

    options = {name: getattr(arguments, name) for name in ("scratch", "up", "height", "poses", "shapes")}
    pack, out = _pack(arguments), arguments.out
    train(arguments.model, arguments.folder, arguments.category, arguments.minutes, out, pack=pack, **options)
    print(f"Wrote the pack {out}. Its losses and samples are pictured in {out / 'training'}")
    return 0


def evaluate(arguments: Namespace) -> int:
    from ..jobs.evaluate import evaluate

    options = {"points": arguments.points, "emd_points": arguments.emd_points}
    scores = evaluate(arguments.kind, arguments.results, arguments.truth, **options)
    print(json.dumps({name: round(score, 6) for name, score in scores.items()}))
    return 0


def doctor(arguments: Namespace) -> int:
    from .doctor import examine

    for name, fact in examine(_pack(arguments)).items():
        print(f"{name + ':':<12}{fact}")
    return 0


def _results_of_files(arguments: Namespace, endings: list[str], tag: str = "") -> ResultFolder:
    """`endings` are all that the command may put after an input's stem and the `tag`."""
    files = {(os.path.realpath(path), path.stem): path for path in arguments.files}.values()
    stems = [path.stem + tag for path in files]
    return ResultFolder(arguments.out, arguments.command, stems, endings, files, arguments.overwrite)


def _each_scan(
    arguments: Namespace, out: ResultFolder, process: Callable[[Path, Capture, str | None, Path], None]
) -> int:
    """Gives `process` each file, its scan, its up axis and a folder for results."""
    from ..io.read import read_scan, up_axis

    return _each_file(
        arguments,
        out,
        lambda path, folder: process(path, read_scan(path), up_axis(path, arguments.up), folder),
    )


def _each_file(
    arguments: Namespace, out: ResultFolder, process: Callable[[Path, Path], None], tag: str = ""
) -> int:
    """No failure stops the others."""
    failures = 0
    for path in _with_progress(arguments.files, "file"):
        with warnings.catch_warnings(record=True, action="always", category=Notice) as heard:
            try:
                with out.replacing(path.stem + tag) as folder:
                    process(path, folder)
            except Exception as error:
                advice = " To complete it anyway, add --force." * isinstance(error, Doubt)
                print(f"partwise: {path}: {explained(error)}{advice}", file=sys.stderr)
                failures += 1
        for notice in heard:
            print(f"partwise: {path}: {notice.message}", file=sys.stderr)
    print(f"Wrote {len(arguments.files) - failures} of {len(arguments.files)} to {arguments.out}")
    return 1 if failures else 0
