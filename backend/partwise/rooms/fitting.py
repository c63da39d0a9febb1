"""Finds the generated piece that best explains a sighting.

It looks through a catalogue of the generator's pieces, and then steers the flow from the best of them.
"""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.lengths import seat_level, seat_of
from ..core.resizing import resized
from ..core.superquadric import SIZE
from ..core.transforms import translation
from ..geometry.points import distances
from ..models.devices import half_precision
from ..models.pack import Pack
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.primitives import Primitives
from ..models.tensors import to_tensor
from ..models.volumes import interpolate
from ..parts import joinery
from ..parts.generation import Batch
from ..parts.steering import pulled
from .sightings import Sighting

_CATALOGUE, _BROWSED, _STEERED, _FINALISTS = 256, 80, 8, 3
_BROWSING_POINTS, _POINTS = 96, 256
_GOOD_ENOUGH = 0.88  # of a sighting explained: no further finalist is tried
_START = 0.63  # of the flow: the later, the more of the catalogue's piece is kept
_REACH = 0.06  # a point further from every part pulls no harder
_CELL, _MARGIN = 0.04, 0.16  # of the map of where parts are unlikely
_UNSEEN, _UNCOVERED, _BLOCKED = (
    0.3,
    0.7,
    0.5,
)  # what a part pays for lying far from the scan, over it, or in a neighbour
_STRETCH = 0.35
_PROBES = 0.85 * (2 * torch.quasirandom.SobolEngine(3).draw(11)[1:] - 1)
_ON = 0.04
# A seat is looked for over this share of its sides, so far above and below it, and shows by so many points.
_MIDDLE, _SEAT_REACH, _LEAST_POINTS = 0.6, 0.22, 20

_catalogues: WeakKeyDictionary[SpaVae, dict[str, tuple[Tensor, "_Boxes"]]] = WeakKeyDictionary()


class _Boxes(NamedTuple):
    """A batch of pieces, whose parts count as their boxes."""

    linear: Tensor  # (batch, parts, 3, 3)
    offsets: Tensor  # (batch, parts, 3)
    sizes: Tensor  # (batch, parts, 3)
    shares: Tensor  # (batch, parts); 0 for those that are absent
    low: Tensor  # (batch, 1, 3)
    high: Tensor

    @classmethod
    def of(cls, model: SpaVae, codes: Tensor) -> "_Boxes":
        parts = Primitives.of(model.decoder(codes).slots)
        return cls(parts.linear, parts.offsets, parts.shapes[..., SIZE], parts.size_shares(), *parts.box())

    def rows(self, rows: Tensor | slice) -> "_Boxes":
        parts = int((self.shares[rows] > 0).sum(dim=1).max())  # the absent ones come last
        return _Boxes(*(values[rows, :parts] for values in self))


class _Goal:
    def __init__(self, seen: Sighting, model: SpaVae) -> None:
        self._box = to_tensor(seen.box, model)
        self._points = to_tensor(seen.points[:_POINTS], model)
        self._costs = to_tensor(_costs(seen)[None, ..., None], model)
        self._map_size = to_tensor(np.multiply(self._costs.shape[1:4], _CELL), model)

    def distortion(self, pieces: _Boxes) -> Tensor:
        return ((pieces.high - pieces.low) / self._box.diff(dim=0)).log().abs().mean(dim=(1, 2))

    def misses(self, pieces: _Boxes, points: int = _POINTS) -> Tensor:
        """(batch,), with each piece stretched to fill the sighting's box."""
        stretch = (pieces.high - pieces.low) / self._box.diff(dim=0)
        scan = (self._points[:points] - self._box[0]) * stretch + pieces.low
        axes = pieces.linear.permute(0, 3, 1, 2)  # (batch, side, parts, xyz)
        local = (axes.flatten(1, 2) @ scan.mT).unflatten(1, (3, -1))
        local = local - (axes * pieces.offsets[:, None]).sum(dim=-1, keepdim=True)
        sizes = pieces.sizes.masked_fill(pieces.shares[..., None] == 0, -9).mT[..., None]
        outside = (local.abs() - sizes).amax(dim=1).amin(dim=1)
        probes = (_PROBES.to(scan) * pieces.sizes[:, :, None]) @ pieces.linear.mT + pieces.offsets[:, :, None]
        probes = (probes.flatten(1, 2) - pieces.low) / stretch + _MARGIN
        costs = interpolate(self._costs, (2 * probes / self._map_size - 1).reshape(1, -1, 3))
        unlikely = (costs.view(*pieces.shares.shape, -1).mean(dim=2) * pieces.shares).sum(dim=1)
        return (outside.abs() / _REACH).tanh().mean(dim=1) + unlikely + _STRETCH * self.distortion(pieces)


