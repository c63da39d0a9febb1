"""The corpus: meshes prepared once, as fixed-size records in one memory-mapped file."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ...core.arrays import Floats
from ...core.files import whole_file
from ...core.mesh import Mesh
from ...core.transforms import apply
from ...geometry.points import bounds, normalising, resample
from ...geometry.solid import Solid
from .camera import depth_views
from .roughness import roughen
from .spare_cores import ahead

VIEWS, VIEW_POINTS, SURFACE_POINTS, QUERIES = 5, 8192, 16384, 8192
ROUGH_SCANS = 2  # as bad as a phone's
_CHUNKS = 400  # in which spare cores take on the records

# Centred, with diagonal 1. Every list of points is shuffled, so any slice of it is a fair sample.
RECORD = np.dtype(
    [
        ("views", np.float16, (VIEWS, VIEW_POINTS, 3)),
        ("rough", np.float16, (ROUGH_SCANS, VIEW_POINTS, 3)),
        ("surface", np.float16, (SURFACE_POINTS, 3)),
        ("queries", np.float16, (QUERIES, 3)),
        ("distances", np.float16, (QUERIES,)),
        ("category", "U32"),  # empty if it is not furniture
        ("damage", "U8"),  # the only kind that it has a scan for; empty if it can show any
    ]
)
type Corpus = NDArray[np.void]
MeshSource = Callable[[np.random.Generator], tuple[Mesh, str]]  # a mesh and its category


def record(mesh: Mesh, category: str, random: np.random.Generator) -> Corpus:
    mesh = mesh.moved(normalising(mesh.vertices))
    surface, queries, distances = _truth(mesh, random)
    views = [resample(view, VIEW_POINTS, random) for view in depth_views(mesh, VIEWS, random)]
    rough = [_rough_scan(views, surface, random) for _ in range(ROUGH_SCANS)]
    return np.array((views, rough, surface, queries, distances, category, ""), RECORD)


def scanned_record(
    mesh: Mesh, category: str, scan: Floats, is_rough: bool, random: np.random.Generator
) -> Corpus:
    """Of a mesh that comes with its scan."""
    frame = normalising(mesh.vertices)
    scan, damage = resample(apply(frame, scan), VIEW_POINTS, random), "rough" if is_rough else "view"
    return np.array((scan, scan, *_truth(mesh.moved(frame), random), category, damage), RECORD)


def _truth(mesh: Mesh, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Points on its surface, queries, and their signed distances."""
    solid = Solid.of_mesh(mesh, random)
    surface = resample(solid.surface, SURFACE_POINTS, random)
    spread = random.choice([0.01, 0.025, 0.06], (QUERIES, 1), p=[0.45, 0.4, 0.15])
    queries = surface[:QUERIES] + spread * random.normal(size=(QUERIES, 3))
    anywhere = random.random(QUERIES) < 0.3
    reach = 1.3 * bounds(mesh.vertices)[1] + 0.02
    queries[anywhere] = random.uniform(-reach, reach, (anywhere.sum(), 3))
    return surface, queries, solid.signed_distance(queries)


def _rough_scan(views: list[Floats], surface: Floats, random: np.random.Generator) -> Floats:
    count = random.choice([0, 1, 2, 3], p=[0.15, 0.4, 0.25, 0.2])
    seen = np.vstack([views[n] for n in random.permutation(VIEWS)[:count]] or [surface])
    seen = resample(seen, VIEW_POINTS, random).astype(np.float32)
    return np.resize(roughen(seen, surface[:2048].astype(np.float32), random), (VIEW_POINTS, 3))


def prepare(path: Path, sources: Sequence[MeshSource]) -> Corpus:
    return cached(path, RECORD, len(sources), lambda index, random: record(*sources[index](random), random))


def cached(
    path: Path, layout: np.dtype, count: int, make: Callable[[int, np.random.Generator], Corpus]
) -> Corpus:
    """Opens the records at `path`, which are first made, each from its own seed, if need be."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        records = np.lib.format.open_memmap(unfinished, "w+", layout, (count,))
        _fill(records, make, path.stem)
        del records
        unfinished.replace(path)
    return np.asarray(np.load(path, mmap_mode="r"))


def _fill(records: np.memmap, make: Callable[[int, np.random.Generator], Corpus], name: str) -> None:
    def fill(first: int) -> int:
        for index in range(first, len(records), _CHUNKS):
            records[index] = make(index, np.random.default_rng(index))
        return first

    firsts = range(min(len(records), _CHUNKS))
    for _ in tqdm(ahead(fill, firsts), name, len(firsts), mininterval=5):
        pass
    records.flush()


def collected(path: Path, records: Iterable[Corpus], layout: np.dtype) -> Corpus:
    """As `cached`, for records whose number is not known beforehand. The file has no header."""
    if not path.exists():
        with whole_file(path) as file:
            for record in records:
                file.write(record.tobytes())
    return np.asarray(np.memmap(path, layout, "r")) if path.stat().st_size else np.empty(0, layout)
