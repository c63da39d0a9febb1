"""Where the whole object is solid: an Occupancy for each alternative. Positions are upright: see Scan."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.transforms import apply
from ..geometry.frame import MARGIN, Frame
from ..geometry.headings import own_frame
from ..geometry.points import chamfers, distances, resample
from ..models.devices import on_every_core
from ..models.pack import Pack
from ..parts.decomposition.blocks.evidence import surface_samples
from ..scans.frames import Frames
from ..scans.scan import SAMPLE_POINTS, Scan
from .adapting import Adapted, adapt
from .field import find_matter
from .occupancy import Draw, Inference, Occupancy, occupancies
from .scaffold import fit_pieces

_BATCH = 10  # alternatives
_COMPARED = 500  # points of each scaffold
_RANKED = 16  # scaffolds
_ON_SCAFFOLD = 0.03  # of the diagonal
_COARSE = 0.006  # the spacing of a room's scan, which has lost thin parts and gained its neighbours'
_ADAPTED = 6  # scaffolds are drawn onto a poor scan. To stand for it, one must explain and be backed so far:
_STANDS_FOR, _STANDS_FOR_ROUGH, _BACKED = 0.85, 0.75, 0.65
_EXPLAINED = 0.5  # the least share of a scan that lies on its scaffold
_BURIED = 0.04  # the most of a clean scan that a further alternative may cover up
_AROUND = 0.018 * np.vstack([np.eye(3), -np.eye(3)])  # a point is covered up if all these are solid
_WIDE_OPEN = 0.25  # with more of the box beyond the scan, the factor VAE alone gives ragged shapes


class Alternative(NamedTuple):
    occupancy: Occupancy
    mean: Occupancy | None = None  # for the first of a clean scan: the likeliest, a blur where much is open
    adapted: Adapted | None = None  # a generated piece that stands for a poor scan, in the occupancy's frame


def infer(
    scan: Scan, frames: Frames, category: str, auto: bool, pack: Pack, random: np.random.Generator
) -> Iterator[list[Alternative]]:
    """Random draws, in batches: one for each of the frames.

    With `auto`, the likeliest comes first, and a scan that says too little gets scaffolds.
    The first is the same however many follow.
    """
    encoded: dict[tuple[float, bytes], Inference] = {}

    def drawn(frame: Frame, likeliest: bool) -> Draw:
        if (key := (frame.heading, frame.box.tobytes())) not in encoded:
            encoded[key] = Inference(pack.completer, scan.sample, frame, category, frames.rough)
        return encoded[key].draw(None if likeliest else random)

    scaffolded: Iterator[Draw | Alternative] = iter(())
    is_open = frames.each[0].share_beyond(scan.even) > _WIDE_OPEN
    is_poor = frames.rough or (bool(scan.setting) and scan.spacing > _COARSE)
    guess = None
    if auto and is_open and scan.kind in pack.completer.config.categories:
        category = scan.kind  # which decides what stands on a set of legs
    if auto and (is_open or is_poor):
        (guess,) = _decoded([drawn(frames.each[0], likeliest=True)], pack)
        pieces = _scaffolds(scan, frames, guess, is_poor, category, pack, random)
        best = list(islice(pieces, _ADAPTED * is_poor))
        lending = chain(best, pieces) if is_open or frames.rough else ()
        scaffolded = chain(
            _adapted(best, scan, frames, guess),
            _on_scaffolds(lending, scan, frames, guess, category, pack, random),
        )
    done = 0
    while batch := frames.each[done : done + _BATCH]:
        draws = list(islice(scaffolded, len(batch)))
        is_scaffolded = bool(draws)
        draws = draws or [drawn(frame, auto and not number) for number, frame in enumerate(batch, done)]
        decoded = iter(_decoded([each for each in draws if isinstance(each, Draw)], pack))
        found = [Alternative(next(decoded)) if isinstance(each, Draw) else each for each in draws]
        if is_scaffolded and not frames.rough:
            found = [each for n, each in enumerate(found, done) if not (n and _buries(each, scan))]
        if auto and not done and not frames.rough and not found[0].adapted:
            found[0] = found[0]._replace(mean=guess or found[0].occupancy)
        done += len(found)
        yield found


def _decoded(draws: list[Draw], pack: Pack) -> list[Occupancy]:
    """A GPU decodes them all at once. A CPU is quicker if each core decodes its own."""
    groups = [draws] if draws and pack.device.type != "cpu" else [[draw] for draw in draws]
    return list(chain(*on_every_core([partial(occupancies, pack.completer, group) for group in groups])))


def _buries(alternative: Alternative, scan: Scan) -> bool:
    occupancy = alternative.occupancy
    points = apply(occupancy.frame.to_canonical(), scan.sample[:2000])
    solid = [occupancy.at(points + step) > 0 for step in _AROUND]
    return not alternative.adapted and bool(np.all(solid, axis=0).mean() >= _BURIED)


def _adapted(pieces: list[Assembly], scan: Scan, frames: Frames, guess: Occupancy) -> list[Alternative]:
    """Those that can stand for the scan, the best first."""
    points = apply(guess.frame.to_canonical(), scan.sample)
    least = _STANDS_FOR_ROUGH if frames.rough else _STANDS_FOR
    trials = sorted((adapt(piece, points, guess) for piece in pieces), key=lambda t: -t.merit)
    return [Alternative(guess, adapted=t) for t in trials if t.explained > least and t.backed > _BACKED]


def _on_scaffolds(
    pieces: Iterable[Assembly], scan: Scan, frames: Frames, guess: Occupancy, category: str, pack: Pack,
    random: np.random.Generator,
) -> Iterator[Draw]:  # fmt: skip
    """The factor VAE reads the scan again, with a fitted piece's surface where the scan has none."""
    scanned, heading, reach = scan.sample, guess.frame.heading, _ON_SCAFFOLD * guess.frame.diagonal
    to_seen, to_canonical = own_frame(scanned, heading).to_cube(), guess.frame.to_canonical()
    for piece in pieces:
        lent = apply(np.linalg.inv(to_canonical), piece.mesh(resolution=1).sample(SAMPLE_POINTS, random))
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
    scan: Scan,
    frames: Frames,
    guess: Occupancy,
    is_poor: bool,
    category: str,
    pack: Pack,
    random: np.random.Generator,
) -> Iterator[Assembly]:
    """Canonical, and the best first."""
    model = pack.for_category(category).generator
    model = model if model.config.furniture else pack.generator  # only a flow can be steered
    wanted = [category] if category else pack.completer.config.categories
    kinds = [kind for kind in model.config.categories if kind in wanted]
    if len(kinds) < len(wanted):  # it may be a thing that this generator has never seen
        return iter(())
    points = apply(guess.frame.to_canonical(), scan.sample)

    def fitted(targets: Floats) -> Iterator[Assembly]:
        box, free_sides = guess.frame.canonical_box, ~frames.stated_sides
        return fit_pieces(model, targets, box, free_sides, guess, kinds, random)

    if is_poor:
        believed = guess.at(points) > 0
        return fitted(points[believed] if believed.mean() > 0.3 else points)
    # The scan says too little, so its likeliest surface has a say as well.
    likeliest = surface_samples(find_matter(guess, scan, frames), len(points), random)[0].points
    best = list(islice(fitted(resample(np.vstack([points, likeliest]), SAMPLE_POINTS, random)), _RANKED))
    clouds = [likeliest[:_COMPARED], *(piece.mesh(resolution=1).sample(_COMPARED, random) for piece in best)]
    likest = [best[n] for n in chamfers(clouds[:1], clouds, power=1)[0, 1:].argsort()[:2]]
    return chain(likest, fitted(points))  # the others need only fit the scan, so that they differ
