"""The walls, floor, window and light around arranged furniture, as meshes and lamps for Blender to build."""

import colorsys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..core import wire
from ..core.arrays import Floats
from ..core.finishes import Finish
from ..core.mesh import Mesh, join
from ..geometry.points import bounds
from . import decor
from .exhibits import Exhibit

# In metres.
_WALL, _SKIRTING, _PLANK, _BAR = 0.2, 0.1, (0.16, 1.7), 0.045
_LEAST_HALF_WIDTH, _FOR_THE_CAMERA = 2.5, 4.2
_SILL, _LINTEL = 0.55, 2.35

_RUGS = (208, 198, 180), (176, 160, 136), (150, 150, 146)  # few, as each stays a material in Blender
_PILE = 5  # how much coarser a rug is woven than linen


class Shell(NamedTuple):
    message: wire.Message
    free: Floats  # (2, 3): the box in which a camera may stand
    headroom: Floats  # (3,): a point on the back wall that is to be in the picture


def around(pieces: list[Exhibit], on_rug: list[Exhibit], strength: float, random: Generator) -> Shell:
    low, high = bounds(np.vstack([piece.outline for piece in pieces]))
    half = max((high[0] - low[0]) / 2 + random.uniform(1, 1.3), _LEAST_HALF_WIDTH)
    left, right = (low[0] + high[0]) / 2 + np.array([-half, half])
    inside = np.array([[left, low[1] - _FOR_THE_CAMERA, 0], [right, 0, max(2.9, high[2] + 0.4)]])
    side, start = int(random.integers(2)), -random.uniform(0.7, 1.2)
    window = np.array([start - random.uniform(1.8, 2.6), start])
    blocks = [*_walls(inside, side, window), *_planks(inside, random), *_pictures(pieces[0], random)]
    blocks += _curtains(inside[side, 0] + 0.1 * (1 - 2 * side), window, inside[1, 2])
    blocks += [each for piece in pieces for each in decor.upon(piece, random)]
    at_wall = np.vstack([piece.outline[piece.outline[:, 1] > -1.1] for piece in pieces])[:, 0]
    ends = [at_wall.max() + 0.42, at_wall.min() - 0.42][:: random.choice([-1, 1])]
    blocks += decor.plant((ends[0], -0.48, 0), random) + decor.floor_lamp((ends[1], -0.36, 0))
    if on_rug:
        near, far = bounds(np.vstack([piece.outline for piece in on_rug]))
        blocks.append(_block("rug", (*near[:2] - 0.3, 0), (far[0] + 0.3, min(far[1] + 0.3, -0.6), 0.006)))
    hue = random.choice([0.08, 0.1, 0.12, 0.3, 0.56])
    colours: dict[str, Any] = {
        "trim": (0.8, 0.8, 0.78),
        "frame": (0.02, 0.02, 0.02),
        "wall": colorsys.hsv_to_rgb(hue, random.uniform(0.04, 0.16), random.uniform(0.55, 0.8)),
        "rug": Finish("linen", _RUGS[random.integers(len(_RUGS))]).to_json(),
        "paper": (0.72, 0.64, 0.52),
        "ink": (0.03, 0.035, 0.04),
        "print": colorsys.hsv_to_rgb(random.choice([0.03, 0.07, 0.55]), 0.8, random.uniform(0.15, 0.45)),
    }
    lamps = [lamp | {"power": strength * lamp["power"]} for lamp in _lamps(inside, side, window, random)]
    floor = str(random.choice(["oak", "oak", "ash", "ash", "teak"]))
    surfaces = []
    for name, colour in (
        colours | {"floor": Finish.of(floor).to_json()} | decor.SMOOTH | decor.COVERS
    ).items():
        if meshes := [mesh for surface, mesh in blocks if surface == name]:
            # Each shows another stretch of the texture, as no two planks are alike.
            uvs = np.vstack([mesh.box_uvs() + 0.371 * number for number, mesh in enumerate(meshes)])
            uvs /= _PILE if name == "rug" else 1
            smooth = name in decor.SMOOTH
            surfaces.append(
                {"name": name, "look": colour, "mesh": join(meshes), "uvs": uvs, "smooth": smooth}
            )
    free = np.array([[left + 0.4, inside[0, 1] + 0.2, 0.7], [right - 0.4, low[1] - 1.5, 2.5]])
    return Shell({"surfaces": surfaces, "lamps": lamps}, free, np.array([0, 0, 2.2]))


def _block(surface: str, one: ArrayLike, other: ArrayLike) -> tuple[str, Mesh]:
    return surface, decor.block(one, other)


