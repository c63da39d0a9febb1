"""What the scan shows of one piece, in that piece's own frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Colours, Floats
from ..core.transforms import Z, apply, rotation, translation
from ..geometry.headings import square_heading
from ..geometry.points import subsample
from ..scans.found import Found
from ..scans.scenery import Scenery

_POINTS = 3000
_TRIM = 0.004  # the share of its points that may lie outside its box, at each side
_SNAP = np.radians(25)  # a heading this near the piece's straight edges is taken to be theirs
_VOTE_SLACK = 0.035  # by which the finder may miss the centre of a piece that is seen whole
_LEAST_SIDE = 0.25


@dataclass(frozen=True)
class Sighting:
    """The piece stands about at the origin, with its front to -Y."""

    kind: str
    pose: Floats  # (4, 4), rigid: to its place in the level room
    points: Floats  # shuffled
    colours: Colours | None
    obstacles: Floats
    area: float  # that was scanned, in points
    facing: float  # how sure its front is, from 0 to 1
    confidence: float

    def reposed(self, change: Floats) -> "Sighting":
        """With its points moved in its frame, and its frame moved back so that they stay in place."""
        points, obstacles = apply(change, self.points), apply(change, self.obstacles)
        return replace(self, pose=self.pose @ np.linalg.inv(change), points=points, obstacles=obstacles)

    @cached_property
    def seen_box(self) -> Floats:
        box = np.quantile(self.points, [_TRIM, 1 - _TRIM], axis=0)
        box[0, 2] = 0
        return box

    @property
    def box(self) -> Floats:
        """What was not seen of it lies opposite to what was, beyond its centre."""
        low, high = self.seen_box.copy()
        half = np.maximum(np.maximum(-low, high)[:2] - 2 * _VOTE_SLACK, _LEAST_SIDE / 2)
        low[:2], high[:2] = np.minimum(low[:2], -half), np.maximum(high[:2], half)
        return np.array([low, np.maximum(high, (-9, -9, _LEAST_SIDE))])


def sighting(found: Found, kind: str, scenery: Scenery, colours: Colours | None) -> Sighting:
    """`colours` are those of the user's points."""
    random = np.random.default_rng(0)
    own = random.permutation(found.points)[:_POINTS]
    points = scenery.points[own].astype(float)
    pose = translation((*found.centre[:2], scenery.floor_under(found)))
    pose = pose @ rotation(Z, _heading(found, points))
    to_own, obstacles = np.linalg.inv(pose), subsample(scenery.obstacles(found), 3 * _POINTS, random)
    return Sighting(
        kind, pose, apply(to_own, points), None if colours is None else colours[scenery.firsts[own]],
        apply(to_own, obstacles), len(found.points), abs(found.headings[0]), found.confidence,
    )  # fmt: skip


def _heading(found: Found, points: Floats) -> float:
    every = np.radians(np.arange(0, 360, 2))
    voted = every[found.heading_scores(every).argmax()]
    astray = (square_heading(points) - voted + np.pi / 4) % (np.pi / 2) - np.pi / 4
    is_sure = abs(found.headings[-1]) > 0.5
    return float(voted + astray * (abs(astray) < _SNAP or not is_sure))
