"""New pieces from the latent of a given one: variations, and blends of two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
import torch
from torch import Tensor

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly, Footprint
from ..core.progress import Progress
from ..core.transforms import translation
from ..models.pack import Pack
from ..models.tensors import to_array, to_tensor
from . import deletions, joinery
from .generation import Batch
from .resizing import resized
from .steering import Goal, boxes

_DRAWS, _VARIED = 24, 4  # latents for each seed, and seeds at a time
_DRAWS_TO_ENCODE = 12  # of each category
_TELLING = 0.6  # of a side: parts that span less of it say nothing of how the piece was resized


class _Origin(NamedTuple):
    """The generator's nearest piece, and how to carry its coordinates onto the user's."""

    category: str
    code: Tensor
    stretch: Floats  # (3,): of its box, after scaling
    scale: float
    foot: Floats  # (3,): where the generator's origin lies

    def place(self, piece: Assembly) -> Assembly:
        if np.abs(self.stretch - 1).max() > 0.01:
            piece = resized(piece, np.ptp(piece.bounds(), axis=0) * self.stretch)
        return piece.scaled(self.scale).moved(translation(self.foot))

    def in_metres(self, piece: Assembly) -> Assembly:
        return piece.moved(translation(-self.foot)).scaled(1 / self.scale)

    def footprints(self, piece: Assembly) -> list[Footprint]:
        return list(map(Footprint, piece.roles, boxes(self.in_metres(piece)) / np.tile(self.stretch, 2)))


def vary(
    piece: Assembly, seeds: Sequence[int], strength: float, kept: list[int], pack: Pack, progress: Progress
) -> list[Assembly]:
    if strength == 0:  # the generator's nearest piece may be far from one that it did not make
        return [piece.only([*kept, *(n for n in range(len(piece.poses)) if n not in kept)])] * len(seeds)
    model, origin = pack.generator, _origin(piece, pack)
    deleted = deletions.deleted(_given(piece, origin, pack), origin.footprints(piece))
    start = 1 - strength**0.6  # little changes in the last steps of the flow, so spend less on them
    own = np.array([part.box for part in origin.footprints(piece)])[kept]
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
            options: Iterator[Assembly] = (
                _spliced(origin.place(new), piece, kept, deleted, origin) for new in batch.pieces(drawn)
            )
            if deleted:  # a chair whose slats were deleted must still get posts and a rail
                options = iter(
                    sorted(options, key=lambda new: deletions.lost_features(piece.roles, new.roles))
                )
            made.append(
                joinery.FirstSound(origin.in_metres).among(options).piece if intact else next(options)
            )
    return made


def blend(first: Assembly, second: Assembly, share: float, pack: Pack) -> Assembly:
    model, a, b = pack.generator, _origin(first, pack), _origin(second, pack)
    if share == 0 and not _has_code(first, pack):
        return first
    if share == 1 and not _has_code(second, pack):
        return b.in_metres(second).scaled(a.scale).moved(translation(a.foot))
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
    own = standing = next(Batch(code[None], category, pack).pieces())
    if _has_code(piece, pack):  # deleting parts is not resizing
        standing = own.only(deletions.survivors(_footprints(own), _footprints(piece)) or [0])
    (own_foot, own_size), (standing_foot, standing_size), (foot, size) = map(_extent, (own, standing, piece))
    ratios = np.where(standing_size > _TELLING * own_size, size / standing_size, 1)
    scale = 1.0 if _has_code(piece, pack) else float(np.median(ratios))
    offset = foot - scale * own_foot - ratios * (standing_foot - own_foot)
    return _Origin(category, code, ratios / scale, scale, offset)


def _extent(piece: Assembly) -> tuple[Floats, Floats]:
    """The middle of its underside, and its size."""
    low, high = piece.bounds()
    return np.array([*(low + high)[:2] / 2, low[2]]), high - low


def _footprints(piece: Assembly) -> list[Footprint]:
    return list(map(Footprint, piece.roles, boxes(piece)))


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


def _given(piece: Assembly, origin: _Origin, pack: Pack) -> Sequence[Footprint]:
    """The parts that the piece would have if the artist had deleted none, as far as is known."""
    if piece.latent and piece.latent.given:
        return piece.latent.given
    if not _has_code(piece, pack):
        return []
    return _footprints(next(Batch(origin.code[None], origin.category, pack).pieces()))


def _counterparts(parts: Sequence[Footprint], among: Sequence[Footprint]) -> Indices:
    """The parts of `among` that stand where `parts` do, or nearest to there in the same role."""
    if not parts:
        return np.empty(0, int)
    (roles, places), (other_roles, others) = (
        map(np.array, zip(*each, strict=True)) for each in (parts, among)
    )
    centres, extents = np.split(others, 2, axis=1)
    size = np.linalg.norm((centres + extents).max(axis=0) - (centres - extents).min(axis=0))
    costs = np.abs(places[:, None] - others).sum(axis=2) / size + 0.45 * np.not_equal.outer(
        roles, other_roles
    )
    rows, columns = scipy.optimize.linear_sum_assignment(costs)
    return columns[costs[rows, columns] < 0.6]


def _spliced(
    new: Assembly, old: Assembly, kept: list[int], deleted: list[Footprint], origin: _Origin
) -> Assembly:
    """The new piece with the kept parts in place of their counterparts, and none of the deleted."""
    before, drawn = origin.footprints(old), origin.footprints(new)
    singly = [part for part in deleted if part.role in old.roles]  # such as one shelf of five
    dropped = _counterparts([*(before[part] for part in kept), *singly], drawn)
    # A role whose parts are all kept, such as every slat, gets no new ones.
    settled = set(old.roles) - {role for part, role in enumerate(old.roles) if part not in kept}
    settled |= deletions.unwanted_roles(deleted, old.roles)
    rest = [part for part, role in enumerate(new.roles) if role not in settled and part not in dropped]
    given = (*(before[part] for part in kept), *(drawn[part] for part in rest), *deleted)
    latent = new.latent and replace(new.latent, given=given)
    return replace(old.only(kept).plus(new.only(rest)), category=new.category, latent=latent)
