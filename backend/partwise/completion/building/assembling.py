"""From matter and scanned points to blocks that are square, equal, joined, and stand on the floor."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.transforms import Z, apply, rotation, translation
from ...geometry.envelope import Envelope
from ...parts.decomposition import contacts
from ..matter import Matter
from . import fitting, regular
from .blocks import Blocks
from .choosing import choose
from .evidence import scan_samples, surface_samples
from .fitting import Claims
from .judge import Judge

_SAMPLES, _ROUNDS = 2400, (36, 24, 12)
_SEEN, _UNSEEN = 0.02, 0.8
_REACH, _TIE = 0.018, 0.002  # a point belongs to the nearest block within reach, and to those nearly as near
_POINTS = 500  # the most for one block


class Fitted(NamedTuple):
    blocks: Blocks
    groups: Indices
    placing: Floats  # (4, 4), rigid: carries the blocks and the matter onto the scan


def assemble(
    matter: Matter, scanned: Floats, trust: float, floor: float | None, random: np.random.Generator
) -> Fitted:
    """`trust` is the weight of a scanned point, where a sure point of the matter's surface has 1."""
    mirrored = matter.is_symmetric
    samples, area = surface_samples(matter, _SAMPLES, random)
    seen = Envelope(np.vstack([scanned, scanned * (-1, 1, 1)]) if mirrored else scanned, _SEEN * matter.slack)
    samples = samples._replace(weights=np.where(seen.holds(samples.points), 1, _UNSEEN * samples.weights))
    half = samples.folded() if mirrored else samples
    judge = Judge(matter, half, area / (1 + mirrored))
    blocks = choose(matter, judge, _ROUNDS, random)

    def tidy(blocks: Blocks) -> Blocks:
        return regular.plain(regular.aligned(blocks, matter), matter.slack)

    def claims() -> Claims:
        seen = scan_samples(apply(np.linalg.inv(placing), scanned), trust)
        both = half.plus(seen.folded() if mirrored else seen).pick(order)
        distances = np.abs(blocks.distances(both.points))
        claimed = distances < np.minimum(distances.min(axis=0) + _TIE, _REACH * matter.slack)
        return Claims.of(claimed, both, _POINTS, regular.is_centred(blocks), matter.slack)

    order = random.permutation(_SAMPLES + len(scanned))
    placing = _onto(tidy(blocks), scanned, mirrored)
    blocks = tidy(judge.pruned(fitting.fit(blocks, claims(), fitting.ALL, 3)))
    blocks = regular.seated(tidy(fitting.fit(blocks, claims(), regular.freedoms(blocks), 3)), mirrored)
    lowest = float(np.quantile(samples.points[:, 2], 0.001)) if floor is None else floor
    blocks = contacts.level(regular.flush(blocks), lowest)
    blocks, groups = regular.twinned(regular.centred(blocks) if mirrored else blocks)
    if mirrored:
        pairs = ~regular.is_centred(blocks)
        blocks, groups = (
            Blocks.join([blocks, blocks.pick(pairs).mirrored()]),
            np.append(groups, groups[pairs]),
        )
    blocks, groups = contacts.join(contacts.stand(blocks, lowest), groups)
    return Fitted(blocks, groups, placing)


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
