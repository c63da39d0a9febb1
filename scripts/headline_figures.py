"""Measures the README's figures again. docs/figures.md defines them. Needs `build.py setup`, and Unix."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import benchmark
import numpy as np
import partwise
from partwise.core.arrays import Floats
from partwise.core.card import BUNDLED
from partwise.core.mesh import Mesh
from partwise.evaluation import clouds, sets
from partwise.geometry.points import chamfers, diagonal, normalising, thin, tree
from partwise.geometry.solid import Solid
from partwise.io.read import read_shape
from partwise.io.write import write_points
from partwise.training.data.camera import depth_views

SHAPES = {"chair": 15, "table": 10, "sofa": 5, "desk": 5, "bed": 5}
CHAIRS = 100
# In diagonals.
NOISE, NEAR = 0.002, 0.02
CELL = 0.005  # one point counts for each, so that a dense region weighs no more than a sparse one


def spread(files: list[Path], count: int) -> list[Path]:
    count = min(count, len(files))
    return [files[index * len(files) // count] for index in range(count)]


def benchmark_shapes(data: Path, category: str, count: int) -> list[Path]:
    folder = data / "modelnet" / category / "test"
    if not (files := sorted(folder.glob("*.ply"))):
        raise SystemExit(f"{folder} holds no .ply files.")
    return spread(files, count)


def normalised(mesh: Mesh) -> Mesh:
    return mesh.moved(normalising(mesh.vertices))


def write_scans(meshes: list[Path], folder: Path) -> None:
    """For each mesh, one noisy depth image in partial/, and its whole outer surface in truth/."""
    for seed, path in enumerate(meshes):
        mesh, random = normalised(read_shape(path)), np.random.default_rng(seed)
        (view,) = depth_views(mesh, 1, random)
        write_points(folder / "partial" / path.name, view + random.normal(0, NOISE, view.shape))
        write_points(folder / "truth" / path.name, Solid.of_mesh(mesh, random).surface)


def recovered_shares(scans: list[Path], truths: Path) -> Iterator[float]:
    for path in scans:
        truth = read_shape(truths / path.name).vertices
        truth = truth[thin(truth, CELL * (size := diagonal(truth)))]
        hidden = truth[distances(truth, read_shape(path).vertices) > NEAR * size]
        if len(hidden):
            whole = partwise.complete(partwise.read_scan(path))[0]
            yield float(np.mean(distances(hidden, whole.points) < NEAR * size))


def distances(points: Floats, targets: Floats) -> Floats:
    return tree(targets).query(points)[0]


def chair_coverage(real: list[Path]) -> float:
    random = np.random.default_rng(0)
    made = (piece.mesh() for piece in partwise.generate_many("chair", range(len(real))))
    samples, references = (
        [clouds.even_cloud(normalised(mesh), random) for mesh in meshes]
        for meshes in (made, map(read_shape, real))
    )
    return sets.coverage(chamfers(samples, references))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, metavar="ZIP")
    parser.add_argument("data", type=Path, help="holds modelnet/CLASS/test/*.ply")
    parser.add_argument("--scans", type=Path, help="holds partial/ and truth/, in place of new depth images")
    parser.add_argument(
        "--at-most", type=int, default=CHAIRS, metavar="N", help="shapes in each set, for a trial"
    )
    arguments = parser.parse_args()
    if (most := arguments.at_most) < 2:
        parser.error("--at-most must be 2 or more")
    meshes = spread([path for row in SHAPES.items() for path in benchmark_shapes(arguments.data, *row)], most)
    print(f"Models: {sum(path.stat().st_size for path in BUNDLED.iterdir()) / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as work:
        if not (folder := arguments.scans):
            write_scans(meshes, folder := Path(work))
        scans = spread(sorted(folder.glob("partial/*.ply")), most)
        timed = {"generate": range(31), "complete": scans, "decompose": meshes}
        for job, inputs in timed.items():
            case = benchmark.Case(job, job, list(map(str, inputs)))
            seconds = benchmark.timing("operator", case, arguments.archive).warm
            print(f"{job.title()}, into the scene: {seconds:.2g} s", flush=True)
        shares = list(recovered_shares(scans, folder / "truth"))
    print(f"Hidden surface recovered, on {len(shares)} scans: {np.mean(shares):.0%}", flush=True)
    chairs = benchmark_shapes(arguments.data, "chair", min(most, CHAIRS))
    print(f"Coverage of {len(chairs)} real chairs: {chair_coverage(chairs):.0%}")


if __name__ == "__main__":
    main()
