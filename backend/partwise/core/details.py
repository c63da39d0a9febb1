"""Meshes a superquadric as a workshop would make it: bevelled, turned or stuffed, within the same box.

Every mesh is a stack of rings: an outline, scaled and raised by a profile.
"""

import math
import zlib
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices
from .assembly import Assembly
from .finishes import BARE, SOFT, Finish
from .mesh import Mesh
from .superquadric import BEND, EXPONENTS, SIZE, deform, ring_faces, tessellate, undeform

# Lengths are metres.
_BEVEL, _PIPING = 0.002, 0.0032  # radii
_DRAPED, _FLARE = 0.04, 0.018  # the half height from which a cover hangs, and how far its folds stand out
_BARE_HALF = 0.6  # a bare part is bevelled as if it were twice so long
_SHARP, _SOFT, _ROUND = 0.08, 0.3, 0.85  # exponents: a mere bevel, an even radius, the superquadric itself
_CORNER_GAP = 1 - math.sqrt(0.5)  # that a quarter circle leaves, for its radius


class _Stuffing(NamedTuple):
    radius: float  # of its edges, unless it is rounder or thinner
    crown: float  # by how much of the half thickness the rim lies below the middle
    most: float  # and by how far at most
    piped: bool = True
    wrinkles: float = 0  # their depth


STUFFINGS = {
    "padded": _Stuffing(0.018, 0.08, 0.004, piped=False),
    "bolster": _Stuffing(0.028, 0.16, 0.012),
    "seat": _Stuffing(0.024, 0.5, 0.034, wrinkles=0.0015),
    "cushion": _Stuffing(0.03, 0.6, 0.06, wrinkles=0.007),
    "pillow": _Stuffing(0.006, 0.93, 1, piped=False, wrinkles=0.005),
    "mattress": _Stuffing(0.03, 0.12, 0.012),
    "cover": _Stuffing(0.03, 0, 0, piped=False, wrinkles=-0.03),  # outwards, so that no mattress shows
}
_STUFFED_ROLES = {
    "Seat": "seat", "Back": "seat", "Headboard": "seat", "Arm": "bolster", "Cushion": "cushion",
    "Pillow": "pillow", "Mattress": "mattress", "Cover": "cover",
}  # fmt: skip
# From the upper end: shares of the length, and of the radius.
_TURNINGS = {
    "vase": (
        (0.17, 1), (0.18, 0.72), (0.19, 0.72), (0.2, 0.96), (0.215, 0.96), (0.225, 0.66), (0.245, 0.6),
        (0.27, 0.8), (0.31, 0.97), (0.36, 1), (0.45, 0.93), (0.62, 0.76), (0.82, 0.58), (0.85, 0.56),
        (0.86, 0.8), (0.875, 0.8), (0.885, 0.56), (0.9, 0.58), (0.93, 0.74), (0.97, 0.68),
    ),
    "bobbin": tuple((0.16 + 0.78 * n / 32, (0.6, 0.9, 1, 0.9)[n % 4] if n else 1) for n in range(33)),
    "spindle": (
        (0.02, 0.66), (0.25, 0.72), (0.5, 0.92), (0.64, 1), (0.76, 0.94), (0.82, 0.7),
        (0.85, 0.95), (0.88, 0.7), (0.98, 0.72),
    ),
}  # fmt: skip


class Detail(NamedTuple):
    style: str = ""  # "board", a turning or a stuffing; BARE; or none, as in version 1
    side: int = 1  # of its own axis: the upper end of a turning, or the face that is sat on
    grain: int = 0  # picks the place in a pattern


class Surface(NamedTuple):
    mesh: Mesh
    uvs: Floats  # (m, 3, 2), in metres
    sides: Indices  # (m,): which of six each face is projected from


