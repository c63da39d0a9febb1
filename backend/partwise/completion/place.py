"""Puts what was added back in the user's coordinates, in the scan's colours."""

import numpy as np

from ..core.arrays import Colours, Floats
from ..core.assembly import Assembly
from ..core.capture import Capture, combine
from ..core.results import Completion, Observation
from ..core.transforms import apply, scaling
from ..geometry.colours import in_scanned_colours
from ..geometry.points import subsample, tree
from ..scans.scan import Scan
from .fill import Infill
from .patch import patch
from .texture import textured, unwrapped

_MOST_POINTS = 200_000  # that a texture is baked from
_PALETTE_POINTS = 6000  # that colour the added points


def place(
    infills: list[Infill], scan: Scan, observed: Observation, given: Capture | None = None
) -> list[Completion]:
    """`given` is the scan as it came, whose textures are sharper than the colours of its points."""
    source = _colour_source(observed, given)
    return [_placed(infill, scan, observed, source) for infill in infills]


def _colour_source(observed: Observation, given: Capture | None) -> Capture | None:
    if observed.colours is None:
        return None
    some = subsample(np.arange(len(observed.points)), _MOST_POINTS, np.random.default_rng(0))
    cloud = Capture.cloud(observed.points[some], observed.colours[some])
    own = given.only(observed.faces) if given and given.textures else None
    if not own or not own.textures:
        return cloud
    sharp, covered = own.texture_samples(_MOST_POINTS), sum(len(texture.faces) for texture in own.textures)
    return sharp if covered == len(own.mesh.faces) else combine([sharp, cloud])


def _placed(infill: Infill, scan: Scan, observed: Observation, source: Capture | None) -> Completion:
    back = np.linalg.inv(scan.to_upright)
    parts, base = infill.parts, infill.base
    squaring, new_colours = np.linalg.inv(base), None
    if source is None or source.colours is None:
        surface = unwrapped(infill.mesh.moved(squaring))
    else:
        points = apply(squaring @ scan.to_upright, source.mesh.vertices)
        surface, texels = textured(
            infill.mesh.moved(squaring), points, source.colours, parts and parts.moved(squaring)
        )
        new_colours = _colours_at(texels, apply(squaring, np.vstack([infill.sources, infill.guessed])))
    new = Capture.cloud(apply(back, np.vstack([infill.copies, infill.guessed])), new_colours)
    lacking = patch(surface.moved(base), scan).moved(back) if observed.faces.any() else None
    parts = parts and in_scanned_colours(_carried(parts, back), observed.points, observed.colours)
    return Completion(observed, new, surface.moved(back @ base), lacking, parts, _rigid(back @ base))


def _rigid(matrix: Floats) -> Floats:
    return matrix @ scaling(1 / np.linalg.norm(matrix[:3, 0]))


def _carried(parts: Assembly, matrix: Floats) -> Assembly:
    """Poses stay rigid, so the matrix's scale goes into the sizes."""
    return parts.scaled(float(np.linalg.norm(matrix[:3, 0]))).moved(_rigid(matrix))


def _colours_at(texels: Capture, points: Floats) -> Colours:
    assert texels.colours is not None
    some = subsample(np.arange(len(texels.colours)), _PALETTE_POINTS, np.random.default_rng(0))
    return texels.colours[some[tree(texels.mesh.vertices[some]).query(points, eps=1)[1]]]
