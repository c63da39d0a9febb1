"""A scan's points, and the floor that a lone piece may stand on."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..core.arrays import Colours, Floats, Mask
from ..core.capture import Capture
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import MIN_POINTS
from ..core.transforms import apply, upright
from ..geometry.points import subsample
from .clean import usable_shape, without_strays
from .floors import Floor, floors
from .scan import Scan

_FACE_SAMPLES = 60_000
_STUDIED = 100_000  # points decide what is what; all others follow them


class Survey:
    """The readings of a scan of one piece: without a floor, or on one of the planes among its points."""

    def __init__(self, points: Floats, up: str | Floats, studied: Floats | None = None) -> None:
        self._points, self._turn = points, upright(up)
        self._studied = study(points) if studied is None else studied

    @cached_property
    def _planes(self) -> list[Floor]:
        """In upright coordinates."""
        return floors(apply(self._turn, self._studied), np.random.default_rng(0))

    @cached_property
    def as_given(self) -> Scan:
        """The plain reading: up is as stated, and only an unmistakable floor is one."""
        floor = next(self._floors(level=True), None)
        return (floor and floor.is_certain and self._standing_on(floor)) or self.without_floor()

    def without_floor(self) -> Scan:
        return Scan(self._studied, self._turn)

    def on_other_floors(self, level: bool) -> Iterator[Scan]:
        """Readings with a less certain floor: a `level` one, or one in any direction."""
        return filter(
            None, (self._standing_on(floor) for floor in self._floors(level) if floor.beyond > 0.05)
        )

    def _floors(self, level: bool) -> Iterator[Floor]:
        for floor in self._planes:
            if floor.is_level or not level:
                yield floor._replace(normal=floor.normal @ self._turn[:3, :3])

    def _standing_on(self, floor: Floor) -> Scan | None:
        clear = self._points[floor.clears(self._points)]
        if len(clear) < MIN_POINTS:
            return None
        body = without_strays(subsample(clear, _STUDIED, np.random.default_rng(0)))
        return Scan(body, floor.levelling(), floor) if len(body) >= MIN_POINTS else None


def study(points: Floats) -> Floats:
    """Some of the points, and no strays."""
    _require_enough(points)
    studied = without_strays(subsample(points, _STUDIED, np.random.default_rng(0)))
    _require_enough(studied)
    return studied


def surface_points(capture: Capture, count: int = _FACE_SAMPLES) -> Capture:
    mesh, valid = usable_shape(capture.mesh)
    return with_face_points(mesh, valid_colours(capture, valid), count)


def valid_colours(capture: Capture, valid: Mask) -> Colours | None:
    colours = capture.vertex_colours()
    return colours if colours is None or valid.all() else colours[valid]


def with_face_points(mesh: Mesh, colours: Colours | None, count: int = _FACE_SAMPLES) -> Capture:
    """The vertices and, since a face can be large, points on the faces too."""
    if not len(mesh.faces):
        return Capture.cloud(mesh.vertices, colours)
    values = mesh.vertices if colours is None else np.hstack([mesh.vertices, colours])
    values = np.vstack([values, mesh.sample(count, np.random.default_rng(0), values)])
    return Capture.cloud(values[:, :3], None if colours is None else values[:, 3:].round().astype(np.uint8))


def _require_enough(points: Floats) -> None:
    usable = len(np.unique(points[:: len(points) // 1000 + 1], axis=0))
    if usable < MIN_POINTS:
        raise PartwiseError(
            f"The scan has only {usable} usable points. Select or scan more of the object:"
            f" at least {MIN_POINTS} are needed."
        )
