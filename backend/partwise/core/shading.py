"""A finish as the maps and factors of a physically based material, the same for Blender and for GLB."""

from functools import cache
from typing import NamedTuple

import numpy as np

from .arrays import Colours, Floats
from .capture import from_linear, to_linear
from .finishes import MATERIALS, Finish
from .patterns import PATTERNS

_LEVELS = 2048  # of a table that turns linear light into sRGB


class Maps(NamedTuple):
    """Images are (rows, columns, 3), the top row first."""

    size: tuple[float, float]  # of a tile, in metres
    colour: Colours | None
    surface: Colours  # green is roughness, as in glTF
    normal: Colours  # in tangent space, with green along V
    mean_colour: Floats  # linear
    mean_roughness: float


class Shading(NamedTuple):
    """The colour and the roughness multiply those of the pattern's maps, if there is one."""

    pattern: str
    colour: tuple[float, ...]  # linear
    roughness: float
    metallic: float
    sheen: tuple[float, ...]  # its colour, or none
    transmission: float


def shading(finish: Finish) -> Shading:
    kind, colour = MATERIALS[finish.material], to_linear(np.array(finish.colour)).astype(float)
    sheen = tuple((kind.sheen * colour**0.7).tolist()) if kind.sheen else ()
    roughness = kind.roughness
    if kind.pattern:
        tiles = maps(kind.pattern)
        colour, roughness = colour / tiles.mean_colour, min(roughness / tiles.mean_roughness, 1.0)
    factor = tuple((colour / max(colour.max(), 1)).tolist())
    return Shading(kind.pattern, factor, roughness, kind.metallic, sheen, kind.transmission)


@cache
def maps(pattern: str) -> Maps:
    size, shade, roughness, height = PATTERNS[pattern]()
    colour, mean_colour = None, np.ones(3)
    if shade is not None:
        # As bright as it can be, since a factor only darkens.
        shade = (shade / np.quantile(shade[::5, ::3], 0.97, axis=(0, 1)).astype(np.float32)).clip(0, 1)
        colour = from_linear(np.arange(_LEVELS + 1) / _LEVELS).take((shade * _LEVELS).astype(np.intp))
        mean_colour = shade[::5, ::3].mean(axis=(0, 1), dtype=float)
    roughness = roughness / roughness.max()
    surface = np.full((*roughness.shape, 3), 255, np.uint8)
    surface[..., 1] = 255 * roughness
    return Maps(size, colour, surface, _normals(height, size), mean_colour, float(roughness.mean()))


def _normals(height: Floats, size: tuple[float, float]) -> Colours:
    rows, columns = height.shape
    x = (np.roll(height, 1, axis=1) - np.roll(height, -1, axis=1)) * (columns / size[0] / 2)
    y = (np.roll(height, -1, axis=0) - np.roll(height, 1, axis=0)) * (rows / size[1] / 2)  # V runs up
    scale = 127 / np.sqrt(x * x + y * y + 1)
    return np.dstack([(side + 128.5).astype(np.uint8) for side in (x * scale, y * scale, scale)])
