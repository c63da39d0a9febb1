"""Where a job's cameras stand, and how they are described to whoever uses the pictures."""

import zlib
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.transforms import scaling
from ..core.viewpoints import fit_view, orbit
from .spec import Camera

_AZIMUTH, _ELEVATION = 32, 20
_ANY_AZIMUTH, _ANY_ELEVATION = (0, 360), (8, 45)
_VIEWS = {"turntable": 8, "random": 4}
_TO_OPENCV = scaling((1, -1, -1))  # Blender's camera looks along -Z, with Y up


def poses(camera: Camera, size: tuple[int, int], points: Floats, name: str) -> list[Floats | None]:
    """None stands for the stage's own camera. Random ones depend only on the seed and the item's name."""
    aspect, optics = size[1] / size[0], (camera.lens, camera.margin)
    count = camera.views or _VIEWS.get(camera.kind, 1)
    if camera.kind == "stage":
        return [None]
    if camera.kind == "random":
        shares = np.random.default_rng([camera.seed, zlib.crc32(name.encode())]).random((count, 2))
        first, last = np.transpose([camera.azimuth or _ANY_AZIMUTH, camera.elevation or _ANY_ELEVATION])
        return [
            fit_view(points, aspect, turn, rise, *optics) for turn, rise in first + shares * (last - first)
        ]
    azimuth, elevation = (camera.azimuth or [_AZIMUTH])[0], (camera.elevation or [_ELEVATION])[0]
    if camera.kind == "fixed":
        return [fit_view(points, aspect, azimuth, elevation, *optics)]
    return [*orbit(points, aspect, azimuth + 360 * np.arange(count) / count, elevation, *optics)]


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
