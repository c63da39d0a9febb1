"""Complete: a partial scan, as imported, becomes the whole object in the same place."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from ..arrays import Floats, Mask
from ..completion import evidence, surface, twins
from ..completion.infer import Inference
from ..errors import PartwiseError
from ..geometry.frame import Frame
from ..geometry.mesh import Mesh
from ..geometry.points import resample, thin
from ..geometry.transforms import apply
from ..options import MAX_SAMPLES, MAX_SEED, METHODS, require_range
from ..pack import Pack, bundled_pack
from ..scans.orient import find_frame
from ..scans.prepare import Scan, prepare
from . import Progress, quietly


@dataclass(frozen=True)
class Completion:
    """In the scan's own coordinates."""

    points: Floats  # (n, 3): the object's scanned points, exactly, and then the added ones
    added: Mask  # (n,)
    mesh: Mesh


@torch.no_grad()
def complete(
    shape: Mesh | Floats,
    method: str = "auto",
    samples: int = 1,
    up: str = "z",
    seed: int = 0,
    pack: Pack | None = None,
    progress: Progress = quietly,
) -> list[Completion]:
    """`samples` completions of a mesh or of (n, 3) points, in any position, heading and unit."""
    if method not in METHODS:
        raise PartwiseError(f"There is no method {method!r}. Choose one of: {', '.join(METHODS)}.")
    require_range("number of samples", samples, 1, MAX_SAMPLES)
    require_range("seed", seed, 0, MAX_SEED)
    if samples > 1 and method in ("similarity", "reconstruction"):
        raise PartwiseError(f"The method {method} has one answer. For more, use auto or sample.")
    pack, random = pack or bundled_pack(), np.random.default_rng(seed)
    progress(0, "Finding the object")
    scan = prepare(shape, up)
    if scan.is_flat:
        raise PartwiseError("The scan is flat, so it shows no object. Select or scan more of the object.")
    frame = find_frame(scan.sample, pack.frame_finder)
    back = np.linalg.inv(frame.to_canonical() @ scan.to_upright)
    progress(0.25, "Completing")
    completions = []
    for added, mesh in _alternatives(scan, frame, method, samples, pack, random):
        points = np.vstack([scan.points, apply(back, added)])
        completions.append(Completion(points, np.arange(len(points)) >= len(scan.points), mesh.moved(back)))
        progress(0.25 + 0.75 * len(completions) / samples, "Completing")
    return completions


def _alternatives(
    scan: Scan, frame: Frame, method: str, count: int, pack: Pack, random: np.random.Generator
) -> Iterator[tuple[Floats, Mesh]]:
    """The added points and the mesh of each, in canonical coordinates."""
    to_canonical = frame.to_canonical()
    observed = apply(to_canonical, scan.even)
    if method in ("similarity", "reconstruction"):
        piece, placing = twins.infer_parts(pack.generator, apply(to_canonical, scan.sample))
        if method == "reconstruction":
            mesh = twins.reconstruction(piece, placing)
            yield evidence.surface_points(mesh, observed, random), mesh
            return
        copies = twins.similarity(piece, placing, observed)
        copies = evidence.beyond(copies[thin(copies, evidence.SPACING)], observed)
        both = np.vstack([observed, copies])
        upright = apply(np.linalg.inv(to_canonical), resample(both, len(scan.sample), random))
        yield (copies, surface.extract(Inference(pack.completer, upright, frame).most_likely(), observed))
        return
    inference = Inference(pack.completer, scan.sample, frame)
    for number in range(count):
        likeliest = method == "auto" and number == 0
        occupancy = inference.most_likely() if likeliest else inference.sample(random)
        mesh = surface.extract(occupancy, observed)
        copies = evidence.mirrored(observed, occupancy) if method == "auto" else observed[:0]
        filled = evidence.surface_points(mesh, np.vstack([observed, copies]), random)
        yield np.vstack([copies, evidence.likely(filled, occupancy) if likeliest else filled]), mesh
