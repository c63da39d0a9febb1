"""A whole shape of any kind, made ready for Decompose."""

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture
from ..core.mesh import Mesh
from ..core.options import MIN_POINTS
from ..core.transforms import Z, apply, rotation, upright
from ..geometry.headings import symmetric_heading
from ..geometry.points import normalising, resample
from .clean import usable_shape
from .survey import Survey, surface_points


def canonical_shape(shape: Mesh, up: str | Floats, random: np.random.Generator) -> tuple[Mesh, Floats]:
    """The shape upright, squared up, centred and with diagonal 1; and the transform that does it."""
    mesh, _ = usable_shape(shape)
    faced, used = mesh.only(np.ones(len(mesh.faces), bool))
    if len(used) and len(mesh.vertices) - len(used) < MIN_POINTS:  # more loose ones are a cloud beside it
        placing = upright(up) @ normalising(faced.vertices)
        mesh = faced.moved(placing)
        sample = resample(mesh.sample(4000, random), 4000, random)
    else:
        scan = Survey(surface_points(Capture(mesh)).mesh.vertices, up).as_given()
        mesh, placing, sample = Mesh.cloud(scan.even), scan.to_upright, scan.sample[:4000]
    turn = rotation(Z, -symmetric_heading(sample))
    squaring = normalising(apply(turn, mesh.vertices)) @ turn
    return mesh.moved(squaring), squaring @ placing
