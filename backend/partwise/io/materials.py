"""Finishes as the materials of a GLB file."""

from functools import cache

import numpy as np

from ..core.arrays import Floats
from ..core.finishes import MATERIALS, Finish
from ..core.shading import maps, shading
from .glb import Material, jpeg


def material_of(finish: Finish) -> Material:
    pattern, colour, roughness, metallic, sheen, transmission = shading(finish)
    images = _encoded(pattern) if pattern else ()
    return Material(finish.name, colour, roughness, metallic, sheen, transmission, *images)


def in_tiles(uvs: Floats, finish: Finish) -> Floats:
    """From metres, so that a viewer needs no texture transform."""
    pattern = MATERIALS[finish.material].pattern
    return uvs / np.array(maps(pattern).size) if pattern else uvs


@cache
def _encoded(pattern: str) -> tuple[bytes, ...]:
    tiles = maps(pattern)
    return tuple(
        b"" if image is None else jpeg(image) for image in (tiles.colour, tiles.surface, tiles.normal)
    )
