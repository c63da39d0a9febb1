"""Decompose: any mesh or point cloud becomes the same editable parts that Generate gives."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.capture import Capture
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import MAX_DETAIL, require_range
from ..core.progress import Progress, quietly
from ..core.results import Decomposition
from ..geometry.colours import in_scanned_colours
from ..parts.decomposition import labels
from ..parts.decomposition.pipeline import decompose_canonical
from ..scans.canonical import canonical_shape
from ..scans.survey import surface_points


def decompose(
    shape: Capture | Mesh | Floats, detail: int = 5, up: str | Floats = "z", progress: Progress = quietly
) -> Decomposition:
    """More `detail`, from 1 to 10, gives more and smaller parts. `up` is an axis's name, or a direction."""
    require_range("detail", detail, 1, MAX_DETAIL)
    capture = Capture.of(shape)
    random = np.random.default_rng(0)
    progress(0, "Reading the shape")
    canonical, to_canonical = canonical_shape(capture.mesh, up, random)
    result = decompose_canonical(canonical, to_canonical, capture.mesh.vertices, detail, random, progress)
    if capture.colours is None and not capture.textures:
        return result
    cloud = surface_points(capture)
    return replace(result, assembly=in_scanned_colours(result.assembly, cloud.mesh.vertices, cloud.colours))


def face_labels(shape: Capture | Mesh, result: Decomposition) -> Indices:
    """The part of each of the faces that were decomposed; -1 for those that were left out."""
    mesh = Capture.of(shape).mesh
    if not len(mesh.faces):
        raise PartwiseError("Only a mesh can be cut, and this has no faces.")
    return labels.of_faces(result.assembly, mesh)


def cut(shape: Capture, result: Decomposition) -> dict[str, Capture]:
    """The shape's own faces, UVs and colours, part by part, under names such as "Leg 2"."""
    parts, roles = face_labels(shape, result), result.assembly.roles
    names = [
        f"{role} {roles[:n].count(role) + 1}" if role in roles[:n] else role for n, role in enumerate(roles)
    ]
    return {names[part]: shape.only(parts == part) for part in np.unique(parts[parts >= 0])}