def details_of(piece: Assembly) -> list[Detail]:
    """For each shape. Without finishes a piece may be of any size, and gets none."""
    if len(piece.finishes) != len(piece.shapes) or "Fuselage" in piece.roles:
        return [Detail(BARE)] * len(piece.shapes)
    firsts = np.unique(piece.assignment, return_index=True)[1]
    shapes = zip(piece.shape_names(), firsts, piece.shapes, piece.finishes, strict=True)
    return [_detail(name, piece.roles[part], shape, piece.poses[part], f) for name, part, shape, f in shapes]


def surfaces(piece: Assembly, resolution: float = 2) -> list[Surface]:
    return [
        surface(shape, detail, resolution)
        for shape, detail in zip(piece.shapes, details_of(piece), strict=True)
    ]


def part_meshes(piece: Assembly, resolution: float = 2) -> list[Mesh]:
    """As Blender and GLB files show them."""
    built = surfaces(piece, resolution)
    return [built[shape].mesh.moved(pose) for shape, pose in zip(piece.assignment, piece.poses, strict=True)]


def _detail(name: str, role: str, shape: Floats, pose: Floats, finish: Finish) -> Detail:
    if finish.form == BARE:
        return Detail(BARE)
    style, axis = finish.form or "board", 2
    if finish.family in SOFT:
        axis = _ring_axes(shape)[2]
        style = _STUFFED_ROLES.get(role, "padded") if shape[axis] < 1.3 * shape[SIZE].min() else "bolster"
    x, y, z = pose[:3, axis]
    return Detail(
        style, 1 if z - y - 0.5 * x * np.sign(pose[0, 3]) > 0 else -1, zlib.crc32(name.encode()) % 997
    )


def surface(shape: Floats, detail: Detail, resolution: float = 2) -> Surface:
    """Below a resolution of 2 there is no piping, and below 1 no bevel."""
    if not detail.style:
        mesh = tessellate(shape, math.ceil(resolution))
        return Surface(mesh, mesh.box_uvs(), mesh.box_sides())
    stuffing = STUFFINGS.get(detail.style)
    if stuffing:
        straight = _stuffed(shape, detail, stuffing, resolution)
    else:
        straight = _bare(shape, resolution) if detail.style == BARE else _hard(shape, detail, resolution)
    sides = straight.box_sides((1, 1, 0.02) if detail.style in _TURNINGS else (1, 1, 1))
    places = np.outer(detail.grain + 5 * np.arange(6), (0.618, 0.2347)) % 1.5
    uvs = straight.box_uvs(sides) + places[sides, None]
    return Surface(Mesh(np.column_stack(deform(shape, *straight.vertices.T)), straight.faces), uvs, sides)


class _Corner(NamedTuple):
    radii: Floats  # one for each side that meets in it
    arc: Floats  # (k, 2), from (1, 0) to (0, 1)


def _corner(halves: Floats, exponent: float, least: float, resolution: float, most: int = 16) -> _Corner:
    """As blunt as the superquadric's across its thinnest side, but evenly round until it is a true oval."""
    short = halves.min()
    gap = short * (1 - 2 ** (-np.interp(exponent, (_SHARP, _SOFT, 2), (0, _SOFT, 2)) / 2))
    even = min(max(gap / _CORNER_GAP, min(least, 0.6 * short)), short)
    radii = even + np.interp(exponent, (_SOFT, _ROUND), (0, 1)) ** 2 * (halves - even)
    is_lost = radii.max() < 0.008 and exponent < _SOFT if resolution >= 0.5 else radii.max() < 0.035
    if resolution < 1 and is_lost:
        return _Corner(radii, np.ones((1, 2)))
    power = -2 * math.log2(1 - max(gap, _CORNER_GAP * even) / radii.min())
    segments = min(max(math.ceil(13 * resolution * math.sqrt(radii.max())), 1 + (exponent > 0.6)), most)
    cosines = np.cos(np.linspace(0, np.pi / 2, segments + 1)).round(12) ** power
    return _Corner(radii, np.column_stack([cosines, cosines[::-1]]))


