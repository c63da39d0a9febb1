"""What makes a room look lived in: books, vases, lamps and a plant. Each prop is a list of named surfaces."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.mesh import Mesh
from ..core.transforms import Y, Z, rotation, translation
from ..geometry.points import bounds
from .exhibits import Exhibit

Prop = list[tuple[str, Mesh]]

# Linear colours. The first few are round, and are shaded as smooth.
SMOOTH = {
    "pottery": (0.72, 0.68, 0.6),
    "shade": (0.85, 0.8, 0.7),
    "leaf": (0.03, 0.1, 0.025),
    "stem": (0.08, 0.05, 0.03),
}
COVERS = {
    "book 1": (0.6, 0.55, 0.45),
    "book 2": (0.05, 0.09, 0.13),
    "book 3": (0.3, 0.09, 0.05),
    "book 4": (0.75, 0.73, 0.7),
}
_BLOCK_FACES = np.array([
    [0, 1, 3], [0, 3, 2], [4, 6, 7], [4, 7, 5], [0, 4, 5], [0, 5, 1],
    [2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 5, 7], [1, 7, 3],
])  # fmt: skip


def block(one: ArrayLike, other: ArrayLike) -> Mesh:
    """Between two opposite corners."""
    sides = np.sort(np.array([one, other], float), axis=0).T
    return Mesh(np.stack(np.meshgrid(*sides, indexing="ij"), axis=-1).reshape(-1, 3), _BLOCK_FACES)


def sheet(grid: Floats) -> Mesh:
    """Through (rows, columns, 3) points."""
    index = np.arange(grid.size // 3).reshape(grid.shape[:2])
    a, b, c, d = (part.ravel() for part in (index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]))
    return Mesh(grid.reshape(-1, 3), np.column_stack([a, b, c, a, c, d]).reshape(-1, 3))


def _lathe(height: float, *radii: float) -> Mesh:
    """The radii are evenly spaced from the bottom up, and joined by a smooth curve."""
    along, ring = np.linspace(0, 1, 16), np.exp(2j * np.pi * np.arange(33) / 32)
    curve = (
        np.polyval(np.polyfit(np.linspace(0, 1, len(radii)), radii, len(radii) - 1), along)[:, None] * ring
    )
    return sheet(np.dstack([curve.real, curve.imag, np.broadcast_to(height * along[:, None], curve.shape)]))


def _moved(prop: Prop, place: ArrayLike, turn: float = 0) -> Prop:
    return [(surface, mesh.moved(translation(place) @ rotation(Z, turn))) for surface, mesh in prop]


def _sprigs(count: int, height: float, leaf: float, random: Generator) -> Prop:
    along, across = np.meshgrid(np.linspace(0, 1, 8), (-1, 0, 1), indexing="ij")
    width = 0.26 * np.sin(np.pi * along) ** 0.7 * across
    blade = sheet(leaf * np.dstack([along, width, 0.3 * np.abs(width) - 0.3 * along**2]))
    prop = []
    for number in range(count):
        length = height * random.uniform(0.65, 1)
        lean = rotation(Z, 2.4 * number) @ rotation(Y, random.uniform(0.04, 0.22))
        prop.append(("stem", _lathe(length, leaf / 35, leaf / 70).moved(lean)))
        for step, z in enumerate(np.arange(length, 0.4 * length, -0.3 * leaf)):
            turn = rotation(Z, 2.4 * step) @ rotation(Y, -random.uniform(0.3, 1))
            prop.append(("leaf", blade.moved(lean @ translation((0, 0, z)) @ turn)))
    return prop


def plant(place: ArrayLike, random: Generator) -> Prop:
    pot = [
        ("pottery", _lathe(0.36, 0.12, 0.18, 0.17)),
        *_moved([("stem", _lathe(0.01, 0.17, 0))], (0, 0, 0.33)),
    ]
    return _moved([*pot, *_sprigs(5, random.uniform(1.2, 1.6), 0.2, random)], place)


def floor_lamp(place: ArrayLike) -> Prop:
    shade = _moved([("shade", _lathe(0.28, 0.2, 0.16))], (0, 0, 1.3))
    return _moved([("stem", _lathe(0.02, 0.14, 0.13, 0)), ("stem", _lathe(1.4, 0.01, 0.01)), *shade], place)


def abstract(middle: ArrayLike, half: tuple[float, float], random: Generator) -> Prop:
    """A disc and an arch, for a print on the back wall that reaches `half` across and up."""
    prop, side = [], random.choice([-1, 1])
    for layer, (surface, hole, sweep) in enumerate((("print", 0, 2 * np.pi), ("ink", 0.62, np.pi))):
        radius, way = min(half) * random.uniform(0.55, 0.8), 1 - 2 * layer
        centre = 0.7 * way * (side * (half[0] - radius) + 1j * (half[1] - radius))
        ring = centre + radius * np.outer((hole, 1), np.exp(1j * np.linspace(0, sweep, 48)))
        prop.append((surface, sheet(np.dstack([ring.real, np.full(ring.shape, -0.001 * layer), ring.imag]))))
    return _moved(prop, middle)


def _vase(random: Generator) -> Prop:
    return [("pottery", _lathe(0.2, 0.035, 0.068, 0.045, 0.022)), *_sprigs(4, 0.48, 0.06, random)]


def _lamp() -> Prop:
    shade = _moved([("shade", _lathe(0.18, 0.14, 0.11))], (0, 0, 0.23))
    return [("pottery", _lathe(0.26, 0.045, 0.075, 0.04, 0.012)), *shade]


def _pile(random: Generator) -> Prop:
    books = (
        [(str(random.choice(list(COVERS))), block((-0.11, -0.08, 0), (0.11, 0.08, 0.024)))] for _ in range(2)
    )
    return [
        each
        for n, book in enumerate(books)
        for each in _moved(book, (0, 0, 0.024 * n), random.normal(0, 0.2))
    ]


def _row(room: Floats, random: Generator) -> Iterator[tuple[str, Mesh]]:
    """Books from one end of the free box `room`, (2, 3)."""
    (left, front, floor), (right, back, ceiling) = room
    x, step = (left, 1) if random.random() < 0.5 else (right, -1)
    for thickness in random.uniform(0.018, 0.034, random.integers(3, 9)):
        top = floor + min(random.uniform(0.19, 0.26), ceiling - floor - 0.02)
        corners = (x, front + random.uniform(0.03, 0.05), floor), (x + step * thickness, back - 0.03, top)
        yield str(random.choice(list(COVERS))), block(*corners)
        x += step * (thickness + 0.001)


def upon(exhibit: Exhibit, random: Generator) -> Prop:
    """Only on a piece whose parts are known, and on those of them that are free."""
    if not (piece := exhibit.piece):
        return []
    boxes = np.array([bounds(mesh.vertices) for mesh in piece.moved(exhibit.pose).part_meshes(1)])
    prop: Prop = []
    for role, (low, high) in zip(piece.roles, boxes, strict=True):
        (width, depth, _), middle = high - low, np.array([*(low + high)[:2] / 2, high[2]])
        if piece.category == "shelf" and role in ("Shelf", "Bottom") and min(width, 1.6 * depth) > 0.33:
            ceiling = min(boxes[boxes[:, 0, 2] > high[2] + 0.01, 0, 2], default=2)
            room = np.array([(low[0] + 0.035, low[1], high[2]), (high[0] - 0.035, high[1], ceiling)])
            prop += _row(room, random) if ceiling - high[2] > 0.2 else []
        elif (
            role == "Top"
            and high[2] > boxes[:, 1, 2].max() - 0.01
            and min(width, depth) > 0.28
            and high[2] < 1.3
        ):
            aside = np.array([0.18 * width, 0, 0]) * random.choice([-1, 1])
            pair = [*_moved(_vase(random), middle + aside), *_moved(_pile(random), middle - aside)]
            prop += pair if width > 0.75 else _moved(_lamp(), middle)
    return prop
