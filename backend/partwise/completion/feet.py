"""A piece stands, even if neither the scan nor the model shows all its feet."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.transforms import affine
from ..parts.decomposition import contacts
from ..parts.decomposition.blocks.shapes import Blocks

_ON_FLOOR = 0.004
_SLIM = 0.25  # of the piece's width and depth: nothing wider is a foot
_APART = 0.12  # a copy that would land nearer to a foot is not needed
_TOE = 0.02  # lower feet that carry nothing are ripples of the field


def footed(blocks: Blocks, groups: Indices, floor: float | None) -> tuple[Blocks, Indices]:
    """Legs are lengthened; failing that, those that reach the floor are copied to the far side."""
    lowest = float(blocks.surface()[:, 2].min()) if floor is None else floor
    blocks = contacts.stand(blocks, lowest)
    if contacts.stands(blocks):
        return blocks, groups
    low, high = blocks.boxes()
    span = high.max(axis=0) - low.min(axis=0)
    feet = (low[:, 2] < lowest + _ON_FLOOR) & (high - low < _SLIM * span)[:, :2].all(axis=1)
    if feet.all() or not feet.any():
        return blocks, groups
    if low[~feet, 2].min() < lowest + _TOE:
        rest = blocks.pick(~feet | (high[:, 2] > lowest + 3 * _TOE))
        rest = contacts.level(rest, low[~feet, 2].min() if floor is None else floor, 3 * _TOE)
        if contacts.stands(rest):
            return rest, groups[~feet | (high[:, 2] > lowest + 3 * _TOE)]
    carried = ~feet & (low[:, 2] <= max(high[feet, 2].max(), low[~feet, 2].min()))
    more, numbers = _copied(blocks, feet, low[carried].min(axis=0) + high[carried].max(axis=0))
    return (more, groups[numbers]) if contacts.stands(more) else (blocks, groups)


def _copied(blocks: Blocks, feet: Mask, across: Floats) -> tuple[Blocks, Indices]:
    """Mirrored in x and in y, about half of `across`. Also returns the block that each came from."""
    numbers = np.arange(len(feet))
    for axis in range(2):
        own, flip = np.flatnonzero(feet[numbers]), np.eye(3)[axis]
        images = blocks.pick(own).moved(affine(np.diag(1 - 2 * flip), across * flip))
        gaps = np.linalg.norm(images.poses[:, None, :2, 3] - blocks.poses[own, :2, 3], axis=2)
        new = gaps.min(axis=1) > _APART
        blocks, numbers = Blocks.join([blocks, images.pick(new)]), np.append(numbers, numbers[own[new]])
    return blocks, numbers
