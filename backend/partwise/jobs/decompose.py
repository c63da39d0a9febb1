"""Decompose: any mesh or point cloud becomes the same editable parts that Generate gives."""

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture
from ..core.mesh import Mesh
from ..core.options import MAX_DETAIL, require_range
from ..core.progress import Progress, quietly
from ..core.results import Decomposition
from ..parts.decomposition.pipeline import decompose_canonical
from ..scans.canonical import canonical_shape


def decompose(
    shape: Capture | Mesh | Floats, detail: int = 5, up: str | Floats = "z", progress: Progress = quietly
) -> Decomposition:
    """More `detail`, from 1 to 10, gives more and smaller parts. `up` is an axis's name, or a direction."""
    require_range("detail", detail, 1, MAX_DETAIL)
    shape = Capture.of(shape).mesh
    random = np.random.default_rng(0)
    progress(0, "Reading the shape")
    canonical, to_canonical = canonical_shape(shape, up, random)
    return decompose_canonical(canonical, to_canonical, shape.vertices, detail, random, progress)
