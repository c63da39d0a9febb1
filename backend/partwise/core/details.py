"""Meshes a superquadric as a workshop would make it: bevelled, turned or stuffed, within the same box."""

import math
import zlib
from typing import NamedTuple

import numpy as np

from . import rings
from .arrays import Floats, Indices
from .assembly import Assembly
from .covers import draped
from .finishes import BARE, SOFT, Finish
from .handles import knob, pull
from .mesh import Mesh
from .superquadric import BEND, EXPONENTS, SIZE, TAPER, deform, tessellate, undeform
from .upholstery import STUFFINGS, is_roll, stuffed

STUFFED = (*STUFFINGS, "cover")
_BEVEL = 0.002  # its radius, in metres
_HANDLE = 0.03  # metres: the most that a handle's half length stands out of a door
_BARE_HALF = 0.6  # a bare part is bevelled as if it were twice so long
_SIDES = 5 * np.arange(6)[:, None]  # each of a part's sides shows another place in the pattern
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
    style: str = ""  # "board", "knob", "pull", a turning or a stuffing; BARE; or none, as in version 1
    side: int = 1  # the end of its axis: the upper one of a turning, or the face that is sat on
    grain: int = 0  # picks the place in a pattern, and the folds
    axis: int = 2  # that a cushion's seams go around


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
        style = _STUFFED_ROLES.get(role, "padded")
        if style == "cover":
            axis = int(np.abs(pose[2, :3]).argmax())
        elif not is_roll(shape):
            axis = int(shape[SIZE].argmin())
        elif shape[axis] > 1.3 * shape[SIZE].min():
            style = "bolster"
    elif role == "Handle" and abs(pose[1, 2]) > 0.95 and shape[2] < _HANDLE:
        style = "pull" if shape[:2].max() > 3 * shape[:2].min() else "knob"
    x, y, z = pose[:3, axis]
    side = 1 if z - y - 0.5 * x * np.sign(pose[0, 3]) > 0 else -1
    return Detail(style, side, zlib.crc32(f"{name} {finish.name}".encode()) % 997, axis)


def surface(shape: Floats, detail: Detail, resolution: float = 2) -> Surface:
    """Below a resolution of 2 there is no piping, and below 1 no bevel."""
    if not detail.style:
        mesh = tessellate(shape, math.ceil(resolution))
        return Surface(mesh, mesh.box_uvs(), mesh.box_sides())
    straight = _straight(shape, detail, resolution)
    # Projected from its end, a turning or a pull would lie over itself.
    weights = (1.0, 1.0, 0.02) if detail.style in (*_TURNINGS, "knob") else (1.0, 1.0, 1.0)
    if detail.style == "pull":
        weights = (1, 0.02, 0.02) if shape[1] > shape[0] else (0.02, 1, 0.02)
    sides = straight.box_sides(weights)
    places = (detail.grain + _SIDES) * (0.618, 0.2347) % 1.5
    uvs = straight.box_uvs(sides) + places.take(sides, axis=0)[:, None]
    if not shape[TAPER.start :].any():
        return Surface(straight, uvs, sides)
    return Surface(Mesh(np.column_stack(deform(shape, *straight.vertices.T)), straight.faces), uvs, sides)


def _straight(shape: Floats, detail: Detail, resolution: float) -> Mesh:
    if detail.style in STUFFED:
        return _soft(shape, detail, resolution)
    if detail.style in ("knob", "pull") and resolution >= 1:
        halves, section = shape[SIZE], shape[EXPONENTS][1]
        mesh = knob(halves, section, resolution) if detail.style == "knob" else pull(halves, resolution)
        return Mesh(mesh.vertices * (detail.side, 1, detail.side), mesh.faces)
    return _bare(shape, resolution) if detail.style == BARE else _hard(shape, detail, resolution)


def _soft(shape: Floats, detail: Detail, resolution: float) -> Mesh:
    axes, random = (detail.axis + np.arange(1, 4)) % 3, np.random.default_rng(detail.grain)
    if detail.style == "cover":
        mesh = draped(shape[axes], random, resolution)
    else:
        exponents = shape[EXPONENTS][:: 1 if detail.axis == 2 else -1]
        mesh = stuffed(shape[axes], exponents, abs(shape[BEND]), detail.style, random, resolution)
    return Mesh((mesh.vertices * (detail.side, 1, detail.side))[:, axes.argsort()], mesh.faces)


def _hard(shape: Floats, detail: Detail, resolution: float) -> Mesh:
    halves, (profile, section) = shape[SIZE], shape[EXPONENTS]
    outline = rings.outline(halves[:2], rings.corner(halves[:2], section, _BEVEL, resolution))
    upper = rings.edge(halves, rings.corner(halves, profile, _BEVEL, resolution, most=8))
    bent = math.ceil(resolution * (1 + 9 * math.sqrt(abs(shape[BEND])))) if abs(shape[BEND]) > 0.005 else 0
    turned = detail.style in _TURNINGS and resolution >= 1
    if not bent and not turned:
        return rings.stacked(outline, halves, upper)
    shares, widths = np.linspace(0, 1, bent + 2)[1:-1], np.ones(bent)
    if turned:
        shares, widths = np.array(_TURNINGS[detail.style]).T
    heights = upper[0, 2] * (1 - 2 * shares) * detail.side
    between = np.column_stack([np.outer(widths, halves[:2]), heights])[heights.argsort()]
    mesh = rings.stacked(outline, halves, upper, between)
    if turned:  # each end is as thick as the turning beside it
        ends = np.abs(mesh.vertices[:, 2]) >= upper[0, 2]
        mesh.vertices[ends, :2] *= np.where(mesh.vertices[ends, 2:] * detail.side > 0, widths[0], widths[-1])
    return mesh


def _bare(shape: Floats, resolution: float) -> Mesh:
    """In any unit. A sharp box or cylinder is flat up to a hair of a bevel, where the superquadric sags."""
    (profile, section), scale = shape[EXPONENTS], shape[SIZE].max() / _BARE_HALF
    is_sharp = profile <= rings.SHARP and not rings.SHARP < section < rings.ROUND
    if not is_sharp and resolution >= 1:
        mesh = tessellate(shape, round(resolution))
        return Mesh(np.column_stack(undeform(shape, *mesh.vertices.T)), mesh.faces)
    vertices, faces = _hard(np.append(shape[SIZE] / scale, shape[3:]), Detail(BARE), resolution)
    return Mesh(vertices * scale, faces)
