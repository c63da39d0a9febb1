"""Complete: a partial scan, as imported, becomes the whole object in the same place."""

import warnings
from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from ..arrays import Floats, Mask
from ..capture import Capture
from ..completion.alternatives import Completer, best_first
from ..completion.colours import Palette
from ..completion.evidence import SURFACE_GAP
from ..completion.reading import Filling
from ..completions import Completion, Observation
from ..errors import Notice, PartwiseError
from ..geometry.mesh import Mesh
from ..geometry.points import distances, subsample
from ..geometry.transforms import apply
from ..options import MAX_SAMPLES, MAX_SEED, METHODS, require_choice, require_range
from ..pack import Pack, bundled_pack, uses_models
from ..scans.judge import judge
from ..scans.orient import Hints
from ..scans.prepare import Scan, Survey
from . import Progress, quietly

_PALETTE_POINTS = 60_000
_JUNK_GAP = 0.025  # of the diagonal: in a rough scan, what lies further from the piece is left out
# After a small product, the BLAS threads of numpy and scipy spin, and keep the cores from real work.
_BLAS = ThreadpoolController().select(threading_layer="pthreads")


@uses_models
@_BLAS.wrap(limits=1)
def complete(
    scan: Capture | Mesh | Floats,
    method: str = "auto",
    samples: int = 1,
    up: str | None = None,
    seed: int = 0,
    *,
    category: str = "",
    box: Floats | None = None,
    force: bool = False,
    pack: Pack | None = None,
    progress: Progress = quietly,
) -> list[Completion]:
    """`samples` completions, best first, of a scan in any position, heading and unit.

    `box` is a (4, 4) matrix that carries the cube [-1, 1]^3 onto the box to fill.
    Without `force`, what does not look like one piece of furniture raises Doubt.
    """
    pack, random = pack or bundled_pack(), np.random.default_rng(seed)
    _check(method, samples, seed, category, box, pack)
    capture = Capture.of(scan)
    progress(0, "Finding the object")
    chosen = judge(Survey(capture, up or "z"), up is not None, force, pack.frame_finder)
    _tell_if_turned(chosen, up)
    hints = Hints(category, chosen.floor, None if box is None else chosen.to_upright @ box)
    progress(0.25, "Completing")
    completer = Completer(chosen, hints, pack, random)
    fillings: list[Filling] = []
    if method in ("similarity", "reconstruction"):
        fillings.append(completer.by_spa_vae(copying=method == "similarity"))
    else:
        for filling in completer.by_factor_vae(samples, auto=method == "auto"):
            fillings.append(filling)
            progress(0.25 + 0.75 * len(fillings) / samples, "Completing")
    fixed = int(method == "auto")
    return _placed(fillings[:fixed] + best_first(fillings[fixed:], random), chosen, capture.mesh)


def _check(method: str, samples: int, seed: int, category: str, box: Floats | None, pack: Pack) -> None:
    require_choice("method", method, METHODS)
    require_range("number of samples", samples, 1, MAX_SAMPLES)
    require_range("seed", seed, 0, MAX_SEED)
    if category:
        require_choice("category", category, pack.completer.config.categories)
    if samples > 1 and method in ("similarity", "reconstruction"):
        raise PartwiseError(f"The method {method} has one answer. For more, use auto or sample.")
    if box is not None and not (np.isfinite(box).all() and np.linalg.det(box)):
        raise PartwiseError("The box is flat. Give it a width, a depth and a height.")


def _tell_if_turned(scan: Scan, stated: str | None) -> None:
    up = scan.levelling[2, :3]
    if stated is None and up.argmax() != 2:
        warnings.warn("The scan lies on its side or its head. It was completed as it lies.", Notice, 6)


def _placed(fillings: list[Filling], scan: Scan, given: Mesh) -> list[Completion]:
    """Back in the user's coordinates, and coloured."""
    observed, back = _observation(scan, given, fillings[0]), np.linalg.inv(scan.to_upright)
    palette = None
    if observed.colours is not None:
        some = subsample(np.arange(len(observed.points)), _PALETTE_POINTS, np.random.default_rng(0))
        palette = Palette(apply(scan.to_upright, observed.points[some]), observed.colours[some])
    completions = []
    for filling in fillings:
        new_colours, surface_colours = palette.paint(filling) if palette else (None, None)
        new = Capture.cloud(apply(back, np.vstack([filling.copies, filling.guessed])), new_colours)
        new_faces = np.ones(len(filling.mesh.faces), bool)
        if observed.faces.any():
            unseen = distances(filling.mesh.vertices, scan.even, SURFACE_GAP) >= SURFACE_GAP
            new_faces = _with_neighbours(unseen, filling.mesh)
        completions.append(
            Completion(observed, new, Capture(filling.mesh.moved(back), surface_colours), new_faces)
        )
    return completions


def _observation(scan: Scan, given: Mesh, best: Filling) -> Observation:
    if best.rough:
        near = distances(apply(scan.to_upright, scan.body), best.mesh.vertices, _JUNK_GAP) < _JUNK_GAP
        scan = replace(scan, body=scan.body[near]) if near.mean() > 0.5 else scan
    points, colours = scan.survey.points, scan.survey.colours
    own = scan.holds(points)
    centres = np.asarray(given.vertices, float)[given.faces].mean(axis=1)
    faces = np.isfinite(centres).all(axis=1)
    faces[faces] = scan.holds(centres[faces])
    return Observation(
        points[own], None if colours is None else colours[own], faces, points[~own], scan.levelling[2, :3]
    )


def _with_neighbours(vertices: Mask, mesh: Mesh) -> Mask:
    """The faces at these vertices and one ring more, so that they meet the scan's edge."""
    wider = np.zeros_like(vertices)
    wider[mesh.faces[vertices[mesh.faces].any(axis=1)]] = True
    return wider[mesh.faces].any(axis=1)
