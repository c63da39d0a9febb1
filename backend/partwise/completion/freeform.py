"""Where blocks cannot follow the scan, as on a moulded shell or a duvet, the matter keeps its own surface."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..core.arrays import Floats, Indices, Mask
from ..core.superquadric import BEND, SIZE
from ..parts.decomposition.blocks.matter import Matter
from ..parts.decomposition.blocks.shapes import Blocks
from ..parts.decomposition.contacts import cross_distances

_ROUGHEST = 1.4  # slack: the lumps of a poorer scan are not the piece's
_OFF = 0.008  # a scanned point this far from the blocks is missed
_POOR = 0.17  # a block is given up if it misses this share of its scanned points
_LEAST = 0.012  # the share of the scan that blocks must miss by far, for matter to be kept beside them
_SHEET = 0.024  # half the thickness of the thickest board that may be a patch of a shell
_NARROWEST, _WIDER_THAN_SLATS = 0.018, 0.06  # its least half width, without a lattice and with one
_CREASE = np.cos(np.radians(55))  # boards that meet at a flatter angle are patches of one shell
_STOUTEST = 0.035  # half the width of a leg
_TOUCH = 0.016
_CLEAR = 0.0115  # matter this far from the kept blocks is not theirs
_ENGULFED = 0.16  # a block goes too, if free-form matter lies on this share of its area


def free_form(blocks: Blocks, groups: Indices, matter: Matter, scanned: Floats) -> tuple[Mask, Matter | None]:
    """Which blocks are kept, and the matter that stands for the others and for what all of them miss."""
    everyone = np.ones(len(groups), bool)
    if matter.slack > _ROUGHEST:
        return everyone, None
    signed = blocks.distances(scanned)
    union, owners = signed.min(axis=0), np.abs(signed).argmin(axis=0)
    near, missed = union < 2.5 * _OFF, np.abs(union) > _OFF
    counts, misses = (np.bincount(owners[which], minlength=len(signed)) for which in (near, near & missed))
    poor = (misses > _POOR * counts + 4) & (counts > 0.01 * len(scanned)) | _patches(
        blocks, _WIDER_THAN_SLATS if matter.has_lattice else _NARROWEST
    )
    outside, least = scanned[(union > 2 * _OFF) & (matter.at(scanned) > 0)], _LEAST * len(scanned)
    if not poor.any() and len(outside) < least:
        return everyone, None
    legs = _legs(blocks)
    for _ in range(3):
        given_up = np.isin(groups, groups[poor]) & ~legs
        region = _region(blocks, given_up, matter, outside, least)
        poor = given_up | _engulfed(blocks, region, matter) & ~legs
        if (poor == given_up).all():
            break
    return (~given_up, _within(matter, region)) if region.any() else (everyone, None)


def _legs(blocks: Blocks) -> Mask:
    """They stay straight and equal, however lumpy their scan is."""
    (low, high), (_, middle, longest) = blocks.boxes(), np.sort(blocks.shapes[:, SIZE], axis=1).T
    upright = high[:, 2] - low[:, 2] > 1.5 * longest
    return upright & (longest > 1.5 * middle) & (middle < _STOUTEST) & (low[:, 2] < low[:, 2].min() + _TOUCH)


def _patches(blocks: Blocks, narrowest: float) -> Mask:
    """The thin boards that go on from one another in a curve."""
    half, found = blocks.shapes[:, SIZE], np.zeros(len(blocks.shapes), bool)
    thinnest, middle, _ = np.sort(half, axis=1).T
    sheets = np.flatnonzero((thinnest < _SHEET) & (middle > 2.2 * thinnest) & (middle > narrowest))
    if len(sheets) < 2:
        return found
    boards, normals = blocks.pick(sheets), blocks.poses[sheets, :3, half[sheets].argmin(axis=1)]
    touching = cross_distances(boards, boards.surface()).min(axis=2) < _TOUCH
    curved = (np.abs(normals).max(axis=1) < 0.999) | (boards.shapes[:, BEND] != 0)
    onward = (np.abs(normals @ normals.T) > _CREASE) | np.outer(np.abs(boards.shapes[:, BEND]) > 0.15, curved)
    linked = (touching | touching.T) & (onward | onward.T) & (curved[:, None] | curved)
    np.fill_diagonal(linked, False)
    found[sheets] = linked.any(axis=1)
    return found


def _region(blocks: Blocks, given_up: Mask, matter: Matter, outside: Floats, least: float) -> Mask:
    """The lumps of matter beside the kept blocks that hold another block, or enough `outside` points."""
    lumps, count = ndimage.label(_clear_of(blocks.pick(~given_up), matter), np.ones((3, 3, 3)))

    def tally(places: Floats) -> Indices:
        return np.bincount(lumps.take(matter.nodes(places)).ravel(), minlength=count + 1)

    wanted = (tally(outside.T) > least) | (tally(blocks.pick(given_up).surface().swapaxes(0, 1)) > 8)
    wanted[0] = False
    region = wanted.take(lumps)
    return region | region[::-1] if matter.is_symmetric else region


def _clear_of(blocks: Blocks, matter: Matter) -> Mask:
    clear, outline = matter.field > 0, blocks.surface() - matter.origin[:, None]
    lows = ((outline.min(axis=2) - _CLEAR) / matter.cell).clip(0).astype(int)
    highs = ((outline.max(axis=2) + _CLEAR) / matter.cell + 2).clip(0).astype(int)
    for part, (low, high) in enumerate(zip(lows, highs, strict=True)):
        box = clear[tuple(map(slice, low, high))]
        nodes = zip(np.nonzero(box), low * matter.cell + matter.origin, matter.cell, strict=True)
        places = np.array([start + cell * steps for steps, start, cell in nodes], np.float32)
        box[box.copy()] = blocks.pick([part]).own_distances(places)[0] > _CLEAR
    return clear


def _engulfed(blocks: Blocks, region: Mask, matter: Matter) -> Mask:
    places, areas = blocks.swollen(_CLEAR + 0.005).probes()
    return np.average(region.take(matter.nodes(places)), axis=1, weights=areas) > _ENGULFED


def _within(matter: Matter, region: Mask) -> Matter:
    """The region's matter, which tapers off into the blocks beside it."""
    (box,) = ndimage.find_objects(region.view(np.int8))
    box = tuple(slice(max(side.start - 5, 0), side.stop + 5) for side in box)
    fading = ndimage.gaussian_filter(ndimage.maximum_filter(region[box], 3).astype(np.float32), 1.0, radius=2)
    field = np.minimum(matter.field[box], 16 * (fading - 0.22))
    corner = np.array([side.start for side in box])
    return replace(matter, field=field, origin=matter.origin + corner * matter.cell)
