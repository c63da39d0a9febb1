"""A user's scan, checked and made ready for the models."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture
from ..core.errors import PartwiseError
from ..core.options import MIN_POINTS
from ..core.transforms import apply, upright
from ..geometry.points import subsample
from .clean import main_object, usable_shape, without_strays
from .floors import Backdrop, backdrops
from .scan import Scan

_FACE_SAMPLES = 60_000
_STUDIED = 100_000  # points decide what is what; all others follow them


class Survey:
    """A scan's points, and the planes among them."""

    def __init__(self, points: Floats, up: str | Floats) -> None:
        self.points = points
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

    def as_given(self) -> Scan:
        """The plain reading: up is as stated, and only an unmistakable floor is one."""
        floor = next(self._floors(level=True), None)
        return (floor and floor.is_certain and self._standing_on(floor)) or self.without_floor()

    def without_floor(self) -> Scan:
        return Scan(self.studied, self.turn)

    def on_other_floors(self, level: bool) -> Iterator[Scan]:
        """Readings with a less certain floor: a `level` one, or one in any direction."""
        floors = (floor for floor in self._floors(level) if floor.beyond > 0.05)
        return filter(None, map(self._standing_on, floors))

    def _floors(self, level: bool) -> Iterator[Backdrop]:
        return (b for b, is_level in zip(self._backdrops, self._level, strict=True) if is_level or not level)

    def _standing_on(self, floor: Backdrop) -> Scan | None:
        # A wall is upright, and reaches well past the piece; its back or its headboard does not.
        walls = [b for b in self._backdrops if abs(b.normal @ floor.normal) < 0.15 and b.is_certain]
        behind = (floor, *(wall for wall in walls if self._spans(wall, floor)))
        clear = self.points[np.logical_and.reduce([backdrop.clears(self.points) for backdrop in behind])]
        if len(clear) < MIN_POINTS:
            return None
        body = without_strays(subsample(clear, _STUDIED, np.random.default_rng(0)))
        own, crowded = main_object(apply(floor.levelling(), body))
        body = body[own]
        return Scan(body, floor.levelling(), behind, crowded) if len(body) >= MIN_POINTS else None

    def _spans(self, wall: Backdrop, floor: Backdrop) -> bool:
        along = self.studied @ np.cross(wall.normal, floor.normal)
        on_wall, on_floor = ~wall.clears(self.studied), ~floor.clears(self.studied)
        upper, outer = along[on_wall & ~on_floor], along[on_floor & ~on_wall]
        return bool(len(upper) and len(outer) and np.ptp(upper) > 0.8 * np.ptp(outer))


def surface_points(capture: Capture) -> Capture:
    """The vertices and, since a face can be large, points on the faces too."""
    mesh, valid = usable_shape(capture.mesh)
    colours = capture.vertex_colours()
    colours = None if colours is None else colours[valid]
    if not len(mesh.faces):
        return Capture.cloud(mesh.vertices, colours)
    values = mesh.vertices if colours is None else np.hstack([mesh.vertices, colours])
    values = np.vstack([values, mesh.sample(_FACE_SAMPLES, np.random.default_rng(0), values)])
    return Capture.cloud(values[:, :3], None if colours is None else values[:, 3:].round().astype(np.uint8))


def _require_enough(points: Floats) -> None:
    usable = len(np.unique(points[:: len(points) // 1000 + 1], axis=0))
    if usable < MIN_POINTS:
        raise PartwiseError(
            f"The scan has only {usable} usable points. Select or scan more of the object:"
            f" at least {MIN_POINTS} are needed."
        )
