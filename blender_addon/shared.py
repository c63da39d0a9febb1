"""The modules that Blender shares with the backend. None of them needs more than numpy.

In the installed add-on the backend lies under `backend/`; in the repository it lies beside us.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from partwise import (
        arrays,
        assembly,
        capture,
        card,
        completions,
        errors,
        finishes,
        lifeline,
        options,
        wire,
    )
    from partwise.geometry import framing, mesh, superquadric, transforms
else:
    from .backend.partwise import (
        arrays,
        assembly,
        capture,
        card,
        completions,
        errors,
        finishes,
        lifeline,
        options,
        wire,
    )
    from .backend.partwise.geometry import framing, mesh, superquadric, transforms

__all__ = [
    "arrays", "assembly", "capture", "card", "completions", "errors", "finishes", "framing",
    "lifeline", "mesh", "options", "superquadric", "transforms", "wire",
]  # fmt: skip
