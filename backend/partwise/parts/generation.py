"""From seeds to latents, and from latents to finished pieces."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly, Latent
from ..core.wishes import NO_WISHES, Wishes
from ..geometry.points import grounding
from ..models.pack import Pack
from ..models.spa_vae.conditions import lengths
from ..models.spa_vae.model import Decoded
from ..models.tensors import to_array, to_tensor
from . import joinery, wishing

# Each round draws so many latents for a seed that has no piece yet, and takes one whose lengths are so near
# to the wished ones, as the logarithm of their ratio. The last resize makes them exact.
_ROUNDS = ((1, 0.1), (2, 0.15), (5, np.inf), (24, np.inf))
_DECIDED = 2.5  # the least margin, in logits, by which every part is in or out
_CERTAIN = 0.9  # the least probability of each feature


def draw_pieces(
    category: str, seeds: Sequence[int], pack: Pack, wishes: Wishes = NO_WISHES
) -> list[Assembly]:
    """Each round is one batch, for all the seeds that have no sound piece yet."""
    model = pack.generator
    randoms = [np.random.default_rng([seed, zlib.crc32(category.encode())]) for seed in seeds]
    if not model.config.furniture:
        return [_as_drawn(category, random.normal(size=model.config.latent), pack) for random in randoms]
    choices = [joinery.FirstSound() for _ in seeds]
    for count, slack in _ROUNDS:
        if not (waiting := [row for row, choice in enumerate(choices) if not choice.found]):
            break
        noise = np.vstack([randoms[row].normal(size=(count, model.config.latent)) for row in waiting])
        codes = model.sample_codes(to_tensor(noise, model), [category] * len(noise), wishes=wishes)
        batch = Batch(codes, category, pack, wishes)
        for row, drawn in zip(waiting, np.arange(len(noise)).reshape(-1, count), strict=True):
            drawn = drawn[batch.distortions[drawn].argsort(kind="stable")]
            choice = choices[row].among(batch.wished_pieces(drawn[batch.distortions[drawn] <= slack]))
            if count == _ROUNDS[-1][0] and not choice.found:
                wishing.report_misses(choice.among(batch.pieces(drawn)).piece, wishes, model)
    return [choice.piece for choice in choices]


def _as_drawn(category: str, code: Floats, pack: Pack) -> Assembly:
    """Of a generator that learned without labels. Its parts are rough, and have no joints to close."""
    model = pack.generator
    slots = model.decoder(to_tensor([code], model)).slots
    piece = model.layout.to_assembly(slots, 0, category, Latent(pack.latent_tag, code)).scaled(
        model.config.metres
    )
    return piece.moved(grounding(piece.bounds()))


class Batch:
    """Latents that are decoded together, and leave the device together."""

    def __init__(self, codes: torch.Tensor, category: str, pack: Pack, wishes: Wishes = NO_WISHES) -> None:
        self._category, self._pack, self._codes, self._wishes = category, pack, to_array(codes), wishes
        model = pack.generator
        decoded = model.decoder(codes)
        self._slots = decoded.slots.cpu()
        self._doubts = (_DECIDED - _margins(decoded)).clip(0)
        self._doubts += (_CERTAIN - wishing.certainties(model, codes)).clip(0)
        self._features = wishing.features(model, codes)
        self._unwished = np.array([not wishing.meets(own, wishes) for own in self._features])
        self.distortions = np.zeros(len(codes))  # that it takes to reach the wished lengths
        if (wanted := lengths(wishes)).any():
            drawn = to_array(model.layout.lengths(self._slots))[:, wanted > 0].clip(1e-3)
            self.distortions = np.abs(np.log(drawn / wanted[wanted > 0])).max(axis=1)

    def _piece(self, row: int) -> Assembly:
        latent = Latent(self._pack.latent_tag, self._codes[row])
        model = self._pack.generator
        piece = model.layout.to_assembly(self._slots, row, self._category, latent)
        return joinery.finish(piece, by_roles=model.config.follows_wishes)

    def pieces(self, rows: Indices | None = None) -> Iterator[Assembly]:
        """Finished one at a time, in order. Those that miss a wish, or are undecided, come last."""
        rows = np.arange(len(self._codes)) if rows is None else rows
        return map(self._piece, rows[np.lexsort([self._doubts[rows], self._unwished[rows]])])

    def wished_pieces(self, rows: Indices) -> Iterator[Assembly]:
        """Only those that meet every wish, and whose parts are those of one clear design."""
        for row in rows[(self._doubts[rows] == 0) & ~self._unwished[rows]]:
            if wishing.has_its_parts(piece := self._piece(row), self._features[row]):
                yield piece


def _margins(decoded: Decoded) -> Floats:
    """A latent between two kinds of furniture leaves some part undecided."""
    part, twin = to_array(decoded.presence_logits).transpose(2, 0, 1)
    return np.minimum(np.abs(part), np.where(part > 0, np.abs(twin), np.inf)).min(axis=1)
