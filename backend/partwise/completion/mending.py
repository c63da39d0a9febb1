"""A piece that was found in a room stands on its floor and holds together, whatever the scanner lost of it.

Each function changes a field that is positive where the piece is solid, and has a skin of air.
"""

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats
from ..geometry.points import tree

_FEET = 4  # the lowest layers of nodes, which are drawn down
_SPECK = 12  # nodes: a smaller island is dropped, and not joined


def stand_on(field: Floats, floor: int) -> None:
    layers = np.flatnonzero((field > 0).sum(axis=(0, 1)) > _SPECK / 2)
    if len(layers) and layers[0] > floor:
        field[..., floor : layers[0] + 1] = field[..., layers[0] : layers[0] + _FEET].max(
            axis=2, keepdims=True
        )


def bridge(field: Floats) -> None:
    """Joins each island to the rest by a rod, where they come nearest."""
    islands, count = ndimage.label(field > 0)
    if count < 2:
        return
    members = sorted(map(np.column_stack, ndimage.value_indices(islands, ignore_value=0).values()), key=len)
    joined = members.pop()
    for island in reversed(members):
        if len(island) < _SPECK:
            field[tuple(island.T)] = -0.5
            continue
        gaps, nearest = tree(joined).query(island)
        for node in np.linspace(
            island[gaps.argmin()], joined[nearest[gaps.argmin()]], int(2 * gaps.min()) + 2
        ):
            rod = tuple(
                slice(max(step - 1, 1), min(step + 2, end - 1))
                for step, end in zip(node.round().astype(int), field.shape, strict=True)
            )
            field[rod] = np.maximum(field[rod], 1)
        joined = np.vstack([joined, island])
