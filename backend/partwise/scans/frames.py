"""Finds the frame of the whole object from a partial scan of it. All positions are upright."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.errors import PartwiseError
from ..core.transforms import MIRROR, Z, apply, rotation
from ..geometry.frame import OUTWARD, Frame
from ..geometry.headings import own_frame, square_heading
from ..geometry.symmetry import mirror_plane
from ..models.frame_finder import HEADINGS, FrameFinder, Guess
from ..models.tensors import to_array, to_tensor
from ..models.volumes import hint_row
from .obstacles import confined
from .scan import Scan

_SNAP = np.radians(12)  # a heading this near the scan's straight edges is taken to be theirs
QUARTER, _STEP = np.pi / 2, 2 * np.pi / HEADINGS
_TURNS = 8  # at which the network is asked
_CONTEXT = 4  # logits, for each harmonic of the heading that the piece finder is sure of
_ROUGH = 1.0  # a logit
_HALVED = 0.3  # of its width: a scan that lacks so much at one side is taken for one half of the piece
_QUANTILE_ORDER = (2, 0, 1, 0)
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


@dataclass(frozen=True)
class Hints:
    category: str = ""
    floor: float | None = None
    box: Floats | None = None  # (4, 4): carries the cube [-1, 1]^3 onto the box to fill
    headings: Floats | float = 0  # (HEADINGS,) logits, from the piece's surroundings


@dataclass(frozen=True)
class Frames:
    each: list[Frame]  # one for each alternative, the likeliest first
    rough: bool  # the scan has points that are not the piece's
    stated_sides: Mask  # (2, 3): those of the box that the floor or the user has fixed


def find_frames(
    scan: Scan, category: str, box: Floats | None, count: int, model: FrameFinder, random: np.random.Generator
) -> Frames:
    """`box` is in the user's coordinates."""
    hints = Hints(category, scan.floor, None if box is None else scan.to_upright @ box)
    if scan.setting:
        hints = replace(
            hints, headings=_CONTEXT * scan.setting.found.heading_scores(_STEP * np.arange(HEADINGS))
        )
    search, stated = _Search(scan.sample, model, hints), np.full((2, 3), box is not None)
    stated[0, 2] |= scan.floor is not None
    frames: Sequence[Frame] = [search.most_likely(), *search.others(count - 1, random)]
    if scan.setting and box is None:
        reach = apply(scan.to_upright, scan.setting.reach)
        frames, bounded = zip(
            *(confined(frame, scan.even, reach, scan.obstacles) for frame in frames), strict=True
        )
        stated |= bounded[0]
    return Frames(list(frames), search.rough, stated)


