"""The `partwise` command. Heavy imports wait until a command runs, so that --help is instant."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from . import __version__
from .errors import PartwiseError
from .options import MAX_COUNT, MAX_DETAIL, MAX_SAMPLES, MAX_SEED, METHODS, UP_AXES, require_range

if TYPE_CHECKING:
    from .geometry.mesh import Mesh

Item = TypeVar("Item")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        return arguments.run(arguments)
    except (PartwiseError, OSError) as error:
        print(f"partwise: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "partwise", description="Furniture as editable parts, and whole objects from partial scans."
    )
    parser.add_argument("--version", action="version", version=f"partwise {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    generate = commands.add_parser("generate", help="make furniture")
    generate.set_defaults(run=_generate)
    generate.add_argument("category", type=str.lower, help="such as chair, table or sofa")
    generate.add_argument("--count", type=int, default=1, help="pieces, with consecutive seeds")
    for side in ("width", "depth", "height"):
        generate.add_argument(f"--{side}", type=float, default=0, metavar="METRES")
    generate.add_argument("--points", action="store_true", help="also write each as a .ply cloud")

    complete = commands.add_parser("complete", help="fill in what partial scans lack")
    complete.set_defaults(run=_complete)
    complete.add_argument("--method", type=str.lower, choices=METHODS, default="auto")
    complete.add_argument("--samples", type=int, default=1, help="alternatives for each scan")

    decompose = commands.add_parser("decompose", help="turn meshes or scans into editable parts")
    decompose.set_defaults(run=_decompose)
    decompose.add_argument("--detail", type=int, default=5, help=f"1 to {MAX_DETAIL}: more gives more parts")

    for command in (complete, decompose):
        command.add_argument("files", nargs="+", type=Path, metavar="FILE")
        command.add_argument("--up", type=str.lower, choices=UP_AXES, help="default: z, or y for GLB")
    for command in (generate, complete):
        command.add_argument("--seed", type=int, default=0)
    for command in (generate, complete, decompose):
        command.add_argument("--out", type=Path, required=True, metavar="DIR")
    return parser


def _with_progress(items: Iterable[Item], unit: str) -> Iterable[Item]:
    from tqdm import tqdm

    return tqdm(items, unit=unit, disable=None, delay=1)


def _generate(arguments: argparse.Namespace) -> int:
    require_range("count", arguments.count, 1, MAX_COUNT)
    require_range("seed", arguments.seed, 0, MAX_SEED - arguments.count + 1)
    from .io.write import write_assembly, write_points
    from .jobs.edit import resize
    from .jobs.generate import decode_points, generate

    for seed in _with_progress(range(arguments.seed, arguments.seed + arguments.count), "piece"):
        piece = resize(
            generate(arguments.category, seed), (arguments.width, arguments.depth, arguments.height)
        )
        stem = f"{piece.category}_{seed}"
        for suffix in (".glb", ".json"):
            write_assembly(arguments.out / (stem + suffix), piece)
        if arguments.points:
            points, parts = decode_points(piece)
            write_points(arguments.out / f"{stem}.ply", points, part=parts)
    print(f"Wrote {arguments.count} to {arguments.out}")
    return 0


def _complete(arguments: argparse.Namespace) -> int:
    require_range("number of samples", arguments.samples, 1, MAX_SAMPLES)
    extras = ["", *(f"_{number}" for number in range(2, arguments.samples + 1))]

    def process(shape: "Mesh", up: str, outputs: list[Path]) -> None:
        from .io.write import write_mesh, write_points
        from .jobs.complete import complete

        results = complete(shape, arguments.method, arguments.samples, up, arguments.seed)
        for result, ply, glb in zip(results, outputs[::2], outputs[1::2], strict=True):
            write_points(ply, result.points, added=result.added)
            write_mesh(glb, result.mesh)

    return _each_file(arguments, [extra + suffix for extra in extras for suffix in (".ply", ".glb")], process)


def _decompose(arguments: argparse.Namespace) -> int:
    require_range("detail", arguments.detail, 1, MAX_DETAIL)

    def process(shape: "Mesh", up: str, outputs: list[Path]) -> None:
        from .io.write import write_assembly, write_points
        from .jobs.decompose import decompose

        result, (glb, json, ply) = decompose(shape, arguments.detail, up), outputs
        write_assembly(glb, result.assembly, result.base[:3, 3])
        write_assembly(json, result.assembly)
        write_points(ply, shape.vertices, part=result.labels)

    return _each_file(arguments, [".glb", ".json", ".ply"], process)


def _each_file(
    arguments: argparse.Namespace, endings: list[str], process: Callable[["Mesh", str, list[Path]], None]
) -> int:
    """Gives `process` each shape, its up axis and its outputs. A bad file does not stop the others."""
    _require_own_outputs(arguments.files, arguments.out, endings)
    from .io.read import read_shape, up_axis

    failures = 0
    for path in _with_progress(arguments.files, "file"):
        outputs = [arguments.out / (path.stem + ending) for ending in endings]
        try:
            process(read_shape(path), up_axis(path, arguments.up), outputs)
        except PartwiseError as error:
            print(f"partwise: {path}: {error}", file=sys.stderr)
            failures += 1
    print(f"Wrote {len(arguments.files) - failures} of {len(arguments.files)} to {arguments.out}")
    return 1 if failures else 0


def _require_own_outputs(files: list[Path], folder: Path, endings: list[str]) -> None:
    """No result may replace an input or another result, even where case does not count."""
    inputs = {str(path.resolve()).casefold(): path for path in files}
    outputs = Counter(
        str((folder / (path.stem + ending)).resolve()).casefold()
        for path in inputs.values()
        for ending in endings
    )
    for output, count in outputs.items():
        if output in inputs:
            raise PartwiseError(f"A result would replace {inputs[output]}. Choose another --out folder.")
        if count > 1:
            raise PartwiseError(f"Two inputs would both be written as {Path(output).name}. Rename one.")
