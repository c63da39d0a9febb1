"""Turns all that a sentence claims into wishes that can be made."""

from dataclasses import replace
from typing import Any

from ..catalogue import ANY, SOME
from ..wishes import Wishes, nearest, phrase
from .vocabulary import Claim

# Width, depth and height in metres, by family or category, for words such as "narrow" and "large".
_USUAL = {
    "chair": (0.55, 0.56, 0.85), "lounge": (0.72, 0.78, 0.8), "club": (0.85, 0.85, 0.8),
    "wing": (0.8, 0.82, 1.1), "tub": (0.72, 0.7, 0.76), "office": (0.66, 0.66, 1.0),
    "child": (0.36, 0.36, 0.6), "table": (1.6, 0.88, 0.75), "coffee": (1.05, 0.6, 0.41),
    "side": (0.52, 0.48, 0.55), "console": (1.2, 0.36, 0.8), "cafe": (0.78, 0.78, 0.74),
    "bar": (0.9, 0.7, 1.0), "desk": (1.35, 0.66, 0.75), "corner desk": (1.7, 1.4, 0.75),
    "sofa": (2.05, 0.92, 0.84), "loveseat": (1.55, 0.88, 0.84), "chaise": (2.5, 1.55, 0.84),
    "corner": (2.6, 2.2, 0.84), "stool": (0.42, 0.42, 0.6), "ottoman": (0.65, 0.6, 0.42),
    "bench": (1.4, 0.42, 0.46), "bed": (1.55, 2.1, 1.0), "shelf": (0.9, 0.32, 1.7),
    "cabinet": (0.95, 0.44, 0.95), "nightstand": (0.48, 0.4, 0.55), "chest": (0.95, 0.46, 0.9),
    "sideboard": (1.55, 0.44, 0.78), "tv unit": (1.5, 0.42, 0.52), "wardrobe": (1.2, 0.58, 2.0),
}  # fmt: skip
_ELBOW_ROOM = 0.55  # metres of a table's edge for each diner


def settle(claims: list[Claim]) -> tuple[Wishes, list[str]]:
    """Also returns why any wish gave way. A guess gives way in silence."""
    wanted: dict[str, Any] = {}
    conflicts = []
    for name, value, _ in (claim for claim in claims if claim.sort == "wish"):
        if name not in wanted or _narrows(value, wanted[name]):
            wanted[name] = value
        elif value != wanted[name] and not _narrows(wanted[name], value):
            conflicts.append(
                f'The prompt asks for both "{phrase(name, wanted[name])}" and "{phrase(name, value)}".'
            )
    diners = wanted.pop("diners", 0)
    if diners and "top" not in wanted and "width" not in wanted and diners > 4:
        claims = [*claims, Claim("top", "rectangular", "guess")]
    wishes, reasons = nearest(Wishes(**wanted))
    guesses = [claim for claim in claims if claim.sort == "guess"]
    families = [claim for claim in guesses if claim.name == "family"]
    families += [Claim("family", "cafe" if diners < 3 else "dining")] * bool(diners)
    for name, value, _ in families + guesses + [claim for claim in claims if claim.sort == "last guess"]:
        wishes = _with_guess(wishes, name, value)
    if diners:
        wishes = _with_guess(wishes, "width", _table_for(diners, wishes.top))
    for name, share, _ in (claim for claim in claims if claim.sort == "share"):
        if usual := _usual(wishes):
            wishes = _with_guess(
                wishes, name, round(share * usual[("width", "depth", "height").index(name)], 2)
            )
    if wishes.height and wishes.height < {"stool": 0.85, "bench": 0.6}.get(str(wishes.category), 0):
        wishes = _with_guess(_with_guess(wishes, "back", "none"), "arms", False)
    return wishes, list(dict.fromkeys(conflicts + reasons))


def _narrows(value: object, vague: object) -> bool:
    """People say "slats" of any bars, as in "horizontal wooden slats"."""
    return (
        value in ("spindle", "ladder")
        if vague == "slat"
        else vague in (ANY, SOME) and value not in ("none", 0)
    )


def _with_guess(wishes: Wishes, name: str, value: Any) -> Wishes:
    now = getattr(wishes, name)
    is_open = now is None or (now in (ANY, SOME) and value not in ("none", 0))
    # Sizes that are guessed must not spoil a round top, or stand against a count that was asked for.
    is_bound = (name == "depth" and wishes.top in ("round", "square")) or (name == "seats" and wishes.width)
    tried = replace(wishes, **{name: value})
    return tried if is_open and not is_bound and not nearest(tried)[1] else wishes


def _usual(wishes: Wishes) -> tuple[float, float, float] | None:
    own = _USUAL.get(str(wishes.family)) if wishes.family != "bar" or wishes.category == "table" else None
    usual = own or _USUAL.get(str(wishes.category))
    if usual and wishes.top in ("round", "square"):
        return ((usual[0] * usual[1]) ** 0.5,) * 2 + usual[2:]
    return usual


def _table_for(diners: int, top: str | None) -> float:
    if top in ("round", "square"):
        return round(0.45 + 0.15 * diners, 2)
    return round(0.75 if diners < 3 else 0.15 + _ELBOW_ROOM * -(-diners // 2), 2)
