"""Cushions, mattresses and covers. Lengths are metres."""

import math
from typing import NamedTuple

import numpy as np

from . import rings
from .arrays import Floats, Mask
from .mesh import Mesh
from .superquadric import BEND, EXPONENTS, SIZE

_PIPING = 0.0032  # its radius
_OVAL = 0.6  # an exponent, from which an outline has no sides
_DRAPED = 0.04  # the half height from which a cover hangs
_TURNED_DOWN = 0.2  # the half length up to which a cover is the fold of another
_FLARE, _LOFT = 0.02, 0.03  # how far a cover's folds stand out, and how high its top swells


class _Stuffing(NamedTuple):
    radius: float  # of its edges, unless it is rounder or thinner
    crown: float = 0  # by how much of the half thickness the rim lies below the middle
    most: float = 0  # and by how far at most
    piped: bool = True
    wrinkles: float = 0  # their depth
    one_sided: bool = False  # the other face stays flat, on whatever carries it


# A frame has no crown, which would cross its neighbours' faces at a glancing angle.
STUFFINGS = {
    "padded": _Stuffing(0.018, piped=False),
    "bolster": _Stuffing(0.028),
    "seat": _Stuffing(0.024, 0.5, 0.034, wrinkles=0.0015, one_sided=True),
    "cushion": _Stuffing(0.03, 0.6, 0.06, wrinkles=0.007),
    "pillow": _Stuffing(0.006, 0.93, 1, piped=False, wrinkles=0.005),
    "mattress": _Stuffing(0.03, 0.12, 0.012, one_sided=True),
    "cover": _Stuffing(0.03, piped=False),
}


def is_roll(shape: Floats) -> Mask:
    """Or a drum: round, about its own Z. Takes (..., 8)."""
    across = shape[..., :2]
    return (shape[..., EXPONENTS][..., 1] > _OVAL) & (across.min(axis=-1) > 0.5 * across.max(axis=-1))


def ring_axes(shape: Floats, style: str) -> list[int]:
    """Rings go around the thinnest side, which comes last, unless it is a drum, a roll or a cover."""
    last = 2 if is_roll(shape) or style == "cover" else int(shape[SIZE].argmin())
    return [(last + step) % 3 for step in (1, 2, 3)]


def stuffed(shape: Floats, style: str, side: int, seed: int, resolution: float) -> Mesh:
    """Neither tapered nor bent. `side` is the end of the ring axis that faces the sitter."""
    stuffing, axes, is_pillow = STUFFINGS[style], ring_axes(shape, style), style == "pillow"
    halves, (profile, section) = shape[axes], shape[EXPONENTS][:: 1 if axes[2] == 2 else -1]
    if is_pillow:  # its fullness is in its crown, and its corners are sewn to a point
        profile, section = 0.2 * profile, 0.2 * section
    fine = resolution * (2.5 if style == "cover" else 1 + 0.5 * (is_pillow + abs(shape[BEND]) ** 0.5))
    is_flat = style != "cover" and not stuffing.crown and abs(shape[BEND]) < 0.005
    rim = rings.corner(halves[:2], section, stuffing.radius, 0.65 * resolution, most=12)
    most = 3 if style == "cover" else 0 if is_flat else 1.5
    along, across = (int(0.6 + fine * min(most, 7 * straight)) for straight in halves[:2] - rim.radii)
    edge = rings.edge(
        halves, rings.corner(halves, profile, stuffing.radius, resolution, 2 if is_pillow else 4)
    )
    steps = np.linspace(0, np.pi / 2, 2 if is_flat else math.ceil(2 * fine) + 1)[1:-1, None]
    seamed = _piped(edge) if stuffing.piped and resolution >= 2 else edge
    upper = np.vstack([seamed, np.cos(steps) ** (1.2, 1.2, 0) * edge[-1]])
    outline = rings.outline(halves[:2], rim, (along, across))
    if style == "cover":
        return _cover(outline, halves, upper, side, seed)

    mesh = rings.stacked(outline, halves, upper)
    x, y, z = mesh.vertices.T
    u, v = np.abs(mesh.vertices[:, :2] / edge[len(edge) // 2, :2]).clip(0, 1).T
    dome = (1 - np.hypot(u, v).clip(0, 1) ** 3 if section > _OVAL else (1 - u**2.6) * (1 - v**2.6)) ** 0.55
    wrinkles = min(stuffing.wrinkles, 0.1 * halves[2]) * _folds(x, y, seed, halves[:2].min())
    drop = (1 - dome) * (min(stuffing.crown * halves[2], stuffing.most) + 4 * dome * wrinkles)
    z *= 1 - (z * side > 0 if stuffing.one_sided else 1) * drop / halves[2]
    if is_pillow:  # the stuffing draws its sides in
        x[:], y[:] = x * (1 - 0.07 * (1 - v**2)), y * (1 - 0.07 * (1 - u**2))
    return Mesh(mesh.vertices[:, np.argsort(axes)], mesh.faces)


def _cover(outline: Floats, halves: Floats, upper: Floats, side: int, seed: int) -> Mesh:
    """It only swells and flares, so that the mattress never shows through."""
    hangs = halves[2] > _DRAPED
    lower = (
        halves * np.array([(1, 1, 0.1), (1, 1, 0.96), (0.995, 0.995, 1), (0.96, 0.96, 1)]) if hangs else upper
    )
    mesh = rings.stacked(outline, halves, upper, lower=lower)
    x, y, z = mesh.vertices.T
    u, v = np.abs(mesh.vertices[:, :2] / halves[:2]).T
    z += (z > 0) * _LOFT * _folds(x, y, seed, 0.7) * ((1 - u**4) * (1 - v**4)).clip(0) ** 0.3
    if hangs:  # in folds, which deepen towards an uneven hem
        hanging = (0.5 - 0.5 * z / halves[2]).clip(0, 1) * np.maximum(u, v) ** 4
        around = np.arctan2(y, x) + 0.15 * np.sin(4 * np.arctan2(y, x))
        waves = 0.5 + 0.5 * np.sin(23 * around + 1.6 * np.sin(7 * around + seed))
        flare = _FLARE * hanging * (1 if halves[:2].min() < _TURNED_DOWN else waves)
        mesh.vertices[:, :2] *= 1 + flare[:, None] / halves[:2]
        z += 0.08 * halves[2] * hanging**2 * (waves + np.sin(5 * around) ** 2)
    return mesh.moved(np.diag([1, 1, side, 1]))


def _piped(edge: Floats) -> Floats:
    """With a cord along the middle of its round."""
    middle, radius = (len(edge) - 1) / 2, min(_PIPING, 0.2 * (edge[-1, 2] - edge[0, 2]))
    centre = (edge[math.floor(middle)] + edge[math.ceil(middle)]) / 2
    angles = np.radians(45 + np.array([-105, -45, 45, 105]))
    cord = centre + radius * (np.column_stack([np.cos(angles), np.cos(angles), np.sin(angles)]) + 0.25)
    return np.vstack([edge[: math.ceil(middle)], cord, edge[math.floor(middle) + 1 :]])


def _folds(x: Floats, y: Floats, seed: int, length: float) -> Floats:
    """From 0 to 1: a few waves that cross, of about that length."""
    headings, phases = seed + 2.4 * np.arange(4)[:, None], 1.7 * seed * np.arange(4)[:, None]
    travelled = (x * np.cos(headings) + y * np.sin(headings)) * (5 + 3 * np.arange(4)[:, None]) / length
    return 0.5 + 0.5 * np.sin(travelled + phases + np.sin(travelled[::-1] / 2)).mean(axis=0)
