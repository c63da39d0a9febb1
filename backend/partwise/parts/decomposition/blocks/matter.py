"""Where a shape is solid, on a grid. The shape has about diagonal 1, and is square to the axes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ....core.arrays import Floats, Indices, Mask
from ....geometry.solid import SOFTNESS

AIR = -8.0
_FAR = 0.7
_PITTED = 1.4  # with more slack than this, pits and cracks one node wide count as solid
_SHIFTS = 0, -1, 1, -2, 2, -3, 3  # half nodes by which the mirror plane may be off
_LOPSIDED = 0.06  # the most of a symmetric shape's surface that has no mirror image
_EVENING = 0.8  # the most that one side's air takes from the other's logit: a thin leg may miss its twin
_PROBED = np.array([0, 0.75, 1.5, 2.5, 4, 6])  # depths, in skins
_OF_PEAK = 0.7  # of its highest logit: the surface of a faint part lies no deeper


@dataclass(frozen=True)
class Matter:
    field: Floats  # logits, which grow by 1 for each SOFTNESS inwards; with air all around
    origin: Floats  # (3,): where the first node lies
    cell: Floats  # (3,)
    skin: float  # how far outside the true surface the field is zero
    slack: float = 1  # how many times looser than to a good scan the parts may fit
    is_symmetric: bool = False  # about x = 0, exactly
    has_lattice: bool = False  # bars lie so close that a loose fit would take them for one board
    blur: float = 1  # in skins: the deepest that the true surface lies

    def at(self, points: Floats) -> Floats:
        return ndimage.map_coordinates(self.field, ((points - self.origin) / self.cell).T, order=1, cval=AIR)

    def depths(self, points: Floats, inward: Floats) -> Floats:
        """Of the true surface under points of the field's.

        It lies where the field is as sure as a sharp one is under its skin. That is deeper in a blur,
        and less deep in a thin and faint leg, which never gets so sure.
        """
        probed = [self.at(points + self.skin * step * inward) for step in _PROBED[1:]]
        logits = np.maximum.accumulate([np.zeros(len(points)), *probed])
        wanted = np.minimum(self.skin / SOFTNESS, _OF_PEAK * logits[-1])
        passed = ((wanted - logits[:-1]) / (np.diff(logits, axis=0) + 1e-6)).clip(0, 1)
        return np.minimum(self.skin * np.minimum(np.diff(_PROBED) @ passed, self.blur), SOFTNESS * logits[-1])

    def holds(self, places: Floats, offsets: Floats | None = None) -> Mask:
        """Whether the nearest node is solid, for (3, ...) places, to which the offsets are added."""
        return self._solid.take(self.nodes(places, offsets))

    def nodes(self, places: Floats, offsets: Floats | None = None) -> Indices:
        """The nearest, as places in the flattened field."""
        nodes = np.zeros((), np.int32)
        for axis, size in enumerate(self.field.shape):
            scale, start = float(1 / self.cell[axis]), float(self.origin[axis] - self.cell[axis] / 2)
            steps = (places[axis] - start) * scale + (0 if offsets is None else offsets[axis] * scale)
            nodes = nodes * size + steps.clip(0, size - 1, out=steps).astype(np.int32)
        return nodes

    @cached_property
    def _solid(self) -> Mask:
        solid = self.field > 0
        return solid | ~widened(~widened(solid)) if self.slack > _PITTED else solid

    def both_sides(self, scanned: Floats) -> Floats:
        """With their mirror image, if it is symmetric; and none so far off that a grid of them is large."""
        return (np.vstack([scanned, scanned * (-1, 1, 1)]) if self.is_symmetric else scanned).clip(
            -_FAR, _FAR
        )

    def evened(self, scanned: Floats) -> tuple["Matter", float]:
        """Made symmetric if it nearly is, and then centred. Also returns the x of its mirror plane."""
        solid, most = self._solid, _LOPSIDED * self.slack**3
        shift = max(_SHIFTS, key=lambda n: np.count_nonzero(solid & np.roll(solid[::-1], n, 0)))
        shell = solid & widened(~solid)
        alone = shell & ~np.roll(widened(widened(shell))[::-1], shift, 0)
        seen = alone.take(self.nodes(scanned.T))
        if np.count_nonzero(alone) > most * np.count_nonzero(
            shell
        ) or seen.sum() > most / 4 * self.slack * len(seen):
            return self, 0
        field = np.pad(self.field, [(max(-shift, 0), max(shift, 0)), (0, 0), (0, 0)], constant_values=AIR)
        more = np.maximum(field, field[::-1])
        field = more - np.minimum(np.abs(field - field[::-1]) / 2, _EVENING * more.clip(0))
        origin = np.array([-(len(field) - 1) / 2 * self.cell[0], *self.origin[1:]])
        plane = self.origin[0] - max(-shift, 0) * self.cell[0] - origin[0]
        return replace(self, field=field, origin=origin, is_symmetric=True), float(plane)


def widened(nodes: Mask) -> Mask:
    """By one node along each axis."""
    wider, flat = nodes.copy(), nodes.ravel()
    for step in wider.strides:
        wider.ravel()[step:] |= flat[:-step]
        wider.ravel()[:-step] |= flat[step:]
    return wider
