"""New pieces from the latent of a given one: variations, and blends of two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
import torch
from torch import Tensor

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly
from ..core.progress import Progress
from ..core.transforms import translation
from ..models.pack import Pack
from ..models.tensors import to_array, to_tensor
from . import joinery
from .generation import Batch
from .resizing import resized
from .steering import Goal, boxes

_DRAWS, _VARIED = 24, 4  # latents for each seed, and seeds at a time
_DRAWS_TO_ENCODE = 12  # of each category


class _Origin(NamedTuple):
    """The generator's nearest piece, and how to carry its coordinates onto the user's."""

    category: str
    code: Tensor
    stretch: Floats  # (3,): of its box, after scaling
    scale: float
    foot: Floats  # (3,): the middle of the user's piece's underside

    def place(self, piece: Assembly) -> Assembly:
        if np.abs(self.stretch - 1).max() > 0.01:
            piece = resized(piece, np.ptp(piece.bounds(), axis=0) * self.stretch)
        return piece.scaled(self.scale).moved(translation(self.foot))

    def in_metres(self, piece: Assembly) -> Assembly:
        return piece.moved(translation(-self.foot)).scaled(1 / self.scale)


def vary(
    piece: Assembly, seeds: Sequence[int], strength: float, kept: list[int], pack: Pack, progress: Progress
) -> list[Assembly]:
    model, origin = pack.generator, _origin(piece, pack)
    deleted = _deleted(piece, origin, pack)
    start = 1 - strength**0.6  # little changes in the last steps of the flow, so spend less on them
    own = boxes(origin.in_metres(piece))[kept] / np.tile(origin.stretch, 2)
    goal = Goal(model, own, [piece.roles[part] for part in kept])
    intact = joinery.is_sound(origin.in_metres(piece))  # if not, its relatives need not be either
    made: list[Assembly] = []
    for first in range(0, len(seeds), _VARIED):
        progress(first / len(seeds), "Varying")
        randoms = map(np.random.default_rng, seeds[first : first + _VARIED])
        noise = np.vstack([random.normal(size=(_DRAWS, model.config.latent)) for random in randoms])
        codes = torch.lerp(to_tensor(noise, model), origin.code, start)
        codes = model.sample_codes(codes, [origin.category] * len(codes), start, goal.pull if kept else None)
        batch, rows = Batch(codes, origin.category, pack), np.arange(len(codes)).reshape(-1, _DRAWS)
        if kept:
            rows = rows[:, :1] + to_array(goal.misses(codes))[rows].argsort(axis=1)
        for drawn in rows:
            options = (_spliced(origin.place(new), piece, kept, deleted) for new in batch.pieces(drawn))
            made.append(
                joinery.FirstSound(origin.in_metres).among(options).piece if intact else next(options)
            )
    return made


def blend(first: Assembly, second: Assembly, share: float, pack: Pack) -> Assembly:
    model, a, b = pack.generator, _origin(first, pack), _origin(second, pack)
    between, category = torch.lerp(a.code, b.code, share), (a if share <= 0.5 else b).category
    # Between two kinds of furniture lies none, so the flow carries the mixture to the nearest piece.
    start = 1 - 1.8 * share * (1 - share)
    noise = to_tensor(np.random.default_rng(0).normal(size=(_DRAWS, model.config.latent)), model)
    codes = model.sample_codes(torch.lerp(noise, between, start), [category] * _DRAWS, start)
    codes = torch.cat([between[None], codes[(codes - between).norm(dim=1).argsort()]])
    piece = joinery.FirstSound().among(Batch(codes, category, pack).pieces()).piece
    return a._replace(stretch=a.stretch ** (1 - share) * b.stretch**share).place(piece)


def _has_code(piece: Assembly, pack: Pack) -> bool:
    return piece.latent is not None and piece.latent.pack == pack.latent_tag


def _origin(piece: Assembly, pack: Pack) -> _Origin:
    model = pack.generator
    if piece.latent and _has_code(piece, pack):
        category, code = piece.category, to_tensor(piece.latent.code, model)
    else:
        category, code = _encode(piece, pack)
    own, (low, high) = next(Batch(code[None], category, pack).pieces()), piece.bounds()
    own_low, own_high = own.bounds()
    ratios = (high - low) / (own_high - own_low)
    if _has_code(piece, pack) and len(own.poses) > len(piece.poses):
        return _Origin(category, code, np.ones(3), 1, np.zeros(3))  # deleting parts is not resizing
    scale = 1.0 if _has_code(piece, pack) else float(np.median(ratios))
    centre = (low + high) / 2 - scale * (own_low + own_high) / 2
    return _Origin(category, code, ratios / scale, scale, np.array([*centre[:2], low[2]]))


def _encode(piece: Assembly, pack: Pack) -> tuple[str, Tensor]:
    """For a piece that was decomposed, or made by another pack."""
    model = pack.generator
    known = model.config.categories
    categories = [piece.category] * 4 if piece.category in known else list(known)
    categories *= _DRAWS_TO_ENCODE
    goal = Goal(model, boxes(piece.scaled(1 / np.abs(piece.bounds()).max())), list(piece.roles), whole=True)
    noise = np.random.default_rng(0).normal(size=(len(categories), model.config.latent))
    codes = model.sample_codes(to_tensor(noise, model), categories, 0, goal.pull)
    best = int(to_array(goal.misses(codes)).argmin())
    return categories[best], codes[best]


def _deleted(piece: Assembly, origin: _Origin, pack: Pack) -> Assembly | None:
    """The parts that the piece was generated with, and no longer has."""
    if not _has_code(piece, pack):
        return None
    full = origin.place(next(Batch(origin.code[None], origin.category, pack).pieces()))
    gone = np.setdiff1d(np.arange(len(full.poses)), _counterparts(piece, full))
    return full.only(gone) if len(gone) else None


def _counterparts(parts: Assembly, among: Assembly) -> Indices:
    """The parts of `among` that stand where `parts` do, or nearest to there in the same role."""
    size = np.linalg.norm(np.ptp(among.bounds(), axis=0))
    gaps = np.abs(boxes(parts)[:, None] - boxes(among)).sum(axis=2) / size
    costs = gaps + 0.45 * np.not_equal.outer(parts.roles, among.roles)
    rows, columns = scipy.optimize.linear_sum_assignment(costs)
    return columns[costs[rows, columns] < 0.6]


def _spliced(new: Assembly, old: Assembly, kept: list[int], deleted: Assembly | None) -> Assembly:
    """The new piece with the kept parts in place of their counterparts, and none of the deleted."""
    dropped = [_counterparts(parts, new) for parts in (old.only(kept) if kept else None, deleted) if parts]
    # A role whose parts are all kept or all deleted, such as every slat, gets no new ones.
    settled = {*old.roles, *(deleted.roles if deleted else ())} - {
        role for part, role in enumerate(old.roles) if part not in kept
    }
    rest = [
        part
        for part, role in enumerate(new.roles)
        if role not in settled and not any(part in parts for parts in dropped)
    ]
    return replace(old.only(kept).plus(new.only(rest)), category=new.category, latent=new.latent)
