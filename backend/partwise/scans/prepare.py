"""A user's scan, checked and made ready for the models."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import PartwiseError
from ..geometry.mesh import Mesh
from ..geometry.points import normalising, resample, thin
from ..geometry.transforms import apply, upright
from ..options import MAX_POINTS, MIN_POINTS
from .clean import clean, valid_returns

SAMPLE_POINTS = 12288  # what the networks read
_FACE_SAMPLES = 60_000
_SPACING = 0.003


@dataclass(frozen=True)
class Scan:
    points: Floats  # the object's, in the user's coordinates
    to_upright: Floats  # (4, 4): from those to Z up and level, near the origin and near size 1
    even: Floats  # upright, and no denser than is useful
    sample: Floats  # upright: (SAMPLE_POINTS, 3), shuffled

    @property
    def is_flat(self) -> bool:
        return bool(np.linalg.eigvalsh(np.cov(self.sample.T))[0] < 1e-10)


def prepare(shape: Mesh | Floats, up: str) -> Scan:
    random = np.random.default_rng(0)
    points = _surface_points(shape if isinstance(shape, Mesh) else Mesh.cloud(shape), random)
    _require_enough(points)
    placing = upright(up) @ normalising(points)
    is_object, levelling = clean(apply(placing, points), random)
    points = points[is_object]
    _require_enough(points)
    placing = normalising(apply(levelling @ placing, points)) @ levelling @ placing
    level = apply(placing, points)
    even = level[thin(level, _SPACING)]
    return Scan(points, placing, even, resample(even, SAMPLE_POINTS, random))


def usable_shape(shape: Mesh) -> Mesh:
    """Without invalid vertices, and without faces if they have no area."""
    vertices = np.asarray(shape.vertices, float)
    if vertices.ndim != 2 or vertices.shape[1] != 3:
        raise PartwiseError(f"Points must have the shape (n, 3), not {vertices.shape}.")
    if len(vertices) > MAX_POINTS:
        raise PartwiseError(
            f"The scan has {len(vertices):,} points, and the limit is {MAX_POINTS:,}. Thin it out first."
        )
    # A mesh may well have many corners at the origin.
    valid = np.isfinite(vertices).all(axis=1) if len(shape.faces) else valid_returns(vertices)
    faces = (np.cumsum(valid) - 1)[shape.faces[valid[shape.faces].all(axis=1)]]
    mesh = Mesh(vertices[valid], faces)
    return mesh if mesh.area() > 0 else Mesh.cloud(mesh.vertices)


def _surface_points(shape: Mesh, random: np.random.Generator) -> Floats:
    """The vertices and, since a face can be large, points on the faces too."""
    mesh = usable_shape(shape)
    return (
        np.vstack([mesh.vertices, mesh.sample(_FACE_SAMPLES, random)]) if len(mesh.faces) else mesh.vertices
    )


def _require_enough(points: Floats) -> None:
    sample = np.unique(points[:: len(points) // 5000 + 1], axis=0)
    usable = len(sample)
    if usable < MIN_POINTS:
        raise PartwiseError(
            f"The scan has only {usable} usable points. Select or scan more of the object:"
            f" at least {MIN_POINTS} are needed."
        )
