"""What is not one piece of furniture, so that the frame finder learns to say so."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from ...core.mesh import Mesh, join
from ...core.superquadric import tessellate
from ...core.transforms import Z, affine, rotation, translation
from ...geometry.points import bounds
from .solids import sheet


def lumps(random: np.random.Generator) -> Mesh:
    """Rounded masses that grow out of each other, as in animals, plants, pots and rocks."""
    masses: list[Mesh] = []
    anchor, size = np.zeros(3), 1.0
    for _ in range(random.choice([1, 2, 3, 5, 8, 14])):
        shape = np.array([*size * random.uniform(0.25, 1, 3), *random.uniform(0.65, 1.6, 2), 0, 0, 0])
        shape[5:] = random.normal(0, 0.2, 3).clip(-0.5, 0.5)
        masses.append(
            tessellate(shape).moved(affine(Rotation.random(random_state=random).as_matrix(), anchor))
        )
        anchor, size = random.choice(masses[random.integers(len(masses))].vertices), random.uniform(0.2, 0.8)
    return join(masses)


def vessel(random: np.random.Generator) -> Mesh:
    """Turned on a lathe, as bottles and vases are."""
    heights = np.linspace(0, random.uniform(1.5, 7), 24)
    knots = random.uniform(0.25, 1, 5) * (0.9, 1.2, 1.2, 0.8, 0.5)
    radii = np.interp(np.linspace(0, 4, 22), np.arange(5), knots)
    angles = np.linspace(0, 2 * np.pi, 24)
    rings = np.pad(radii, 1)[:, None] * np.exp(1j * angles)
    return sheet(np.stack([rings.real, rings.imag, np.tile(heights[:, None], 24)], axis=-1))


def ground(random: np.random.Generator) -> Mesh:
    """An uneven stretch of land with a ragged edge, and things lying about."""
    places = np.dstack(np.meshgrid(*[np.linspace(-1, 1, 40)] * 2, indexing="ij")) * (
        1,
        random.uniform(0.5, 1),
    )
    hills, edge = (
        np.sin(places @ random.normal(0, 4, (2, 6)) + random.uniform(0, 7, 6)).mean(axis=-1) for _ in range(2)
    )
    land = sheet(np.dstack([places, random.uniform(0.005, 0.2) * hills]))
    ragged = (np.linalg.norm(places, axis=-1) + edge < random.uniform(0.9, 1.8)).ravel()
    things = [
        lumps(random).moved(
            affine(np.eye(3) * random.uniform(0.03, 0.15), random.choice(land.vertices[ragged]))
        )
        for _ in range(random.integers(7))
    ]
    return join([land.only(ragged[land.faces].any(axis=1))[0], *things])


def room(furniture: Callable[[np.random.Generator], Mesh], random: np.random.Generator) -> Mesh:
    """Several pieces some way apart, with or without their floor and walls."""
    half = random.uniform(1.6, 4, 2)
    things = []
    for _ in range(random.integers(3, 10)):
        piece = furniture(random).moved(rotation(Z, np.pi / 2 * random.integers(4) + random.normal(0, 0.1)))
        reach = np.maximum(half - np.ptp(bounds(piece.vertices), axis=0)[:2] / 2, 0)
        things.append(piece.moved(translation([*random.uniform(-reach, reach), 0])))
    (x, y), height = half, random.uniform(2, 3)
    corners = np.array([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)])
    sheets = [corners] * (random.random() < 0.5)
    for start in random.permutation(4)[: random.integers(5)]:
        foot = corners[[start, start - 1]]
        sheets.append(np.vstack([foot, foot[::-1] + np.array([0, 0, height])]))
    return join(things + [Mesh(quad, np.array([(0, 1, 2), (0, 2, 3)])) for quad in sheets])
