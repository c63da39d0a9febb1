"""Cushions, pillows and mattresses. Lengths are metres."""

import math
from typing import NamedTuple

import numpy as np

from . import rings
from .arrays import Floats, Mask
from .mesh import Mesh
from .superquadric import EXPONENTS

_PIPING = 0.0036  # its radius
_OVAL = 0.6  # an exponent, from which an outline has no sides
_PUCKER = 0.08  # the distance between two, along a seam, at a resolution of 1


class _Stuffing(NamedTuple):
    radius: float  # of its edges, unless it is rounder or thinner
    crown: float = 0  # by how much of the half thickness the rim lies below the middle
    most: float = 0  # and by how far at most
    piped: bool = True
    puckers: float = 0  # the depth of the creases that run in from its seam
    one_sided: bool = False  # the other face stays flat and plain, on whatever carries it
    waist: float = 0  # the share by which the stuffing draws its sides in
    swell: float = 0  # and by which it lifts the face out of its box


# A frame has no crown, which would cross its neighbours' faces at a glancing angle.
STUFFINGS = {
    "padded": _Stuffing(0.018, piped=False),
    "bolster": _Stuffing(0.028),
    "seat": _Stuffing(0.022, 0.55, 0.036, puckers=0.004, one_sided=True),
    "cushion": _Stuffing(0.026, 0.7, 0.065, puckers=0.01, one_sided=True, waist=0.02, swell=0.25),
    "pillow": _Stuffing(0.006, 0.93, 1, piped=False, puckers=0.014, waist=0.045, swell=0.45),
    "mattress": _Stuffing(0.03, 0.12, 0.012, one_sided=True),
}


def is_roll(shape: Floats) -> Mask:
    """Or a drum: round, about its own Z. Takes (..., 8)."""
    across = shape[..., :2]
    return (shape[..., EXPONENTS][..., 1] > _OVAL) & (across.min(axis=-1) > 0.5 * across.max(axis=-1))


def stuffed(
    halves: Floats, exponents: Floats, bend: float, style: str, random: np.random.Generator, resolution: float
) -> Mesh:
    """Its seams go around Z, and +Z faces the sitter. It is straight, with points enough for the `bend`."""
    stuffing, is_pillow = STUFFINGS[style], style == "pillow"
    # A pillow's fullness is in its crown, and its corners are sewn to a point.
    profile, section = exponents * ((0.2, 0.45) if is_pillow else 1)
    is_flat, is_puckered = not stuffing.crown and bend < 0.005, stuffing.puckers and resolution >= 2
    rim = rings.corner(halves[:2], section, stuffing.radius, 0.8 * resolution, most=12)
    fine = 0 if is_flat else resolution * (1 + 0.5 * (is_pillow + bend**0.5))
    steps = (
        (halves[:2] - rim.radii).clip(max=0.45) * resolution / _PUCKER
        if is_puckered
        else fine * (7 * (halves[:2] - rim.radii)).clip(max=1.5)
    )
    outline = rings.outline(halves[:2], rim, (int(steps[0] + 0.6), int(steps[1] + 0.6)))
    edge = rings.edge(halves, rings.corner(halves, profile, stuffing.radius, resolution, 4 - 3 * is_pillow))
    inward = np.cos(np.linspace(0, np.pi / 2, math.ceil(2 * fine) + 1)[1:-1, None]) ** (1.2, 1.2, 0)
    upper = np.vstack([_piped(edge) if stuffing.piped and resolution >= 2 else edge, inward * edge[-1]])
    plain = np.vstack([edge[::2], edge[-1] * (inward[1::2] if bend else inward[:1])])
    mesh = rings.stacked(
        outline, halves, upper, lower=plain if stuffing.one_sided and len(edge) % 2 else upper
    )

    x, y, z = mesh.vertices.T
    if stuffing.crown:  # rings grow rounder inwards, or their corners would show as a cross
        u, v = np.abs(mesh.vertices[:-2, :2] / edge[-1, :2]).T
        square = np.maximum(u, v)
        mesh.vertices[:-2, :2] *= ((square / np.hypot(u, v)) ** (1.3 - 1.3 * square).clip(0, 1))[:, None]
    u, v = np.abs(mesh.vertices[:, :2] / edge[len(edge) // 2, :2]).clip(0, 1).T
    dome = (1 - np.hypot(u, v).clip(0, 1) ** 3 if section > _OVAL else (1 - u**2.6) * (1 - v**2.6)) ** 0.45
    drop = (1 - dome) * min(stuffing.crown * halves[2], stuffing.most)
    if is_puckered:
        creases = np.resize(_creases(outline / halves[:2], random), len(z))
        lumps = 0.5 + 0.5 * np.sin(13 * x + random.uniform(0, 7) + 2 * np.sin(11 * y + random.uniform(0, 7)))
        depth = min(stuffing.puckers, 0.2 * halves[2])
        drop += depth * dome * (1.8 * creases * np.maximum(u, v) ** 5 + 0.6 * lumps)
    drop -= (z > 0) * stuffing.swell * halves[2] * dome
    z *= 1 - (z > 0 if stuffing.one_sided else 1) * (drop / halves[2]).clip(max=0.95)
    x[:], y[:] = x * (1 - stuffing.waist * (1 - v**2)), y * (1 - stuffing.waist * (1 - u**2))
    return mesh


def _creases(outline: Floats, random: np.random.Generator) -> Floats:
    """From 0 to 1 for each point of a unit outline. Cloth gathers most towards the corners."""
    return random.random(len(outline)) ** 3 * (0.5 + 0.5 * np.abs(outline).min(axis=1))


def _piped(edge: Floats) -> Floats:
    """With a cord that lies in a groove along the middle of its round."""
    middle, radius = (len(edge) - 1) / 2, min(_PIPING, 0.2 * (edge[-1, 2] - edge[0, 2]))
    centre = (edge[math.floor(middle)] + edge[math.ceil(middle)]) / 2
    angles = np.radians(45 + np.array([-125, -50, 50, 125]))
    cord = centre + radius * np.column_stack([np.cos(angles), np.cos(angles), np.sin(angles)])
    return np.vstack([edge[: math.ceil(middle)], cord, edge[math.floor(middle) + 1 :]])