def _curtains(x: float, window: Floats, height: float) -> decor.Prop:
    along, z = np.meshgrid(np.linspace(-0.28, 0.28, 60), (0.02, height - 0.03))
    folds = x + 0.035 * np.sin(60 * along + 2 * np.sin(17 * along))
    return [
        ("shade", decor.sheet(np.dstack([folds, end + along, z]))) for end in window + np.array([-0.15, 0.15])
    ]


def _walls(inside: Floats, side: int, window: Floats) -> Iterator[tuple[str, Mesh]]:
    """`side` is the window's wall, 0 on the left, and `window` its span in y."""
    (left, front, _), (right, _, height) = inside
    yield _block("trim", (left - _WALL, front - _WALL, height), (right + _WALL, _WALL, height + _WALL))
    yield _block("frame", (left - _WALL, front - _WALL, -_WALL), (right + _WALL, _WALL, -0.004))
    for y, out in ((0, 1), (front, -1)):
        yield _block("wall", (left - _WALL, y, -0.01), (right + _WALL, y + out * _WALL, height))
        yield _block("trim", (left, y, 0), (right, y - out * 0.015, _SKIRTING))
    for number, (x, out) in enumerate(((left, -1), (right, 1))):
        yield _block("trim", (x, front + 0.015, 0), (x - out * 0.015, -0.015, _SKIRTING))
        near, far = window
        panels = [(front, near, -0.01, height), (far, 0, -0.01, height)]
        panels += [(near, far, -0.01, _SILL), (near, far, _LINTEL, height)]
        for y0, y1, z0, z1 in panels if number == side else [(front, 0, -0.01, height)]:
            yield _block("wall", (x, y0, z0), (x + out * _WALL, y1, z1))
        if number == side:
            for y in np.linspace(near, far - _BAR, 4):
                yield _block("trim", (x + out * 0.1, y, _SILL), (x + out * 0.15, y + _BAR, _LINTEL))
            for z in (_SILL, 1.85, _LINTEL - _BAR):
                yield _block("trim", (x + out * 0.105, near, z), (x + out * 0.145, far, z + _BAR))


def _planks(inside: Floats, random: Generator) -> Iterator[tuple[str, Mesh]]:
    (left, front, _), (right, _, _) = inside
    width, length = _PLANK
    for y in np.arange(0, front, -width):
        ends = np.arange(left - random.uniform(0, length), right + length, length)
        for x0, x1 in zip(ends[:-1].clip(left), ends[1:].clip(max=right + 0.01), strict=True):
            yield _block("floor", (x0, y, -0.01), (x1 - 0.001, y - width + 0.0015, 0))


def _pictures(below: Exhibit, random: Generator) -> Iterator[tuple[str, Mesh]]:
    """Framed prints above the piece, if the wall is free there."""
    bottom, count = max(below.size[2] + 0.25, 1.2), int(random.integers(1, 4))
    half, height = (0.45, 0.29, 0.22)[count - 1], 0.6 if count == 3 else 0.72
    for x in (np.arange(count) - (count - 1) / 2) * (2 * half + 0.08) if bottom < 1.7 else ():
        for surface, rim, y in (("frame", 0, -0.02), ("trim", 0.015, -0.021), ("paper", 0.07, -0.022)):
            yield _block(
                surface, (x - half + rim, 0, bottom + rim), (x + half - rim, y, bottom + height - rim)
            )
        yield from decor.abstract((x, -0.023, bottom + height / 2), (half - 0.08, height / 2 - 0.08), random)


def _lamps(inside: Floats, side: int, window: Floats, random: Generator) -> list[wire.Message]:
    """The sky in the window, the sun on some days, and a soft fill from above the camera."""
    inward, (width, depth, height) = 1 - 2 * side, np.ptp(inside, axis=0)
    warmth, glow = random.uniform(-0.05, 0.15), width * depth * random.uniform(1.5, 1.9)
    sky = {
        "place": [inside[side, 0] - inward * 0.05, window.mean(), (_SILL + _LINTEL) / 2],
        "direction": [inward, 0, 0], "size": [np.ptp(window), _LINTEL - _SILL], "power": 1.9 * glow,
        "colour": [0.93, 0.97, 1],
    }  # fmt: skip
    fill = {
        "place": [inside[:, 0].mean(), inside[0, 1] + 2, height - 0.6], "direction": [0, 1, -0.7],
        "size": [width - 1, 1.2], "power": 1.1 * glow, "colour": [1, 1 - warmth / 2, 1 - warmth],
    }  # fmt: skip
    sun = {
        "direction": [inward, random.uniform(0, 0.7), -random.uniform(0.45, 1)],
        "power": random.uniform(1.5, 3.5), "colour": [1, 0.95 - warmth / 2, 0.87 - warmth],
    }  # fmt: skip
    return [sky, fill] + [sun] * bool(random.random() < 0.7)
