"""Gaussian splats as Blender's own PLY importer leaves them."""

from typing import Any

import numpy as np

from ..shared import arrays, splats
from .objects import read


def solid(data: Any, centres: arrays.Floats) -> tuple[arrays.Mask, arrays.Colours] | None:
    """Which splats stand for a surface, and the colours of all. None if these are no splats."""
    layers = data.attributes

    def columns(*names: str) -> arrays.Floats:
        return np.hstack([read(layers[name].data, "value") for name in names])

    if "radiance:base" in layers and "scale" in layers:  # Blender's own kind of splat
        base, radii = read(layers["radiance:base"].data, "vector", 4), read(layers["scale"].data, "vector", 3)
        harmonics, opacity = base[:, :3], base[:, 3]
    elif all(f"f_dc_{channel}" in layers for channel in range(3)):  # the file's columns, as they are
        harmonics = columns("f_dc_0", "f_dc_1", "f_dc_2")
        ones, scales = np.ones(len(harmonics)), [f"scale_{n}" for n in range(3) if f"scale_{n}" in layers]
        opacity = 0.5 + 0.5 * np.tanh(columns("opacity")[:, 0] / 2) if "opacity" in layers else ones
        radii = np.exp(columns(*scales).clip(max=50)) if scales else ones[:, None]
    else:
        return None
    return splats.on_surface(centres, radii.max(axis=1), opacity), splats.from_harmonic(harmonics)
