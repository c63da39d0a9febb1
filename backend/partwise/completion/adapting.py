"""Draws a generated piece's parts onto a rough or coarse scan. Positions are canonical: see Frame.

Blocks that are grown in such a scan follow its junk. A generated piece has only the parts that its kind has.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.assembly import Assembly
from ..core.superquadric import SIZE
from ..geometry.points import distances
from ..parts.decomposition import contacts
from ..parts.decomposition.blocks import fitting, regular
from ..parts.decomposition.blocks.evidence import scan_samples
from ..parts.decomposition.blocks.fitting import Claims
from ..parts.decomposition.blocks.shapes import Blocks
from .occupancy import Occupancy

_POINTS = 900
_REACHES = 0.05, 0.035, 0.025  # within which a point draws its nearest part, round by round
_WEIGHT, _SLACK = 0.15, 3  # of a point: it takes several to move a part
_GROWTH = 0.3, 0.004  # the most that a half size changes: by this share, and so far
_TRIMS = np.arange(0, 0.07, 0.007, dtype=np.float32)  # how far an end may be cut back
_ON = 0.025
_PART = 0.005  # what each part costs a piece's merit
_TWIN = 0.005
_SKIN, _LIKELY = 0.003, -1  # the occupancy bears out a part if it has this logit so far beneath its surface
_SIGN = 0.35  # the share of a part that must be borne out
_ALWAYS = ("Leg", "Seat", "Top", "Back")


class Adapted(NamedTuple):
    blocks: Blocks
    groups: Indices  # blocks of one group have one shape
    roles: tuple[str, ...]
    explained: float  # the share of the scan that lies on it
    backed: float  # the share of it that the scan or the model bears out

    @property
    def merit(self) -> float:
        return self.explained + self.backed - _PART * len(self.roles)


def adapt(piece: Assembly, scanned: Floats, occupancy: Occupancy) -> Adapted:
    """It stays symmetric, square and on its floor. The `scanned` points are shuffled."""
    blocks, groups = Blocks.like(piece.shapes[piece.assignment], piece.poses), piece.assignment
    (low, high), scanned = blocks.boxes(), scanned[:_POINTS]
    plane, centres = (low[:, 0].min() + high[:, 0].max()) / 2, blocks.poses[:, :3, 3]
    points = scanned
    if distances(centres * (-1, 1, 1) + (2 * plane, 0, 0), centres).max() < _TWIN:
        points = np.vstack([scanned, scanned * (-1, 1, 1) + (2 * plane, 0, 0)])
    seen, sizes = scan_samples(points, _WEIGHT), blocks.shapes[:, SIZE]
    free, play = regular.freedoms(blocks) & fitting.RIGID, _GROWTH[0] * sizes + _GROWTH[1]
    twins = np.equal.outer(groups, groups)
    for reach in _REACHES:
        gaps = np.abs(blocks.distances(seen.points))
        claimed = gaps < np.minimum(gaps.min(axis=0) + 1e-4, reach)
        blocks = fitting.fit(blocks, Claims.of(claimed, seen, len(points), slack=_SLACK), free, 1)
        shared = twins @ blocks.shapes[:, SIZE] / twins.sum(axis=1, keepdims=True)
        blocks.shapes[:, SIZE] = shared.clip(np.maximum(sizes - play, sizes / 2), sizes + play)

    def is_backed(places: Floats, reach: float) -> Mask:
        flat = places.reshape(3, -1).T
        found = (occupancy.at(flat) > _LIKELY) | (distances(flat, points, reach) < reach)
        return found.reshape(places.shape[1:])

    ends = contacts.beyond_ends(blocks, -_TRIMS, 0.6).swapaxes(0, 1)
    blocks = _trimmed(blocks, is_backed(ends, _ON / 2).any(axis=2))
    blocks = contacts.level(regular.flush(regular.seated(blocks, False)), low[:, 2].min())
    places, areas = blocks.swollen(-_SKIN).probes()
    backed = np.average(is_backed(places, _ON), axis=1, weights=areas)
    kept = _needed(blocks, twins, backed, piece.roles)
    explained = (np.abs(blocks.pick(kept).distances(scanned).min(axis=0)) < _ON).mean()
    roles, share = tuple(compress(piece.roles, kept)), np.average(backed[kept], weights=blocks.areas()[kept])
    return Adapted(blocks.pick(kept), groups[kept], roles, float(explained), float(share))


def _trimmed(blocks: Blocks, backed: Mask) -> Blocks:
    """No point draws an overhanging board back. (blocks, 6, trims): whether each end would be borne out."""
    trims, half = _TRIMS[backed.argmax(axis=2)].reshape(-1, 3, 2), blocks.shapes[:, SIZE, None]
    is_level = np.abs(blocks.poses[:, 2, :3, None]) < 0.3
    return blocks.extended(-trims * (is_level & (trims < _GROWTH[0] * half)))


def _needed(blocks: Blocks, twins: Mask, backed: Floats, roles: tuple[str, ...]) -> Mask:
    """Without the rails and panels of which there is no sign, if the piece can do without them."""
    kept = (twins @ backed > _SIGN * twins.sum(axis=1)) | np.isin(roles, _ALWAYS)
    rest = blocks.pick(kept)
    return kept if kept.any() and contacts.holds_together(rest) and contacts.stands(rest) else kept | True
