"""Partwise: furniture as editable parts, and whole objects from partial scans.

The public names load on first use: Blender's process imports this package, and must never load torch.
"""

import os
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Torch reads this as it loads. Threads that spin while they wait take the cores from those that work,
# which on a busy machine makes a job ten times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

_HOMES = {
    "jobs.prompts": ("generate", "generate_many", "understand", "change", "matching"),
    "jobs.sets": ("dining_set",),
    "jobs.complete": ("complete",),
    "jobs.room": ("room",),
    "jobs.decompose": ("decompose", "cut"),
    "jobs.edit": ("resize", "variations", "blend"),
    "jobs.render": ("render",),
    "jobs.train": ("train",),
    "jobs.evaluate": ("evaluate",),
    "io.read": ("read_scan",),
    "io.assemblies": ("read_assembly",),
    "io.write": ("write_assembly", "write_completion", "write_room"),
    "io.game": ("write_game_asset",),
    "core.assembly": ("Assembly",),
    "core.wishes": ("Wishes",),
    "models.pack": ("Pack",),
    "core.errors": ("PartwiseError", "Doubt", "Notice"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{home}", __name__), name)
    raise AttributeError(name)
