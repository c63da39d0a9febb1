"""Generate: a seed becomes a latent, the latent an Assembly, and that, if wanted, points."""

import zlib
from collections.abc import Iterator
from itertools import chain

import numpy as np
import torch

from ..arrays import Floats, Indices
from ..assembly import Assembly, Latent
from ..card import categories
from ..errors import PartwiseError
from ..geometry import joinery, superquadric
from ..geometry.points import thin
from ..geometry.transforms import apply
from ..models.spa_vae.model import Decoded
from ..models.tensors import to_array, to_tensor
from ..options import MAX_SEED, require_choice, require_range
from ..pack import Pack, bundled_pack, uses_models

_DRAWS = (1, 7, 24)  # latents drawn in each round, until one makes a sound piece
_DECIDED = 2.5  # the least margin, in logits, by which every part is in or out
_POINTS = 8000  # about, on one piece


@uses_models
def generate(category: str, seed: int = 0, pack: Pack | None = None) -> Assembly:
    """One piece of furniture. It depends on nothing but the category, the seed and the pack."""
    category = category.lower()
    pack = (pack or bundled_pack()).for_category(category)
    model = pack.generator
    require_choice("category", category, categories(pack.card))
    require_range("seed", seed, 0, MAX_SEED)
    random = np.random.default_rng([seed, zlib.crc32(category.encode())])

    def draw(count: int) -> Iterator[Assembly]:
        noise = to_tensor(random.normal(size=(count, model.config.latent)), model)
        codes = model.sample_codes(noise, [category] * count)
        return decode_pieces(codes, category, pack, undecided=count == _DRAWS[-1])

    return joinery.first_sound(chain.from_iterable(map(draw, _DRAWS)))


def decode_pieces(
    codes: torch.Tensor, category: str, pack: Pack, undecided: bool = True
) -> Iterator[Assembly]:
    """Finished one at a time, in order. Those with `undecided` parts come last, or not at all."""
    model = pack.generator
    decoded = model.decoder(codes)
    doubts = (_DECIDED - _margins(decoded)).clip(0)
    for row in doubts.argsort(kind="stable")[: None if undecided else (doubts == 0).sum()]:
        latent = Latent(pack.latent_tag, to_array(codes[row]))
        yield joinery.finish(model.layout.to_assembly(decoded.slots, row, category, latent))


def _margins(decoded: Decoded) -> Floats:
    """A latent between two kinds of furniture leaves some part undecided."""
    part, twin = to_array(decoded.presence_logits).transpose(2, 0, 1)
    return np.minimum(np.abs(part), np.where(part > 0, np.abs(twin), np.inf)).min(axis=1)


@uses_models
def decode_points(piece: Assembly, pack: Pack | None = None) -> tuple[Floats, Indices]:
    """The point decoders' cloud for a generated piece, and the part that each point is on."""
    pack = (pack or bundled_pack()).for_category(piece.category)
    model, latent = pack.generator, piece.latent
    decoded = latent and latent.pack == pack.latent_tag and model.decoder(to_tensor([latent.code], model))
    plain = decoded and model.layout.to_assembly(decoded.slots, 0, piece.category, None)
    if not decoded or not plain or plain.roles != piece.roles:
        raise PartwiseError("Only a piece with the parts that this pack generated has points.")
    clouds = to_array(model.shape_points(decoded)[0, model.layout.used_shapes(decoded.slots, 0)])
    spacing = np.sqrt(piece.mesh().area() / _POINTS)
    placed = []
    for before, now, pose in zip(plain.assignment, piece.assignment, piece.poses, strict=True):
        cloud = superquadric.reshape(plain.shapes[before], piece.shapes[now], clouds[before])
        cloud = superquadric.project(piece.shapes[now], cloud)
        placed.append(apply(pose, cloud[thin(cloud, spacing)]))
    return np.vstack(placed), np.repeat(np.arange(len(placed)), list(map(len, placed)))
