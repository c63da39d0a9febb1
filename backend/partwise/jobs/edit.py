"""Edits of a generated or decomposed piece. Each returns a new Assembly in the same coordinates."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..core.assembly import Assembly
from ..core.errors import PartwiseError
from ..core.options import MAX_SEED, require_choice, require_range
from ..core.palettes import dress, refinish, zones_of
from ..core.progress import Progress, quietly
from ..core.resizing import resized_or_refused
from ..core.wishes import NO_WISHES, Wishes, require_makeable
from ..models.pack import Pack, bundled_pack, uses_models
from ..parts import joinery, relatives, wishing
from ..parts.changes import changed
from ..parts.origins import origin_of
from ..parts.rows import recounted


def resize(piece: Assembly, size: Sequence[float], seat_height: float = 0, rebuild: bool = False) -> Assembly:
    """To a width, depth and height, and a seat height, where 0 keeps that one. Thin parts stay as thin.

    With `rebuild`, it gains or loses cushions, shelves and slats instead of stretching their rows.
    """
    if not (any(size) or seat_height):
        return piece
    result = joinery.rejoined(resized_or_refused(piece, np.array(size, float), seat_height), piece)
    return recounted(piece, result) if rebuild else result


@uses_models
def variations(
    piece: Assembly,
    seeds: Sequence[int],
    strength: float = 0.4,
    keep: Sequence[int] = (),
    pack: Pack | None = None,
    progress: Progress = quietly,
    hold: Collection[str] = ("materials",),
    wishes: Wishes = NO_WISHES,
) -> list[Assembly]:
    """A relative of the piece for each seed: the same at strength 0, any of its category at 1.

    The parts numbered in `keep` come back unchanged, in that order, before the new ones. Relatives `hold`
    its "family", "size" or "materials", and meet the `wishes`.
    """
    _require_share("strength", strength)
    for seed in seeds:
        require_range("seed", seed, 0, MAX_SEED)
    for held in hold:
        require_choice("thing to hold", held, relatives.HOLDS)
    maker = (pack or bundled_pack()).for_category(piece.category)
    wishes = _followed(piece, wishes, maker)
    made = relatives.vary(piece, seeds, strength, list(keep), hold, wishes, maker, progress)
    return made if keep else [wishing.exact(new, wishes) for new in made]


@uses_models
def change(piece: Assembly, wishes: Wishes, pack: Pack | None = None) -> Assembly:
    """The piece with these wishes met, and otherwise as it is."""
    if wishes.category not in (None, piece.category):
        raise PartwiseError(f"A {piece.category} cannot become a {wishes.category}. Make a matching one.")
    maker = (pack or bundled_pack()).for_category(piece.category)
    wishes = _followed(piece, wishes, maker)
    if wishes.given().keys() & wishing.DESIGN:
        piece = changed(piece, wishes, maker)
    sized = wishing.exact(piece, wishes)
    return restyled(sized if wishes.seats or wishes.shelves else recounted(piece, sized), wishes)


@uses_models
def features(piece: Assembly, pack: Pack | None = None) -> Wishes:
    """Its family and features. A pack that follows no wishes can tell only the category."""
    maker = (pack or bundled_pack()).for_category(piece.category)
    if not maker.generator.config.furniture:
        return Wishes(piece.category)
    origin = origin_of(piece, maker)
    return replace(wishing.features(maker.generator, origin.code[None])[0], category=origin.category)


def restyled(piece: Assembly, wishes: Wishes) -> Assembly:
    """In the wished materials and colours. What they do not concern keeps its finish."""
    material, colour = (next(iter(names), "") for names in (wishes.materials, wishes.colours))
    if any(wishes.materials[1:] + wishes.colours[1:]):
        dressed = dress(piece, 0, wishes.materials, wishes.colours)
        if material or colour or not piece.finishes:
            return dressed
        rows = zip(zones_of(piece), dressed.finishes, piece.finishes, strict=True)
        return replace(piece, finishes=tuple(new if zone == "frame" else old for zone, new, old in rows))
    return refinish(piece, material, colour) if material or colour else piece


def _followed(piece: Assembly, wishes: Wishes, pack: Pack) -> Wishes:
    wishes = replace(wishes, category=piece.category)
    require_makeable(wishes)
    return wishing.followable(wishes, pack.generator)


@uses_models
def blend(first: Assembly, second: Assembly, share: float = 0.5, pack: Pack | None = None) -> Assembly:
    """A piece `share` of the way from the first to the second, in the first one's units."""
    _require_share("share", share)
    pack = (pack or bundled_pack()).for_category((first if share <= 0.5 else second).category)
    return relatives.blend(first, second, share, pack)


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise PartwiseError(f"The {name} must be between 0 and 1, not {value}.")
