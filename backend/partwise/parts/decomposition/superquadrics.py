"""A set of posed superquadrics, in the form that the fitting works on."""

from collections.abc import Sequence
from itertools import permutations, product
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from ...core.superquadric import BEND, EXPONENTS, SIZE, TAPER, deform
from ...core.transforms import MIRROR, affine
from ...geometry.distance import signed_distance, unit_gauge

_NEAR = 0.032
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
    def none(cls) -> Self:
        return cls(np.empty((0, 8), np.float32), np.empty((0, 4, 4), np.float32))

    def pick(self, chosen: Indices | Mask | list[int] | int) -> Self:
        return type(self)(self.shapes[chosen], self.poses[chosen])

    @classmethod
    def join(cls, sets: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(arrays, dtype=np.float32) for arrays in zip(*sets, strict=True)))

    def copy(self) -> Self:
        return type(self)(self.shapes.copy(), self.poses.copy())

    def moved(self, rigid: Floats) -> Self:
        return type(self)(self.shapes, rigid.astype(np.float32) @ self.poses)

    def mirrored(self) -> Self:
        return self.moved(MIRROR)

    def areas(self) -> Floats:
        """Of their boxes."""
        size = self.shapes[..., SIZE]
        return 8 * (size * np.roll(size, 1, axis=-1)).sum(axis=-1)

    def boxes(self) -> tuple[Floats, Floats]:
        """(parts, 3) each: their lowest and their highest corners."""
        surface = self.surface()
        return surface.min(axis=2), surface.max(axis=2)

    def distances(self, points: Floats) -> Floats:
        """(parts, n) signed distances of (n, 3) points. Beyond _NEAR, they are only those to its box."""
        inverse, half = self.poses[:, :3, :3].transpose(2, 0, 1), self.shapes[:, SIZE].T.copy()
        local = inverse @ np.ascontiguousarray(points.T, np.float32)  # (3, parts, n)
        local -= (inverse * self.poses[:, :3, 3]).sum(axis=2, keepdims=True)
        half[:2] *= 1 + np.abs(self.shapes[:, TAPER].T)
        half[0] += np.abs(self.shapes[:, BEND]) * half[2]
        gaps = np.abs(local)
        gaps = np.subtract(gaps, half[..., None], out=gaps).max(axis=0)
        near = np.flatnonzero(gaps < _NEAR)
        counts = np.diff(near.searchsorted(len(points) * np.arange(len(gaps) + 1)))
        own = local.reshape(3, -1).take(near, axis=1)
        gaps.ravel()[near] = self._paired_distances(self.shapes.T.repeat(counts, axis=1), own)
        return gaps

    @staticmethod
    def _paired_distances(shapes: Floats, local: Floats) -> Floats:
        """Of (3, n) points, each in the coordinates of its own one of (8, n) shapes."""
        return signed_distance(shapes.T, *local[..., None])[:, 0]

    def local(self, points: Floats) -> Floats:
        """(parts, ..., 3, n) points in each part's own coordinates."""
        return self.poses[..., :3, :3].swapaxes(-1, -2) @ (points - self.poses[..., :3, 3:])

    def own_distances(self, points: Floats) -> Floats:
        """(parts, ..., n) signed distances, where each part has its own (..., 3, n) points."""
        return signed_distance(self.shapes, *np.unstack(self.local(points), axis=-2))

    def place(self, plain: Floats) -> Floats:
        """(parts, ..., 3, n): where these points of the undeformed parts lie."""
        local = np.stack(deform(self.shapes, plain[..., 0, :], plain[..., 1, :], plain[..., 2, :]), axis=-2)
        return self.poses[..., :3, :3] @ local + self.poses[..., :3, 3:]

    def turned(self, order: Sequence[int]) -> Self:
        """The same boxes, with their axes in another order."""
        shapes = self.shapes.copy()
        shapes[:, SIZE] = shapes[:, order]
        return type(self)(shapes, self.poses[..., [*order, 3]])

    def extended(self, travel: Floats) -> Self:
        """With each of the (parts, 3, 2) lower and upper ends moved outwards. Tapers and bends run on."""
        shapes, poses, old = self.shapes.copy(), self.poses.copy(), self.shapes[:, SIZE]
        shift, half = (travel[..., 1] - travel[..., 0]) / 2, np.maximum(old + travel.mean(axis=2), 0.001)
        along, longer = shift[:, 2] / old[:, 2], half[:, 2] / old[:, 2]
        widening = np.maximum(1 + shapes[:, TAPER] * along[:, None], 0.3)
        lean = np.arctan(2 * shapes[:, BEND] * along)
        shift[:, 0] += shapes[:, BEND] * old[:, 2] * along**2
        shapes[:, :2], shapes[:, 2] = half[:, :2] * widening, half[:, 2] / np.cos(lean)
        shapes[:, TAPER] = (shapes[:, TAPER] * longer[:, None] / widening).clip(-0.6, 0.6)
        shapes[:, BEND] = (shapes[:, BEND] * longer).clip(-0.6, 0.6)
        poses[:, :3, 3] += (poses[:, :3, :3] @ shift[..., None])[..., 0]
        cos, sin = np.cos(lean)[:, None], np.sin(lean)[:, None]
        x, z = self.poses[:, :3, 0], self.poses[:, :3, 2]
        poses[:, :3, 0], poses[:, :3, 2] = cos * x - sin * z, sin * x + cos * z
        return type(self)(shapes, poses)

    def surface(self, lattice: Floats = LATTICE) -> Floats:
        """(parts, ..., 3, n): points of a cube, drawn in to each part's surface."""
        drawn_in = 1 / unit_gauge(self.shapes[..., EXPONENTS], lattice)
        return self.place(lattice * self.shapes[..., SIZE, None] * drawn_in[..., None, :])
