"""Where the whole object is solid: an Occupancy for each alternative. Positions are upright: see Scan."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.mesh import Mesh
from ..core.transforms import apply
from ..geometry.frame import MARGIN, Frame
from ..geometry.headings import own_frame
from ..geometry.points import chamfers, distances, resample
from ..models.devices import on_every_core
from ..models.pack import Pack
from ..parts.decomposition.blocks.evidence import surface_samples
from ..scans.frames import Frames
from ..scans.scan import SAMPLE_POINTS, Scan
from .field import find_matter
from .occupancy import Draw, Inference, Occupancy, occupancies
from .scaffold import fit_pieces

_BATCH = 10  # alternatives
_COMPARED = 500  # points of each scaffold
_RANKED = 16  # scaffolds
_ON_SCAFFOLD = 0.03  # of the diagonal
_EXPLAINED = 0.5  # the least share of a scan that lies on its scaffold
_BURIED = 0.04  # the most of a clean scan that a further alternative may cover up
_AROUND = 0.018 * np.vstack([np.eye(3), -np.eye(3)])  # a point is covered up if all these are solid
_WIDE_OPEN = 0.25  # with more of the box beyond the scan, the factor VAE alone gives ragged shapes


class Alternative(NamedTuple):
    occupancy: Occupancy
    mean: Occupancy | None = None  # for the first of a clean scan: the likeliest, a blur where much is open


def infer(
    scan: Scan, frames: Frames, category: str, auto: bool, pack: Pack, random: np.random.Generator
) -> Iterator[list[Alternative]]:
    """Random draws, in batches: one for each of the frames.

    With `auto`, the likeliest comes first, and a scan that says too little gets scaffolds.
    The first is the same however many follow.
    """
    encoded: dict[int, Inference] = {}

    def drawn(frame: Frame, likeliest: bool) -> Draw:
        if id(frame) not in encoded:
            encoded[id(frame)] = Inference(pack.completer, scan.sample, frame, category, frames.rough)
        return encoded[id(frame)].draw(None if likeliest else random)

    scaffolded: Iterator[Draw] = iter(())
    guess = None
    if auto and (frames.rough or frames.each[0].share_beyond(scan.even) > _WIDE_OPEN):
        (guess,) = _decoded([drawn(frames.each[0], likeliest=True)], pack)
        scaffolded = _on_scaffolds(scan, frames, guess, category, pack, random)
    done = 0
    while batch := frames.each[done : done + _BATCH]:
        if draws := list(islice(scaffolded, len(batch))):
            found = enumerate(_decoded(draws, pack), done)
            kept = [each for number, each in found if not number or frames.rough or not _buries(each, scan)]
        else:
            draws = [drawn(frame, auto and not number) for number, frame in enumerate(batch, done)]
            kept = _decoded(draws, pack)
        alternatives = [Alternative(each) for each in kept]
        if auto and not done and not frames.rough:
            alternatives[0] = Alternative(kept[0], guess or kept[0])
        done += len(kept)
        yield alternatives


def _decoded(draws: list[Draw], pack: Pack) -> list[Occupancy]:
    """A GPU decodes them all at once. A CPU is quicker if each core decodes its own."""
    groups = [[draw] for draw in draws] if pack.device.type == "cpu" else [draws]
    return list(chain(*on_every_core([partial(occupancies, pack.completer, group) for group in groups])))


def _buries(occupancy: Occupancy, scan: Scan) -> bool:
    points = apply(occupancy.frame.to_canonical(), scan.sample[:2000])
    solid = [occupancy.at(points + step) > 0 for step in _AROUND]
    return bool(np.all(solid, axis=0).mean() >= _BURIED)


def _on_scaffolds(
    scan: Scan, frames: Frames, guess: Occupancy, category: str, pack: Pack, random: np.random.Generator
) -> Iterator[Draw]:
    """The factor VAE reads the scan again, with a fitted piece's surface where the scan has none."""
    scanned, heading, reach = scan.sample, guess.frame.heading, _ON_SCAFFOLD * guess.frame.diagonal
    to_seen = own_frame(scanned, heading).to_cube()
    for scaffold in _scaffolds(scan, frames, guess, category, pack, random):
        lent = scaffold.sample(SAMPLE_POINTS, random)
        explained = distances(scanned, lent, reach) < reach
        if explained.mean() < _EXPLAINED:
            continue
        lent = lent[scan.is_clear_of(lent, reach)]
        if not frames.rough:  # within its own box, a clean scan is better evidence
            lent = lent[np.abs(apply(to_seen, lent)).max(axis=1) > 1 / MARGIN]
        both = np.vstack([scanned[explained] if frames.rough else scanned, lent])
        frame = own_frame(both, heading)
        frame.box[frames.stated_sides] = guess.frame.box[frames.stated_sides]
        inference = Inference(
            pack.completer, resample(both, SAMPLE_POINTS, random), frame, category, frames.rough
        )
        yield inference.draw()


def _scaffolds(
    scan: Scan, frames: Frames, guess: Occupancy, category: str, pack: Pack, random: np.random.Generator
) -> Iterator[Mesh]:
    """The best first."""
    model = pack.for_category(category).generator
    wanted = [category] if category else pack.completer.config.categories
    kinds = [kind for kind in model.config.categories if kind in wanted]
    if len(kinds) < len(wanted):  # it may be a thing that this generator has never seen
        return
    to_canonical = guess.frame.to_canonical()
    points = apply(to_canonical, scan.sample)

    def fitted(targets: Floats) -> Iterator[Mesh]:
        box, free_sides = guess.frame.canonical_box, ~frames.stated_sides
        return fit_pieces(model, targets, box, free_sides, guess, kinds, random)

    if frames.rough:
        believed = guess.at(points) > 0
        meshes = fitted(points[believed] if believed.mean() > 0.3 else points)
    else:  # the scan says too little, so its likeliest surface has a say as well
        likeliest = surface_samples(find_matter(guess, scan, frames), len(points), random)[0].points
        both = resample(np.vstack([points, likeliest]), SAMPLE_POINTS, random)
        best = list(islice(fitted(both), _RANKED))
        clouds = [likeliest[:_COMPARED], *(mesh.sample(_COMPARED, random) for mesh in best)]
        likest = [best[n] for n in chamfers(clouds[:1], clouds, power=1)[0, 1:].argsort()[:2]]
        meshes = chain(likest, fitted(points))  # the others need only fit the scan, so that they differ
    yield from (mesh.moved(np.linalg.inv(to_canonical)) for mesh in meshes)