def _outline(halves: Floats, corner: _Corner, steps: tuple[int, int] = (0, 0)) -> Floats:
    """(k, 2), anticlockwise, with so many more points on each half of the sides along X and along Y."""
    inner = halves - corner.radii
    xs, ys = (
        inner[axis] * np.sin(np.arange(count) * np.pi / 2 / max(count, 1)) for axis, count in enumerate(steps)
    )
    ends = (
        np.column_stack([np.full(len(ys), halves[0]), ys]),
        np.column_stack([xs, np.full(len(xs), halves[1])]),
    )
    quarter = np.vstack([ends[0], inner + corner.radii * corner.arc, ends[1][::-1]])
    half = np.vstack([quarter, quarter[::-1] * (-1, 1)])
    whole = np.vstack([half, -half])
    return whole[np.abs(whole - np.roll(whole, 1, axis=0)).max(axis=1) > 1e-3 * halves.min()]


def _edge(halves: Floats, corner: _Corner) -> Floats:
    """(k, 3): the half sizes and the height of each ring, from the side up to the flat of the end."""
    return halves - np.minimum(corner.radii, 0.98 * halves) * (1 - corner.arc[:, [0, 0, 1]])


def _stacked(outline: Floats, halves: Floats, upper: Floats, between: Floats | None = None) -> Mesh:
    """The `upper` rings, their mirror image below, and those `between`."""
    rings = np.vstack([upper[::-1] * (1, 1, -1), *([] if between is None else [between]), upper])
    vertices = np.zeros((len(rings) * len(outline) + 2, 3))
    vertices[:-2, :2] = (outline * (rings[:, None, :2] / halves[:2])).reshape(-1, 2)
    vertices[:, 2] = np.append(rings[:, 2].repeat(len(outline)), (-halves[2], halves[2]))
    return Mesh(vertices, ring_faces(len(rings), len(outline)).copy())


def _hard(shape: Floats, detail: Detail, resolution: float) -> Mesh:
    halves, (profile, section) = shape[SIZE], shape[EXPONENTS]
    outline = _outline(halves[:2], _corner(halves[:2], section, _BEVEL, resolution))
    upper = _edge(halves, _corner(halves, profile, _BEVEL, resolution, most=8))
    bent = math.ceil(resolution * (1 + 9 * math.sqrt(abs(shape[BEND])))) if abs(shape[BEND]) > 0.005 else 0
    shares, widths = np.linspace(0, 1, bent + 2)[1:-1], np.ones(bent)
    turned = detail.style in _TURNINGS and resolution >= 1
    if turned:
        shares, widths = np.array(_TURNINGS[detail.style]).T
    heights = upper[0, 2] * (1 - 2 * shares) * detail.side
    between = np.column_stack([np.outer(widths, halves[:2]), heights])[heights.argsort()]
    mesh = _stacked(outline, halves, upper, between)
    if turned:  # each end is as thick as the turning beside it
        ends = np.abs(mesh.vertices[:, 2]) >= upper[0, 2]
        mesh.vertices[ends, :2] *= np.where(mesh.vertices[ends, 2:] * detail.side > 0, widths[0], widths[-1])
    return mesh


def _bare(shape: Floats, resolution: float) -> Mesh:
    """In any unit. A sharp box or cylinder is flat up to a hair of a bevel, where the superquadric sags."""
    (profile, section), scale = shape[EXPONENTS], shape[SIZE].max() / _BARE_HALF
    is_sharp = profile <= _SHARP and not _SHARP < section < _ROUND
    if not is_sharp and resolution >= 1:
        mesh = tessellate(shape, round(resolution))
        return Mesh(np.column_stack(undeform(shape, *mesh.vertices.T)), mesh.faces)
    vertices, faces = _hard(np.append(shape[SIZE] / scale, shape[3:]), Detail(BARE), resolution)
    return Mesh(vertices * scale, faces)


