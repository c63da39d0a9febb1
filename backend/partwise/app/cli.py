"""The `partwise` command's arguments. Nothing heavy is imported here, so that --help is instant."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from ..core.card import BUNDLED
from ..core.errors import PartwiseError
from ..core.options import DEVICES, EVALUATIONS, MAX_DETAIL, METHODS, TRAINABLE, UP_AXES


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    from . import commands

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"partwise: {message}", file=sys.stderr)
            return getattr(commands, arguments.command)(arguments)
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
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    generate = commands.add_parser("generate", help="make furniture")
    generate.add_argument(
        "category", nargs="?", type=str.lower, default="", help="such as chair, table or sofa"
    )
    generate.add_argument("--prompt", default="", metavar="TEXT", help='such as "round oak table for six"')
    generate.add_argument("--count", type=int, default=1, help="pieces, with consecutive seeds")
    for side in ("width", "depth", "height"):
        generate.add_argument(f"--{side}", type=float, default=0, metavar="METRES")
    generate.add_argument("--points", action="store_true", help="also write each as a .ply cloud")

    change = commands.add_parser("change", help="change pieces' JSON files, and keep the rest of each")
    change.add_argument("--prompt", required=True, metavar="TEXT", help='such as "no arms, 10 cm wider"')

    match = commands.add_parser("match", help="make furniture in the style of pieces' JSON files")
    match.add_argument("--prompt", required=True, metavar="TEXT", help='such as "a round side table"')

    complete = commands.add_parser("complete", help="fill in what partial scans lack")
    complete.add_argument("--method", type=str.lower, choices=METHODS, default="auto")
    complete.add_argument("--samples", type=int, default=1, help="alternatives for each scan, best first")
    complete.add_argument("--category", type=str.lower, default="", help="what the scan shows, if you know")
    complete.add_argument(
        "--at", type=float, nargs=3, metavar=tuple("XYZ"), help="a point on the piece to complete"
    )
    corners = ("X0", "Y0", "Z0", "X1", "Y1", "Z1")
    complete.add_argument("--box", type=float, nargs=6, metavar=corners, help="that the object should fill")
    complete.add_argument("--force", action="store_true", help="even if it does not look like furniture")
    complete.add_argument("--left-out", action="store_true", help="also write what is not the piece")
    complete.add_argument("--parts", action="store_true", help="also write the result as editable parts")

    room = commands.add_parser("room", help="find and complete the furniture in scans of rooms")

    decompose = commands.add_parser("decompose", help="turn meshes or scans into editable parts")
    decompose.add_argument("--detail", type=int, default=5, help=f"1 to {MAX_DETAIL}: more gives more parts")
    decompose.add_argument(
        "--cut", action="store_true", help="also write the mesh itself, cut into the parts"
    )

    export = commands.add_parser("export", help="turn pieces' JSON files into GLB files for game engines")
    export.add_argument("--triangles", type=int, default=5000, metavar="N", help="at most")
    export.add_argument("--texture", type=int, default=1024, metavar="PIXELS", help="256 to 4096")
    export.add_argument("--levels", type=int, default=3, metavar="N", help="of detail: 1 to 5")

    render = commands.add_parser("render", help="render the pictures that a job file asks for")
    render.add_argument("job", type=Path, metavar="JOB.toml")
    render.add_argument("--blender", type=Path, help="default: the one on PATH, else this Python's bpy")
    render.add_argument("--workers", type=int, default=1, help="Blenders to run at once on this machine")
    render.add_argument("--scheduler", default="", metavar="ADDRESS", help="of a Dask cluster to render on")

    train = commands.add_parser("train", help="make a model pack from your own shapes")
    train.add_argument("model", type=str.lower, choices=TRAINABLE)
    train.add_argument("folder", type=Path, metavar="FOLDER", help="of meshes; for the generator, clouds too")
    train.add_argument("--category", required=True, metavar="NAME", help="what they are: old or new")
    train.add_argument("--minutes", type=float, default=10)
    train.add_argument("--height", type=float, default=0, metavar="METRES", help="default: each file's own")
    train.add_argument("--scratch", action="store_true", help="start from random weights")
    train.add_argument(
        "--poses", type=int, default=0, metavar="N", help="find so many parts, as the paper does"
    )
    train.add_argument(
        "--shapes", type=int, default=0, metavar="N", help="that they share; default: one fewer"
    )

    evaluate = commands.add_parser("evaluate", help="score results with the papers' measures")
    evaluate.add_argument("kind", type=str.lower, choices=EVALUATIONS)
    evaluate.add_argument("results", type=Path, metavar="RESULTS")
    evaluate.add_argument("truth", type=Path, metavar="TRUTH")
    evaluate.add_argument("--points", action="store_true", help="score the .ply files, not the .glb files")
    evaluate.add_argument("--emd-points", type=int, default=256, metavar="N", help="0 leaves EMD out")

    doctor = commands.add_parser("doctor", help="check the installation, and say which device is used")

    for command in (change, match, complete, room, decompose, export):
        command.add_argument("files", nargs="+", type=Path, metavar="FILE")
    for command in (complete, room, decompose, train):
        command.add_argument("--up", type=str.lower, choices=UP_AXES, help="default: z, or the format's own")
    for command in (generate, match, complete):
        command.add_argument("--seed", type=int, default=0)
    for command in (generate, change, match, complete, room, train, doctor):
        command.add_argument("--pack", type=Path, default=BUNDLED, help="a model pack's folder")
        command.add_argument("--device", type=str.lower, choices=DEVICES, default="")
    for command in (generate, change, match, complete, room, decompose, export):
        command.add_argument("--overwrite", action="store_true", help="replace your own files in --out")
    for command in (generate, change, match, complete, room, decompose, export, render, train):
        command.add_argument("--out", type=Path, required=True, metavar="DIR")
    return parser
