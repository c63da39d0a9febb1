"""A piece as a game engine wants it: one mesh and one material, coarser levels, and a collision hull."""

from pathlib import Path
from typing import Any

import numpy as np
import scipy
from PIL import Image

from ..core.arrays import Colours, Floats, Indices
from ..core.assembly import Assembly
from ..core.capture import from_linear, to_linear
from ..core.details import Surface, surfaces
from ..core.errors import PartwiseError
from ..core.finishes import Finish
from ..core.mesh import Mesh, join
from ..core.options import require_choice, require_range
from ..core.palettes import dressed
from ..core.shading import maps, shading
from ..core.transforms import translation
from ..geometry.atlas import MARGIN, pack
from ..geometry.points import bounds, grounding
from .glb import TO_Y_UP, Glb, Material, jpeg, png

TEXTURE_SIDES = (256, 512, 1024, 2048, 4096)
_RESOLUTIONS = (1.9, 1.4, 1, 0.5, 0.2)  # none has piping, which would fold over in the UVs
_CREASE = 0.3  # a cosine: only an edge that has lost its bevel is shaded as sharp
_HULL_DIRECTIONS = np.array([d for d in np.ndindex(3, 3, 3) if d != (1, 1, 1)]) - 1


def write_game_asset(
    path: Path | str, piece: Assembly, triangles: int = 5000, texture: int = 1024, levels: int = 3
) -> None:
    """At most so many `triangles`, and up to `levels` levels of detail that each aim at half the last."""
    require_range("number of triangles", triangles, 12, 1_000_000)
    require_range("number of levels", levels, 1, 5)
    require_choice("texture size", str(texture), tuple(map(str, TEXTURE_SIDES)))
    path, piece = Path(path), dressed(piece)
    choices = [surfaces(piece, resolution) for resolution in _RESOLUTIONS]
    chosen = _levels(choices, np.bincount(piece.assignment), triangles, levels)
    charts = _Charts(
        piece, [[choices[r][shape] for r in set(column)] for shape, column in enumerate(chosen.T)], texture
    )
    material = charts.baked(path.stem)
    built = [_joined(piece, [choices[r][shape] for shape, r in enumerate(row)], charts) for row in chosen]
    inward = TO_Y_UP @ grounding(built[0][0].vertices)

    glb, name = Glb(), path.stem
    meshes = [
        glb.mesh(f"{name}_LOD{level}", mesh.moved(inward), material, normals @ inward[:3, :3].T, uvs)
        for level, (mesh, normals, uvs) in enumerate(built)
    ]
    coarser = [glb.node(f"{name}_LOD{level}", mesh=mesh) for level, mesh in enumerate(meshes) if level]
    linked: dict[str, Any] = {"extensions": {"MSFT_lod": {"ids": coarser}}} if coarser else {}
    glb.scene(name, glb.node(f"{name}_LOD0", mesh=meshes[0], **linked))
    hull, label = _hull(built[0][0].moved(inward).vertices), f"UCX_{name}_LOD0_00"
    glb.scene("Collision", glb.node(label, mesh=glb.mesh(label, hull, Material("Collision"))))
    glb.write(path)


def _levels(choices: list[list[Surface]], copies: Indices, budget: int, most: int) -> Indices:
    """(levels, shapes): the resolution of each. The shape with the smallest triangles gives way first."""
    counts = copies * np.array([[len(surface.mesh.faces) for surface in row] for row in choices])
    if counts[-1].sum() > budget:
        raise PartwiseError(f"This piece needs at least {counts[-1].sum():,} triangles, not {budget:,}.")
    lengths = copies * np.sqrt([surface.mesh.area() for surface in choices[0]])
    shapes, levels = np.arange(len(copies)), list[Indices]()
    chosen, last = np.zeros_like(shapes), np.inf
    while len(levels) < most:
        now, can_give = counts[chosen, shapes], chosen < len(choices) - 1
        if now.sum() > budget and can_give.any():
            chosen[np.argmax(can_give * now / lengths)] += 1
        elif now.sum() < last:
            levels.append(chosen.copy())
            last, budget = now.sum(), now.sum() // 2
        else:
            break
    return np.array(levels)


