"""Simulated scans: a corpus record is partly seen, and warped into a new piece.

`draw_scans` makes every random choice, cheaply. `simulate` carries them out for a whole batch, on any device.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ...core.arrays import Floats
from ...core.transforms import X, Y, rotation
from .corpus import QUERIES, ROUGH_SCANS, SURFACE_POINTS, VIEWS, Corpus

SCAN_POINTS = 12288
_WHOLE_POINTS, _CUTS, _WAVES = 6144, 7, 7
_SAMPLE, _LEAST = 512, 12  # points on which a cut is tried, and how many of them it must leave
_HEIGHT, _SIDE = np.array([0, 0, 1, 0]), np.array([1, 0, 0, 0])
_SLOPES = np.array([0.2, 0.2, 0.25, 1, 0.8, 0.2, 0.4])  # the steepest of each wave

DAMAGE = {
    "view": 0.36, "views": 0.06, "hidden": 0.06, "rough": 0.18, "cut": 0.11, "hole": 0.08,
    "bottom": 0.08, "top": 0.02, "octant": 0.025, "none": 0.025,
}  # fmt: skip


class Drafts(NamedTuple):
    arrays: dict[str, np.ndarray]  # for `simulate`
    categories: list[str]  # empty for what is not furniture
    rough: np.ndarray  # whether some of the scan's points are not the piece's


class Scans(NamedTuple):
    """Pieces that face -Y, about centred, with diagonals of about 1. All are (batch, 3, points)."""

    scan: Tensor  # SCAN_POINTS, with repeats if the scan is sparse
    whole: Tensor
    queries: Tensor


class Example(NamedTuple):
    scan: Floats  # (SCAN_POINTS, 3)
    whole: Floats
    category: str


def draw_scans(corpora: Sequence[Corpus], count: int, random: Generator, queries: int = 0) -> Drafts:
    """Each corpus is drawn from in proportion to its size."""
    sizes, shares = np.array([len(corpus) for corpus in corpora]), list(DAMAGE.values())
    chosen = (corpora[int(index)] for index in random.choice(len(sizes), count, p=sizes / sizes.sum()))
    records = [corpus[random.integers(len(corpus))] for corpus in chosen]
    kinds, start = random.choice(list(DAMAGE), count, p=shares), random.integers(QUERIES - queries)
    kinds = np.array([record["damage"] or kind for record, kind in zip(records, kinds, strict=True)])
    seen, cuts = np.zeros((count, SURFACE_POINTS, 3), np.float16), np.zeros((count, _CUTS, 5), np.float32)
    lengths = np.empty(count, int)
    for row, (record, kind) in enumerate(zip(records, kinds, strict=True)):
        view = _damaged(record, kind, random)
        view.degrade()
        lengths[row] = len(view.points)
        seen[row, : lengths[row]], cuts[row] = view.points, view.cuts
    sparse = np.exp(random.uniform(np.log(400), np.log(8000), count)).astype(int)
    limits = np.where(random.random(count) < 0.8, SCAN_POINTS, sparse)
    noises = random.choice([0, 0.001, 0.002, 0.002, 0.004], count) * np.where(limits < 4000, 2, 1)
    arrays = {
        "seen": seen, "lengths": lengths, "cuts": cuts, "limits": limits, "noises": noises.astype("f"),
        "noise": random.standard_normal((3, SURFACE_POINTS), "f"),
        "whole": np.stack([record["surface"][:_WHOLE_POINTS] for record in records]),
        "queries": np.stack([record["queries"][start : start + queries] for record in records]),
        "distances": np.stack([record["distances"][start : start + queries] for record in records]),
    }  # fmt: skip
    categories = [str(record["category"]) for record in records]
    return Drafts(arrays | _draw_warps(count, random), categories, kinds == "rough")


def simulate(batch: dict[str, Tensor]) -> Scans:
    with torch.autocast(batch["seen"].device.type, enabled=False):
        seen, whole, queries = (batch[name].mT.float().contiguous() for name in ("seen", "whole", "queries"))
        places = torch.arange(SURFACE_POINTS, device=seen.device)
        terms = torch.cat([seen, seen.square().sum(1, True), torch.ones_like(seen[:, :1])], dim=1)
        kept = ((batch["cuts"] @ terms).amax(dim=1) <= 0) & (places < batch["lengths"][:, None])
        ranks = kept.cumsum(dim=1)
        wanted = places[:SCAN_POINTS] % ranks[:, -1:].minimum(batch["limits"][:, None]).clamp(min=1) + 1
        chosen = torch.searchsorted(ranks, wanted).clamp(max=SURFACE_POINTS - 1)[:, None].expand(-1, 3, -1)
        scan = (seen + batch["noises"][:, None, None] * batch["noise"]).gather(2, chosen)
        together = _warped(torch.cat([scan, whole, queries], dim=2), whole[:, 2].amin(1, True), batch)
        return Scans(*together.split([SCAN_POINTS, whole.shape[2], queries.shape[2]], dim=2))


def draw_examples(corpora: Sequence[Corpus], count: int, random: Generator) -> list[Example]:
    if not count:
        return []
    drafts = draw_scans(corpora, count, random)
    scans = simulate({name: torch.from_numpy(values) for name, values in drafts.arrays.items()})
    return list(map(Example, scans.scan.mT.numpy(), scans.whole.mT.numpy(), drafts.categories))


def observe(record: np.void, damage: str, random: Generator) -> Floats:
    """The points of a record that are left after one kind of DAMAGE."""
    view = _damaged(record, damage, random)
    return view.points[(_terms(view.points) @ view.cuts.T).max(axis=1) <= 0].astype(np.float32)


def _terms(points: Floats) -> Floats:
    """x, y, z, their squared length and 1: enough to tell the side of a plane, or of a sphere."""
    points = points.astype(np.float32)
    return np.column_stack([points, np.einsum("ij,ij->i", points, points), np.ones(len(points), "f")])


class _View:
    """Shuffled points, and cuts. A point is lost if its _terms, times any cut, are above zero."""

    def __init__(self, points: Floats, random: Generator) -> None:
        self.points, self.cuts, self._made = points, np.zeros((_CUTS, 5), np.float32), 0
        self._sample, self._random = _terms(points[:_SAMPLE])[:, :4], random

    def keep_below(self, measure: Floats, level: float) -> None:
        if (kept := self._sample @ measure <= level).sum() >= _LEAST:
            self.cuts[self._made] = *measure, -level
            self._sample, self._made = self._sample[kept], self._made + 1

    def keep_lowest(self, measure: Floats, share: float) -> None:
        self.keep_below(measure, np.sort(self._sample @ measure)[int(share * len(self._sample))])

    def bore_hole(self, share: float) -> None:
        centre = self._sample[self._random.integers(len(self._sample)), :3]
        self.keep_lowest(np.array([*(2 * centre), -1], np.float32), 1 - share)

    def degrade(self) -> None:
        """What real sensors add: dropouts and lost feet."""
        random = self._random
        for _ in range(random.integers(1, 5) * (random.random() < 0.25)):
            self.bore_hole(random.uniform(0.01, 0.1))
        if random.random() < 0.12:  # removing the floor takes the feet with it
            self.keep_below(-_HEIGHT, -self._sample[:, 2].min() - random.uniform(0, 0.035))


def _damaged(record: np.void, damage: str, random: Generator) -> _View:
    view, lost = _View(_source(record, damage, random), random), random.uniform(0.08, 0.4)
    match damage:
        case "cut":
            view.keep_lowest(np.append(random.normal(size=3), 0), 1 - lost)
        case "hidden":  # behind a neighbour, or past the picture's edge
            view.keep_lowest(np.append(random.normal((0, 0, -0.8)), 0), 1 - 1.3 * lost)
        case "hole":
            view.bore_hole(lost)
        case "bottom":
            view.keep_below(_HEIGHT, random.normal(0, 0.04))
        case "top":
            view.keep_lowest(-_HEIGHT, 1 - lost / 2)
        case "octant":
            view.keep_below(_HEIGHT, random.normal(0, 0.02))
            view.keep_below(_SIDE, random.normal(0, 0.02))
    return view


def _source(record: np.void, damage: str, random: Generator) -> Floats:
    if damage == "rough":
        return record["rough"][random.integers(ROUGH_SCANS)]
    if damage in ("view", "hidden"):
        return record["views"][random.integers(VIEWS)]
    if damage == "views":
        views = random.permutation(VIEWS)[: random.integers(2, 4)]
        return np.stack(record["views"][views], axis=1).reshape(-1, 3)[:SURFACE_POINTS]
    return record["surface"]


def _draw_warps(count: int, random: Generator) -> dict[str, np.ndarray]:
    curved = random.random((count, 1)) < 0.25
    rates, shifts = random.uniform(4, 11, (count, _WAVES)), random.uniform(0, 2 * np.pi, (count, _WAVES))
    heights = random.uniform(-_SLOPES, _SLOPES, (count, _WAVES)) / rates
    shifts[:, 0] = 0  # so that left and right stay alike
    heights[:, 3:] *= curved
    tilts = random.normal(0, 0.02, (count, 2)) * (random.random((count, 1)) < 0.25)
    stretches = random.uniform(0.92, 1.08, (count, 3))
    stretches[:, 0] *= random.choice([-1, 1], count)
    linear = np.array([(rotation(X, x) @ rotation(Y, y))[:3, :3] for x, y in tilts]) * stretches[:, None]
    bows = random.uniform((-0.6, -0.4), (0.6, 0.4), (count, 2)) * curved
    warps = {"waves": np.stack([heights, rates, shifts], axis=2), "bows": bows, "linear": linear}
    return {name: values.astype(np.float32) for name, values in warps.items()}


def _warped(points: Tensor, floor: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Changes proportions and curves, keeping left and right alike; then stretches, mirrors and tilts."""

    def wave(number: int, values: Tensor) -> Tensor:
        height, rate, shift = batch["waves"][:, number, :, None].unbind(1)
        return height * torch.addcmul(shift, rate, values).sin()

    (x, y, z), bows = points.unbind(1), batch["bows"]
    x, y, z = x + wave(0, x), y + wave(1, y), z + wave(2, z)
    x = x * (1 + wave(3, z) + wave(4, y))
    y = y + wave(5, z) + bows[:, :1] * x * x * (1 + 4 * y)
    z = z + (z - floor) * (wave(6, y) + bows[:, 1:] * x * x)
    return batch["linear"] @ torch.stack([x, y, z], dim=1)
