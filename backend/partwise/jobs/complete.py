"""Complete: a partial scan, as imported, becomes the whole object in the same place."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..completion.check import check
from ..completion.fill import Infill, best_first, fill, fill_by_parts
from ..completion.infer import infer
from ..completion.place import place
from ..core.arrays import Floats
from ..core.capture import Capture
from ..core.card import scan_categories
from ..core.errors import Doubt, Notice, PartwiseError
from ..core.mesh import Mesh
from ..core.options import MAX_SAMPLES, MAX_SEED, METHODS, require_choice, require_place, require_range
from ..core.progress import Progress, quietly
from ..core.results import Completion, Observation
from ..models.pack import Pack, bundled_pack, uses_models
from ..scans.frames import Frames, find_frames
from ..scans.isolate import isolate
from ..scans.scan import Scan
from ..scans.survey import surface_points
from .blas import one_blas_thread


@uses_models
@one_blas_thread
def complete(
    scan: Capture | Mesh | Floats,
    method: str = "auto",
    samples: int = 1,
    up: str | None = None,
    seed: int = 0,
    *,
    at: ArrayLike | None = None,
    category: str = "",
    box: Floats | None = None,
    force: bool = False,
    pack: Pack | None = None,
    progress: Progress = quietly,
) -> list[Completion]:
    """`samples` completions, best first, of a scan in any position, heading and unit.

    Of a scan with surroundings, it is the piece `at` a point, or else the one in the middle.
    `box` is a (4, 4) matrix that carries the cube [-1, 1]^3 onto the box to fill.
    Without `force`, what does not look like one piece of furniture raises Doubt.
    """
    pack, random = pack or bundled_pack(), np.random.default_rng(seed)
    _check(method, samples, seed, category, box, pack)
    capture, auto = Capture.of(scan), method == "auto"
    progress(0, "Finding the object")
    cloud = surface_points(capture)
    piece = isolate(cloud.mesh.vertices, up, None if at is None else require_place(at), force, pack)
    if piece.setting and piece.kind in pack.completer.config.categories:
        category = category or piece.kind
    piece = replace(piece, kind=category or piece.kind)
    _tell_if_turned(piece, up)
    progress(0.25, "Completing")
    frames = find_frames(piece, category, box, samples, pack.frame_finder, random.spawn(1)[0])
    infills: list[Infill] = []
    if method in ("similarity", "reconstruction"):
        infills.append(fill_by_parts(piece, frames, category, method == "similarity", pack, random))
    else:
        for alternatives in infer(piece, frames, category, auto, pack, random):
            infills += fill(piece, frames, alternatives, auto, not infills, random)
            progress(0.25 + 0.75 * len(infills) / samples, "Completing")
    infills[auto:] = best_first(infills[auto:], random)
    summary = _summary(infills[0], frames, piece, category, strict=auto and not force)
    return place(infills, piece, _observation(cloud, capture.mesh, piece, summary), capture)


def _check(method: str, samples: int, seed: int, category: str, box: Floats | None, pack: Pack) -> None:
    require_choice("method", method, METHODS)
    require_range("number of samples", samples, 1, MAX_SAMPLES)
    require_range("seed", seed, 0, MAX_SEED)
    if category:
        require_choice("category", category, scan_categories(pack.card))
    if samples > 1 and method in ("similarity", "reconstruction"):
        raise PartwiseError(f"The method {method} has one answer. For more, use auto or sample.")
    if box is not None and not (np.isfinite(box).all() and np.linalg.det(box)):
        raise PartwiseError("The box is flat. Give it a width, a depth and a height.")


def _tell_if_turned(scan: Scan, stated: str | None) -> None:
    up = scan.levelling[2, :3]
    if stated is None and up.argmax() != 2:
        warnings.warn("The scan lies on its side or its head. It was completed as it lies.", Notice, 6)


def _summary(best: Infill, frames: Frames, scan: Scan, category: str, strict: bool) -> str:
    result = check(best.mesh, frames.each[0].heading, scan)
    kind, offer = category or scan.kind or "piece", scan.setting.offer if scan.setting else ""
    if strict and not result.passes:
        raise Doubt(
            f"The best {kind} that was found explains only {result.explained:.0%} of the scan."
            f" If it is another kind of furniture, say which.{offer}"
        )
    if strict and scan.setting and not result.is_founded:
        raise Doubt(
            f"Only {result.scanned:.0%} of the {kind} that was found is in the scan. Scan more of it.{offer}"
        )
    return result.summary(kind)


def _observation(cloud: Capture, given: Mesh, scan: Scan, summary: str) -> Observation:
    points, colours = cloud.mesh.vertices, cloud.colours
    own = scan.holds(points)
    centres = np.asarray(given.vertices, float)[given.faces].mean(axis=1)
    faces = np.isfinite(centres).all(axis=1)
    faces[faces] = scan.holds(centres[faces])
    return Observation(
        points[own],
        None if colours is None else colours[own],
        faces,
        points[~own],
        scan.levelling[2, :3],
        summary,
    )