class _Charts:
    """Each of a part's six sides has a rectangle, in which all its levels lie alike."""

    def __init__(self, piece: Assembly, levels: list[list[Surface]], side: int) -> None:
        boxes = np.array([[_uv_box(own, facing) for facing in range(6)] for own in levels])[piece.assignment]
        self._piece, self._side, self._lows = piece, side, boxes[:, :, 0]
        sizes = boxes[:, :, 1] - self._lows
        if pack(np.ones((sizes.size // 2, 2)))[1] > side:
            raise PartwiseError(f"A texture of {side} pixels is too small for so many parts.")
        self._texel = float(np.sqrt(sizes.prod(axis=2).sum())) / side
        while (packed := pack(sizes.reshape(-1, 2) / self._texel))[1] > side:
            self._texel *= max(packed[1] / side, 1.01)
        self._places, self._sizes = packed[0].reshape(-1, 6, 2), np.ceil(sizes / self._texel).astype(int)

    def uvs(self, part: int, surface: Surface) -> Floats:
        lows, places = self._lows[part, surface.sides, None], self._places[part, surface.sides, None]
        return ((surface.uvs - lows) / self._texel + places) / self._side

    def baked(self, name: str) -> Material:
        tiles = {finish: _tile(finish, self._texel) for finish in set(self._piece.finishes)}
        atlas = np.empty((self._side, self._side, 9), np.uint8)  # the bottom row first
        atlas[:] = tiles[self._piece.finishes[0]][0, 0]
        for part, facing in np.ndindex(*self._lows.shape[:2]):
            tile = tiles[self._piece.finishes[self._piece.assignment[part]]]
            (left, bottom), (width, height) = (
                self._places[part, facing] - MARGIN,
                self._sizes[part, facing] + 2 * MARGIN,
            )
            u, v = (self._lows[part, facing] / self._texel).astype(int) - MARGIN
            rows = tile.take(np.arange(v, v + height), axis=0, mode="wrap")
            atlas[bottom : bottom + height, left : left + width] = rows.take(
                np.arange(u, u + width), axis=1, mode="wrap"
            )
        colour, surface, normal = np.split(atlas[::-1], 3, axis=2)
        glass = float(surface[..., 0].any())
        return Material(name, (1.0, 1.0, 1.0), 1, 1, (), glass, jpeg(colour), png(surface), jpeg(normal))


def _uv_box(levels: list[Surface], facing: int) -> Floats:
    uvs = np.vstack([level.uvs[level.sides == facing].reshape(-1, 2) for level in levels])
    return bounds(uvs) if len(uvs) else np.zeros((2, 2))


def _tile(finish: Finish, texel: float) -> Colours:
    """(rows, columns, 9), the bottom row first: the colour, surface and normal maps, with their factors."""
    look = shading(finish)
    colour, surface, normal = np.full((3, 1, 1, 3), 255, np.uint8)
    normal[..., :2] = 128
    if look.pattern:
        tiles = maps(look.pattern)
        columns, rows = (min(max(round(length / texel), 1), TEXTURE_SIDES[-1]) for length in tiles.size)
        colour, surface, normal = (
            np.asarray(Image.fromarray(image).resize((columns, rows), Image.Resampling.HAMMING))[::-1]
            for image in (colour if tiles.colour is None else tiles.colour, tiles.surface, tiles.normal)
        )
    surface = (
        (surface * np.array([look.transmission, look.roughness, look.metallic])).round().astype(np.uint8)
    )
    return np.dstack([from_linear(to_linear(colour) * np.array(look.colour, np.float32)), surface, normal])


def _joined(piece: Assembly, by_shape: list[Surface], charts: _Charts) -> tuple[Mesh, Floats, Floats]:
    """With its corners' normals and UVs. Mirrored parts are turned right side out."""
    meshes, uvs = [], []
    for part, (shape, pose) in enumerate(zip(piece.assignment, piece.poses, strict=True)):
        meshes.append(by_shape[shape].mesh.moved(translation(-piece.poses[0, :3, 3]) @ pose))
        uvs.append(charts.uvs(part, by_shape[shape])[:, :: 1 if np.linalg.det(pose) > 0 else -1])
    whole = join(meshes)
    return whole, whole.corner_normals(_CREASE), np.vstack(uvs)


def _hull(points: Floats) -> Mesh:
    """The convex shape that 26 planes enclose, each of which touches the piece."""
    directions = _HULL_DIRECTIONS / np.linalg.norm(_HULL_DIRECTIONS, axis=1, keepdims=True)
    planes = np.column_stack([directions, -(points @ directions.T).max(axis=0)])
    corners = scipy.spatial.HalfspaceIntersection(planes, points.mean(axis=0)).intersections
    hull = scipy.spatial.ConvexHull(corners)
    mesh = Mesh(corners, hull.simplices)
    inverted = (mesh.area_vectors() * hull.equations[:, :3]).sum(axis=1) < 0
    return Mesh(corners, np.where(inverted[:, None], mesh.faces[:, ::-1], mesh.faces))
