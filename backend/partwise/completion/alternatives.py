"""The ways to fill in a scan. Each gives Fillings, whose positions are upright: see Scan."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..devices import on_every_core
from ..geometry.frame import MARGIN, Frame
from ..geometry.mesh import Mesh
from ..geometry.points import chamfers, distances, resample, subsample, thin
from ..geometry.transforms import apply
from ..pack import Pack
from ..scans.headings import own_frame
from ..scans.orient import Frames, Hints
from ..scans.prepare import SAMPLE_POINTS, Scan
from . import twins
from .infer import Draw, Inference, Occupancy, occupancies
from .reading import NO_POINTS, Filling, Reading
from .scaffold import fit_pieces

_BATCH = 10  # alternatives
_COMPARED = 500  # points of each alternative
_RANKED = 16  # scaffolds
_ON_SCAFFOLD = 0.03  # of the diagonal
_EXPLAINED = 0.5  # the least share of a scan that lies on its scaffold
_BURIED = 0.04  # the most of a clean scan that a further alternative may cover up
_WIDE_OPEN = 0.25  # with more of the box beyond the scan, the factor VAE alone gives ragged shapes


class _Alternative(NamedTuple):
    reading: Reading
    draw: Draw
    cautious: bool = False  # see Evidence.surface_points


class Completer:
    def __init__(self, scan: Scan, hints: Hints, pack: Pack, random: np.random.Generator) -> None:
        self._scan, self._hints, self._pack, self._random = scan, hints, pack, random
        self._frames = Frames(scan.sample, pack.frame_finder, hints)
        self._by_frame: dict[int, tuple[Reading, Inference]] = {}

    def by_factor_vae(self, count: int, auto: bool) -> Iterator[Filling]:
        """Random draws, of the frame as well as of the shape.

        With `auto`, the likeliest comes first, and a scan that says too little gets scaffolds.
        The first is the same however many follow.
        """
        frames = [self._frames.most_likely(), *self._frames.others(count - 1, self._random.spawn(1)[0])]
        reading, inference = self._encoded(frames[0])
        rough, reach = self._frames.rough, _ON_SCAFFOLD * reading.frame.diagonal
        needs_scaffold = auto and (rough or reading.unreached > _WIDE_OPEN)
        scaffolds = self._scaffolded(reading, inference) if needs_scaffold else iter(())
        done = 0
        while batch := frames[done : done + _BATCH]:
            if scaffolded := list(islice(scaffolds, len(batch))):
                fillings = [
                    filling
                    for number, filling in enumerate(self._filled(scaffolded, mirror=True), done)
                    if not number or rough or not _buries(filling.mesh, self._scan.sample, reach)
                ]
            else:
                drawn = [self._drawn(frame, auto and not number) for number, frame in enumerate(batch, done)]
                fillings = self._filled(drawn, mirror=auto)
            done += len(fillings)
            yield from fillings

    def by_spa_vae(self, copying: bool) -> Filling:
        """Completion-S if `copying`, and else Completion-R."""
        reading = self._reading(self._frames.most_likely())
        evidence = reading.evidence
        piece, placing = twins.infer_parts(
            self._pack.generator, apply(reading.to_canonical, self._scan.sample)
        )
        if not copying:
            mesh = twins.reconstruction(piece, placing)
            guessed = evidence.surface_points(mesh, NO_POINTS, None, self._random)
            return Filling(NO_POINTS, NO_POINTS, guessed, mesh).moved(reading.back)
        copies, sources = twins.similarity(piece, placing, evidence.observed)
        kept = thin(copies, evidence.spacing)
        kept = kept[evidence.is_new(copies[kept])]
        both = apply(reading.back, np.vstack([evidence.observed, copies[kept]]))
        mesh = reading.mesh(self._likeliest(self._inference(self._resampled(both), reading.frame)))
        return Filling(copies[kept], sources[kept], NO_POINTS, mesh).moved(reading.back)

    def _drawn(self, frame: Frame, likeliest: bool) -> _Alternative:
        reading, inference = self._encoded(frame)
        return _Alternative(reading, inference.draw(None if likeliest else self._random), cautious=likeliest)

    def _filled(self, drawn: list[_Alternative], mirror: bool) -> list[Filling]:
        """A GPU decodes them all at once. A CPU is quicker if each core decodes what it meshes."""
        decode = partial(occupancies, self._pack.completer)
        decoded = [] if self._pack.device.type == "cpu" else decode([each.draw for each in drawn])

        def fill(number: int, random: np.random.Generator) -> Filling:
            reading, draw, cautious = drawn[number]
            occupancy = decoded[number] if decoded else decode([draw])[0]
            return reading.filling(occupancy, mirror, cautious, random)

        return on_every_core([partial(fill, *task) for task in enumerate(self._random.spawn(len(drawn)))])

    def _likeliest(self, inference: Inference) -> Occupancy:
        return occupancies(self._pack.completer, [inference.draw()])[0]

    def _scaffolded(self, reading: Reading, inference: Inference) -> Iterator[_Alternative]:
        """The factor VAE reads the scan again, with a fitted piece's surface where the scan has none."""
        occupancy, scanned, rough = self._likeliest(inference), self._scan.sample, self._frames.rough
        seen, reach = own_frame(scanned, reading.frame.heading), _ON_SCAFFOLD * reading.frame.diagonal
        for scaffold in self._scaffolds(reading, occupancy):
            lent = scaffold.sample(SAMPLE_POINTS, self._random)
            explained = distances(scanned, lent, reach) < reach
            if explained.mean() < _EXPLAINED:
                continue
            lent = lent[distances(lent, scanned, reach) >= reach]
            if not rough:  # within its own box, a clean scan is better evidence
                lent = lent[np.abs(apply(seen.to_cube(), lent)).max(axis=1) > 1 / MARGIN]
            both = np.vstack([scanned[explained] if rough else scanned, lent])
            frame = own_frame(both, reading.frame.heading)
            frame.box[reading.stated_sides] = reading.frame.box[reading.stated_sides]
            yield _Alternative(self._reading(frame), self._inference(self._resampled(both), frame).draw())

    def _scaffolds(self, reading: Reading, occupancy: Occupancy) -> Iterator[Mesh]:
        """The best first."""
        model = self._pack.for_category(self._hints.category).generator
        wanted = [self._hints.category] if self._hints.category else self._pack.completer.config.categories
        kinds = [kind for kind in model.config.categories if kind in wanted]
        if len(kinds) < len(wanted):  # it may be a thing that this generator has never seen
            return
        points = apply(reading.to_canonical, self._scan.sample)

        def fitted(targets: Floats) -> Iterator[Mesh]:
            return fit_pieces(
                model, targets, reading.box, ~reading.stated_sides, occupancy, kinds, self._random
            )

        if self._frames.rough:
            believed = occupancy.at(points) > 0
            meshes = fitted(points[believed] if believed.mean() > 0.3 else points)
        else:  # the scan says too little, so its likeliest surface has a say as well
            guess = reading.mesh(occupancy)
            both = self._resampled(np.vstack([points, guess.sample(len(points), self._random)]))
            best = list(islice(fitted(both), _RANKED))
            clouds = [mesh.sample(_COMPARED, self._random) for mesh in (guess, *best)]
            likest = [best[n] for n in chamfers(clouds[:1], clouds, power=1)[0, 1:].argsort()[:2]]
            meshes = chain(likest, fitted(points))  # the others need only fit the scan, so that they differ
        yield from (mesh.moved(reading.back) for mesh in meshes)

    def _encoded(self, frame: Frame) -> tuple[Reading, Inference]:
        if id(frame) not in self._by_frame:
            self._by_frame[id(frame)] = self._reading(frame), self._inference(self._scan.sample, frame)
        return self._by_frame[id(frame)]

    def _reading(self, frame: Frame) -> Reading:
        return Reading(self._scan.even, frame, self._hints, self._frames.rough, self._random)

    def _inference(self, points: Floats, frame: Frame) -> Inference:
        return Inference(self._pack.completer, points, frame, self._hints.category, self._frames.rough)

    def _resampled(self, points: Floats) -> Floats:
        return resample(points, SAMPLE_POINTS, self._random)


def _buries(mesh: Mesh, scanned: Floats, reach: float) -> bool:
    return bool((distances(scanned, mesh.vertices, reach) > 0.6 * reach).mean() >= _BURIED)


def best_first(fillings: list[Filling], random: np.random.Generator) -> list[Filling]:
    """If any of them may be the truth, the best is the one nearest to all the others."""
    if len(fillings) < 3:
        return fillings
    # Marching cubes spreads its vertices evenly enough.
    clouds = [subsample(filling.mesh.vertices, _COMPARED, random) for filling in fillings]
    gaps = chamfers(clouds, clouds, power=1).sum(axis=1)
    return [fillings[number] for number in gaps.argsort(kind="stable")]
