"""Chooses, from many candidates, the few parts that explain the shape."""

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from ...core.superquadric import SIZE
from .superquadrics import Superquadrics
from .target import Target

# Errors count only between these: closer is not worth another part, and further is simply missed.
_NEAR, _FAR = 0.006, 0.04
_TWIN_BONUS = 1.25  # a mirrored pair is worth a little more than its fit alone
_ACROSS_X = np.reshape(np.meshgrid([-1, 1], *[np.linspace(-0.85, 0.85, 6)] * 2), (3, -1))
_FACES = np.hstack([np.roll(_ACROSS_X, axis, axis=0) for axis in range(3)]).astype(np.float32)  # of a cube


def _misfit(union: Floats) -> Floats:
    """From signed distances to all parts together; a point that a part swallows is missed too."""
    return np.abs(union).clip(_NEAR, _FAR).mean(axis=-1)


class Cover:
    """A part must lower the mean error by `worth`. Superquadrics in one group have one shape."""

    def __init__(self, target: Target, worth: float, most: int) -> None:
        self.target, self.mirrors = target, target.is_symmetric()
        self._worth, self._most = worth, most
        self.parts = Superquadrics.none()
        self.groups: Indices = np.empty(0, int)
        self.free: Mask = np.empty(0, bool)  # the others fit a piece of the mesh, and stay as they are

    def union(self) -> Floats:
        return self.parts.distances(self.target.points).min(axis=0, initial=1)

    def take_pieces(self, pieces: Superquadrics) -> None:
        """Adds all that show, if they are few enough: they are the parts that the modeller meant."""
        if len(pieces.shapes) > self._most:
            self.take(pieces)
            return
        shown = (self.target.outside(pieces.surface()) > -2 * self.target.slack).mean(axis=1)
        for index in np.flatnonzero((shown > 0.1) & (pieces.areas() > 4 * self._worth)):
            self._add(pieces.pick([int(index)]), free=False)

    def take(self, candidates: Superquadrics) -> None:
        """Adds the best candidate, alone or with its mirror image, while one is worth it."""
        options, distances, costs = self._options(candidates)
        sizes = np.array([1 if len(option.shapes) == 1 else 2 / _TWIN_BONUS for option in options])
        union, alive = self.union(), np.arange(len(options))
        while len(alive) and len(self.groups) < self._most:
            gains = (_misfit(union) - _misfit(np.minimum(union, distances[alive])) - costs[alive]) / sizes[
                alive
            ]
            best, alive = alive[gains.argmax()], alive[gains > self._worth]
            if len(alive) or not len(self.groups):
                self._add(options[best])
                union = np.minimum(union, distances[best])

    def swap(self, candidates: Superquadrics) -> bool:
        """Puts candidates in place of the parts that they cover, where fewer parts are worth it."""
        options, distances, costs = self._options(candidates)
        swapped = False
        while options:
            own, prices = self.parts.distances(self.target.points), self._prices(self.parts)
            union = own.min(axis=0)
            owned = (own == union) & (union < 2 * _NEAR)
            covered = (distances < 2 * _NEAR).astype(np.float32) @ owned.T >= 0.7 * owned.sum(axis=1)
            replaced = covered & self.free
            if self.mirrors:  # a pair goes whole or not at all
                replaced &= ~(~replaced @ np.equal.outer(self.groups, self.groups))
            added = np.array([len(option.shapes) for option in options])
            after = [
                np.minimum(new, own[~gone].min(axis=0, initial=1))
                for new, gone in zip(distances, replaced, strict=True)
            ]
            gains = (
                _misfit(union)
                - _misfit(np.array(after))
                + replaced @ prices
                - costs
                - 2 * self._worth * added
            )
            gains += self._worth * replaced.sum(axis=1)
            best = gains.argmax()
            if gains[best] < self._worth / 10:
                break
            self._keep(~replaced[best])
            self._add(options[best])
            swapped = True
        return swapped

    def prune(self) -> None:
        """Drops, one group at a time, the free parts that others have made needless."""
        distances, prices = self.parts.distances(self.target.points), self._prices(self.parts)
        while len(names := np.unique(self.groups)) > 1:
            members = self.groups == names[:, None]
            by_group = np.array([distances[row].min(axis=0) for row in members])
            first, second = np.partition(by_group, 1, axis=0)[:2]
            losses = _misfit(np.where(by_group == first, second, first)) - _misfit(first)
            spare = np.where(members @ self.free, losses - members @ prices / _TWIN_BONUS, 1)
            if spare.min() >= 0:
                break
            kept = ~members[spare.argmin()]
            distances, prices = distances[kept], prices[kept]
            self._keep(kept)

    def _options(self, candidates: Superquadrics) -> tuple[list[Superquadrics], Floats, Floats]:
        """Each candidate alone and, on a symmetric shape, paired; with distances and overshoots."""
        options = [candidates.pick([index]) for index in range(len(candidates.shapes))]
        distances, costs = candidates.distances(self.target.points), self._overshoot(candidates)
        if not self.mirrors:
            return options, distances, costs
        twins = candidates.mirrored()
        return (
            options + [Superquadrics.join([option, option.mirrored()]) for option in options],
            np.vstack([distances, np.minimum(distances, twins.distances(self.target.points))]),
            np.append(costs, costs + self._overshoot(twins)),
        )

    def _overshoot(self, parts: Superquadrics) -> Floats:
        """What each part's surface in empty space adds to the error."""
        outside = self.target.outside(parts.surface(_FACES)).clip(0).reshape(-1, 3, _FACES.shape[1] // 3)
        size = parts.shapes[:, SIZE]
        face_areas = 8 * np.roll(size, 1, axis=1) * np.roll(size, 2, axis=1)
        return (outside.mean(axis=2) * face_areas).sum(axis=1) / self.target.area

    def _prices(self, parts: Superquadrics) -> Floats:
        return self._overshoot(parts) + self._worth

    def _add(self, parts: Superquadrics, free: bool = True) -> None:
        count = len(parts.shapes)
        self.parts = Superquadrics.join([self.parts, parts])
        self.groups = np.append(self.groups, [self.groups.max(initial=-1) + 1] * count)
        self.free = np.append(self.free, [free] * count)

    def _keep(self, kept: Mask) -> None:
        self.parts, self.groups, self.free = self.parts.pick(kept), self.groups[kept], self.free[kept]
