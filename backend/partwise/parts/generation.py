"""From seeds to latents, and from latents to finished pieces."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly, Latent
from ..models.pack import Pack
from ..models.spa_vae.model import Decoded
from ..models.tensors import to_array, to_tensor
from . import joinery

_DRAWS = (1, 2, 5, 24)  # latents drawn for a seed in each round, until one makes a sound piece
_DECIDED = 2.5  # the least margin, in logits, by which every part is in or out


def draw_pieces(category: str, seeds: Sequence[int], pack: Pack) -> list[Assembly]:
    """Each round is one batch, for all the seeds that have no sound piece yet."""
    model, choices = pack.generator, [joinery.FirstSound() for _ in seeds]
    randoms = [np.random.default_rng([seed, zlib.crc32(category.encode())]) for seed in seeds]
    for count in _DRAWS:
        if not (waiting := [row for row, choice in enumerate(choices) if not choice.found]):
            break
        noise = np.vstack([randoms[row].normal(size=(count, model.config.latent)) for row in waiting])
        batch = Batch(model.sample_codes(to_tensor(noise, model), [category] * len(noise)), category, pack)
        for row, drawn in zip(waiting, np.arange(len(noise)).reshape(-1, count), strict=True):
            choices[row].among(batch.pieces(drawn, undecided=count == _DRAWS[-1]))
    return [choice.piece for choice in choices]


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
