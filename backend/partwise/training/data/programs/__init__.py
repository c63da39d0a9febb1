"""Furniture programs: seeded functions that build a piece from parts, as training data only."""

from collections.abc import Callable

from ....core.assembly import Assembly
from ....core.options import FURNITURE
from ....core.wishes import Wishes
from . import airplanes, beds, cabinets, chairs, loose, seats, shelves, sofas, tables
from .sketch import Sketch

PROGRAMS: dict[str, Callable[[Sketch], None]] = {
    "chair": chairs.chair,
    "table": tables.table,
    "sofa": sofas.sofa,
    "stool": seats.stool,
    "bench": seats.bench,
    "bed": beds.bed,
    "shelf": shelves.shelf,
    "cabinet": cabinets.cabinet,
    "airplane": airplanes.airplane,
}


def draw(category: str, seed: int, loosely: bool = False) -> Assembly:
    sketch = Sketch(category, seed)
    (loose.PROGRAMS if loosely else PROGRAMS)[category](sketch)
    return sketch.assembly()


def draw_labelled(category: str, seed: int) -> tuple[Assembly, Wishes]:
    """The piece that `draw` gives, with its family and features."""
    sketch = Sketch(category, seed)
    PROGRAMS[category](sketch)
    return sketch.assembly(), sketch.labels() if category in FURNITURE else Wishes(category)
