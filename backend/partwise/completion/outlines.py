"""Boards are sawn to the outline that the scan shows: a half-round top, a shaped back, a hand hole."""

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy import ndimage
from skimage.measure import find_contours

from ..core.arrays import Floats
from ..core.superquadric import BEND, SIZE, deform
from ..geometry.envelope import Envelope
from ..parts.decomposition.blocks.matter import Matter
from ..parts.decomposition.blocks.shapes import Blocks

_NARROWEST, _FLATNESS = 0.035, 2  # a board's least half width, also in half thicknesses
_STEP, _MARGIN = 0.005, 0.015  # of the grid on its face, and how far that passes its edges
_EDGE, _EMPTY = 0.6, -2.5  # logits: where the saw runs, and what an offcut must reach somewhere
_SMALLEST = 20  # nodes of an offcut that lie in empty space
_SEEN, _SEEN_SHARE = 0.02, 0.6  # so much of a cut must run this near to the scan
_BLUR, _WOBBLE = 1.2, 0.0012  # in nodes, and the most that straightening moves a cut


def offcuts(blocks: Blocks, matter: Matter, scanned: Floats) -> dict[int, Manifold]:
    """What to take from which block, in its own coordinates."""
    thinnest, middle, _ = np.sort(blocks.shapes[:, SIZE], axis=1).T
    boards = middle > np.maximum(_NARROWEST, _FLATNESS * thinnest)
    places, areas = blocks.swollen(-_STEP).probes()
    boards &= (areas * ~matter.holds(places)).sum(axis=1) > _SMALLEST * _STEP**2 / 2
    if not boards.any():
        return {}
    seen = Envelope(matter.both_sides(scanned), _SEEN)
    found = {int(n): _offcut(blocks.pick([n]), matter, seen) for n in np.flatnonzero(boards)}
    return {number: waste for number, waste in found.items() if waste is not None}


def _offcut(board: Blocks, matter: Matter, seen: Envelope) -> Manifold | None:
    shape, pose = board.shapes[0].astype(float), board.poses[0].astype(float)
    through = int(shape[SIZE].argmin())
    axes = np.roll(np.arange(3), -1 - through)  # the face's two, and the one through it
    reach = np.abs(board.local(board.surface())[0]).max(axis=1)[axes] + _MARGIN
    ticks = [np.linspace(-side, side, int(2 * side / _STEP) + 1) for side in reach[:2]]
    local = np.stack(np.meshgrid(*ticks, shape[through] * np.array([-0.6, 0.6]), indexing="ij"))[
        axes.argsort()
    ]
    if through == 0 and shape[BEND]:
        local[0] = deform(shape, *local)[0]
    places = local.reshape(3, -1).T @ pose[:3, :3].T + pose[:3, 3]
    logits = matter.at(places).reshape(local.shape[1:]).max(axis=2)
    middles = places.reshape(-1, 2, 3).mean(axis=1)
    wood = board.own_distances(middles.T.astype(np.float32)).reshape(logits.shape) < 0
    if np.count_nonzero(wood & (logits < _EMPTY)) < _SMALLEST:
        return None
    logits = ndimage.gaussian_filter(logits.clip(_EDGE - 3, _EDGE + 3), _BLUR)
    waste, count = ndimage.label(wood & (logits < _EDGE))
    rim = ndimage.binary_dilation(wood & (logits >= _EDGE)) & (waste > 0)

    def tally(nodes: np.ndarray) -> Floats:
        return np.bincount(waste[nodes], minlength=count + 1)

    shown = tally(rim & seen.holds(middles).reshape(rim.shape)) > _SEEN_SHARE * tally(rim)
    cut = shown & (tally(logits < _EDGE - 2) >= _SMALLEST)
    cut[0] = False
    if not cut.any():
        return None
    near = ndimage.binary_dilation(cut[waste], iterations=2)
    depth = np.pad(np.where(near, _EDGE - logits, -1), 1, constant_values=-1)
    steps = np.array([row[1] - row[0] for row in ticks])
    rings = [
        (ring[:-1] - 1) * steps - reach[:2] for ring in find_contours(depth, 0, positive_orientation="high")
    ]
    saw = CrossSection(rings).simplify(_WOBBLE).extrude(2 * reach[2]).translate((0, 0, -reach[2]))
    return saw.transform(np.eye(4)[axes.argsort()])
