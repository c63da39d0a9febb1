"""Puts what was added back in the user's coordinates, in the scan's colours."""

import numpy as np

from ..core.arrays import Colours, Floats, Mask
from ..core.assembly import Assembly
from ..core.capture import Capture
from ..core.mesh import Mesh
from ..core.results import Completion, Observation
from ..core.transforms import apply, scaling
from ..geometry.colours import in_scanned_colours
from ..geometry.points import subsample, thin, tree
from ..scans.scan import Scan
from .fill import SURFACE_GAP, Infill

_PALETTE_POINTS, _PALETTE_CELL = 60_000, 0.005


def place(infills: list[Infill], scan: Scan, observed: Observation) -> list[Completion]:
    back, palette = np.linalg.inv(scan.to_upright), None
    if observed.colours is not None:
        some = subsample(np.arange(len(observed.points)), _PALETTE_POINTS, np.random.default_rng(0))
        palette = _Palette(apply(scan.to_upright, observed.points[some]), observed.colours[some])
    completions = []
    for infill in infills:
        new_colours, surface_colours = palette.paint(infill) if palette else (None, None)
        new = Capture.cloud(apply(back, np.vstack([infill.copies, infill.guessed])), new_colours)
        new_faces = np.ones(len(infill.mesh.faces), bool)
        if observed.faces.any():
            new_faces = _with_neighbours(scan.is_clear_of(infill.mesh.vertices, SURFACE_GAP), infill.mesh)
        surface = Capture(infill.mesh.moved(back), surface_colours)
        completions.append(Completion(observed, new, surface, new_faces, *_parts(infill, back, observed)))
    return completions


def _parts(infill: Infill, back: Floats, observed: Observation) -> tuple[Assembly | None, Floats]:
    """And their base. Poses stay rigid, so the scan's scale goes into the sizes."""
    parts, scale = getattr(infill, "parts", None), float(np.linalg.norm(back[:3, 0]))
    if parts is None:
        return None, np.eye(4)
    rigid, base = back @ scaling(1 / scale), getattr(infill, "base", np.eye(4))
    placed = in_scanned_colours(parts.scaled(scale).moved(rigid), observed.points, observed.colours)
    return placed, back @ base @ scaling(1 / np.linalg.norm((back @ base)[:3, 0]))


def _with_neighbours(vertices: Mask, mesh: Mesh) -> Mask:
    """The faces at these vertices and one ring more, so that they meet the scan's edge."""
    wider = np.zeros_like(vertices)
    wider[mesh.faces[vertices[mesh.faces].any(axis=1)]] = True
    return wider[mesh.faces].any(axis=1)


class _Palette:
    def __init__(self, points: Floats, colours: Colours) -> None:
        kept = thin(points, _PALETTE_CELL)
        self._points, self._colours, self._tree = points[kept], colours[kept], tree(points[kept])

    def at(self, points: Floats) -> Colours:
        """Each takes the colour of about its nearest neighbour."""
        return self._colours[self._tree.query(points, eps=0.5)[1]]

    def paint(self, infill: Infill) -> tuple[Colours, Colours]:
        """The added points, copies first, and the mesh's vertices."""
        copied = self.at(infill.sources)
        wider = _Palette(np.vstack([self._points, infill.copies]), np.vstack([self._colours, copied]))
        return np.vstack([copied, wider.at(infill.guessed)]), wider.at(infill.mesh.vertices)
