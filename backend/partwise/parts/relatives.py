"""New pieces from the latent of a given one: variations, and blends of two."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import batched, repeat

import numpy as np
import scipy
import torch

from ..core.arrays import Indices
from ..core.assembly import Assembly, Footprint
from ..core.catalogue import ON_REQUEST
from ..core.palettes import dress, dress_like
from ..core.progress import Progress
from ..core.resizing import resized
from ..core.transforms import translation
from ..core.wishes import Wishes
from ..models.pack import Pack
from ..models.tensors import to_array, to_tensor
from . import deletions, joinery, wishing
from .generation import Batch
from .origins import Origin, footprints, has_code, origin_of
from .steering import Goal
from .tidying import tidied

HOLDS = ("family", "size", "materials")

_DRAWS, _PLAIN_DRAWS = 24, 5  # latents for each seed: with parts to keep or leave out, and without
_BATCH = 96


def vary(
    piece: Assembly, seeds: Sequence[int], strength: float, kept: list[int], hold: Collection[str],
    wishes: Wishes, pack: Pack, progress: Progress,
) -> list[Assembly]:  # fmt: skip
    if strength == 0:  # the generator's nearest piece may be far from one that it did not make
        return [piece.only([*kept, *(n for n in range(len(piece.poses)) if n not in kept)])] * len(seeds)
    model, origin = pack.generator, origin_of(piece, pack)
    wishes = _held(origin, hold, wishes, pack)
    deleted = deletions.deleted(_given(piece, origin, pack), origin.footprints(piece))
    start = 1 - strength**0.6  # little changes in the last steps of the flow, so spend less on them
    own = np.array([part.box for part in origin.footprints(piece)])[kept]
    goal = Goal(model, own, [piece.roles[part] for part in kept])
    intact = joinery.is_sound(origin.in_metres(piece))  # if not, its relatives need not be either
    draws, size = _DRAWS if kept or deleted else _PLAIN_DRAWS, np.ptp(origin.own.bounds(), axis=0)

    def relative(new: Assembly, seed: int) -> Assembly:
        new = tidied(resized(new, size)) if "size" in hold else new
        new = (
            dress_like(new, piece)
            if "materials" in hold
            else dress(new, seed, wishes.materials, wishes.colours)
        )
        return _spliced(origin.place(new), piece, kept, deleted, origin)

    made: list[Assembly] = []
    for some in batched(seeds, _BATCH // draws):
        progress(len(made) / len(seeds), "Varying")
        noise = np.vstack(
            [np.random.default_rng(seed).normal(size=(draws, model.config.latent)) for seed in some]
        )
        codes, pull = torch.lerp(to_tensor(noise, model), origin.code, start), goal.pull if kept else None
        codes = model.sample_codes(codes, [origin.category] * len(codes), start, pull, wishes)
        batch, rows = Batch(codes, origin.category, pack, wishes), np.arange(len(codes)).reshape(-1, draws)
        if kept:
            rows = rows[:, :1] + to_array(goal.misses(codes))[rows].argsort(axis=1)
        for seed, drawn in zip(some, rows, strict=True):
            options: Iterator[Assembly] = map(relative, batch.pieces(drawn), repeat(seed))
            if deleted:  # a chair whose slats were deleted must still get posts and a rail
                options = iter(
                    sorted(options, key=lambda new: deletions.lost_features(piece.roles, new.roles))
                )
            made.append(
                joinery.FirstSound(origin.in_metres).among(options).piece if intact else next(options)
            )
    return made


def _held(origin: Origin, hold: Collection[str], wishes: Wishes, pack: Pack) -> Wishes:
    """The wishes, and what is held of the piece where they leave it open."""
    (own,) = wishing.features(pack.generator, origin.code[None])
    if "family" in hold or own.family in ON_REQUEST:
        wishes = wishes.over(Wishes(family=own.family))
    if "size" in hold:
        width, depth, height = np.ptp(origin.own.bounds(), axis=0)
        return Wishes(width=width, depth=depth, height=height).over(wishes)
    return wishes


def blend(first: Assembly, second: Assembly, share: float, pack: Pack) -> Assembly:
    model, a, b = pack.generator, origin_of(first, pack), origin_of(second, pack)
    if share == 0 and not has_code(first, pack):
        return first
    if share == 1 and not has_code(second, pack):
        return b.in_metres(second).scaled(a.scale).moved(translation(a.foot))
    between, category = torch.lerp(a.code, b.code, share), (a if share <= 0.5 else b).category
    # Between two kinds of furniture lies none, so the flow carries the mixture to the nearest piece.
    start = 1 - 1.8 * share * (1 - share)
    noise = to_tensor(np.random.default_rng(0).normal(size=(_DRAWS, model.config.latent)), model)
    codes = model.sample_codes(torch.lerp(noise, between, start), [category] * _DRAWS, start)
    codes = torch.cat([between[None], codes[(codes - between).norm(dim=1).argsort()]])
    piece = joinery.FirstSound().among(Batch(codes, category, pack).pieces()).piece
    piece = dress_like(piece, first if share <= 0.5 else second)
    return a._replace(stretch=a.stretch ** (1 - share) * b.stretch**share).place(piece)


def _given(piece: Assembly, origin: Origin, pack: Pack) -> Sequence[Footprint]:
    """The parts that the piece would have if the artist had deleted none, as far as is known."""
    if piece.latent and piece.latent.given:
        return piece.latent.given
    return footprints(origin.own) if has_code(piece, pack) else []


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
    new: Assembly, old: Assembly, kept: list[int], deleted: list[Footprint], origin: Origin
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
