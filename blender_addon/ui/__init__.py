"""The sidebar, its settings and the preferences."""

import bpy


def redraw() -> None:
    """The places that show the backend's state."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "PREFERENCES" or (area.type, region.type) == ("VIEW_3D", "UI"):
                    region.tag_redraw()
