"""Names for fitted parts, from their proportions and their place in the shape."""

import numpy as np

from ...core.arrays import Indices
from ...core.assembly import Assembly
from .superquadrics import Superquadrics


def named(parts: Superquadrics, groups: Indices) -> Assembly:
    """Parts of one group share their shape, if they still have the same."""
    names, groups = _names(parts, groups)
    shapes, poses = parts.shapes.astype(float), parts.poses.astype(float)
    return Assembly("", shapes, poses, groups, names).with_parts(shapes, poses, names, groups)


def _names(parts: Superquadrics, groups: Indices) -> tuple[tuple[str, ...], Indices]:
    """Also returns the groups, split so that a seat is not linked to a back that is just as large."""
    surface = parts.surface()
    low, high = surface.min(axis=2), surface.max(axis=2)
    extent, height = high - low, high[:, 2].max() - low[:, 2].min()
    bottom, top = ((z[:, 2] - low[:, 2].min()) / height for z in (low, high))
    thinnest, middle, longest = np.sort(parts.shapes[:, :3], axis=1).T
    upright = extent[:, 2] >= extent[:, :2].max(axis=1)
    bar, board = longest > 3 * middle, middle > 2.5 * thinnest

    names = np.where(bar, np.where(upright, "Post", "Rail"), np.where(board, "Panel", "Block")).astype(object)
    footprint = extent[:, 0] * extent[:, 1]
    names[upright & (bottom < 0.04) & (footprint < 0.15 * footprint.max())] = "Leg"
    level = (extent[:, 2] < 0.7 * extent[:, :2].min(axis=1)) & (footprint > 0.4 * footprint.max())
    names[level] = np.select([top > 0.88, bottom < 0.04], ["Top", "Base"], "Shelf")[level]
    if level.any() and "Top" not in names and top[seat := np.argmax(top * level)] > 0.25:
        names[seat] = "Seat"
        rising = np.where((top > 0.85) & ~bar, parts.areas(), 0)
        if rising.any():
            names[rising.argmax()] = "Back"
    if "Back" in names and (names[groups == groups[names == "Back"]] == "Seat").any():
        groups = np.where(names == "Back", groups.max() + 1, groups)
    for group in np.unique(groups):
        own = list(names[groups == group])
        names[groups == group] = next((name for name in ("Seat", "Back", "Shelf") if name in own), own[0])
    return tuple(names), groups
