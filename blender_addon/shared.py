"""The backend's core, which Blender shares.

In the installed add-on the backend lies under `bundled/`; in the repository it lies beside us.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from partwise.core import (
        arrays,
        assembly,
        capture,
        card,
        catalogue,
        details,
        errors,
        finishes,
        helper,
        lengths,
        mesh,
        openings,
        options,
        palettes,
        prompts,
        resizing,
        results,
        rooms,
        shading,
        splats,
        superquadric,
        transforms,
        viewpoints,
        wire,
        wishes,
    )
else:
    from .bundled.partwise.core import (
        arrays,
        assembly,
        capture,
        card,
        catalogue,
        details,
        errors,
        finishes,
        helper,
        lengths,
        mesh,
        openings,
        options,
        palettes,
        prompts,
        resizing,
        results,
        rooms,
        shading,
        splats,
        superquadric,
        transforms,
        viewpoints,
        wire,
        wishes,
    )

__all__ = [
    "arrays", "assembly", "capture", "card", "catalogue", "details", "errors", "finishes", "helper",
    "lengths", "mesh", "openings", "options", "palettes", "prompts", "resizing", "results", "rooms",
    "shading", "splats", "superquadric", "transforms", "viewpoints", "wire", "wishes",
]  # fmt: skip
