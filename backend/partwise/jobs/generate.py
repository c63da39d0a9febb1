"""Generate: a seed becomes a latent, and the latent an Assembly."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..arrays import Floats, Indices
from ..assembly import Assembly, Latent
from ..card import categories
from ..geometry import joinery
from ..models.spa_vae.model import Decoded
from ..models.tensors import to_array, to_tensor
from ..options import MAX_SEED, require_choice, require_range
from ..pack import Pack, bundled_pack, uses_models

_DRAWS = (1, 2, 5, 24)  # latents drawn for a seed in each round, until one makes a sound piece
BATCH = 64
_DECIDED = 2.5  # the least margin, in logits, by which every part is in or out


def generate(category: str, seed: int = 0, pack: Pack | None = None) -> Assembly:
    """One piece of furniture. It depends on nothing but the category, the seed and the pack."""
    return _generate_together(category, [seed], pack)[0]


def generate_many(category: str, seeds: Sequence[int], pack: Pack | None = None) -> Iterator[Assembly]:
    """The pieces that `generate` gives, up to rounding, and several times faster."""
    for start in range(0, len(seeds), BATCH):
        yield from _generate_together(category, seeds[start : start + BATCH], pack)


@uses_models
def _generate_together(category: str, seeds: Sequence[int], pack: Pack | None) -> list[Assembly]:
    category = category.lower()
    maker = (pack or bundled_pack()).for_category(category)
    require_choice("category", category, categories(maker.card))
    for seed in seeds:
        require_range("seed", seed, 0, MAX_SEED)
    randoms = [np.random.default_rng([seed, zlib.crc32(category.encode())]) for seed in seeds]

    model = maker.generator
    first: dict[int, Assembly] = {}
    sound: dict[int, Assembly] = {}
    for count in _DRAWS:
        if not (waiting := [row for row in range(len(seeds)) if row not in sound]):
            break
        noise = np.vstack([randoms[row].normal(size=(count, model.config.latent)) for row in waiting])
        batch = Batch(model.sample_codes(to_tensor(noise, model), [category] * len(noise)), category, maker)
        for row, drawn in zip(waiting, np.arange(len(noise)).reshape(-1, count), strict=True):
            for piece in batch.pieces(drawn, undecided=count == _DRAWS[-1]):
                first.setdefault(row, piece)
                if joinery.is_sound(piece):
                    sound[row] = piece
                    break
    return [sound.get(row, first[row]) for row in range(len(seeds))]


class Batch:
    """Latents that are decoded together, and leave the device together."""

    def __init__(self, codes: torch.Tensor, category: str, pack: Pack) -> None:
        self._category, self._pack, self._codes = category, pack, to_array(codes)
        decoded = pack.generator.decoder(codes)
        self._slots = decoded.slots.cpu()
        self._doubts = (_DECIDED - _margins(decoded)).clip(0)

    def _piece(self, row: int) -> Assembly:
        latent = Latent(self._pack.latent_tag, self._codes[row])
        return joinery.finish(
            self._pack.generator.layout.to_assembly(self._slots, row, self._category, latent)
        )

    def pieces(self, rows: Indices | None = None, undecided: bool = True) -> Iterator[Assembly]:
        """Finished one at a time, in order. Those with `undecided` parts come last, or not at all."""
        rows = np.arange(len(self._codes)) if rows is None else rows
        rows = rows[self._doubts[rows].argsort(kind="stable")]
        return map(self._piece, rows if undecided else rows[self._doubts[rows] == 0])


def _margins(decoded: Decoded) -> Floats:
    """A latent between two kinds of furniture leaves some part undecided."""
    part, twin = to_array(decoded.presence_logits).transpose(2, 0, 1)
    return np.minimum(np.abs(part), np.where(part > 0, np.abs(twin), np.inf)).min(axis=1)
