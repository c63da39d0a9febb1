"""Chooses the reading of a scan in which the frame finder sees one upright piece of furniture."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import Doubt, PartwiseError
from ..geometry.transforms import upright
from ..models.frame_finder import VERDICTS, FrameFinder
from ..models.tensors import to_array
from .headings import own_frame, square_heading
from .orient import ask
from .prepare import Scan, Survey

_UPRIGHT, _STRANGE = VERDICTS.index("z"), len(VERDICTS) - 1
_FINE, _CONVINCING = 0.3, 0.85  # chances of being upright: of the plain reading, and of any other
_HOPELESS = 0.01  # a scan without a floor is turned only if it is less likely than this to be upright
_SURELY_STRANGE = 0.85


def judge(survey: Survey, up_is_known: bool, force: bool, model: FrameFinder) -> Scan:
    plain = survey.as_given()
    if plain.is_flat:
        raise PartwiseError("The scan is flat, so it shows no object. Select or scan more of the object.")
    chances = _chances(plain, model)
    if chances[_UPRIGHT] > _FINE and not plain.crowded:
        return plain
    others = list(survey.on_other_floors(level=up_is_known))
    if plain.backdrops:
        others.append(survey.without_floor())
    if not up_is_known and not plain.backdrops and chances[_UPRIGHT] < _HOPELESS:
        axis = VERDICTS[chances[:_STRANGE].argmax()]
        others.append(replace(plain, levelling=upright(axis) @ plain.levelling))
    for other in others:
        if not other.crowded and not other.is_flat and _chances(other, model)[_UPRIGHT] > _CONVINCING:
            return other
    # Taken for a floor, a table's top also has several things on it.
    lying_room = chances[_STRANGE] > 0.5 and any(o.crowded and o.backdrops[0].is_certain for o in others)
    if not force and (plain.crowded or lying_room):
        raise Doubt("The scan holds several things, as a room does. Select or crop it to one piece.")
    if not force and chances[_STRANGE] > _SURELY_STRANGE:
        raise Doubt(
            "This does not look like one piece of furniture. If it is a room, select or crop one piece."
        )
    return plain


def _chances(scan: Scan, model: FrameFinder) -> Floats:
    """Of each of VERDICTS, in the scan's own axes."""
    quarter = np.pi / 2
    squared = (square_heading(scan.sample[:2000]) + quarter / 2) % quarter - quarter / 2
    verdicts = ask(model, scan.sample, [own_frame(scan.sample, squared)], mirrored=False).verdicts
    return to_array(verdicts.softmax(dim=1))[0]
