"""Looser programs, for the models that read scans: their pieces need not fit the generator's slots."""

from collections.abc import Callable

from ..sketch import Sketch
from . import beds, seating, tables

PROGRAMS: dict[str, Callable[[Sketch], None]] = {
    "chair": seating.moulded_chair,
    "sofa": seating.sectional,
    "table": tables.table_or_desk,
    "bed": beds.bed,
}
