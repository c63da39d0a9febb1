"""Where a user's piece came from: the generator's nearest piece, and how it was moved and resized since."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Floats
from ..core.assembly import Assembly, Footprint
from ..core.errors import PartwiseError
from ..core.resizing import resized
from ..core.transforms import translation
from ..models.pack import Pack
from ..models.tensors import to_array, to_tensor
from . import deletions
from .contacts import boxes
from .generation import Batch
from .steering import Goal
from .tidying import tidied

_DRAWS_TO_ENCODE = 12  # of each category
_FINALISTS, _RESTARTS = 2, (0.35, 0.6)  # the nearest draws go through the flow again, from these times
_TELLING = 0.6  # of a side: parts that span less of it say nothing of how the piece was resized


class Origin(NamedTuple):
    """The generator's nearest piece, and how to carry its coordinates onto the user's."""

    category: str
    code: Tensor
    own: Assembly  # in the generator's coordinates
    stretch: Floats  # (3,): of its box, after scaling
    scale: float
    foot: Floats  # (3,): where the generator's origin lies

    def place(self, piece: Assembly) -> Assembly:
        if np.abs(self.stretch - 1).max() > 0.01:
            piece = tidied(resized(piece, np.ptp(piece.bounds(), axis=0) * self.stretch))
        return piece.scaled(self.scale).moved(translation(self.foot))

    def in_metres(self, piece: Assembly) -> Assembly:
        return piece.moved(translation(-self.foot)).scaled(1 / self.scale)

    def footprints(self, piece: Assembly) -> list[Footprint]:
        return list(map(Footprint, piece.roles, boxes(self.in_metres(piece)) / np.tile(self.stretch, 2)))


def has_code(piece: Assembly, pack: Pack) -> bool:
    return piece.latent is not None and piece.latent.pack == pack.latent_tag


def origin_of(piece: Assembly, pack: Pack) -> Origin:
    model = pack.generator
    if not model.config.furniture:
        raise PartwiseError(
            f"This pack's {piece.category} was trained with --poses, and cannot be varied or blended. "
            "Generate another seed."
        )
    if piece.latent and has_code(piece, pack):
        category, code = piece.category, to_tensor(piece.latent.code, model)
    else:
        category, code = _encode(piece, pack)
    own = standing = next(Batch(code[None], category, pack).pieces())
    if has_code(piece, pack):  # deleting parts is not resizing
        standing = own.only(deletions.survivors(footprints(own), footprints(piece)) or [0])
    (own_foot, own_size), (standing_foot, standing_size), (foot, size) = map(_extent, (own, standing, piece))
    ratios = np.where(standing_size > _TELLING * own_size, size / standing_size, 1)
    scale = 1.0 if has_code(piece, pack) else float(np.median(ratios))
    offset = foot - scale * own_foot - ratios * (standing_foot - own_foot)
    return Origin(category, code, own, ratios / scale, scale, offset)


def _extent(piece: Assembly) -> tuple[Floats, Floats]:
    """The middle of its underside, and its size."""
    low, high = piece.bounds()
    return np.array([*(low + high)[:2] / 2, low[2]]), high - low


def footprints(piece: Assembly) -> list[Footprint]:
    return list(map(Footprint, piece.roles, boxes(piece)))


def _encode(piece: Assembly, pack: Pack) -> tuple[str, Tensor]:
    """For a piece that was decomposed, or made by another pack."""
    model = pack.generator
    known = model.config.categories
    categories = [piece.category] * 4 if piece.category in known else list(known)
    categories *= _DRAWS_TO_ENCODE
    goal = Goal(model, boxes(piece.scaled(1 / np.abs(piece.bounds()).max())), list(piece.roles), whole=True)
    random = np.random.default_rng(0)
    noise = to_tensor(random.normal(size=(len(categories), model.config.latent)), model)
    codes = model.sample_codes(noise, categories, 0, goal.pull)
    for start in _RESTARTS:
        best = to_array(goal.misses(codes)).argsort()[:_FINALISTS].tolist()
        rows = best * _DRAWS_TO_ENCODE
        noise = to_tensor(random.normal(size=(len(rows), model.config.latent)), model)
        again = [categories[row] for row in rows]
        redrawn = model.sample_codes(torch.lerp(noise, codes[rows], start), again, start, goal.pull)
        codes, categories = torch.cat([codes, redrawn]), categories + again
    nearest = int(to_array(goal.misses(codes)).argmin())
    return categories[nearest], codes[nearest]
