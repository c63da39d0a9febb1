"""Furniture programs: seeded functions that build a piece from parts, as training data only."""

from collections.abc import Callable

from ....core.assembly import Assembly
from . import airplanes, beds, loose, seats, sofas, storage, tables
from .sketch import Sketch

PROGRAMS: dict[str, Callable[[Sketch], None]] = {
    "chair": seats.chair,
    "table": tables.table,
    "sofa": sofas.sofa,
    "stool": seats.stool,
    "bench": seats.bench,
    "bed": beds.bed,
    "shelf": storage.shelf,
    "cabinet": storage.cabinet,
    "airplane": airplanes.airplane,
}


def draw(category: str, seed: int, loosely: bool = False) -> Assembly:
    sketch = Sketch(category, seed)
    (loose.PROGRAMS if loosely else PROGRAMS)[category](sketch)
    return sketch.assembly()
