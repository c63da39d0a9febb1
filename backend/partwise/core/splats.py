"""Gaussian splats: their colours, and which of them make up a surface."""

import numpy as np

from .arrays import Colours, Floats, Mask
from .capture import as_colours

_HARMONIC = 0.5 / np.sqrt(np.pi)  # a colour is 0.5 + this * its first spherical harmonic
_FAINT = 0.2  # of a solid splat's opacity: a fainter one is haze
_LARGE = 10  # times a fine splat's radius
_FAR = 5  # times the reach of the fine splats: a large one out there is sky


def on_surface(centres: Floats, radii: Floats, opacities: Floats) -> Mask:
    """`radii` are (n,): each splat's largest."""
    kept = np.isfinite(centres).all(axis=1) & np.isfinite(radii) & (opacities > 0)
    if kept.any():
        kept &= opacities >= _FAINT * np.quantile(opacities[kept], 0.9)
        kept[kept] = ~_is_backdrop(centres[kept], radii[kept])
    return kept


def _is_backdrop(centres: Floats, radii: Floats) -> Mask:
    """Training spends fine splats on what it saw from near, and paints the rest with a few large ones."""
    fine = np.quantile(radii, 0.25)
    distances = np.linalg.norm(centres - np.median(centres[radii <= fine], axis=0), axis=1)
    reach = np.quantile(distances[radii <= fine], 0.9)
    return (radii > _LARGE * fine) & ((distances > _FAR * reach) | (radii > reach / 2))


def from_harmonic(values: Floats) -> Colours:
    return as_colours(0.5 + np.float32(_HARMONIC) * values, 1)
