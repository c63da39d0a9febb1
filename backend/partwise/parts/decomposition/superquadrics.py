"""A set of posed superquadrics, in the form that the fitting works on."""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.superquadric import EXPONENTS, SIZE, deform
from ...core.transforms import MIRROR, affine
from ...geometry.distance import part_distances, signed_distance, unit_gauge

_TICKS = np.reshape(np.meshgrid(*[[-1, -0.55, 0, 0.55, 1]] * 3), (3, -1))
LATTICE = _TICKS[:, np.abs(_TICKS).max(axis=0) == 1].astype(np.float32)  # (3, n) on a cube


# The ways to lay one box on another. Flipping y is left out: every shape is symmetric that way.
TURNS = np.array(
    [
        affine(np.eye(3)[:, order] * (x, 1, z))
        for order, x, z in product(permutations(range(3)), (1, -1), (1, -1))
    ],
    np.float32,
)


class Superquadrics(NamedTuple):
    shapes: Floats  # (parts, ..., 8)
    poses: Floats  # (parts, ..., 4, 4)

    @classmethod
    def none(cls) -> "Superquadrics":
        return cls(np.empty((0, 8), np.float32), np.empty((0, 4, 4), np.float32))

    def pick(self, chosen: Indices | list[int] | int) -> "Superquadrics":
        return Superquadrics(self.shapes[chosen], self.poses[chosen])

    @classmethod
    def join(cls, sets: list["Superquadrics"]) -> "Superquadrics":
        return cls(*(np.concatenate(arrays, dtype=np.float32) for arrays in zip(*sets, strict=True)))

    def mirrored(self) -> "Superquadrics":
        return Superquadrics(self.shapes, MIRROR.astype(np.float32) @ self.poses)

    def areas(self) -> Floats:
        """Of their boxes."""
        size = self.shapes[..., SIZE]
        return 8 * (size * np.roll(size, 1, axis=-1)).sum(axis=-1)

    def distances(self, points: Floats) -> Floats:
        """(parts, n) signed distances of (n, 3) points."""
        return part_distances(self.shapes, self.poses, points)

    def local(self, points: Floats) -> Floats:
        """(parts, ..., 3, n) points in each part's own coordinates."""
        return self.poses[..., :3, :3].swapaxes(-1, -2) @ (points - self.poses[..., :3, 3:])

    def own_distances(self, points: Floats) -> Floats:
        """(parts, ..., n) signed distances, where each part has its own (..., 3, n) points."""
        return signed_distance(self.shapes, *np.moveaxis(self.local(points), -2, 0))

    def surface(self, lattice: Floats = LATTICE) -> Floats:
        """(parts, ..., 3, n): points of a cube, drawn in to each part's surface."""
        drawn_in = 1 / unit_gauge(self.shapes[..., EXPONENTS], lattice)
        plain = (lattice[axis] * self.shapes[..., axis, None] * drawn_in for axis in range(3))
        local = np.stack(deform(self.shapes, *plain), axis=-2)
        return self.poses[..., :3, :3] @ local + self.poses[..., :3, 3:]
