"""Superquadrics with taper and bend.

A shape is eight numbers: half sizes along x, y and z; the exponents of the profile and of the
cross-section; taper of x and of y along z; and a bend of z towards x.

`gauge`, `deform` and `undeform` use only operators, so that numpy arrays and torch tensors share
them. They take shapes as (..., 8) and coordinates as three (..., n) arrays.
"""

import math
from functools import cache
from typing import Any, TypeVar

import numpy as np

from .arrays import Floats, Indices
from .mesh import Mesh

SIZE, EXPONENTS, TAPER, BEND = slice(0, 3), slice(3, 5), slice(5, 7), 7
SHAPE_LENGTH = 8

Array = TypeVar("Array", bound=Any)


def _columns(shape: Array) -> list[Array]:
    return [shape[..., index, None] for index in range(SHAPE_LENGTH)]


def _norm(a: Array, b: Array, exponent: Array) -> Array:
    """(|a|^p + |b|^p)^(1/p) for p = 2 / exponent, scaled so that sharp shapes do not overflow."""
    a, b = abs(a) + 1e-9, abs(b) + 1e-9
    larger = (a + b + abs(a - b)) / 2
    power = 2 / exponent
    return larger * ((a / larger) ** power + (b / larger) ** power) ** (exponent / 2)


def gauge(shape: Array, x: Array, y: Array, z: Array) -> Array:
    """How far the undeformed shape must be scaled to reach a point: 1 on its surface.

    Its square is the inside-outside function H of SPA-VAE's Eq. 10.
    """
    width, depth, height, profile, section, *_ = _columns(shape)
    return _norm(_norm(x / width, y / depth, section), z / height, profile)


def deform(shape: Array, x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
    """Tapers, then bends along a parabola whose ends move by `bend` times the half height."""
    _, _, height, _, _, taper_x, taper_y, bend = _columns(shape)
    along = z / height
    return x * (1 + taper_x * along) + bend * z * along, y * (1 + taper_y * along), z


def undeform(shape: Array, x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
    _, _, height, _, _, taper_x, taper_y, bend = _columns(shape)
    along = (z / height).clip(-1, 1)  # past the ends a taper would reach zero
    straight = x - bend * height * along**2
    return straight / (1 + taper_x * along), y / (1 + taper_y * along), z


def project(shape: Floats, points: Floats) -> Floats:
    """Moves (n, 3) points onto the surface, along rays from the centre of the undeformed shape."""
    plain = np.array(undeform(shape, *points.T))
    return np.stack(deform(shape, *(plain / gauge(shape, *plain))), axis=1)


def reshape(old: Floats, new: Floats, points: Floats) -> Floats:
    """Carries (n, 3) points from one shape to another; those off the surface stay as far off."""
    plain = np.array(undeform(old, *points.T))
    stretched = plain * (new[SIZE] / old[SIZE])[:, None]
    return np.stack(deform(new, *(stretched * gauge(old, *plain) / gauge(new, *stretched))), axis=1)


def _signed_power(base: Floats, exponent: float) -> Floats:
    # Rounding keeps cos(pi / 2) = 6e-17 from growing to 0.15 under a small exponent.
    return np.sign(base.round(12)) * np.abs(base) ** exponent


def _rings(shape: Floats, resolution: int) -> tuple[Floats, Floats]:
    """Radii and heights of a unit shape's rings, between its poles."""
    profile = shape[EXPONENTS][0]
    steps = 2 * resolution * (2 if profile > 0.15 else 1) + 2
    heights = _signed_power(-_circle(2 * steps)[0, 1:steps], profile)
    if abs(shape[BEND]) > 0.005:  # Eq. 3 leaves a sharp shape's long sides bare
        even = np.linspace(-1, 1, 3 * resolution + 3)
        nearest = np.abs(even[:, None] - heights).min(axis=1)
        heights = np.union1d(heights, even[1:-1][nearest[1:-1] > 0.08])
    return (1 - np.abs(heights) ** (2 / profile)) ** (profile / 2), heights


def tessellate(shape: Floats, resolution: int = 2) -> Mesh:
    """A closed mesh of SPA-VAE's Eq. 3. Large, round cross-sections get more segments."""
    section = shape[EXPONENTS][1]
    curvature = math.sqrt(max(shape[SIZE][:2]) * section)
    segments = 8 * resolution * min(max(math.ceil(4.5 * curvature), 1), 4)
    radii, heights = _rings(shape, resolution)
    unit = np.zeros((3, len(radii) * segments + 2))
    unit[:2, :-2] = (radii[:, None] * _signed_power(_circle(segments), section)[:, None]).reshape(2, -1)
    unit[2] = np.append(heights.repeat(segments), (-1, 1))
    return Mesh(
        np.column_stack(deform(shape, *unit * shape[SIZE, None])), ring_faces(len(radii), segments).copy()
    )


@cache
def _circle(segments: int) -> Floats:
    omega = np.arange(segments) * 2 * np.pi / segments
    return np.array([np.cos(omega), np.sin(omega)])


@cache
def ring_faces(rings: int, segments: int) -> Indices:
    """Of rings of vertices that are followed by the bottom pole and the top one."""
    here = np.arange(rings * segments).reshape(-1, segments)
    ahead = np.roll(here, -1, axis=1)
    bottom, top = np.full(segments, here.size), np.full(segments, here.size + 1)
    strips = [
        (here[:-1], ahead[:-1], ahead[1:]),
        (here[:-1], ahead[1:], here[1:]),
        (bottom, ahead[0], here[0]),
        (top, here[-1], ahead[-1]),
    ]
    return np.concatenate([np.stack(strip, axis=-1).reshape(-1, 3) for strip in strips])
