"""What the piece finder and the glancer learn from simulated rooms."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ..core.arrays import Indices
from ..geometry.headings import HARMONICS
from ..models.glancer import Glancer, in_cubes
from ..models.piece_finder import Cells, PieceFinder, furniture_logits, proposals
from .data.corpus import Corpus
from .data.rooms.excerpts import FIRST_PIECE, Excerpt, excerpt
from .data.rooms.glimpses import glimpse
from .loop import Losses
from .replay import Tensors

_PIECES, _SEEDS, _FALSE_SEEDS = 16, 24, 6  # the most in an excerpt
_SEEDS_EACH, _LEAST_CELLS = 3, 6
_IGNORED = -100
_WEIGHTS = {
    "surface": 1.5, "label": 1, "vote": 2, "floor": 1, "mask": 2,
    "quality": 1, "whole": 0.2, "kind": 0.3, "heading": 0.5,
}  # fmt: skip


def finder_batch(model: PieceFinder, rooms: Sequence[Corpus], count: int, random: Generator) -> dict:
    excerpts = [excerpt(rooms, random) for _ in range(count)]
    voxels, grid = model.grid([each.points for each in excerpts])
    slots = np.split(voxels.slots, np.cumsum([len(each.points) for each in excerpts[:-1]], dtype=int))
    starts, sizes = voxels.starts[:-1], np.diff(voxels.starts)
    truths = [
        _truth(each, own - 8 * start, random)
        for each, own, start in zip(excerpts, slots, starts, strict=True)
    ]
    batch = {name: np.concatenate([truth[name] for truth in truths]) for name in truths[0]}
    # Each excerpt is a row of cells. Shorter ones repeat theirs, which then do not count.
    places = np.arange(sizes.max())
    batch |= {"rows": starts[:, None] + places % sizes[:, None], "counts": places < sizes[:, None]}
    return grid | {name: v.astype(np.float32) if v.dtype == float else v for name, v in batch.items()}


def _truth(seen: Excerpt, slots: Indices, random: Generator) -> dict[str, np.ndarray]:
    """Some values are of each cell; the others have one row, of the pieces or of the seeds."""
    count, labels = slots.max() // 8 + 1, seen.labels[seen.things]
    # A cell that has any of a piece is that piece's. Its eighths say which of its points are.
    order = np.argsort(labels >= FIRST_PIECE, kind="stable")
    speakers, surfaces = np.empty(count, int), np.full(8 * count, _IGNORED, np.int8)
    speakers[slots[order] // 8], surfaces[slots] = order, labels.clip(max=FIRST_PIECE)
    things = seen.things[speakers]
    sizes = np.bincount(things, minlength=len(seen.labels))
    weights = (seen.labels[things] >= FIRST_PIECE) * sizes[things] ** -0.5  # or beds would drown out stools
    found = np.flatnonzero((seen.labels >= FIRST_PIECE) & (sizes >= _LEAST_CELLS))
    pieces, numbers = random.permutation(found)[:_PIECES], np.full(len(sizes), -1)
    numbers[pieces] = np.arange(len(pieces))
    seeds = np.ravel([random.choice(np.flatnonzero(things == piece), _SEEDS_EACH) for piece in pieces], "F")
    listed = np.resize(pieces, _PIECES)
    angles = seen.headings[listed, None] * HARMONICS
    return {
        "surfaces": surfaces, "labels": seen.labels[things], "votes": seen.centres[things],
        "floor": seen.floor[speakers], "shares": np.full(count, 1 / count),
        "weights": weights / (weights.sum() + 1), "pieces": numbers[things],
        "seeds": np.resize(seeds, (1, _SEEDS)).astype(int), "seeded": np.arange(_SEEDS)[None] < len(seeds),
        "kinds": (seen.labels[listed].astype(int) - FIRST_PIECE).clip(0)[None],
        "whole": seen.held[listed][None] ** 4,
        "headings": np.stack([np.cos(angles), np.sin(angles)], axis=-1)[None],
    }  # fmt: skip


def finder_losses(model: PieceFinder, batch: Tensors, progress: Tensor) -> Losses:
    cells, count = model(batch), len(batch["rows"])
    with torch.autocast(progress.device.type, enabled=False):
        shares, weights, surfaces = batch["shares"], batch["weights"], batch["surfaces"].long()
        wrong = functional.cross_entropy(cells.labels, batch["labels"].long(), reduction="none")
        mistaken = functional.cross_entropy(cells.surfaces.flatten(0, 1), surfaces, reduction="none")
        eighths = ((surfaces != _IGNORED).view(-1, 8) * shares[:, None]).flatten()
        losses = {
            "surface": mistaken @ eighths / eighths.sum(),
            "label": wrong @ (shares + 0.3 * weights) / count,
            "vote": (cells.votes - batch["votes"]).abs().sum(dim=1) @ weights / count,
            "floor": (cells.floor - batch["floor"]).abs() @ (weights + 0.3 * shares) / count,
        } | _proposal_losses(model, cells._replace(surfaces=cells.floor).part(batch["rows"]), batch)
    return {name: weight * losses[name] for name, weight in _WEIGHTS.items()}


def _proposal_losses(model: PieceFinder, cells: Cells, batch: Tensors) -> Losses:
    """Seeds on each piece, and on what is most easily taken for one."""
    counts, seeded = batch["counts"], batch["seeded"]
    pieces = batch["pieces"][batch["rows"]].where(counts, -2)
    luck = -torch.empty_like(cells.floor).exponential_().clamp(min=1e-9).log()  # Gumbel noise
    tempting = furniture_logits(cells).detach() + 2 * luck - 99 * (pieces != -1)
    masks = proposals(cells, torch.cat([batch["seeds"], tempting.topk(_FALSE_SEEDS).indices], dim=1))
    masks = masks * counts[:, None]
    own, wanted = masks[:, :_SEEDS], (pieces.gather(1, batch["seeds"])[..., None] == pieces[:, None]).float()
    dice = 1 - (2 * (own * wanted).sum(dim=2) + 1) / (own.sum(dim=2) + wanted.sum(dim=2) + 1)
    surprise = functional.binary_cross_entropy(own.clamp(1e-6, 1 - 1e-6), wanted, reduction="none").sum(dim=2)
    surprise = surprise / (wanted.sum(dim=2) + 100)

    verdicts, chosen = model.verdicts(cells, masks.detach()), (masks > 0.5).float()
    truths = (pieces[..., None] == torch.arange(_PIECES, device=pieces.device)).float()
    shared = chosen @ truths
    overlap, best = (shared / (chosen.sum(2, True) + truths.sum(1, True) - shared).clamp(min=1)).max(dim=2)
    judged = functional.pad(seeded, (0, _FALSE_SEEDS), value=True)
    found, rows = judged & (overlap > 0.3), torch.arange(len(best), device=best.device)[:, None]
    astray = verdicts.headings - batch["headings"][rows, best]
    kinds, whole = batch["kinds"][rows, best], batch["whole"][rows, best]
    doubted = functional.binary_cross_entropy_with_logits
    return {
        "mask": _mean(dice + 0.3 * surprise, seeded),
        "quality": _mean(doubted(verdicts.quality, _ramp(overlap), reduction="none"), judged),
        "whole": _mean(doubted(verdicts.whole, whole, reduction="none"), found),
        "kind": _mean(functional.cross_entropy(verdicts.kinds.mT, kinds, reduction="none"), found),
        "heading": _mean(astray.square().mean(dim=(2, 3)), found),
    }


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    """Excerpts weigh about alike, however many pieces they have."""
    return ((values * counted).sum(dim=1) / (counted.sum(dim=1) + 1)).mean()


def _ramp(overlap: Tensor) -> Tensor:
    return ((overlap - 0.25) / 0.7).clamp(0, 1)


def glance_batch(rooms: Sequence[Corpus], lone: Sequence[Corpus], count: int, random: Generator) -> dict:
    clouds, scenes, units, kinds, ups = zip(
        *(glimpse(rooms, lone, random) for _ in range(count)), strict=True
    )
    truth = {"scenes": scenes, "units": np.array(units, np.float32), "kinds": kinds, "ups": ups}
    return in_cubes(clouds) | {name: np.array(values) for name, values in truth.items()}


def glance_losses(model: Glancer, batch: Tensors, progress: Tensor) -> Losses:
    guess, units = model(batch), batch["units"]
    wrong = functional.cross_entropy(guess.kind, batch["kinds"], ignore_index=-1, reduction="none")
    return {
        "scene": functional.cross_entropy(guess.scene, batch["scenes"]),
        "up": 0.5 * functional.cross_entropy(guess.up, batch["ups"]),
        "kind": 0.5 * wrong.mean(),
        "unit": 3 * ((guess.unit - units.nan_to_num()).abs() * units.isfinite()).mean(),
    }
