"""Names for fitted parts, from their proportions and their place in the shape, which faces -Y."""

import numpy as np

from ...core.arrays import Indices, Mask
from ...core.assembly import Assembly
from .superquadrics import Superquadrics

_SEATING = ("chair", "stool", "bench", "sofa")
_TELLING = ("Seat", "Back", "Shelf")  # a group with one of these is named after it


def named(parts: Superquadrics, groups: Indices, category: str = "") -> Assembly:
    names = _Layout(parts).names(category)
    if "Back" in names and (names[np.isin(groups, groups[names == "Back"])] == "Seat").any():
        groups = np.where(names == "Back", groups.max() + 1, groups)  # a seat is no twin of a back
    for group in np.unique(groups):
        own = list(names[groups == group])
        names[groups == group] = next((name for name in _TELLING if name in own), own[0])
    return assembly(parts, groups, tuple(names), category)


def assembly(parts: Superquadrics, groups: Indices, roles: tuple[str, ...], category: str) -> Assembly:
    """Parts of one group share their shape, if they still have the same."""
    shapes, poses = parts.shapes.astype(float), parts.poses.astype(float)
    return Assembly(category, shapes, poses, groups, roles).with_parts(shapes, poses, roles, groups)


class _Layout:
    def __init__(self, parts: Superquadrics) -> None:
        (low, high), self._areas = parts.boxes(), parts.areas()
        self._extent, corner, size = high - low, low.min(axis=0), high.max(axis=0) - low.min(axis=0)
        self._middle = ((low + high) / 2 - corner) / size
        self._bottom, self._top = ((z[:, 2] - corner[2]) / size[2] for z in (low, high))
        thinnest, middle, longest = np.sort(parts.shapes[:, :3], axis=1).T
        self._bar, self._board = longest > 3 * middle, middle > 2.5 * thinnest
        self._upright = self._extent[:, 2] >= self._extent[:, :2].max(axis=1)
        footprint = self._extent[:, 0] * self._extent[:, 1]
        self._footprint = footprint / footprint.max()
        self._level = (self._extent[:, 2] < 0.7 * self._extent[:, :2].min(axis=1)) & (self._footprint > 0.4)

    def names(self, category: str) -> np.ndarray:
        bar, upright, level, grounded = self._bar, self._upright, self._level, self._bottom < 0.04
        names = np.where(bar, np.where(upright, "Post", "Rail"), np.where(self._board, "Panel", "Block"))
        names = names.astype(object)
        across = self._extent[:, 0] < 0.3 * self._extent[:, 1:].min(axis=1)
        names[across & ~bar & (np.abs(self._middle[:, 0] - 0.5) > 0.35)] = "Side"
        names[bar & ~upright & grounded] = "Runner"
        names[
            (upright | (self._top < 0.2) & ~bar) & grounded & (self._footprint < 0.15) & (names != "Side")
        ] = "Leg"
        names[level] = np.select([self._top > 0.88, grounded], ["Top", "Base"], "Shelf")[level]
        if level.any():
            main = int(np.argmax(self._top * level))
            if category == "bed":
                self._name_bed(names, main)
            elif category in _SEATING or (not category and "Top" not in names and self._top[main] > 0.25):
                self._name_seating(names, main)
            self._name_rails(names, main)
        return names

    def _above(self, part: int) -> Mask:
        return self._top > self._top[part] + 0.04

    def _name_seating(self, names: np.ndarray, seat: int) -> None:
        names[seat], above, aside = "Seat", self._above(seat), np.abs(self._middle[:, 0] - 0.5) > 0.3
        names[above & aside & (self._extent[:, 1] > 0.5 * self._extent[seat, 1]) & (names != "Leg")] = "Arm"
        names[above & ~aside & (names == "Block")] = "Cushion"
        names[above & ~aside & (names == "Post")] = "Slat"
        if (
            rising := np.where(above & (self._top > 0.85) & ~self._bar & (names != "Arm"), self._areas, 0)
        ).any():
            names[rising.argmax()] = "Back"

    def _name_bed(self, names: np.ndarray, mattress: int) -> None:
        names[self._level], above = "Base", self._above(mattress)
        across = self._extent[:, 0] > 0.7 * self._extent[mattress, 0]
        names[above & ~across & ~self._upright & (self._bottom > 0.1)] = "Pillow"
        names[above & across & ~self._bar & (self._middle[:, 1] > 0.8)] = "Headboard"
        names[mattress] = "Mattress"

    def _name_rails(self, names: np.ndarray, main: int) -> None:
        """Those under the top or the seat."""
        under = (names == "Rail") & (self._top < self._top[main])
        names[under] = np.where(self._top[under] > self._bottom[main] - 0.03, "Apron", "Stretcher")
