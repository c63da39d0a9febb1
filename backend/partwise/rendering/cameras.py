"""Where a job's cameras stand, and how they are described to whoever uses the pictures."""

import zlib
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.transforms import Z, affine, scaling
from ..core.viewpoints import SENSOR, fit_view, orbit
from .spec import Camera


class _Angles(NamedTuple):
    fixed: tuple[float, float]  # azimuth and elevation
    azimuths: tuple[float, float]
    elevations: tuple[float, float]


_STUDIO, _INDOORS = _Angles((32, 20), (0, 360), (8, 45)), _Angles((18, 10), (-40, 40), (5, 22))
_INDOOR_MARGIN = 0.12
_STEEPEST_LEVELLED = 0.5  # the slope of a view: beyond it a shifted lens would distort too much
_VIEWS = {"turntable": 8, "random": 4}
_TO_OPENCV = scaling((1, -1, -1))  # Blender's camera looks along -Z, with Y up


class Indoors(NamedTuple):
    free: Floats  # (2, 3): the box in which a camera may stand
    lens: float


def poses(
    camera: Camera, size: tuple[int, int], points: Floats, name: str, indoors: Indoors | None = None
) -> list[Floats | None]:
    """None stands for the stage's own camera. Random ones depend only on the seed and the item's name."""
    margin = _INDOOR_MARGIN if indoors and "margin" not in camera.model_fields_set else camera.margin
    aspect, optics = size[1] / size[0], (indoors.lens if indoors else camera.lens, margin)
    count, usual = camera.views or _VIEWS.get(camera.kind, 1), _INDOORS if indoors else _STUDIO
    if camera.kind == "stage":
        return [None]
    angles = np.array([[(camera.azimuth or usual.fixed)[0], (camera.elevation or usual.fixed[1:])[0]]])
    if camera.kind == "turntable":
        return [*orbit(points, aspect, angles[0, 0] + 360 * np.arange(count) / count, angles[0, 1], *optics)]
    if camera.kind == "random":
        shares = np.random.default_rng([camera.seed, zlib.crc32(name.encode())]).random((count, 2))
        first, last = np.transpose([camera.azimuth or usual.azimuths, camera.elevation or usual.elevations])
        angles = first + shares * (last - first)
    views = (fit_view(points, aspect, turn, rise, *optics) for turn, rise in angles)
    return [_within(indoors.free, view, points.mean(axis=0)) if indoors else view for view in views]


def _within(free: Floats, view: Floats, middle: Floats) -> Floats:
    """The nearest place in the room, turned to what the view was aimed at."""
    eye, backward = view[:3, 3], view[:3, 2]
    place, target = eye.clip(*free), eye - backward * (backward @ (eye - middle))
    right = np.cross((0, 0, 1), place - target)
    axes = np.column_stack([right, np.cross(place - target, right), place - target])
    return affine(axes / np.linalg.norm(axes, axis=0), place)


def levelled(view: Floats, lens: float) -> tuple[Floats, float]:
    """As rooms are photographed, so that walls stay upright: a level camera, and the shift of its lens."""
    right, _, backward = view[:3, :3].T
    slope = backward[2] / np.linalg.norm(backward[:2])
    if abs(slope) > _STEEPEST_LEVELLED:
        return view, 0
    up = np.eye(3)[Z]
    return affine(np.column_stack([right, up, np.cross(right, up)]), view[:3, 3]), -slope * lens / SENSOR


def describe(pose: Floats, projection: Floats, size: tuple[int, int]) -> dict[str, Any]:
    """From a Blender camera's pose and projection matrix. The first pixel's centre is (0, 0)."""
    width, height = size
    across = [width / 2 * projection[0, 0], 0, width / 2 * (1 - projection[0, 2]) - 0.5]
    down = [0, height / 2 * projection[1, 1], height / 2 * (1 + projection[1, 2]) - 0.5]
    return {
        "width": width,
        "height": height,
        "intrinsics": [across, down, [0, 0, 1]],
        "world_to_camera": np.linalg.inv(pose @ _TO_OPENCV).tolist(),
    }
