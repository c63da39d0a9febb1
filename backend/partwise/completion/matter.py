"""Where the piece is solid: the occupancy, mended by what the scan shows. Positions are canonical."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats, Indices, Mask
from ..core.errors import PartwiseError
from ..core.transforms import apply
from ..geometry.frame import OUTWARD
from ..geometry.solid import THICKENING
from ..scans.frames import Frames
from ..scans.scan import Scan
from .mending import bridge, stand_on
from .occupancy import AIR, SIDE, Occupancy

SHRINK = 0.65 * THICKENING  # of the training shapes' thickening, this much lies within the surface
_LEVEL = 0.7  # the logit of the surface: above zero, as training looks hardest where there is something
_LENIENCE = 0.4  # far from the scan, a part's chance is spread over many places, so the level is lower
_CRUMB = 0.01  # of the volume: smaller islands that no scanned point touches are dropped
_TOUCHING = 0.03  # of the diagonal
_SHIFTS = 0, -1, 1, -2, 2, -3, 3  # half nodes by which the mirror plane may be off
_FINE, _SLACKEST = 0.008, 1.8  # the widest spacing of a good scan, and the most slack that a poor one gets
_PITTED = 1.4  # with more slack than this, pits and cracks one node wide count as solid
_EVENING = 0.8
_LOPSIDED = 0.06  # the most of a symmetric piece's surface that has no mirror image
_AROUND = (np.argwhere(np.ones((3, 3, 3))) - 1) @ (SIDE + 2) ** np.arange(3)  # a node, in the padded grid


@dataclass(frozen=True)
class Matter:
    field: Floats  # logits, positive in the solid, with a skin of air
    origin: Floats  # (3,): where the first node lies
    cell: Floats  # (3,)
    slack: float = 1  # how many times looser than to a good scan the parts may fit
    is_symmetric: bool = False  # about x = 0, exactly

    @classmethod
    def on_grid(cls, field: Floats, corner: Indices, occupancy: Occupancy) -> "Matter":
        """Of a field that starts at a `corner` node of the occupancy's grid."""
        to_canonical = np.linalg.inv(occupancy.to_grid)
        return cls(field.astype(np.float32), apply(to_canonical, corner), np.diag(to_canonical)[:3])

    def at(self, points: Floats) -> Floats:
        return ndimage.map_coordinates(self.field, ((points - self.origin) / self.cell).T, order=1, cval=AIR)

    def holds(self, places: Floats, offsets: Floats | None = None) -> Mask:
        """Whether the nearest node is solid, for (3, ...) places, to which the offsets are added."""
        return self._solid.take(self.nodes(places, offsets))

    def nodes(self, places: Floats, offsets: Floats | None = None) -> Indices:
        """The nearest, as places in the flattened field."""
        nodes = np.zeros((), np.int32)
        for axis, size in enumerate(self.field.shape):
            scale, start = float(1 / self.cell[axis]), float(self.origin[axis] - self.cell[axis] / 2)
            steps = (places[axis] - start) * scale + (0 if offsets is None else offsets[axis] * scale)
            nodes = nodes * size + steps.clip(0, size - 1, out=steps).astype(np.int32)
        return nodes

    @cached_property
    def _solid(self) -> Mask:
        solid = self.field > 0
        return solid | ~_widened(~_widened(solid)) if self.slack > _PITTED else solid

    def evened(self, scanned: Floats) -> tuple["Matter", float]:
        """Made symmetric if it nearly is, and then centred. Also returns the x of its mirror plane."""
        solid = self._solid
        shift = max(_SHIFTS, key=lambda n: np.count_nonzero(solid & np.roll(solid[::-1], n, 0)))
        shell = solid & _widened(~solid)
        alone = shell & ~np.roll(_widened(_widened(shell))[::-1], shift, 0)
        seen = alone.take(self.nodes(scanned.T))
        most = _LOPSIDED * self.slack**3
        if np.count_nonzero(alone) > most * np.count_nonzero(shell) or seen.mean() > most / 4 * self.slack:
            return self, 0
        field = np.pad(self.field, [(max(-shift, 0), max(shift, 0)), (0, 0), (0, 0)], constant_values=AIR)
        # Nearer to the more solid side, as a thin leg may miss its twin by a node.
        more = np.maximum(field, field[::-1])
        field = more - np.minimum(np.abs(field - field[::-1]) / 2, _EVENING * more.clip(0))
        origin = np.array([-(len(field) - 1) / 2 * self.cell[0], *self.origin[1:]])
        plane = self.origin[0] - max(-shift, 0) * self.cell[0] - origin[0]
        return replace(self, field=field, origin=origin, is_symmetric=True), float(plane)


