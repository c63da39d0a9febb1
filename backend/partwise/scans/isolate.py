"""Finds the one piece that a scan is meant to show: among its surroundings, or alone."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.errors import Doubt, PartwiseError
from ..core.options import FURNITURE
from ..geometry.headings import own_frame, square_heading
from ..models.frame_finder import VERDICTS, FrameFinder
from ..models.pack import Pack
from ..models.tensors import to_array
from .frames import ask, off_square
from .glance import Impression, glance
from .picking import pick
from .scan import Scan
from .survey import Survey, study

_UPRIGHT = VERDICTS.index("z")
_FINE, _CONVINCING = 0.3, 0.85  # chances of being upright: of the plain reading, and of any other
_SURROUNDED, _SURE = 0.55, 0.9  # chances, at a glance
_TURNED = np.cos(np.radians(40))


def isolate(points: Floats, up: str | None, at: Floats | None, force: bool, pack: Pack) -> Scan:
    studied = study(points)
    _require_depth(Scan(studied[::10], np.eye(4)))
    first = glance(studied, up, pack.glancer)
    survey, may_be_surrounded = _oriented(points, studied, up, first, at is not None, pack.frame_finder)
    if may_be_surrounded and (picked := pick(points, studied, first, at, force, pack)):
        return picked
    scan, is_upright = _best_reading(survey, up is not None, pack.frame_finder)
    # The glancer knows only furniture, and a user's pack may have learned other things.
    knows_more = not set(pack.completer.config.categories) <= set(FURNITURE)
    if not force and first.scenes["no furniture"] > _SURE and not (knows_more and is_upright):
        raise Doubt(
            "This does not look like a piece of furniture. If it is tilted, turn it or state its up axis."
        )
    return replace(scan, kind="" if knows_more else FURNITURE[first.kinds.argmax()])


def _oriented(
    points: Floats,
    studied: Floats,
    up: str | None,
    first: Impression,
    is_pointed_at: bool,
    model: FrameFinder,
) -> tuple[Survey, bool]:
    """The scan the right way up, and whether a piece should be looked for among others in it."""
    survey, seen_up = Survey(points, up or "z", studied), first.levelling[2, :3]
    is_surrounded = is_pointed_at or first.scenes["surroundings"] > _SURROUNDED
    if up is None and seen_up[2] < _TURNED:
        # On its head, a desk looks like cabinets on a floor. A piece that stands as it is given stays so.
        if not is_pointed_at and _is_upright(survey.as_given, _CONVINCING if is_surrounded else _FINE, model):
            is_surrounded = False
        else:
            survey = Survey(points, seen_up, studied)
    # Things that stand far apart on a floor are easily taken for one at a glance.
    return survey, is_surrounded or (max(first.scenes.values()) < _SURE and bool(survey.as_given.ground))


def _require_depth(scan: Scan) -> None:
    if scan.is_flat:
        raise PartwiseError("The scan is flat, so it shows no object. Select or scan more of the object.")


def _best_reading(survey: Survey, up_is_known: bool, model: FrameFinder) -> tuple[Scan, bool]:
    """Of a lone piece; and whether the frame finder sees an upright piece in it."""
    plain = survey.as_given
    _require_depth(plain)
    if (
        plain.ground
        and not plain.ground.surrounds
        and _is_upright(survey.without_floor(), _CONVINCING, model)
    ):
        return survey.without_floor(), True  # that was its own base
    if _is_upright(plain, _FINE, model):
        return plain, True
    others = [*survey.on_other_floors(level=up_is_known), *[survey.without_floor()] * bool(plain.ground)]
    convincing = next((other for other in others if _is_upright(other, _CONVINCING, model)), None)
    return convincing or plain, bool(convincing)


def _is_upright(scan: Scan, least: float, model: FrameFinder) -> bool:
    if scan.is_flat:
        return False
    frame = own_frame(scan.sample, off_square(square_heading(scan.sample[:2000])))
    return (
        to_array(ask(model, scan.sample, [frame], mirrored=False).verdicts.softmax(dim=1))[0, _UPRIGHT]
        > least
    )
