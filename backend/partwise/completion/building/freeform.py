"""Where blocks cannot follow the scan, as on a moulded shell or a duvet, the matter keeps its own surface."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ...core.arrays import Floats, Mask
from ...core.superquadric import BEND, SIZE
from ..matter import SHRINK, Matter
from .assembling import Fitted
from .blocks import Blocks

_OFF = 0.008  # a scanned point this far from the blocks is missed
_POOR = 0.22  # a block is given up if it misses this share of its scanned points
_SHEET = 0.022  # half the thickness of the thickest board that may be a patch of a shell
_CREASE = np.cos(np.radians(55))  # boards that meet at a flatter angle are patches of one shell
_CLEAR = SHRINK + 0.007  # matter this far from the kept blocks is not theirs
_LEAST = 0.006  # the share of the scan that blocks must miss, for matter to be kept beside them


def free_form(fitted: Fitted, matter: Matter, scanned: Floats) -> tuple[Mask, Matter | None]:
    """Which blocks are kept, and the matter that stands for the others and for what all of them miss."""
    blocks = fitted.blocks
    signed = blocks.distances(scanned)
    owners, union = np.abs(signed).argmin(axis=0), signed.min(axis=0)
    missed, near = np.abs(union) > _OFF, union < 2.5 * _OFF
    counts, misses = (np.bincount(owners[which], minlength=len(signed)) for which in (near, near & missed))
    poor = (misses > _POOR * counts + 4) & (counts > 0.01 * len(scanned))
    poor = np.isin(fitted.groups, fitted.groups[_with_patches(blocks, poor)])
    outside = scanned[(union > _OFF) & (matter.at(scanned) > 0)]
    if not poor.any() and len(outside) < 2 * _LEAST * len(scanned):
        return ~poor, None

    pieces = ndimage.label(_clear_of(blocks.pick(~poor), matter), np.ones((3, 3, 3)))[0]

    def tally(points: Floats) -> Floats:
        nodes = ((points - matter.origin) / matter.cell).round().astype(int).T
        found = pieces.take(np.ravel_multi_index(tuple(nodes), pieces.shape, "clip"))
        return np.bincount(found, minlength=pieces.max() + 1)

    within = blocks.pick(poor).surface().swapaxes(1, 2).reshape(-1, 3)
    wanted = (tally(outside) > _LEAST * len(scanned)) | (tally(within) > 8)
    wanted[0] = False
    if not (region := wanted.take(pieces)).any():
        return np.ones(len(poor), bool), None
    if matter.is_symmetric:
        region |= region[::-1]
    return ~poor, _within(matter, region)


def _with_patches(blocks: Blocks, poor: Mask) -> Mask:
    """Also the thin boards that go on from one another in a curve."""
    half, everyone = blocks.shapes[:, SIZE], np.arange(len(poor))
    thinnest, middle, _ = np.sort(half, axis=1).T
    sheets = np.flatnonzero((thinnest < _SHEET) & (middle > 2.2 * thinnest) & (middle > 0.018))
    if len(sheets) < 2:
        return poor
    boards, normals = blocks.pick(sheets), blocks.poses[everyone, :3, half.argmin(axis=1)][sheets]
    gaps = boards.distances(boards.surface().swapaxes(1, 2).reshape(-1, 3)).reshape(
        len(sheets), len(sheets), -1
    )
    touching = gaps.min(axis=2) < 0.012
    curved = (np.abs(normals).max(axis=1) < 0.999) | (boards.shapes[:, BEND] != 0)
    bent = np.abs(boards.shapes[:, BEND]) > 0.15
    onward = (np.abs(normals @ normals.T) > _CREASE) | bent[:, None] & curved
    linked = (touching | touching.T) & (onward | onward.T) & (curved[:, None] | curved)
    np.fill_diagonal(linked, False)
    poor = poor.copy()
    poor[sheets] |= linked.any(axis=1)
    return poor


def _clear_of(blocks: Blocks, matter: Matter) -> Mask:
    clear, reach = matter.field > 0, (blocks.surface().swapaxes(1, 2) - matter.origin) / matter.cell
    lows, highs = (
        (reach.min(axis=1) - _CLEAR / matter.cell).clip(0),
        reach.max(axis=1) + _CLEAR / matter.cell + 2,
    )
    for part, (low, high) in enumerate(zip(lows.astype(int), highs.astype(int), strict=True)):
        box = clear[tuple(map(slice, low, high))]
        nodes = zip(np.nonzero(box), low * matter.cell + matter.origin, matter.cell, strict=True)
        places = np.array([start + cell * steps for steps, start, cell in nodes], np.float32)
        box[box.copy()] = blocks.pick([part]).own_distances(places)[0] > _CLEAR
    return clear


def _within(matter: Matter, region: Mask) -> Matter:
    """The region's matter, which tapers off into the blocks beside it."""
    (box,) = ndimage.find_objects(region.view(np.int8))
    box = tuple(slice(max(side.start - 5, 0), side.stop + 5) for side in box)
    fading = ndimage.gaussian_filter(ndimage.maximum_filter(region[box], 3).astype(np.float32), 1.0, radius=2)
    field = np.minimum(matter.field[box], 16 * (fading - 0.22))
    corner = np.array([side.start for side in box])
    return replace(matter, field=field, origin=matter.origin + corner * matter.cell)