def _widened(nodes: Mask) -> Mask:
    """By one node along each axis."""
    wider = nodes.copy()
    for step in nodes.strides:
        wider.ravel()[step:] |= nodes.ravel()[:-step]
        wider.ravel()[:-step] |= nodes.ravel()[step:]
    return wider


def stated_box(occupancy: Occupancy, frames: Frames) -> Floats:
    """(2, 3): the sides of the box that are stated, and others far out."""
    return np.where(frames.stated_sides, occupancy.frame.canonical_box, OUTWARD)


def find_matter(occupancy: Occupancy, scan: Scan, frames: Frames) -> Matter:
    """It holds the scan, unless that is rough, and stays within the stated sides of the box."""
    frame = occupancy.frame
    field = occupancy.logits - (_LEVEL - _LENIENCE * frame.share_beyond(scan.even))
    observed = np.empty((0, 3)) if frames.rough else apply(frame.to_canonical(), scan.even)
    first, last = apply(occupancy.to_grid, stated_box(occupancy, frames))
    for axis in range(3):
        steps = np.arange(SIDE)
        np.moveaxis(field, axis, 0)[(steps < first[axis] - 1) | (steps > last[axis] + 1)] = AIR
    _carve(field, occupancy, scan)
    closed = np.pad(field, 1, constant_values=AIR)
    nodes = apply(occupancy.to_grid, observed).round().clip(0, SIDE - 1).astype(int) + 1
    _hold(closed, nodes)
    if scan.setting:
        stand_on(closed, int(np.ceil(first[2])) + 1)
    corner, closed = _cropped(closed)
    _tidy(closed, nodes - corner)
    if scan.setting:
        bridge(closed)
    slack = _SLACKEST if frames.rough else np.clip(scan.spacing / frame.diagonal / _FINE, 1, _SLACKEST)
    return replace(Matter.on_grid(closed, corner - 1, occupancy), slack=float(slack))


def _carve(field: Floats, occupancy: Occupancy, scan: Scan) -> None:
    """No surface passes through a wall or a neighbour, except where the piece was scanned touching it."""
    foreign = scan.obstacles[scan.is_clear_of(scan.obstacles, _TOUCHING)]
    nodes = apply(occupancy.to_grid @ occupancy.frame.to_canonical(), foreign).round().astype(int)
    nodes = nodes[((nodes >= 0) & (nodes < SIDE)).all(axis=1)]
    if len(nodes):
        taken = np.zeros(field.shape, bool)
        taken[tuple(nodes.T)] = True
        np.minimum(field, -1, out=field, where=ndimage.maximum_filter(taken, 3))


def _hold(field: Floats, nodes: Indices) -> None:
    """What was scanned is there, whatever the model says; but noise beside a surface makes no bumps."""
    scanned = np.ravel_multi_index(tuple(nodes.T), field.shape)
    denied = scanned[field.take(scanned) <= 0]
    field.put(denied[field.take(denied[:, None] + _AROUND).max(axis=1) <= 0], 0.5)


def _cropped(field: Floats) -> tuple[Indices, Floats]:
    """The first node of the solid's box, which has a skin of air, and the field in that box."""
    solid = field > 0
    if not solid.any():
        raise PartwiseError("No object can be made out in the scan. Select or scan more of it.")
    filled = [np.flatnonzero(solid.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    box = tuple(slice(steps[0] - 1, steps[-1] + 2) for steps in filled)
    return np.array([side.start for side in box]), field[box].copy()


def _tidy(field: Floats, nodes: Indices) -> None:
    """Drops the crumbs that hold none of the scan's nodes, and fills sealed hollows."""
    islands = ndimage.label(field > 0, np.ones((3, 3, 3)))[0]
    volumes = np.bincount(islands[field > 0])
    touched = islands.take(np.ravel_multi_index(tuple(nodes.T), field.shape, "clip"))
    dropped = (volumes > 0) & (volumes < min(_CRUMB * volumes.sum(), volumes.max()))
    dropped &= np.bincount(touched, minlength=len(volumes)) <= 0.002 * len(nodes)
    field[dropped.take(islands)] = -0.5
    air = ndimage.label(field <= 0)[0]
    field[air > air[0, 0, 0]] = 1
