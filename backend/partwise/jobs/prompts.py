"""Generate and edit, for those who say what they want in a sentence."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..core import prompts
from ..core.assembly import Assembly
from ..core.card import BUNDLED, categories, read_card
from ..core.errors import Notice, PartwiseError
from ..core.lengths import lengths_of
from ..core.wishes import NO_WISHES, Wishes

if TYPE_CHECKING:
    from ..models.pack import Pack


def understand(
    prompt: str, category: str = "", pack: Path = BUNDLED, present: dict[str, float] | None = None
) -> prompts.Reading:
    """Warns of each word that is ignored, and of each wish that gives way. It loads no model."""
    reading = prompts.read(prompt, category.lower() or None, categories(read_card(pack)), present)
    if category and reading.wishes.category != category.lower():
        raise PartwiseError(
            f"The category is {category}, but the prompt asks for: {reading.wishes.category}."
        )
    for notice in reading.notices():
        warnings.warn(notice, Notice, 2)
    return reading


def generate(
    category: str = "",
    seed: int = 0,
    pack: "Pack | None" = None,
    wishes: Wishes = NO_WISHES,
    prompt: str = "",
) -> Assembly:
    """One piece, of a category or as a sentence describes it. `wishes` prevail over the sentence."""
    return next(generate_many(category, [seed], pack, wishes, prompt))


def generate_many(
    category: str = "",
    seeds: Sequence[int] = (0,),
    pack: "Pack | None" = None,
    wishes: Wishes = NO_WISHES,
    prompt: str = "",
) -> Iterator[Assembly]:
    """The pieces that `generate` gives, up to rounding, and several times faster."""
    from . import generate

    wishes = _wished(category, wishes, prompt, pack)
    return generate.generate_many(str(wishes.category), seeds, pack, wishes)


def change(
    piece: Assembly, prompt: str = "", wishes: Wishes = NO_WISHES, pack: "Pack | None" = None
) -> Assembly:
    """The piece as a sentence such as "no arms" or "20 cm wider" asks, and otherwise as it is."""
    from . import edit

    return edit.change(piece, _wished(piece.category, wishes, prompt, pack, lengths_of(piece)), pack)


def matching(
    piece: Assembly, prompt: str = "", seed: int = 0, wishes: Wishes = NO_WISHES, pack: "Pack | None" = None
) -> Assembly:
    """Other furniture, such as "a round side table", with this piece's legs, edges and materials."""
    from . import sets

    return sets.matching(piece, _wished("", wishes, prompt, pack), seed, pack)


def _wished(
    category: str, wishes: Wishes, prompt: str, pack: "Pack | None", present: dict[str, float] | None = None
) -> Wishes:
    category = category or wishes.category or ""
    if prompt:
        wishes = wishes.over(understand(prompt, category, pack.folder if pack else BUNDLED, present).wishes)
    if not (category := category or wishes.category or ""):
        raise PartwiseError("Give a category, such as chair, or a prompt.")
    return Wishes(category).over(wishes)
