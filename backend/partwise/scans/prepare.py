"""A user's scan, checked and made ready for the models."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Colours, Floats, Mask
from ..capture import Capture
from ..errors import PartwiseError
from ..geometry.envelope import Envelope
from ..geometry.mesh import Mesh
from ..geometry.points import diagonal, normalising, resample, subsample, thin
from ..geometry.transforms import apply, upright
from ..options import MIN_POINTS, require_few_enough
from .clean import main_object, valid_returns, without_strays
from .floors import Backdrop, backdrops

SAMPLE_POINTS = 12288  # what the networks read
_FACE_SAMPLES = 60_000
_STUDIED = 100_000  # points decide what is what; all others follow them
_SPACING = 0.003
_BESIDE = 0.017  # of the diagonal: a point this near to the object's is one of them


class Survey:
    """All usable points of a capture, and the planes among them."""

    def __init__(self, capture: Capture, up: str | Floats) -> None:
        self.points, self.colours = _surface_points(capture)
        random = np.random.default_rng(0)
        _require_enough(self.points)
        self.studied = without_strays(subsample(self.points, _STUDIED, random))
        _require_enough(self.studied)
        self.turn = upright(up)
        found = backdrops(apply(self.turn, self.studied), random)
        self._level = [backdrop.is_level for backdrop in found]
        self._backdrops = [
            backdrop._replace(normal=backdrop.normal @ self.turn[:3, :3]) for backdrop in found
        ]

    def as_given(self) -> "Scan":
        """The plain reading: up is as stated, and only an unmistakable floor is one."""
        floor = next(self._floors(level=True), None)
        return (floor and floor.is_certain and self._standing_on(floor)) or self.without_floor()

    def without_floor(self) -> "Scan":
        return Scan(self, self.studied, self.turn)

    def on_other_floors(self, level: bool) -> Iterator["Scan"]:
        """Readings with a less certain floor: a `level` one, or one in any direction."""
        floors = (floor for floor in self._floors(level) if floor.beyond > 0.05)
        return filter(None, map(self._standing_on, floors))

    def _floors(self, level: bool) -> Iterator[Backdrop]:
        return (b for b, is_level in zip(self._backdrops, self._level, strict=True) if is_level or not level)

    def _standing_on(self, floor: Backdrop) -> "Scan | None":
        # A wall is upright, and reaches well past the piece; its back or its headboard does not.
        walls = [b for b in self._backdrops if abs(b.normal @ floor.normal) < 0.15 and b.is_certain]
        behind = (floor, *(wall for wall in walls if self._spans(wall, floor)))
        clear = self.points[np.logical_and.reduce([backdrop.clears(self.points) for backdrop in behind])]
        if len(clear) < MIN_POINTS:
            return None
        body = without_strays(subsample(clear, _STUDIED, np.random.default_rng(0)))
        own, crowded = main_object(apply(floor.levelling(), body))
        body = body[own]
        return Scan(self, body, floor.levelling(), behind, crowded) if len(body) >= MIN_POINTS else None

    def _spans(self, wall: Backdrop, floor: Backdrop) -> bool:
        along = self.studied @ np.cross(wall.normal, floor.normal)
        on_wall, on_floor = ~wall.clears(self.studied), ~floor.clears(self.studied)
        upper, outer = along[on_wall & ~on_floor], along[on_floor & ~on_wall]
        return bool(len(upper) and len(outer) and np.ptp(upper) > 0.8 * np.ptp(outer))


@dataclass(frozen=True)
class Scan:
    """One reading of a survey: which points are the object, and which way is up."""

    survey: Survey
    body: Floats  # enough of the object's points, in the user's coordinates
    levelling: Floats  # (4, 4): turns it Z up, and puts a floor at z = 0
    backdrops: tuple[Backdrop, ...] = ()  # the floor, if there is one, and then the walls
    crowded: bool = False  # several things stand on the floor

    @cached_property
    def to_upright(self) -> Floats:
        """(4, 4): from the user's coordinates to Z up and level, near the origin and near size 1."""
        return normalising(apply(self.levelling, self.body)) @ self.levelling

    @property
    def floor(self) -> float | None:
        """Its height, upright."""
        return float((self.to_upright @ np.linalg.inv(self.levelling))[2, 3]) if self.backdrops else None

    @cached_property
    def sample(self) -> Floats:
        """Upright: (SAMPLE_POINTS, 3), even and shuffled."""
        return resample(self.even, SAMPLE_POINTS, np.random.default_rng(0))

    @cached_property
    def even(self) -> Floats:
        """Upright, and no denser than is useful."""
        level = apply(self.to_upright, self.body)
        return level[thin(level, _SPACING)]

    @property
    def is_flat(self) -> bool:
        return bool(np.linalg.eigvalsh(np.cov(apply(self.to_upright, self.body).T))[0] < 1e-12)

    def holds(self, points: Floats) -> Mask:
        """Which of these points, in the user's coordinates, are the object's."""
        kept = self._envelope.holds(points)
        for backdrop in self.backdrops:
            kept &= backdrop.clears(points)
        return kept

    @cached_property
    def _envelope(self) -> Envelope:
        return Envelope(self.body, _BESIDE * diagonal(self.body))


def usable_shape(shape: Mesh) -> tuple[Mesh, Mask]:
    """Without invalid vertices, and without faces if they have no area. Also says which vertices stay."""
    vertices = np.asarray(shape.vertices, float)
    if vertices.ndim != 2 or vertices.shape[1] != 3:
        raise PartwiseError(f"Points must have the shape (n, 3), not {vertices.shape}.")
    require_few_enough(len(vertices))
    # A mesh may well have many corners at the origin.
    valid = np.isfinite(vertices).all(axis=1) if len(shape.faces) else valid_returns(vertices)
    mesh = Mesh(vertices, shape.faces)
    if not valid.all():
        mesh = Mesh(vertices[valid], (np.cumsum(valid) - 1)[shape.faces[valid[shape.faces].all(axis=1)]])
    return mesh if mesh.area() > 0 else Mesh.cloud(mesh.vertices), valid


def _surface_points(capture: Capture) -> tuple[Floats, Colours | None]:
    """The vertices and, since a face can be large, points on the faces too."""
    mesh, valid = usable_shape(capture.mesh)
    colours = capture.vertex_colours()
    colours = None if colours is None else colours[valid]
    if not len(mesh.faces):
        return mesh.vertices, colours
    values = mesh.vertices if colours is None else np.hstack([mesh.vertices, colours])
    values = np.vstack([values, mesh.sample(_FACE_SAMPLES, np.random.default_rng(0), values)])
    return values[:, :3], None if colours is None else values[:, 3:].round().astype(np.uint8)


def _require_enough(points: Floats) -> None:
    usable = len(np.unique(points[:: len(points) // 1000 + 1], axis=0))
    if usable < MIN_POINTS:
        raise PartwiseError(
            f"The scan has only {usable} usable points. Select or scan more of the object:"
            f" at least {MIN_POINTS} are needed."
        )
