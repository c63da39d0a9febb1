"""Looser programs, for the models that read scans: their pieces need not fit the generator's slots."""

from collections.abc import Callable

from ..sketch import Sketch
from . import beds, cabinets, chairs, sofas, tables

PROGRAMS: dict[str, Callable[[Sketch], None]] = {
    "chair": chairs.moulded_chair,
    "sofa": sofas.sofa,
    "table": tables.table_or_desk,
    "bed": beds.bed,
    "cabinet": cabinets.cabinet,
}
