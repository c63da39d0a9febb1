"""Edits of a generated or decomposed piece. Each returns a new Assembly in the same coordinates."""

from collections.abc import Sequence

import numpy as np

from ..core.assembly import Assembly
from ..core.errors import PartwiseError
from ..core.options import MAX_SEED, require_range
from ..core.progress import Progress, quietly
from ..models.pack import Pack, bundled_pack, uses_models
from ..parts import relatives
from ..parts.resizing import resized

_FARTHEST_RATIO = 20


def resize(piece: Assembly, size: Sequence[float]) -> Assembly:
    """To a width, depth and height, where 0 keeps that one. Thin parts stay as thin."""
    if not any(size):
        return piece
    wanted, now = np.array(size, float), np.ptp(piece.bounds(), axis=0)
    ratios = np.where(wanted == 0, 1, wanted / now)
    if not ((ratios >= 1 / _FARTHEST_RATIO) & (ratios <= _FARTHEST_RATIO)).all():
        sizes = " x ".join(f"{side:.3g}" for side in now)
        raise PartwiseError(f"The piece is {sizes}. Ask for sizes within {_FARTHEST_RATIO} times those.")
    result = resized(piece, wanted)
    if not np.allclose(np.ptp(result.bounds(), axis=0), now * ratios, rtol=0.02):
        raise PartwiseError(
            "The piece's parts are too thick for that size. Ask for a larger one, or scale it."
        )
    return result


@uses_models
def variations(
    piece: Assembly,
    seeds: Sequence[int],
    strength: float = 0.4,
    keep: Sequence[int] = (),
    pack: Pack | None = None,
    progress: Progress = quietly,
) -> list[Assembly]:
    """A relative of the piece for each seed: the same at strength 0, any of its category at 1.

    The parts numbered in `keep` come back unchanged, in that order, before the new ones.
    """
    _require_share("strength", strength)
    for seed in seeds:
        require_range("seed", seed, 0, MAX_SEED)
    maker = (pack or bundled_pack()).for_category(piece.category)
    return relatives.vary(piece, seeds, strength, list(keep), maker, progress)


@uses_models
def blend(first: Assembly, second: Assembly, share: float = 0.5, pack: Pack | None = None) -> Assembly:
    """A piece `share` of the way from the first to the second, in the first one's units."""
    _require_share("share", share)
    pack = (pack or bundled_pack()).for_category((first if share <= 0.5 else second).category)
    return relatives.blend(first, second, share, pack)


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise PartwiseError(f"The {name} must be between 0 and 1, not {value}.")
