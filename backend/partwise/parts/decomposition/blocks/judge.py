"""Weighs what blocks explain against what they cost. Both are areas, in square diagonals."""

import numpy as np

from ....core.arrays import Floats, Indices
from .evidence import Samples
from .matter import Matter
from .shapes import Blocks

_BARE, _OFF = 0.011, 0.021  # a point this far from a block needs another, or is not explained at all
_WORTH = 0.002  # the price of any part
_LEANING = 1.3  # times as much, for one that is not square to the piece
# The prices of a block's own area, of what lies in the air, of the surface that it swallows, and of
# what another block explains too. Those keep a ripple of the field from becoming a patch on a board.
_OWN, _IN_AIR, _SWALLOWED, _SHARED = 0.012, 1.2, 0.6, 0.3
_SKIN = 0.005  # of a block, which may lie in the air
_ASTRAY = 0.2  # of a block's area
_MOST = 40


class Judge:
    """Of a symmetric piece, the samples, their area and the blocks are those of the right half."""

    def __init__(self, matter: Matter, samples: Samples, area: float) -> None:
        self._matter, self.samples, self.bare = matter, samples, _BARE * matter.slack
        self._areas = samples.weights * np.float32(area / len(samples.weights))
        self._worth = _WORTH * matter.slack**1.5
        self._shared = _SHARED / (
            4 if matter.has_lattice else 1
        )  # slats that run into a rail must not oust it

    def missed(self, union: Floats) -> Indices:
        """The samples that are too far from blocks at these distances, if they are worth another."""
        bare = np.flatnonzero(union > self.bare)
        return bare if self._areas[bare].sum() > self._worth and len(bare) > 3 else bare[:0]

    def _explained(self, distances: Floats) -> Floats:
        """The area that each sample stands for, as far as it lies on a surface."""
        return (1 - np.square(distances / (_OFF * self._matter.slack))).clip(0) * self._areas

    def _exposure(self, blocks: Blocks) -> tuple[Floats, Floats]:
        """The area of each, and how much of it lies in the air."""
        places, areas = blocks.swollen(-_SKIN * self._matter.slack).probes()
        areas *= (places[0] > 0) | (not self._matter.is_symmetric)
        return areas.sum(axis=1), (areas * ~self._matter.holds(places)).sum(axis=1)

    def unless_astray(self, moved: Blocks, before: Blocks) -> Blocks:
        """A block that a fit drew out into the air, towards its neighbour's points, goes back."""
        (areas, in_air), (_, now) = self._exposure(before), self._exposure(moved)
        astray = now > in_air + _ASTRAY * areas
        moved.shapes[astray], moved.poses[astray] = before.pick(astray)
        return moved

    def prices(self, blocks: Blocks, distances: Floats) -> Floats:
        areas, in_air = self._exposure(blocks)
        own = _OWN * areas + _IN_AIR * in_air
        swallowed = (distances < -self.bare) @ self._areas
        return (self._worth + own) * np.where(blocks.lean(), _LEANING, 1) + _SWALLOWED * swallowed

    def gains(self, blocks: Blocks, union: Floats) -> Floats:
        """Of each alone, if it is added to parts at `union` distances."""
        distances = blocks.distances(self.samples.points)
        explained = self._explained(distances)
        shared = np.minimum(explained, self._explained(union.clip(0)))
        return (explained - shared).sum(axis=1) - self.prices(blocks, distances)

    def best(self, distances: Floats, prices: Floats, union: Floats | None = None) -> Indices:
        """The candidates that are worth adding to parts at `union` distances, the most gainful first."""
        explained, alive, chosen = self._explained(distances), np.arange(len(prices)), list[int]()
        totals = explained.sum(axis=1)
        so_far = 0 * self._areas if union is None else self._explained(union.clip(0))
        while len(alive) and len(chosen) < _MOST:
            shared = np.minimum(explained[alive], so_far).sum(axis=1)
            gains = (
                totals[alive] - (1 + self._shared * (1 if union is None else 0.3)) * shared - prices[alive]
            )
            best, alive = alive[gains.argmax()], alive[gains > 0]
            if len(alive) or not (chosen or so_far.any()):
                chosen.append(best)
                so_far = np.maximum(so_far, explained[best])
        return np.array(chosen, int)

    def needed(self, distances: Floats, prices: Floats) -> Indices:
        """Without the blocks that others have made needless."""
        explained, kept = self._explained(distances), np.arange(len(prices))
        while len(kept) > 1:
            own = explained[kept]
            totals, owners, everywhere = own.sum(axis=1), own.argmax(axis=0), np.arange(own.shape[1])
            first = own[owners, everywhere]
            own[owners, everywhere] = 0
            alone = np.bincount(owners, first - own.max(axis=0), len(kept))
            spare = alone - self._shared * (totals - alone) - prices[kept]
            if spare.min() > 0:
                break
            kept = np.delete(kept, (spare / np.sqrt(totals + 1e-9)).argmin())
        return kept

    def pruned(self, blocks: Blocks) -> Blocks:
        """After they were fitted to the scan, which may have drawn them out of the matter."""
        prices = np.full(len(blocks.shapes), self._worth)
        return blocks.pick(self.needed(blocks.distances(self.samples.points), prices))
