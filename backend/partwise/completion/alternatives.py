"""The ways to fill in a scan. Each gives Fillings, whose positions are upright: see Scan."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..geometry.frame import OUTWARD, Frame
from ..geometry.mesh import Mesh
from ..geometry.points import distances, resample, subsample, thin
from ..geometry.transforms import apply
from ..pack import Pack
from ..scans.orient import Frames, Hints
from ..scans.prepare import Scan
from . import surface, twins
from .evidence import Evidence
from .infer import Inference, Occupancy

_COMPARED = 500  # points of each alternative


class Filling(NamedTuple):
    copies: Floats  # (c, 3): scanned points, mirrored or carried to a twin part
    sources: Floats  # (c, 3): where they were scanned
    guessed: Floats  # (g, 3): points of the model's surface
    mesh: Mesh
    rough: bool = False  # the scan has points that are not the piece's, and the mesh ignores them

    def moved(self, matrix: Floats) -> "Filling":
        copies, sources, guessed = (apply(matrix, points) for points in self[:3])
        return Filling(copies, sources, guessed, self.mesh.moved(matrix), self.rough)


class _Reading:
    """A scan in one frame. It works in canonical coordinates, and answers in upright ones."""

    def __init__(
        self, scan: Scan, frame: Frame, hints: Hints, rough: bool, random: np.random.Generator
    ) -> None:
        self._rough = rough
        self.to_canonical = frame.to_canonical()
        self.back = np.linalg.inv(self.to_canonical)
        self.evidence = Evidence(apply(self.to_canonical, scan.even), random)
        stated = np.full((2, 3), hints.box is not None)
        stated[0, 2] |= hints.floor is not None
        self._limits = np.where(stated, OUTWARD * np.ptp(frame.box, axis=0) / 2 / frame.diagonal, OUTWARD)

    def mesh(self, occupancy: Occupancy) -> Mesh:
        return surface.extract(occupancy, self.evidence.observed[: 0 if self._rough else None], self._limits)

    def filling(self, occupancy: Occupancy, mirror: bool, cautious: bool) -> Filling:
        mesh = self.mesh(occupancy)
        copies = self.evidence.mirrored(occupancy) if mirror else np.empty((0, 3))
        guessed = self.evidence.surface_points(mesh, copies, occupancy if cautious else None)
        return Filling(copies, copies * (-1, 1, 1), guessed, mesh, self._rough).moved(self.back)


def by_factor_vae(
    scan: Scan, hints: Hints, count: int, auto: bool, pack: Pack, random: np.random.Generator
) -> Iterator[Filling]:
    """Random draws, of the frame as well as of the shape. With `auto`, the likeliest comes first."""
    frames = Frames(scan.sample, pack.frame_finder, hints)
    encoded: dict[int, tuple[_Reading, Inference]] = {}
    for number, frame in enumerate([frames.most_likely(), *frames.others(count - 1, random.spawn(1)[0])]):
        if id(frame) not in encoded:
            inference = Inference(pack.completer, scan.sample, frame, hints.category, frames.rough)
            encoded[id(frame)] = _Reading(scan, frame, hints, frames.rough, random), inference
        reading, inference = encoded[id(frame)]
        likeliest = auto and number == 0
        yield reading.filling(
            inference.most_likely() if likeliest else inference.sample(random), auto, likeliest
        )


def by_spa_vae(scan: Scan, hints: Hints, copying: bool, pack: Pack, random: np.random.Generator) -> Filling:
    """Completion-S if `copying`, and else Completion-R."""
    frames = Frames(scan.sample, pack.frame_finder, hints)
    frame = frames.most_likely()
    reading = _Reading(scan, frame, hints, frames.rough, random)
    evidence, none = reading.evidence, np.empty((0, 3))
    piece, placing = twins.infer_parts(pack.generator, apply(reading.to_canonical, scan.sample))
    if not copying:
        mesh = twins.reconstruction(piece, placing)
        return Filling(none, none, evidence.surface_points(mesh, none, None), mesh).moved(reading.back)
    copies, sources = twins.similarity(piece, placing, evidence.observed)
    kept = thin(copies, evidence.spacing)
    kept = kept[evidence.is_new(copies[kept])]
    both = resample(np.vstack([evidence.observed, copies[kept]]), len(scan.sample), random)
    occupancy = Inference(
        pack.completer, apply(reading.back, both), frame, hints.category, frames.rough
    ).most_likely()
    return Filling(copies[kept], sources[kept], none, reading.mesh(occupancy)).moved(reading.back)


def best_first(fillings: list[Filling], random: np.random.Generator) -> list[Filling]:
    """If any of them may be the truth, the best is the one nearest to all the others."""
    if len(fillings) < 3:
        return fillings
    clouds = [resample(subsample(f.mesh.vertices, _COMPARED, random), _COMPARED, random) for f in fillings]
    one_way = np.array(
        [distances(np.vstack(clouds), cloud).reshape(len(clouds), -1).mean(axis=1) for cloud in clouds]
    )
    return [fillings[number] for number in (one_way + one_way.T).sum(axis=1).argsort(kind="stable")]
