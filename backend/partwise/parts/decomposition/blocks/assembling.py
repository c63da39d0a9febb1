"""From matter and points of its true surface to blocks that are square, and stand on the floor."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Indices, Mask
from ....core.transforms import Z, apply, rotation, translation
from ....geometry.envelope import Envelope
from .. import contacts
from ..superquadrics import Superquadrics
from . import fitting, regular
from .choosing import choose
from .evidence import Samples, scan_samples, surface_samples
from .fitting import Claims
from .growing import closed_up
from .judge import Judge
from .matter import Matter
from .shapes import Blocks
from .slats import slatted

_SEEN, _UNSEEN = 0.02, 0.8  # further than this from the scan and its mirror image, the matter counts so much
_KNOWN = 0.007  # this near to a part that is known, the matter needs no block
_REACH, _TIE = 0.018, 0.002  # a point belongs to the nearest block within reach, and to those nearly as near
_POINTS = 500  # the most for one block
_LATTICE_SLACK = 0.6
_DENSE = 12_000  # points that tell slats apart


class Effort(NamedTuple):
    samples: int  # of the matter's surface
    points: int  # of the scan
    rounds: tuple[int, ...]  # how many seeds each sows
    trust: float  # the weight of a scanned point, where a sure sample has 1


class Fitted(NamedTuple):
    blocks: Blocks
    groups: Indices  # a block and its mirror image are of one group
    matter: Matter  # evened, if it is symmetric
    placing: Floats  # (4, 4), rigid: carries the blocks and this matter onto the scan


def assemble(
    matter: Matter, scanned: Floats, floor: float | None, effort: Effort, random: np.random.Generator,
    known: Superquadrics | None = None,
) -> Fitted:  # fmt: skip
    """`scanned` points are shuffled. What `known` parts explain gets no blocks."""
    dense, scanned = scanned[:_DENSE], scanned[: effort.points]
    matter, plane = matter.evened(scanned)
    if matter.has_lattice:
        matter = replace(matter, slack=_LATTICE_SLACK)
        effort = effort._replace(samples=3 * effort.samples // 2, rounds=(*effort.rounds, effort.rounds[-1]))
    mirrored, centring = matter.is_symmetric, translation((plane, 0, 0))
    samples, area = surface_samples(matter, effort.samples, random)
    if known and len(known.shapes):
        scanned = scanned[known.distances(scanned).min(axis=0) > _KNOWN / 2]
        samples = samples.pick(
            known.distances(samples.points + np.float32([plane, 0, 0])).min(axis=0) > _KNOWN
        )
        area *= len(samples.points) / effort.samples
        if min(len(scanned), len(samples.points)) < 5:
            return Fitted(Blocks.none(), np.empty(0, int), matter, centring)
    scanned = scanned - (plane, 0, 0)
    samples = _weighed(samples, scanned, matter)
    judge = Judge(matter, samples.folded() if mirrored else samples, area / (1 + mirrored))
    blocks = choose(matter, judge, effort.rounds, random)
    turn = _onto(_tidy(blocks, matter), scanned, mirrored)
    seen = scan_samples(apply(np.linalg.inv(turn), scanned), effort.trust)
    both = judge.samples.plus(seen.folded() if mirrored else seen)
    blocks = _refined(blocks, both.pick(random.permutation(len(both.points))), judge, matter)
    blocks = regular.aligned(closed_up(blocks, matter), matter)
    count, blocks = len(blocks.shapes), slatted(blocks, apply(np.linalg.inv(centring @ turn), dense), matter)
    matter = replace(matter, has_lattice=True) if len(blocks.shapes) > count else matter
    blocks = _tidy(blocks, matter)
    blocks = regular.flush(regular.seated(regular.unburied(blocks, both.points), mirrored))
    blocks = contacts.level(blocks, blocks.surface()[:, 2].min() if floor is None else floor)
    blocks, groups = regular.centred(blocks) if mirrored else blocks, np.arange(len(blocks.shapes))
    pairs = mirrored & ~regular.is_centred(blocks)
    whole = Blocks.join([blocks, blocks.pick(pairs).mirrored()])
    return Fitted(whole, np.append(groups, groups[pairs]), matter, centring @ turn)


def _weighed(samples: Samples, scanned: Floats, matter: Matter) -> Samples:
    if not len(scanned):
        return samples
    seen = Envelope(matter.both_sides(scanned), _SEEN * matter.slack).holds(samples.points)
    unseen = _UNSEEN * min(matter.slack, 1) ** 1.5  # a close fit is for what was scanned
    return samples._replace(weights=np.where(seen, 1, unseen * samples.weights))


def _tidy(blocks: Blocks, matter: Matter) -> Blocks:
    return regular.plain(regular.aligned(blocks, matter), matter.slack)


def _refined(blocks: Blocks, samples: Samples, judge: Judge, matter: Matter) -> Blocks:
    """Fitted freely; and then again, with what was nearly square or plain held so."""

    def claims(blocks: Blocks) -> Claims:
        distances = np.abs(blocks.distances(samples.points))
        claimed = distances < np.minimum(distances.min(axis=0) + _TIE, _REACH * matter.slack)
        return Claims.of(claimed, samples, _POINTS, regular.is_centred(blocks), matter.slack)

    def fitted(blocks: Blocks, free: Mask) -> Blocks:
        return judge.unless_astray(fitting.fit(blocks, claims(blocks), free, 3), blocks)

    blocks = _tidy(judge.pruned(fitted(blocks, fitting.ALL)), matter)
    return _tidy(fitted(blocks, regular.freedoms(blocks)), matter)


def _onto(blocks: Blocks, scanned: Floats, mirrored: bool) -> Floats:
    """The small turn and shift that the frame finder's heading and mirror plane were off by."""
    points = scanned[:600].astype(np.float32)
    sides = np.where((points[:, 0] < 0) & mirrored, -1, 1)
    seen = scan_samples(points * np.column_stack([sides, np.ones((len(sides), 2))]), 1)
    distances = np.abs(blocks.distances(seen.points))
    claimed = (distances == distances.min(axis=0)) & (distances < _REACH)
    rows, columns = np.nonzero(claimed)
    near = fitting.measure(blocks, Claims.of(claimed, seen, len(points)))[0]
    u, v, _ = np.einsum("nij,jn->in", blocks.poses[rows, :3, :3], near.normal)
    u, (x, y, _) = u * sides[columns], points[columns].T
    # Each block may also grow towards its points, or one that is too small would drag the rest.
    slopes = np.vstack([x * v - y * u, u, v, claimed[:, columns]])
    weighted = slopes / (1 + np.square(near.distance / 0.005))
    damping = np.diag([0.2, 5, 5, *[5] * len(claimed)])
    turn, shift = np.linalg.solve(weighted @ slopes.T + damping, weighted @ near.distance)[:2]
    return translation((shift * mirrored, 0, 0)) @ rotation(Z, turn)