def _costs(seen: Sighting) -> Floats:
    """A grid over its box. A scanner misses what is underneath, and seldom what is on top."""
    low, high = seen.box + _MARGIN * np.array([[-1], [1]])
    shape = np.ceil((high - low) / _CELL).astype(int)

    def marked(points: Floats) -> np.ndarray:
        cells, grid = np.floor((points - low) / _CELL).astype(int), np.zeros(shape, bool)
        grid[tuple(cells[((cells >= 0) & (cells < shape)).all(axis=1)].T)] = True
        return grid

    def away(grid: np.ndarray) -> Floats:
        return np.tanh(ndimage.distance_transform_cdt(~grid, "taxicab") * _CELL / 0.16)

    scanned = marked(seen.points)
    covered = np.maximum.accumulate(scanned[..., ::-1], axis=2)[..., ::-1]
    blocked = ndimage.uniform_filter(marked(seen.obstacles).astype(float), 2) * 2
    return (_UNSEEN + _BLOCKED * blocked.clip(max=1)) * away(scanned) + _UNCOVERED * away(covered)


def _catalogue(model: SpaVae, kind: str) -> tuple[Tensor, _Boxes]:
    known = _catalogues.setdefault(model, {})
    if kind not in known:
        noise = to_tensor(np.random.default_rng(0).normal(size=(_CATALOGUE, model.config.latent)), model)
        with half_precision(noise.device):
            codes = model.sample_codes(noise, [kind] * _CATALOGUE)
        known[kind] = codes, _Boxes.of(model, codes)
    return known[kind]


def _browse(goal: _Goal, model: SpaVae, kind: str) -> Tensor:
    codes, pieces = _catalogue(model, kind)
    rows = goal.distortion(pieces).argsort()[:_BROWSED]
    return codes[rows[goal.misses(pieces.rows(rows), _BROWSING_POINTS).argsort()[:_STEERED]]]


def _misses(goals: list[_Goal], model: SpaVae, codes: Tensor) -> Tensor:
    """Each goal has an equal run of the latents."""
    pieces, each = _Boxes.of(model, codes), len(codes) // len(goals)
    return torch.cat(
        [goal.misses(pieces.rows(slice(n * each, (n + 1) * each))) for n, goal in enumerate(goals)]
    )


def fit(sightings: Sequence[Sighting], pack: Pack) -> list[Assembly]:
    """Each in its sighting's frame. The pack's generator must make all their kinds."""
    model = pack.generator
    goals = [_Goal(seen, model) for seen in sightings]
    best = torch.stack([_browse(goal, model, seen.kind) for goal, seen in zip(goals, sightings, strict=True)])
    noise = to_tensor(np.random.default_rng(0).normal(size=best.shape[1:]), model)
    misses, kinds = partial(_misses, goals, model), [seen.kind for seen in sightings for _ in range(_STEERED)]
    start = torch.lerp(noise, best, _START).flatten(0, 1)
    steered = model.sample_codes(start, kinds, _START, partial(pulled, misses=misses))
    codes = torch.cat([steered.view_as(best), best], dim=1)
    orders = misses(codes.flatten(0, 1)).view(len(goals), -1).argsort(dim=1)
    return [
        _best_of(Batch(own[order], seen.kind, pack), seen)
        for own, order, seen in zip(codes, orders, sightings, strict=True)
    ]


def _best_of(ranked: Batch, seen: Sighting) -> Assembly:
    tried = []
    for piece in islice(filter(joinery.is_sound, ranked.pieces()), _FINALISTS):
        piece = _filling(piece, seen.box)
        tried.append((_explained(seen, piece), piece))
        if level := _scanned_seat_level(seen, piece):
            piece = _filling(piece, seen.box, level)
            tried.append((_explained(seen, piece), piece))
        if max(explained for explained, _ in tried) > _GOOD_ENOUGH:
            break
    return max(tried, key=lambda pair: pair[0])[1] if tried else _filling(next(ranked.pieces()), seen.box)


def _explained(seen: Sighting, piece: Assembly) -> float:
    mesh = piece.mesh(resolution=1)
    surface = mesh.sample(int(min(1200 * mesh.area(), 12_000)), np.random.default_rng(0))
    return float((distances(seen.points[:500], surface, 2 * _ON) < 1.1 * _ON).mean())


def _scanned_seat_level(seen: Sighting, piece: Assembly) -> float:
    """Where the scan shows the piece's seat or mattress; or 0 if it is there already, or does not show."""
    if (seat := seat_of(piece)) is None:
        return 0
    (low, high), level = piece.only([seat]).bounds()[..., :2], seat_level(piece)
    over = (np.abs(seen.points[:, :2] - (low + high) / 2) < _MIDDLE * (high - low) / 2).all(axis=1)
    heights = seen.points[over & (np.abs(seen.points[:, 2] - level) < _SEAT_REACH), 2]
    found = float(np.median(heights)) if len(heights) > _LEAST_POINTS else level
    return found * (abs(found - level) > _ON / 2 and _SEAT_REACH < found < seen.box[1, 2])


def _filling(piece: Assembly, box: Floats, seat: float = 0) -> Assembly:
    piece = resized(piece, box[1] - box[0], seat)
    return piece.moved(translation(box[0] - piece.bounds()[0]))
