"""benchmark.py ZIP SCANS MESHES: median warm seconds for each job, from operator call to objects.

SCANS and MESHES are folders of .ply files. Prints one JSON line.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import scratch_blender


def timed(operator: Callable[[], Any], set_up: Callable[[], Any] = lambda: None) -> float:
    scratch_blender.clear()
    set_up()
    start = perf_counter()
    operator()
    return perf_counter() - start


def warm(seconds: Iterable[float]) -> float:
    return round(median(list(seconds)[1:]), 4)


def main(archive: Path, scans: Path, meshes: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        scratch_blender.install(archive, Path(profile))
        import bpy

        jobs, results = bpy.ops.partwise, {"cold generate": round(timed(bpy.ops.partwise.generate), 3)}
        for category in ("CHAIR", "TABLE"):
            runs = (timed(partial(jobs.generate, category=category, seed=seed)) for seed in range(31))
            results[f"generate {category.lower()}"] = warm(runs)
        for name, folder in (("complete", scans), ("decompose", meshes)):
            imports = [
                partial(bpy.ops.wm.ply_import, filepath=str(path)) for path in sorted(folder.glob("*.ply"))
            ]
            results[name] = warm(timed(getattr(jobs, name), load) for load in imports)
        print(json.dumps(results))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
