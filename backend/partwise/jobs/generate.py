"""Generate: a seed becomes a latent, and the latent an Assembly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, repeat

from ..core.assembly import Assembly
from ..core.card import categories
from ..core.options import MAX_SEED, require_choice, require_range
from ..core.palettes import dress
from ..core.wishes import NO_WISHES, Wishes, require_makeable
from ..models.pack import Pack, bundled_pack, uses_models
from ..parts import wishing
from ..parts.generation import draw_pieces
from ..parts.point_clouds import Cloud, decode_points
from .edit import resize

BATCH, _CLOUDS = 64, 8  # pieces, and point clouds, that are decoded together


def generate(category: str, seed: int = 0, pack: Pack | None = None, wishes: Wishes = NO_WISHES) -> Assembly:
    """One piece of furniture. It depends on nothing but the category, the seed, the pack and the wishes."""
    return next(generate_many(category, [seed], pack, wishes))


def generate_many(
    category: str, seeds: Sequence[int], pack: Pack | None = None, wishes: Wishes = NO_WISHES
) -> Iterator[Assembly]:
    """The pieces that `generate` gives, up to rounding, and several times faster."""
    wishes = replace(wishes, category=category.lower())
    for start in range(0, len(seeds), BATCH):
        yield from _generate_together(category.lower(), seeds[start : start + BATCH], pack, wishes)


@uses_models
def _generate_together(
    category: str, seeds: Sequence[int], pack: Pack | None, wishes: Wishes
) -> list[Assembly]:
    maker = (pack or bundled_pack()).for_category(category)
    require_choice("category", category, categories(maker.card))
    for seed in seeds:
        require_range("seed", seed, 0, MAX_SEED)
    require_makeable(wishes)
    wishes = wishing.followable(wishes, maker.generator)
    pieces = (wishing.exact(piece, wishes) for piece in draw_pieces(category, seeds, maker, wishes))
    return [dress(p, seed, wishes.materials, wishes.colours) for p, seed in zip(pieces, seeds, strict=True)]


def generate_sized(
    category: str,
    seeds: Sequence[int],
    size: Sequence[float],
    points: bool,
    pack: Pack,
    wishes: Wishes = NO_WISHES,
) -> Iterator[tuple[Assembly, Cloud | None]]:
    pieces = (resize(piece, size) for piece in generate_many(category, seeds, pack, wishes))
    while batch := list(islice(pieces, _CLOUDS)):
        yield from zip(batch, decode_points(batch, pack) if points else repeat(None), strict=False)
