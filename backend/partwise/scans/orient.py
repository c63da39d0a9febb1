"""Finds the frame of the whole object from a partial scan of it."""

import numpy as np

from ..arrays import Floats
from ..geometry.frame import OUTWARD, Frame
from ..geometry.transforms import MIRROR, apply
from ..models.frame_finder import HEADINGS, FrameFinder, Guess
from ..models.tensors import to_array, to_tensor
from .headings import own_frame, square_heading

_SNAP = np.radians(12)  # a heading this near the scan's straight edges is taken to be theirs


def find_frame(points: Floats, model: FrameFinder) -> Frame:
    """`points` are shuffled, and Z is up."""
    squared = square_heading(points[:5000])
    heading = _voted_heading(points, squared, model)
    off_square = (heading - squared + np.pi / 4) % (np.pi / 2) - np.pi / 4
    if abs(off_square) < _SNAP:
        heading -= off_square
    seen = own_frame(points, heading)
    plain, mirrored = to_array(_ask(model, points, [seen]).gaps)
    mirrored[:, 0] = mirrored[::-1, 0].copy()
    gaps = np.maximum((plain + mirrored) / 2, 0) * seen.diagonal
    return Frame(heading, seen.box + OUTWARD * gaps)


def _ask(model: FrameFinder, points: Floats, frames: list[Frame]) -> Guess:
    """The network's guesses in each frame, and then in each frame's mirror image."""
    cubes = [frame.to_cube() for frame in frames]
    clouds = [apply(cube, points) for cube in cubes + [MIRROR @ cube for cube in cubes]]
    return model(to_tensor(clouds, model), to_tensor([frame.extent for frame in frames] * 2, model))


def _voted_heading(points: Floats, start: float, model: FrameFinder) -> float:
    turns, step = 8, 2 * np.pi / HEADINGS
    frames = [own_frame(points, start + 2 * np.pi * turn / turns) for turn in range(turns)]
    plain, mirrored = np.split(to_array(_ask(model, points, frames).headings.log_softmax(dim=1)), 2)
    votes = plain + mirrored[:, -np.arange(HEADINGS)]
    total = sum(np.roll(vote, turn * HEADINGS // turns) for turn, vote in enumerate(votes))
    return start + step * float(np.argmax(total))
