"""What the piece finder and the glancer learn from simulated rooms."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.arrays import Indices
from ..models.glancer import Glancer
from ..models.piece_finder import HARMONICS, Cells, PieceFinder, furniture_logits, proposals
from ..models.tensors import to_tensor
from .data.corpus import Corpus
from .data.rooms.excerpts import FIRST_PIECE, Excerpt, excerpt
from .data.rooms.glimpses import glimpse
from .loop import Losses

_SEEDS, _FALSE_SEEDS = 3, 5  # for each piece, and for each excerpt
_LEAST_CELLS = 6
_WEIGHTS = {
    "surface": 1.5, "label": 1, "vote": 2, "floor": 1, "mask": 2,
    "quality": 1, "whole": 0.2, "kind": 0.3, "heading": 0.5,
}  # fmt: skip


def finder_losses(
    model: PieceFinder, rooms: Sequence[Corpus], batch: int, random: np.random.Generator, progress: float
) -> Losses:
    excerpts = [excerpt(rooms, random) for _ in range(batch)]
    voxels = model.voxels([each.points for each in excerpts])
    scans = zip(*(values.split(np.diff(voxels.starts).tolist()) for values in model(voxels)), strict=True)
    slots = np.split(voxels.slots, np.cumsum([len(each.points) for each in excerpts[:-1]], dtype=int))
    with torch.autocast(next(model.parameters()).device.type, enabled=False):
        rows = [
            _excerpt_losses(model, Cells(*cells), seen, own - 8 * start, random)
            for cells, seen, own, start in zip(scans, excerpts, slots, voxels.starts, strict=False)
        ]
    return {
        name: weight * torch.stack([row[name] for row in rows]).mean() for name, weight in _WEIGHTS.items()
    }


def _excerpt_losses(
    model: PieceFinder, cells: Cells, seen: Excerpt, slots: Indices, random: np.random.Generator
) -> Losses:
    count, labels = len(cells.centres), seen.labels[seen.things]
    # A cell that has any of a piece is that piece's. Its eighths say which of its points are.
    order = np.argsort(labels >= FIRST_PIECE, kind="stable")
    speakers, surfaces = np.empty(count, int), np.full(8 * count, -100)
    speakers[slots[order] // 8], surfaces[slots] = order, labels.clip(max=FIRST_PIECE)
    things = seen.things[speakers]
    of_piece = to_tensor(seen.labels[things] >= FIRST_PIECE, model)
    sizes = np.bincount(things, minlength=len(seen.labels))
    weights = of_piece * to_tensor(sizes[things] ** -0.5, model)  # or beds would drown out stools
    weights = weights / (weights.sum() + 1)
    missed = (cells.votes - to_tensor(seen.centres[things], model)).abs().sum(dim=1)
    wrong = functional.cross_entropy(
        cells.labels, to_tensor(seen.labels[things], model).long(), reduction="none"
    )
    losses = {
        "surface": functional.cross_entropy(cells.surfaces.flatten(0, 1), to_tensor(surfaces, model).long()),
        "label": wrong.mean() + 0.3 * wrong @ weights,
        "vote": missed @ weights,
        "floor": (cells.floor - to_tensor(seen.floor[speakers], model)).abs() @ (weights + 0.3 / count),
    }
    pieces = np.flatnonzero((seen.labels >= FIRST_PIECE) & (sizes >= _LEAST_CELLS))
    return losses | _proposal_losses(model, cells, seen, things, pieces, random)


def _proposal_losses(
    model: PieceFinder, cells: Cells, seen: Excerpt, things: Indices, pieces: Indices,
    random: np.random.Generator,
) -> Losses:  # fmt: skip
    """Seeds on each piece, and on what is most easily taken for one."""
    likely = furniture_logits(cells).detach().cpu().numpy()
    tempting = np.argsort(-(likely + 2 * random.gumbel(size=len(things)) - 99 * np.isin(things, pieces)))
    true_seeds = [random.choice(np.flatnonzero(things == piece), _SEEDS) for piece in pieces]
    seeds = np.concatenate([*true_seeds, tempting[:_FALSE_SEEDS]])
    near = (likely > -5) | np.isin(things, pieces)  # the rest cannot join a proposal, and only cost time
    near[seeds] = True
    cells, things = cells.part(to_tensor(np.flatnonzero(near), model).long()), things[near]
    masks = proposals(cells, to_tensor((np.cumsum(near) - 1)[seeds], model).long())
    candidates = np.append(pieces, -1)  # the last matches nothing
    truths = to_tensor(candidates[:, None] == things, model)
    own, wanted = masks[: _SEEDS * len(pieces)], truths[:-1].repeat_interleave(_SEEDS, dim=0)
    dice = 1 - (2 * (own * wanted).sum(dim=1) + 1) / (own.sum(dim=1) + wanted.sum(dim=1) + 1)
    surprise = functional.binary_cross_entropy(own.clamp(1e-6, 1 - 1e-6), wanted, reduction="none").sum(dim=1)
    surprise = surprise / (wanted.sum(dim=1) + 100)

    verdicts, chosen = model.verdicts(cells, masks.detach()), (masks > 0.5).float()
    shared = chosen @ truths.T
    overlap, best = (shared / (chosen.sum(1, True) + truths.sum(dim=1) - shared).clamp(min=1)).max(dim=1)
    matches = candidates[best.cpu().numpy()]
    found = (overlap > 0.3) / (int((overlap > 0.3).sum()) + 1)
    angles = seen.headings[matches, None] * HARMONICS
    astray = verdicts.headings - to_tensor(np.stack([np.cos(angles), np.sin(angles)], axis=-1), model)
    kinds = to_tensor((seen.labels[matches].astype(int) - FIRST_PIECE).clip(0), model).long()
    whole = to_tensor(seen.held[matches] ** 4, model)
    return {
        "mask": (dice + 0.3 * surprise).sum() / (len(own) + 1),
        "quality": functional.binary_cross_entropy_with_logits(verdicts.quality, _ramp(overlap)),
        "whole": functional.binary_cross_entropy_with_logits(verdicts.whole, whole, reduction="none") @ found,
        "kind": functional.cross_entropy(verdicts.kinds, kinds, reduction="none") @ found,
        "heading": astray.square().mean(dim=(1, 2)) @ found,
    }


def _ramp(overlap: Tensor) -> Tensor:
    return ((overlap - 0.25) / 0.7).clamp(0, 1)


def glance_losses(
    model: Glancer, rooms: Sequence[Corpus], lone: Sequence[Corpus], batch: int,
    random: np.random.Generator, progress: float,
) -> Losses:  # fmt: skip
    clouds, scenes, units, kinds, ups = zip(
        *(glimpse(rooms, lone, random) for _ in range(batch)), strict=True
    )
    guess, known = model(clouds), to_tensor(np.isfinite(units), model)
    wrong = functional.cross_entropy(
        guess.kind, to_tensor(kinds, model).long(), ignore_index=-1, reduction="none"
    )
    return {
        "scene": functional.cross_entropy(guess.scene, to_tensor(scenes, model).long()),
        "up": 0.5 * functional.cross_entropy(guess.up, to_tensor(ups, model).long()),
        "kind": 0.5 * wrong.mean(),
        "unit": 3 * ((guess.unit - to_tensor(np.nan_to_num(units), model)).abs() * known).mean(),
    }
