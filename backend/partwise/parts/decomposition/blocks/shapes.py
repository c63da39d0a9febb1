"""Blocks: boxes with evenly rounded edges, which may taper and bend.

They are superquadrics' quick stand-ins, with flat faces and exact distances. Their eight numbers are the
same, but for the exponents: in their place stand the radii of the two ends' rims and of the
cross-section's corners, as shares of the largest that fit.
"""

from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Mask
from ....core.superquadric import EXPONENTS, SIZE
from ..superquadrics import LATTICE, Superquadrics

RIM, CORNER = 3, 4
_SHARPEST, _NEARLY_SHARP = 0.05, 0.14  # exponents
_LOSS = 0.6  # an exponent is about this power of the share of its box that a shape loses to rounding
_ACROSS = np.float32([np.resize([-1, 1], 34), *(1.9 * ((np.arange(34) * [[1], [13]] % 34 + 0.5) / 34 - 0.5))])
_FACES = np.hstack([np.roll(_ACROSS, axis, axis=0) for axis in range(3)])  # spread evenly over a cube's


class Nearness(NamedTuple):
    """Of points to blocks, in the blocks' own coordinates."""

    distance: Floats  # signed
    normal: Floats  # (3, ...)
    slopes: Floats  # (8, ...): how far the surface comes out, for each of the shape's numbers


def _rounded(a: Floats, b: Floats, radius: Floats) -> Floats:
    """The signed distance to a rounded corner, from those to its two sides."""
    a, b = a + radius, b + radius
    return np.sqrt(np.maximum(a, 0) ** 2 + np.maximum(b, 0) ** 2) + np.minimum(np.maximum(a, b), 0) - radius


def _direction(a: Floats, b: Floats, radius: Floats) -> tuple[Floats, Floats]:
    """In which that distance grows."""
    nearer = np.minimum(np.maximum(a, b) + radius - 1e-6, 0) - radius
    a, b = np.maximum(a - nearer, 0), np.maximum(b - nearer, 0)
    length = np.sqrt(a * a + b * b) + 1e-12
    return a / length, b / length


class _Sides:
    """Distances to the sides of (8, ...) shapes."""

    def __init__(self, shape: Floats, x: Floats, y: Floats, z: Floats) -> None:
        width, depth, height, rim, corner, taper_x, taper_y, bend = shape
        self.along = (z / height).clip(-1, 1)
        self.straight = x - bend * height * self.along**2
        half_x, half_y = width * (1 + taper_x * self.along), depth * (1 + taper_y * self.along)
        self.x, self.y, self.z = np.abs(self.straight) - half_x, np.abs(y) - half_y, np.abs(z) - height
        self.narrowest, self.thinnest = (
            np.minimum(half_x, half_y),
            np.minimum(np.minimum(width, depth), height),
        )
        self.corner, self.rim = corner * self.narrowest, rim * self.thinnest
        self.ring = _rounded(self.x, self.y, self.corner)
        self.distance = _rounded(self.ring, self.z, self.rim)


def nearness(shape: Floats, local: Floats) -> Nearness:
    """For (8, n) shapes and (3, n) points."""
    sides, (width, depth, height, _, _, taper_x, taper_y, bend) = _Sides(shape, *local), shape
    (x, y), (ring, z) = _direction(sides.x, sides.y, sides.corner), _direction(sides.ring, sides.z, sides.rim)
    by_rim, by_corner = (1 - ring - z) * sides.thinnest, (1 - x - y) * ring * sides.narrowest
    x, y, along = x * ring, y * ring, sides.along
    facing = np.copysign(x, sides.straight)
    leaning = 2 * bend * along * facing + (x * width * taper_x + y * depth * taper_y) / height
    normal = np.array([facing, np.copysign(y, local[1]), np.copysign(z, local[2]) - leaning])
    by_size = x * (1 + taper_x * along), y * (1 + taper_y * along), z
    by_deformation = x * width * along, y * depth * along, facing * height * along**2
    return Nearness(sides.distance, normal, np.array([*by_size, by_rim, by_corner, *by_deformation]))


class Blocks(Superquadrics):
    @classmethod
    def like(cls, shapes: Floats, poses: Floats) -> "Blocks":
        """Of superquadrics' shapes: the way back from `superquadrics`."""
        shapes, (x, y, z) = shapes.astype(np.float32), shapes[:, SIZE].T
        rim, corner = (shapes[:, EXPONENTS] * (shapes[:, EXPONENTS] > _NEARLY_SHARP)).T ** (1 / _LOSS)
        shapes[:, RIM] = (np.sqrt(rim * np.sqrt(x * y) * z) / shapes[:, SIZE].min(axis=1)).clip(max=1)
        shapes[:, CORNER] = (np.sqrt(corner * x * y) / np.minimum(x, y)).clip(max=1)
        return cls(shapes, poses.astype(np.float32))

    @staticmethod
    def _paired_distances(shapes: Floats, local: Floats) -> Floats:
        return _Sides(shapes, *local).distance

    def own_distances(self, points: Floats) -> Floats:
        shape = np.moveaxis(self.shapes, -1, 0)[..., None]
        return _Sides(shape, *np.moveaxis(self.local(points), -2, 0)).distance

    def lean(self) -> Mask:
        """Which are not square to the piece."""
        return np.abs(self.poses[:, :3, :3]).max(axis=1).min(axis=1) < 0.9999

    def radii(self) -> tuple[Floats, Floats]:
        """Of the rims and of the corners."""
        size = self.shapes[:, SIZE]
        return self.shapes[:, RIM] * size.min(axis=1), self.shapes[:, CORNER] * size[:, :2].min(axis=1)

    def surface(self, lattice: Floats = LATTICE) -> Floats:
        half, (rim, corner) = self.shapes[:, SIZE, None], self.radii()
        plain = lattice * half
        for axes, radius in ((slice(2), corner[:, None, None]), (slice(3), rim[:, None, None])):
            core = plain[:, axes].clip(radius - half[:, axes], half[:, axes] - radius)
            beyond = plain[:, axes] - core
            length = np.linalg.norm(beyond, axis=1, keepdims=True) + 1e-9
            plain[:, axes] = core + beyond * np.minimum(radius / length, 1)
        return self.place(plain)

    def probes(self) -> tuple[Floats, Floats]:
        """(3, blocks, n) places all over their faces, and the (blocks, n) area that each stands for."""
        half, each = self.shapes[:, SIZE], len(_ACROSS.T)
        areas = 8 * half.prod(axis=1, keepdims=True) / half / each
        return self.surface(_FACES).swapaxes(0, 1), areas.repeat(each, axis=1)

    def swollen(self, by: float) -> "Blocks":
        shapes, poses = self.copy()
        shapes[:, SIZE] = np.maximum(shapes[:, SIZE] + by, shapes[:, SIZE] / 2)
        return Blocks(shapes, poses)

    def superquadrics(self) -> Superquadrics:
        """Each loses as much of its box to rounding as the block does."""
        shapes, (rim, corner), (x, y, z) = self.shapes.copy(), self.radii(), self.shapes[:, SIZE].T
        lost = np.column_stack([rim**2 / (np.sqrt(x * y) * z), corner**2 / (x * y)])
        shapes[:, EXPONENTS] = (lost**_LOSS).clip(_SHARPEST, 1)
        return Superquadrics(shapes, self.poses)
