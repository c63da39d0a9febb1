"""Chooses the reading of a scan in which the frame finder sees one upright piece of furniture."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.errors import Doubt, PartwiseError
from ..core.transforms import upright
from ..geometry.headings import own_frame, square_heading
from ..models.frame_finder import VERDICTS, FrameFinder
from ..models.tensors import to_array
from .frames import QUARTER, ask, off_square
from .scan import Scan
from .survey import Survey

_UPRIGHT, _STRANGE = VERDICTS.index("z"), len(VERDICTS) - 1
_FINE, _CONVINCING = 0.3, 0.85  # chances of being upright: of the plain reading, and of any other
_HOPELESS = 0.02  # a scan that is less likely to be upright from every side is turned, or else doubted
_SURELY_STRANGE = 0.9


def isolate(points: Floats, up: str | None, force: bool, model: FrameFinder) -> Scan:
    survey, up_is_known = Survey(points, up or "z"), up is not None
    plain = survey.as_given()
    if plain.is_flat:
        raise PartwiseError("The scan is flat, so it shows no object. Select or scan more of the object.")
    if _is_upright(plain, _FINE, model):
        return plain
    chances = _chances(plain, 4, model)
    hopeless = chances[:, _UPRIGHT].max() < _HOPELESS
    others = list(survey.on_other_floors(level=up_is_known))
    if plain.backdrops:
        others.append(survey.without_floor())
    elif hopeless and not up_is_known:
        others.append(
            replace(plain, levelling=upright(VERDICTS[chances[0, :_STRANGE].argmax()]) @ plain.levelling)
        )
    if convincing := next((other for other in others if _is_upright(other, _CONVINCING, model)), None):
        return convincing
    floored = (scan for scan in (plain, *others) if scan.backdrops and scan.backdrops[0].is_certain)
    if not force and any(
        scan.crowded for scan in floored if scan is plain or chances[0, _UPRIGHT] < _HOPELESS
    ):
        raise Doubt("The scan holds several things, as a room does. Select or crop it to one piece.")
    if not force and (hopeless or chances[:, _STRANGE].mean() > _SURELY_STRANGE):
        raise Doubt(
            "This does not look like one upright piece of furniture. If it is a room, select or crop one"
            " piece. If it is tilted, turn it or state its up axis."
        )
    return plain


def _is_upright(scan: Scan, least: float, model: FrameFinder) -> bool:
    return not scan.crowded and not scan.is_flat and _chances(scan, 1, model)[0, _UPRIGHT] > least


def _chances(scan: Scan, turns: int, model: FrameFinder) -> Floats:
    """Of each of VERDICTS, at so many quarter turns. The first row is in the scan's own axes."""
    squared = off_square(square_heading(scan.sample[:2000]))
    frames = [own_frame(scan.sample, squared + QUARTER * turn) for turn in np.arange(turns)]
    return to_array(ask(model, scan.sample, frames, mirrored=turns > 1).verdicts.softmax(dim=1))
