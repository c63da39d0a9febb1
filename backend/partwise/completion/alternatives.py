"""The ways to fill in a scan. Each gives Fillings, whose positions are upright: see Scan."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..geometry.frame import Frame
from ..geometry.mesh import Mesh
from ..geometry.points import distances, resample, subsample, thin
from ..geometry.transforms import apply
from ..options import FURNITURE
from ..pack import Pack
from ..scans.headings import own_frame
from ..scans.orient import Frames, Hints
from ..scans.prepare import SAMPLE_POINTS, Scan
from . import twins
from .infer import Inference, Occupancy
from .reading import NO_POINTS, Filling, Reading
from .scaffold import fit_pieces

_COMPARED = 500  # points of each alternative
_ON_SCAFFOLD = 0.03  # of the diagonal
_EXPLAINED = 0.5  # the least share of a scan that lies on its scaffold


class Completer:
    def __init__(self, scan: Scan, hints: Hints, pack: Pack, random: np.random.Generator) -> None:
        self._scan, self._hints, self._pack, self._random = scan, hints, pack, random
        self._frames = Frames(scan.sample, pack.frame_finder, hints)
        self._encoded: dict[int, tuple[Reading, Inference]] = {}
        self._scaffolds: Iterator[Mesh] | None = None

    def by_factor_vae(self, count: int, auto: bool) -> Iterator[Filling]:
        """Random draws, of the frame as well as of the shape. With `auto`, the likeliest comes first."""
        frames = [self._frames.most_likely(), *self._frames.others(count - 1, self._random.spawn(1)[0])]
        for number, frame in enumerate(frames):
            if id(frame) not in self._encoded:
                self._encoded[id(frame)] = self._reading(frame), self._inference(self._scan.sample, frame)
            reading, inference = self._encoded[id(frame)]
            likeliest = auto and number == 0
            occupancy = inference.most_likely() if likeliest else inference.sample(self._random)
            mended = auto and self._frames.rough and self._with_scaffold(reading, occupancy)
            yield mended or reading.filling(occupancy, mirror=auto, cautious=likeliest)

    def by_spa_vae(self, copying: bool) -> Filling:
        """Completion-S if `copying`, and else Completion-R."""
        reading = self._reading(self._frames.most_likely())
        evidence = reading.evidence
        piece, placing = twins.infer_parts(
            self._pack.generator, apply(reading.to_canonical, self._scan.sample)
        )
        if not copying:
            mesh = twins.reconstruction(piece, placing)
            return Filling(NO_POINTS, NO_POINTS, evidence.surface_points(mesh, NO_POINTS, None), mesh).moved(
                reading.back
            )
        copies, sources = twins.similarity(piece, placing, evidence.observed)
        kept = thin(copies, evidence.spacing)
        kept = kept[evidence.is_new(copies[kept])]
        both = apply(reading.back, np.vstack([evidence.observed, copies[kept]]))
        mesh = reading.mesh(self._inference(self._resampled(both), reading.frame).most_likely())
        return Filling(copies[kept], sources[kept], NO_POINTS, mesh).moved(reading.back)

    def _with_scaffold(self, reading: Reading, occupancy: Occupancy) -> Filling | None:
        """The factor VAE reads the scan again, with a fitted piece's surface where the scan has none."""
        self._scaffolds = self._scaffolds or self._fit(reading, occupancy)
        scaffold, scanned = next(self._scaffolds, None), self._scan.sample
        if scaffold is None:
            return None
        lent, reach = scaffold.sample(SAMPLE_POINTS, self._random), _ON_SCAFFOLD * reading.frame.diagonal
        explained = distances(scanned, lent, reach) < reach
        if explained.mean() < _EXPLAINED:
            return None
        scanned = scanned[explained]
        both = np.vstack([scanned, lent[distances(lent, scanned, reach) >= reach]])
        frame = own_frame(both, reading.frame.heading)
        frame.box[reading.stated_sides] = reading.frame.box[reading.stated_sides]
        reading, occupancy = self._reading(frame), self._inference(self._resampled(both), frame).most_likely()
        return reading.filling(occupancy, mirror=False, cautious=False)

    def _fit(self, reading: Reading, occupancy: Occupancy) -> Iterator[Mesh]:
        model, points = self._pack.generator, apply(reading.to_canonical, self._scan.sample)
        believed = occupancy.at(points) > 0
        points = points[believed] if believed.mean() > 0.3 else points
        kinds = [
            kind
            for kind in model.config.categories
            if kind in ([self._hints.category] if self._hints.category else FURNITURE)
        ]
        fitted = fit_pieces(model, points, reading.box, ~reading.stated_sides, occupancy, kinds, self._random)
        return (mesh.moved(reading.back) for mesh in (fitted if kinds else ()))

    def _reading(self, frame: Frame) -> Reading:
        return Reading(self._scan.even, frame, self._hints, self._frames.rough, self._random)

    def _inference(self, points: Floats, frame: Frame) -> Inference:
        return Inference(self._pack.completer, points, frame, self._hints.category, self._frames.rough)

    def _resampled(self, points: Floats) -> Floats:
        return resample(points, SAMPLE_POINTS, self._random)


def best_first(fillings: list[Filling], random: np.random.Generator) -> list[Filling]:
    """If any of them may be the truth, the best is the one nearest to all the others."""
    if len(fillings) < 3:
        return fillings
    clouds = [resample(subsample(f.mesh.vertices, _COMPARED, random), _COMPARED, random) for f in fillings]
    one_way = np.array(
        [distances(np.vstack(clouds), cloud).reshape(len(clouds), -1).mean(axis=1) for cloud in clouds]
    )
    return [fillings[number] for number in (one_way + one_way.T).sum(axis=1).argsort(kind="stable")]