class _Search:
    """The frames that a shuffled scan may have."""

    def __init__(self, points: Floats, model: FrameFinder, hints: Hints) -> None:
        self._points, self._model, self._hints = points, model, hints
        self._turned = cache(self._find)
        self.rough = self._turn_to_the_front() > _ROUGH
        if self.rough:  # look again, without what lies beside the piece
            frame = self._find(0)[0]
            inside = points[np.abs(apply(frame.to_cube(), points)).max(axis=1) < 1]
            if len(inside) > len(points) / 2:
                self._points = np.resize(inside, points.shape)
                self._turn_to_the_front()

    def most_likely(self) -> Frame:
        return self._turned(0)[0]

    def others(self, count: int, random: np.random.Generator) -> list[Frame]:
        """Turned another way as often as that is likely, and reaching less far or further."""
        turns = (self._votes.argmax() + HEADINGS // 4 * np.arange(4)) % HEADINGS
        chances = np.exp(self._votes[turns] - self._votes.max())
        quarters = random.choice(4, count, p=chances / chances.sum())
        return [self._turned(int(turn))[_QUANTILE_ORDER[n % 4]] for n, turn in enumerate(quarters)]

    def _turn_to_the_front(self) -> float:
        """Takes the mean log chance of each heading. Returns the logit of the scan being rough."""
        turns, self._squared = _TURNS, square_heading(self._points[:5000])
        frames = [own_frame(self._points, self._squared + 2 * np.pi * turn / turns) for turn in range(turns)]
        guess = ask(self._model, self._points, frames, self._hints.category)
        plain, mirrored = np.split(to_array(guess.headings.log_softmax(dim=1)), 2)
        votes = (plain + mirrored[:, -np.arange(HEADINGS)]) / 2
        self._votes = np.mean([np.roll(vote, n * HEADINGS // turns) for n, vote in enumerate(votes)], axis=0)
        self._votes += np.roll(self._hints.headings, -round(self._squared / _STEP))
        self._heading = self._snapped(self._squared + _STEP * float(self._votes.argmax()))
        return float(guess.rough.mean())

    def _snapped(self, heading: float) -> float:
        astray = off_square(heading - self._squared)
        return heading - astray if abs(astray) < _SNAP else heading

    def _find(self, quarters: int) -> list[Frame]:
        """For each of the network's quantiles."""
        seen = own_frame(self._points, self._heading + QUARTER * quarters)
        plain, mirrored = to_array(ask(self._model, self._points, [seen], self._hints.category).gaps)
        mirrored[..., 0] = mirrored[:, ::-1, 0].copy()
        gaps = np.maximum((plain + mirrored) / 2, -0.35 * seen.extent * 2 * self.rough) * seen.diagonal
        boxes, wanted = seen.box + OUTWARD * gaps, self._hints.box
        if not self.rough:
            boxes[..., 0] = self._about_the_mirror(seen, boxes[..., 0])
        if self._hints.floor is not None:
            boxes[:, 0, 2] = self._hints.floor
        frames = [Frame(seen.heading, box) for box in boxes]
        return frames if wanted is None else [_filling(wanted, frame, self._points) for frame in frames]

    def _about_the_mirror(self, seen: Frame, sides: Floats) -> Floats:
        """The (quantiles, 2) left and right sides, centred on the mirror plane if the scan shows one."""
        ends, guess = seen.box[:, 0], sides[0].mean()
        gaps = np.abs(sides[0] - ends)
        if gaps.max() - gaps.min() > _HALVED * np.ptp(ends):
            plane: float | None = ends[gaps.argmax()]
        else:
            plane = mirror_plane(apply(rotation(Z, -seen.heading), self._points), guess)
        if plane is None:
            return sides
        margins = np.abs(sides - ends).min(axis=1, keepdims=True)
        return plane + OUTWARD.T * (np.abs(ends - plane).max() + margins)


def ask(
    model: FrameFinder, points: Floats, frames: list[Frame], category: str = "", mirrored: bool = True
) -> Guess:
    """The network's guesses in each frame, and then in each frame's mirror image."""
    cubes = [frame.to_cube() for frame in frames]
    cubes += [MIRROR @ cube for cube in cubes if mirrored]
    hints = [hint_row(frame.extent, category, model.config.categories) for frame in frames] * (1 + mirrored)
    matrices = to_tensor(cubes, model)
    clouds = to_tensor(points, model) @ matrices[:, :3, :3].mT + matrices[:, None, :3, 3]
    return model(clouds, to_tensor(hints, model))


def off_square(angle: float) -> float:
    return (angle + QUARTER / 2) % QUARTER - QUARTER / 2


def _filling(box: Floats, frame: Frame, points: Floats) -> Frame:
    """A box that is turned otherwise than the piece gives only its height."""
    if (np.abs(apply(np.linalg.inv(box), points)).max(axis=1) > 1.1).mean() > 0.05:
        raise PartwiseError("The scan does not lie inside the box. Move the box over it, or make it larger.")
    side = box[:2, np.linalg.norm(box[:2, :3], axis=0).argmax()]
    astray = off_square(frame.heading - np.arctan2(side[1], side[0]))
    filled = own_frame(apply(box, _CORNERS), frame.heading - astray)
    if abs(astray) < _SNAP:
        return filled
    return Frame(frame.heading, np.column_stack([frame.box[:, :2], filled.box[:, 2]]))
