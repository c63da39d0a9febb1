"""What to add to a scan. It works in canonical coordinates (Frame) and answers in upright ones (Scan)."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.assembly import Assembly
from ..core.mesh import Mesh
from ..core.transforms import apply, scaling, translation
from ..geometry.envelope import Envelope
from ..geometry.frame import Frame
from ..geometry.points import chamfers, resample, thin
from ..models.devices import on_every_core
from ..models.pack import Pack
from ..scans.frames import Frames
from ..scans.scan import SAMPLE_POINTS, Scan
from . import twins
from .build import build, build_adapted
from .field import stated_box
from .infer import Alternative
from .occupancy import Inference, Occupancy, occupancies

_NO_POINTS = np.empty((0, 3))
_SPACINGS = 0.004, 0.009  # added points are as dense as the scan's, within these limits
_COPY_GAP, SURFACE_GAP = 0.008, 0.012  # nearer than this to what is known, a point adds nothing
_POSSIBLE = 0.7  # a logit
# Added points are as dense as the scan where the model is sure, by the logit just beneath them.
_UNSURE, _SURE = 1, 4
# Elsewhere they are sparser. The less of the object is missing, the likelier new surface is a mistake:
_MISSING, _SPARSEST = (0.05, 0.3), (0.03, 0.2)
# A scan that shows less than half lacks the far sides of thin boards, so nearer points add something:
_UNSEEN, _GAPS = (0.3, 0.45), (SURFACE_GAP, 0.007)
_BENEATH = 0.006
_FAR = 0.65  # past any frame, where junk would only make the envelope large
_COMPARED = 500  # points of each alternative


class Infill(NamedTuple):
    copies: Floats  # (c, 3): scanned points, mirrored or carried to a twin part
    sources: Floats  # (c, 3): where they were scanned
    guessed: Floats  # (g, 3): points of the model's surface
    mesh: Mesh
    parts: Assembly
    base: Floats  # (4, 4), rigid: see Built

    def out_of(self, frame: Frame) -> "Infill":
        matrix = np.linalg.inv(frame.to_canonical())
        copies, sources, guessed = (apply(matrix, points) for points in self[:3])
        shrink = scaling(1 / frame.diagonal)
        parts = self.parts.scaled(frame.diagonal).moved(matrix @ shrink)
        return Infill(copies, sources, guessed, self.mesh.moved(matrix), parts, matrix @ self.base @ shrink)


def fill(
    scan: Scan,
    frames: Frames,
    alternatives: list[Alternative],
    mirror: bool,
    first: bool,
    random: np.random.Generator,
) -> list[Infill]:
    """With `first`, the first of these is the one that the user sees first."""

    def fill_one(alternative: Alternative, random: np.random.Generator) -> Infill:
        (occupancy, mean, adapted), frame = alternative, alternative.occupancy.frame
        if adapted:
            built = build_adapted(adapted, stated_box(occupancy, frames), scan.kind)
        else:
            built = build(occupancy, scan, frames, first and alternative is alternatives[0], random)
        copies = _mirrored(scan, occupancy, built.mirror) if mirror and not frames.rough else _NO_POINTS
        guessed = _surface_points(built.mesh, scan, frame, copies, mean, random)
        return Infill(copies, apply(built.mirror, copies), guessed, *built[:3]).out_of(frame)

    tasks = zip(alternatives, random.spawn(len(alternatives)), strict=True)
    return on_every_core([partial(fill_one, *task) for task in tasks])


def fill_by_parts(
    scan: Scan, frames: Frames, category: str, copying: bool, pack: Pack, random: np.random.Generator
) -> Infill:
    """SPA-VAE's Completion-S if `copying`, and else its Completion-R."""
    frame = frames.each[0]
    to_canonical = frame.to_canonical()
    piece, placing = twins.infer_parts(
        pack.for_category(category).part_reader, apply(to_canonical, scan.sample)
    )
    if not copying:
        mesh, base = twins.reconstruction(piece, placing), translation(placing[:3, 3])
        parts = replace(piece, category=scan.kind).scaled(placing[0, 0]).moved(base)
        guessed = _surface_points(mesh, scan, frame, _NO_POINTS, None, random)
        return Infill(_NO_POINTS, _NO_POINTS, guessed, mesh, parts, base).out_of(frame)
    copies, sources = twins.similarity(piece, placing, apply(to_canonical, scan.even))
    kept = thin(copies, _spacing(scan, frame))
    kept = kept[_is_new(copies[kept], scan, frame)]
    both = np.vstack([scan.even, apply(np.linalg.inv(to_canonical), copies[kept])])
    inference = Inference(
        pack.completer, resample(both, SAMPLE_POINTS, random), frame, category, frames.rough
    )
    built = build(occupancies(pack.completer, [inference.draw()])[0], scan, frames, True, random)
    return Infill(copies[kept], sources[kept], _NO_POINTS, *built[:3]).out_of(frame)


def best_first(infills: list[Infill], random: np.random.Generator) -> list[Infill]:
    """If any of them may be the truth, the best is the one nearest to all the others."""
    if len(infills) < 3:
        return infills
    clouds = [infill.mesh.sample(_COMPARED, random) for infill in infills]
    gaps = chamfers(clouds, clouds, power=1).sum(axis=1)
    return [infills[number] for number in gaps.argsort(kind="stable")]


def _spacing(scan: Scan, frame: Frame) -> float:
    return float(np.clip(scan.spacing / frame.diagonal, *_SPACINGS))


def _is_new(points: Floats, scan: Scan, frame: Frame, gap: float = _COPY_GAP) -> Mask:
    return scan.is_clear_of(apply(np.linalg.inv(frame.to_canonical()), points), gap * frame.diagonal)


def _mirrored(scan: Scan, occupancy: Occupancy, mirror: Floats) -> Floats:
    """The scan's mirror image where the model expects a surface, so asymmetry survives."""
    image = apply(mirror @ occupancy.frame.to_canonical(), scan.even)
    image = image[occupancy.at(image) > _POSSIBLE]
    return image[_is_new(image, scan, occupancy.frame)]


def _surface_points(
    mesh: Mesh, scan: Scan, frame: Frame, copies: Floats, mean: Occupancy | None, random: np.random.Generator
) -> Floats:
    """Where a `mean` occupancy cannot tell solid from air, the surface adds fewer points."""
    count = int(mesh.area() / _spacing(scan, frame) ** 2)
    to_canonical = frame.to_canonical()
    unseen = _is_new(mesh.sample(_COMPARED, random), scan, frame, SURFACE_GAP).mean()
    both = np.vstack([apply(to_canonical, scan.even), copies]).clip(-_FAR, _FAR)
    known = Envelope(both, np.interp(unseen, _UNSEEN, _GAPS) if mean else SURFACE_GAP)
    if not mean:
        points = mesh.sample(count, random)
        return points[~known.holds(points)]
    loose = Mesh(mesh.vertices[mesh.faces.ravel()], np.arange(mesh.faces.size).reshape(-1, 3))  # flat normals
    beneath = loose.vertices - _BENEATH * loose.normals()
    points, beneath = np.hsplit(loose.sample(count, random, np.hstack([loose.vertices, beneath])), 2)
    new = ~known.holds(points)
    beneath = apply(mean.frame.to_canonical() @ np.linalg.inv(to_canonical), beneath[new])
    density = np.interp(mean.at(beneath), (_UNSURE, _SURE), (np.interp(new.mean(), _MISSING, _SPARSEST), 1))
    new[new] = np.diff(density.cumsum().astype(int), prepend=0) > 0
    return points[new]
