"""A whole shape of any kind, made ready for Decompose."""

import warnings

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture
from ..core.errors import Notice, PartwiseError
from ..core.mesh import Mesh
from ..core.options import MIN_POINTS
from ..core.transforms import Z, apply, rotation, upright
from ..geometry.headings import symmetric_heading
from ..geometry.points import diagonal, normalising, resample, thin
from .clean import usable_shape
from .specks import without_specks
from .survey import Survey, surface_points

_CELLS, _FEWEST_CELLS = 64, 30  # along the diagonal; whatever hangs together fills at least 37


def canonical_shape(shape: Mesh, up: str | Floats, random: np.random.Generator) -> tuple[Mesh, Floats]:
    """The shape upright, squared up, centred and with diagonal 1; and the transform that does it."""
    given, _ = usable_shape(shape)
    mesh = without_specks(given)
    if lost := len(given.faces) - len(mesh.faces):
        warnings.warn(f"Faces that lie far from the rest were left out: {lost:,}.", Notice, 3)
    faced, used = mesh.only(np.ones(len(mesh.faces), bool))
    if len(used) and len(mesh.vertices) - len(used) < MIN_POINTS:  # more loose ones are a cloud beside it
        placing = upright(up) @ normalising(faced.vertices)
        mesh = faced.moved(placing)
        sample = resample(mesh.sample(4000, random), 4000, random)
    else:
        scan = Survey(surface_points(Capture(mesh)).mesh.vertices, up).as_given
        mesh, placing, sample = Mesh.cloud(scan.even), scan.to_upright, scan.sample[:4000]
    _require_one_object(sample)
    turn = rotation(Z, -symmetric_heading(sample))
    squaring = normalising(apply(turn, mesh.vertices)) @ turn
    return mesh.moved(squaring), squaring @ placing


def _require_one_object(sample: Floats) -> None:
    if len(thin(sample, diagonal(sample) / _CELLS)) < _FEWEST_CELLS:
        raise PartwiseError("It is several things that lie far apart. Decompose each on its own.")
