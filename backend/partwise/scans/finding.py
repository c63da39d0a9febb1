"""Runs the piece finder over a scan of any size, which is upright, squared up and in metres."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Floats, Indices, Mask
from ..core.progress import Progress, quietly
from ..core.transforms import MIRROR, Z, apply, rotation, translation
from ..geometry.headings import HARMONICS
from ..geometry.points import bounds, thin
from ..models.devices import half_precision, on_every_core
from ..models.piece_finder import SURFACES, Cells, PieceFinder, Verdicts, proposals
from ..models.tensors import to_array, to_tensors
from .found import Found

SPACING = 0.022  # metres between the points that it is given
FLOOR, WALL, OTHER, PIECE = range(len(SURFACES))
# It looks several times, as each turn and each shift of its grid makes other mistakes.
_POSES = [
    translation(np.array([0.21, 0.17, 0.1]) * look)
    @ rotation(Z, look * np.pi / 2)
    @ (MIRROR if look % 2 else np.eye(4))
    for look in range(4)
]
_TILE, _RIM = 9.0, 1.6  # a tile answers for its square, and sees so far beyond it
_SEED_SPACING = 0.22  # among the votes
_LEAST_POINTS, _LEAST_CONFIDENCE = 40, 0.08
_CLAIM, _FURNITURE = 0.3, 0.45  # the least chances that a piece's point is that piece's, and is furniture
_CHUNK, _CACHED = 4096, 2**19  # points; and chances that fit the processor's cache
_SAME_CENTRE, _SAME_BED = 0.27, 0.7  # metres: no two chairs stand closer, and no two beds
_TAKEN = 0.4  # a proposal with more of it in better ones is the same piece again


class Findings(NamedTuple):
    pieces: list[Found]  # the surest first, and no two with one point
    surfaces: Indices  # of each point: FLOOR, WALL, OTHER or PIECE


class _Look(NamedTuple):
    pose: Floats
    cells: Cells
    members: Tensor  # each point's cell
    surfaces: Tensor  # (points, SURFACES) chances


def find_pieces(points: Floats, model: PieceFinder, progress: Progress = quietly) -> Findings:
    """`points` are SPACING apart."""
    pieces, surfaces, tiles = [], np.full(len(points), OTHER), list(_tiles(points))
    for number, (seen, own) in enumerate(tiles):
        progress(number / len(tiles), "Finding furniture")
        tile = _find_in_tile(points[seen], model)
        surfaces[seen[own]] = tile.surfaces[own]
        for piece in tile.pieces:
            if own[piece.points].mean() > 0.2:
                pieces.append(replace(piece, points=seen[piece.points]))
    return Findings(_without_repeats(pieces, len(points)), surfaces)


def _tiles(points: Floats) -> Iterator[tuple[Indices, Mask]]:
    """The points that each sees, and which of those are its own."""
    low, high = bounds(points)[:, :2]
    counts = np.ceil((high - low - 2 * _RIM) / _TILE).clip(1).astype(int)
    half = (high - low) / counts / 2
    for place in product(*map(range, counts)):
        beyond = (np.abs(points[:, :2] - low - (2 * np.array(place) + 1) * half) - half).max(axis=1)
        if (beyond < 0).any():
            yield np.flatnonzero(beyond < _RIM), beyond[beyond < _RIM] <= 1e-6


def _without_repeats(pieces: list[Found], count: int) -> list[Found]:
    """Where tiles overlap, both find the piece. Halves of one piece agree on its centre."""
    taken, kept = np.zeros(count, bool), list[Found]()
    for piece in sorted(pieces, key=lambda piece: -piece.confidence * (1 + piece.whole)):
        if taken[piece.points].mean() >= _TAKEN:
            continue
        points, taken[piece.points] = piece.points[~taken[piece.points]], True
        gaps = [np.linalg.norm(other.centre - piece.centre) + (other.kind != piece.kind) for other in kept]
        if min(gaps, default=np.inf) < (_SAME_BED if piece.kind == "bed" else _SAME_CENTRE):
            twin = int(np.argmin(gaps))
            kept[twin] = replace(kept[twin], points=np.append(kept[twin].points, points))
        else:
            kept.append(replace(piece, points=points))
    return sorted(kept, key=lambda piece: -piece.confidence)


def _find_in_tile(points: Floats, model: PieceFinder) -> Findings:
    centring = translation(-bounds(points).mean(axis=0))
    looks = _each([partial(_look, points, pose @ centring, model) for pose in _POSES], model)
    chances = torch.stack([look.surfaces for look in looks]).mean(dim=0)
    surfaces = chances.argmax(dim=1).cpu().numpy()
    likely = (chances[:, PIECE] > _CLAIM).nonzero()[:, 0]
    if len(likely) < _LEAST_POINTS:
        return Findings([], surfaces)
    looks = [_narrowed(look, likely) for look in looks]
    votes = to_array(looks[0].cells.votes[looks[0].members])
    seeds = torch.as_tensor(thin(votes, _SEED_SPACING), device=likely.device)
    masks, verdicts = zip(
        *_each([partial(_proposed, look, seeds, model) for look in looks], model), strict=True
    )
    quality = to_array(torch.stack([verdict.quality.sigmoid() for verdict in verdicts]).mean(dim=0))
    best = _best_proposals(masks[0].cpu().numpy(), quality)
    if not best:
        return Findings([], surfaces)

    owners = _owners(
        looks, [proposals(look.cells, look.members[seeds[best]]) for look in looks], quality[best]
    )
    owners[to_array(chances[likely, PIECE]) < _FURNITURE] = -1
    wholes = np.mean([to_array(verdict.whole.sigmoid()) for verdict in verdicts], axis=0)
    kinds = np.mean([to_array(verdict.kinds.softmax(dim=1)) for verdict in verdicts], axis=0)
    headings = np.mean(
        [_turned_back(v.headings, look.pose) for look, v in zip(looks, verdicts, strict=True)], axis=0
    )
    numbers, pieces = likely.cpu().numpy(), []
    for owner, row in enumerate(best):
        if len(own := np.flatnonzero(owners == owner)) >= _LEAST_POINTS:
            floor, *centre = np.mean([_floor_and_centre(look, own) for look in looks], axis=0)
            pieces.append(
                Found(
                    numbers[own],
                    quality[row],
                    wholes[row],
                    kinds[row],
                    headings[row],
                    floor,
                    np.array(centre),
                )
            )
    return Findings(pieces, surfaces)


def _each[Result](tasks: list[partial[Result]], model: PieceFinder) -> list[Result]:
    return on_every_core(tasks) if next(model.parameters()).is_cpu else [task() for task in tasks]


@torch.no_grad()
def _proposed(look: _Look, seeds: Tensor, model: PieceFinder) -> tuple[Tensor, Verdicts]:
    """(seeds, cells): what each seed claims; and how it is judged."""
    masks, verdicts, cells = [], [], look.cells
    for some in look.members[seeds].split(_CACHED // len(cells.floor) + 1 if seeds.is_cpu else len(seeds)):
        chances = proposals(cells, some)
        masks.append(chances > 0.5)
        verdicts.append(model.verdicts(cells, chances))
    return torch.cat(masks), Verdicts(*map(torch.cat, zip(*verdicts, strict=True)))


def _owners(looks: list[_Look], masks: list[Tensor], quality: Floats) -> Indices:
    """Of each point, the proposal with the best claim to it in all looks together; or -1."""
    by_cell, weights, owners = (
        [mask.T.contiguous() for mask in masks],
        1 + masks[0].new_tensor(quality.tolist()),
        [],
    )
    for members in zip(*(look.members.split(_CHUNK) for look in looks), strict=True):
        claims = torch.stack([mask[cells] for mask, cells in zip(by_cell, members, strict=True)]).mean(dim=0)
        owners.append(torch.where(claims.amax(dim=1) < _CLAIM, -1, (claims * weights).argmax(dim=1)))
    return torch.cat(owners).cpu().numpy()


def _floor_and_centre(look: _Look, points: Indices) -> Floats:
    cells = look.members[torch.as_tensor(points[:: len(points) // 2000 + 1], device=look.members.device)]
    centre = apply(np.linalg.inv(look.pose), np.median(to_array(look.cells.votes[cells]), axis=0))
    return np.append(np.median(to_array(look.cells.floor[cells])) - look.pose[2, 3], centre)


@torch.no_grad()  # a new thread starts with gradients on
def _look(points: Floats, pose: Floats, model: PieceFinder) -> _Look:
    (voxels, grid), device = model.grid([apply(pose, points)]), next(model.parameters()).device
    with half_precision(device):
        cells = model(to_tensors(grid, model))
    slots = torch.as_tensor(voxels.slots, device=device).long()
    return _Look(pose, cells, slots // 8, cells.surfaces.flatten(0, 1)[slots].softmax(dim=1))


def _narrowed(look: _Look, points: Tensor) -> _Look:
    cells, members = look.members[points].unique(return_inverse=True)
    return _Look(look.pose, look.cells.part(cells), members, look.surfaces[points])


def _best_proposals(masks: Mask, quality: Floats) -> list[int]:
    taken, best = np.zeros(masks.shape[1], bool), []
    for row in np.argsort(-quality)[: np.count_nonzero(quality > _LEAST_CONFIDENCE)].tolist():
        if masks[row].sum() >= 6 and taken[masks[row]].mean() < _TAKEN:
            best.append(row)
            taken |= masks[row]
    return best


def _turned_back(headings: Tensor, pose: Floats) -> np.ndarray:
    turned = to_array(headings) @ np.array([1, 1j]) * (pose[1, 1] + 1j * pose[0, 1]) ** np.array(HARMONICS)
    return turned.conj() if np.linalg.det(pose) < 0 else turned
