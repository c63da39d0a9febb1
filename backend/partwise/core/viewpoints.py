"""Cameras that frame a shape."""

import numpy as np

from .arrays import Floats
from .transforms import X, Z, affine, rotation

SENSOR = 36.0  # millimetres across


def fit_view(
    points: Floats, aspect: float, azimuth: float, elevation: float, lens: float, margin: float
) -> Floats:
    """A Blender camera's pose. Angles are degrees, and azimuth 0 faces the front.

    `aspect` is the picture's height over its width, and `margin` the share of it that is left free.
    """
    axes = _axes(azimuth, elevation)
    seen, slopes = points @ axes, _slopes(aspect, lens, margin)
    # Each side of the view's pyramid is pushed in until it touches a point.
    high = (seen[:, :2] + slopes * seen[:, 2:]).max(axis=0)
    low = (seen[:, :2] - slopes * seen[:, 2:]).min(axis=0)
    return affine(axes, axes @ (*(high + low) / 2, ((high - low) / 2 / slopes).max()))


def orbit(
    points: Floats, aspect: float, azimuths: Floats, elevation: float, lens: float, margin: float
) -> list[Floats]:
    """Poses around the middle, all at one distance, so that a turntable does not jump."""
    middle, slopes = (points.min(axis=0) + points.max(axis=0)) / 2, _slopes(aspect, lens, margin)
    turns = [_axes(azimuth, elevation) for azimuth in azimuths]
    distance = max(
        (np.abs(seen[:, :2]) / slopes + seen[:, 2:]).max() for seen in ((points - middle) @ t for t in turns)
    )
    return [affine(axes, middle + distance * axes[:, 2]) for axes in turns]


def _axes(azimuth: float, elevation: float) -> Floats:
    return (rotation(Z, np.radians(azimuth)) @ rotation(X, np.radians(90 - elevation)))[:3, :3]


def _slopes(aspect: float, lens: float, margin: float) -> Floats:
    return (1 - margin) * SENSOR / 2 / lens * np.array([1, aspect])
