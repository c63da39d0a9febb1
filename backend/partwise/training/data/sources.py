"""Where the corpus gets its meshes: the furniture programs, and folders of real furniture."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...core.assembly import Assembly
from ...core.mesh import Mesh, join
from ...core.superquadric import tessellate
from ...core.transforms import Z, rotation, scaling, translation
from ...geometry.points import bounds
from ...io.read import read_shape
from ...models.spa_vae.slots import Layout
from . import non_furniture
from .corpus import MeshSource
from .programs import draw, draw_labelled

# How often each category is drawn: those with the most families come up most.
SHARES = {
    "chair": 0.3, "table": 0.21, "sofa": 0.11, "bed": 0.09, "airplane": 0.025,
    "stool": 0.055, "bench": 0.055, "shelf": 0.055, "cabinet": 0.1,
}  # fmt: skip
_LOOSE_SHARES = {"table": 0.38, "bed": 0.2, "chair": 0.17, "sofa": 0.17, "cabinet": 0.08}
_HOLLOW = ("Base", "Carcass")
_DISPENSABLE = ("Stretcher", "Apron", "Slat", "Cushion", "Pillow", "Mattress", "Cover", "Handle", "Panel")


def _any_program(random: np.random.Generator) -> tuple[str, int]:
    return str(random.choice(list(SHARES), p=list(SHARES.values()))), int(random.integers(2**62))


def program_piece(random: np.random.Generator) -> Assembly:
    return draw(*_any_program(random))


def program_record(layout: Layout, random: np.random.Generator) -> np.ndarray:
    """A piece with its labels, in the generator's slots. One that does not fit them is passed over."""
    while True:
        with suppress(ValueError):
            return layout.to_record(*draw_labelled(*_any_program(random)))


def program_mesh(random: np.random.Generator) -> tuple[Mesh, str]:
    return _irregular(program_piece(random), random)


def loose_mesh(random: np.random.Generator) -> tuple[Mesh, str]:
    category = str(random.choice(list(_LOOSE_SHARES), p=list(_LOOSE_SHARES.values())))
    return _irregular(draw(category, int(random.integers(2**62)), loosely=True), random)


def non_furniture_mesh(random: np.random.Generator) -> tuple[Mesh, str]:
    room = partial(non_furniture.room, lambda random: loose_mesh(random)[0])
    kinds: list[Callable] = [room, non_furniture.lumps, non_furniture.ground, non_furniture.vessel]
    return kinds[random.choice(4, p=[0.4, 0.3, 0.18, 0.12])](random), ""


def _irregular(piece: Assembly, random: np.random.Generator) -> tuple[Mesh, str]:
    """A program's piece made less regular, as real furniture is."""
    shapes = piece.shapes.copy()
    slender = shapes[:, :3] < 0.04
    shapes[:, :3] *= np.where(slender, np.exp(random.normal(0.05, 0.22, (len(shapes), 1))), 1)
    dropped = [role for role in _DISPENSABLE if random.random() < 0.1]
    meshes = replace(piece, shapes=shapes).part_meshes()
    hollow = _HOLLOW if random.random() < 0.12 else ()
    kept = [
        _bottomless(mesh) if role in hollow else mesh
        for mesh, role in zip(meshes, piece.roles, strict=True)
        if role not in dropped
    ]
    if "Top" in piece.roles and random.random() < 0.12:
        top = bounds(meshes[piece.roles.index("Top")].vertices)
        kept += [_clutter(top, random) for _ in range(random.integers(1, 4))]
    return stretched(join(kept), random), piece.category


def _bottomless(mesh: Mesh) -> Mesh:
    vectors = mesh.area_vectors()
    return Mesh(mesh.vertices, mesh.faces[vectors[:, 2] >= -0.9 * np.linalg.norm(vectors, axis=1)])


def _clutter(top: np.ndarray, random: np.random.Generator) -> Mesh:
    size = random.uniform(0.015, (0.25, 0.12, 0.2))
    shape = np.array([*size, *random.choice([0.05, 1.0], 2), 0, 0, 0])
    place = [*random.uniform(0.6 * top[0, :2], 0.6 * top[1, :2]), top[1, 2] + 0.95 * size[2]]
    return tessellate(shape).moved(translation(place) @ rotation(Z, random.normal(0, 0.3)))


def stretched(mesh: Mesh, random: np.random.Generator) -> Mesh:
    return mesh.moved(scaling(np.exp(random.normal(0, 0.08, 3))))


def _file_mesh(path: Path, random: np.random.Generator) -> tuple[Mesh, str]:
    return stretched(read_shape(path), random), path.parent.name


def file_sources(files: list[Path], copies: int) -> list[MeshSource]:
    """Each file several times; every copy is stretched and viewed differently."""
    return [partial(_file_mesh, path) for path in files for _ in range(copies)]