def _ring_axes(shape: Floats) -> list[int]:
    """Rings go around a cushion's thinnest side, unless it is a drum or a roll."""
    is_roll = shape[EXPONENTS][1] > 0.6 and shape[:2].min() > 0.5 * shape[:2].max()
    thinnest = 2 if is_roll else int(shape[SIZE].argmin())
    return [(thinnest + step) % 3 for step in (1, 2, 3)]


def _stuffed(shape: Floats, detail: Detail, stuffing: _Stuffing, resolution: float) -> Mesh:
    axes, is_pillow = _ring_axes(shape), detail.style == "pillow"
    halves, (profile, section) = shape[axes], shape[EXPONENTS][:: 1 if axes[2] == 2 else -1]
    if is_pillow:  # its fullness is in its crown, and its corners are sewn to a point
        profile, section = 0.2 * profile, 0.2 * section
    fine = resolution * (2.5 if detail.style == "cover" else 1 + 0.5 * (is_pillow + abs(shape[BEND]) ** 0.5))
    rim = _corner(halves[:2], section, stuffing.radius, 0.65 * resolution, most=12)
    most = 3 if detail.style == "cover" else 1.5
    along, across = (int(0.6 + fine * min(most, 7 * straight)) for straight in halves[:2] - rim.radii)
    edge = _edge(halves, _corner(halves, profile, stuffing.radius, resolution, most=2 if is_pillow else 4))
    caps = np.cos(np.linspace(0, np.pi / 2, math.ceil(2 * fine) + 1)[1:-1, None]) ** (1.2, 1.2, 0) * edge[-1]
    upper = np.vstack([_piped(edge) if stuffing.piped and resolution >= 2 else edge, caps])
    mesh = _stacked(_outline(halves[:2], rim, (along, across)), halves, upper)

    x, y, z = mesh.vertices.T
    u, v = np.abs(mesh.vertices[:, :2] / edge[len(edge) // 2, :2]).clip(0, 1).T
    dome = (1 - np.hypot(u, v).clip(0, 1) ** 3 if section > 0.6 else (1 - u**2.6) * (1 - v**2.6)) ** 0.55
    free = z * detail.side > 0 if detail.style in ("seat", "mattress", "cover") else True
    folds = _folds(x, y, detail.grain, 0.7 if stuffing.wrinkles < 0 else halves[:2].min())
    drop = min(stuffing.crown * halves[2], stuffing.most) * (1 - dome)
    drop += (
        min(stuffing.wrinkles, 0.1 * halves[2])
        * folds
        * (np.sqrt(dome) if stuffing.wrinkles < 0 else 4 * dome * (1 - dome))
    )
    z *= 1 - free * drop / halves[2]
    if detail.style == "cover" and halves[2] > _DRAPED:
        _drape(mesh.vertices, halves, detail)
    if is_pillow:  # the stuffing draws its sides in
        x[:], y[:] = x * (1 - 0.07 * (1 - v**2)), y * (1 - 0.07 * (1 - u**2))
    return Mesh(mesh.vertices[:, np.argsort(axes)], mesh.faces)


def _drape(vertices: Floats, halves: Floats, detail: Detail) -> None:
    """Its sides hang in folds, which deepen towards an uneven hem."""
    x, y, z = vertices.T
    hanging = (0.5 - 0.5 * detail.side * z / halves[2]).clip(0, 1)
    hanging *= np.abs(vertices[:, :2] / halves[:2]).max(axis=1) ** 4
    around = np.arctan2(y, x) + 0.15 * np.sin(4 * np.arctan2(y, x))
    waves = 0.5 + 0.5 * np.sin(23 * around + 1.6 * np.sin(7 * around + detail.grain))
    vertices[:, :2] *= 1 + (_FLARE * hanging * waves)[:, None] / halves[:2]
    z += detail.side * hanging**2 * 0.12 * halves[2] * (waves + np.sin(5 * around) ** 2)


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
