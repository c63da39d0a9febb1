"""Wishes: what is asked of a piece. A sentence and the panel's menus fill the same record."""

import math
from dataclasses import dataclass, fields, replace
from itertools import zip_longest
from typing import Any

from .catalogue import ANY, FAMILIES, MATTRESS_SIZES, SIZES, SOME, Value, designs
from .errors import PartwiseError

SWITCHES = ("arms", "upholstered")
CHOICES = ("back", "base", "headboard", "top")
COUNTS = ("seats", "shelves", "drawers", "doors", "legs")
FEATURES = (*SWITCHES, *CHOICES, *COUNTS)
LENGTHS = ("width", "depth", "height", "seat_height")
LOOKS = ("materials", "colours")

_ABOVE_SEAT = 0.12  # metres: the lowest back


@dataclass(frozen=True)
class Wishes:
    """Whatever is None or empty is left to the seed. `catalogue` has the values; lengths are metres."""

    category: str | None = None
    family: str | None = None
    arms: bool | None = None
    upholstered: bool | None = None
    back: str | None = None
    base: str | None = None
    headboard: str | None = None
    top: str | None = None  # the outline of a table's top or a stool's seat
    seats: int | None = None
    shelves: int | None = None  # levels to put things on
    drawers: int | None = None
    doors: int | None = None
    legs: int | None = None
    width: float | None = None
    depth: float | None = None
    height: float | None = None
    seat_height: float | None = None
    mattress: tuple[float, float] | None = None  # its width and length
    materials: tuple[str, ...] = ()  # of most of the piece, then of its frame or legs; "" leaves one open
    colours: tuple[str, ...] = ()

    def given(self) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if v is not None and (name not in LOOKS or v)}

    def over(self, others: "Wishes") -> "Wishes":
        """These wishes, and the others wherever these leave something open."""
        return replace(others, **self.given())

    def without(self, *names: str) -> "Wishes":
        return Wishes(**{name: value for name, value in self.given().items() if name not in names})

    def to_json(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in self.given().items()}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Wishes":
        known = [field.name for field in fields(cls)]
        for name, value in record.items():
            if name not in known:
                raise PartwiseError(f"There is no wish {name!r}. Choose from: {', '.join(known)}.")
            if value is not None and not _has_right_type(name, value):
                raise PartwiseError(f"The wish {name!r} cannot be {value!r}.")
        given: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in record.items()}
        return cls(**{name: v for name, v in given.items() if v is not None})


NO_WISHES = Wishes()


class Unmakeable(PartwiseError):
    """Wishes that contradict each other, or that no family meets. The `nearest` ones can be made."""

    def __init__(self, reasons: list[str], nearest: Wishes) -> None:
        super().__init__(f"{' '.join(reasons)} The nearest that Partwise can make: {described(nearest)}.")
        self.reasons, self.nearest = reasons, nearest


def _has_right_type(name: str, value: Any) -> bool:
    def is_length(number: Any) -> bool:
        return type(number) in (int, float) and abs(number) < math.inf

    if name in LOOKS:
        return isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)
    if name == "mattress":
        return isinstance(value, list | tuple) and len(value) == 2 and all(map(is_length, value))
    if name in LENGTHS:
        return is_length(value)
    return type(value) is (bool if name in SWITCHES else int if name in COUNTS else str)


def options(category: str, name: str, family: str | None = None) -> tuple[Value, ...]:
    """The values that "family" or a feature can have: none, if the category has no such thing."""
    families = FAMILIES.get(category, {})
    if name == "family":
        return tuple(families)
    rows = [families[family]] if family in families else families.values()
    values = dict.fromkeys(value for row in rows for value in row.get(name, ()))
    return tuple(sorted(values) if name in COUNTS else values)


def satisfies(value: Value | None, wish: Value) -> bool:
    """Whether a piece whose feature has this value meets the wish. None means that it has no such thing."""
    if wish in (ANY, SOME):
        return value not in (None, "none", 0)
    return value == wish or (value is None and wish in ("none", 0))


def phrase(name: str, value: Any) -> str:
    """One wish in words."""
    if name in LENGTHS:
        return f"{name.replace('_', ' ')} {100 * value:.4g} cm"
    if name == "mattress":
        return f"mattress {100 * value[0]:.4g} x {100 * value[1]:.4g} cm"
    if name in SWITCHES:
        return name if value else "no arms" if name == "arms" else "not upholstered"
    if name in COUNTS:
        one = "shelf" if name == "shelves" else name[:-1]
        return name if value == SOME else f"1 {one}" if value == 1 else f"{value or 'no'} {name}"
    if name in CHOICES:
        return f"a {name}" if value == ANY else f"no {name}" if value == "none" else f"{value} {name}"
    return ", ".join(filter(None, value)) if name in LOOKS else value


def described(wishes: Wishes) -> str:
    """Such as "dining chair, arms, ladder back, seat height 46 cm, walnut"."""
    rest = [phrase(*wish) for wish in wishes.without("category", "family", *LOOKS).given().items()]
    looks = [" ".join(filter(None, pair)) for pair in zip_longest(wishes.colours, wishes.materials)]
    looks = [look + place for look, place in zip(looks, ("", " frame"), strict=False) if look]
    return ", ".join([_title(wishes.category, wishes.family), *rest, *looks])


def _title(category: str | None, family: str | None) -> str:
    nouns = ("desk", "corner desk", "loveseat", "chaise longue", "ottoman", "bookcase", "rack")
    if family and (family in nouns or category == "cabinet"):
        return family
    return " ".join(filter(None, (family, category or "piece")))


def require_makeable(wishes: Wishes) -> None:
    closest, reasons = nearest(wishes)
    if reasons:
        raise Unmakeable(reasons, closest)


def nearest(wishes: Wishes) -> tuple[Wishes, list[str]]:
    """Wishes that can be made, and a sentence for each that had to give way. Earlier fields prevail.

    Of a category that is not in the catalogue, such as a user's own, nothing is known: all is let through.
    """
    if wishes.category not in FAMILIES:
        return wishes, []
    reasons: list[str] = []
    return _fitting_sizes(_fitting_features(wishes, wishes.category, reasons), reasons), reasons


def prevailing(first: Wishes, others: Wishes) -> Wishes:
    """The first wishes, and those of the others that go with them."""
    kept = nearest(first)[0]
    for name, wish in others.without(*first.given()).given().items():
        if not nearest(tried := replace(kept, **{name: wish}))[1]:
            kept = tried
    return kept


def _fitting_features(wishes: Wishes, category: str, reasons: list[str]) -> Wishes:
    families, kept = FAMILIES[category], wishes.given()
    if wishes.family is not None and wishes.family not in families:
        reasons.append(f"There is no {category} family {kept.pop('family')!r}, only {', '.join(families)}.")
    if not kept.keys() & FEATURES:
        return Wishes(**kept)
    left = kin = _allowing(designs(category), "family", kept.get("family", ANY))
    met: list[str] = []
    for name in (name for name in FEATURES if name in kept):
        wish = kept[name]
        if not _allowing(left, name, wish):
            besides = f" together with {', '.join(met)}" if _allowing(kin, name, wish) else ""
            reasons.append(f"No {_title(category, kept.get('family'))} has {_had(name, wish)}{besides}.")
            counts = [int(design[name]) for design in left if name in COUNTS and design.get(name)]
            if not counts or wish == SOME:
                del kept[name]
                continue
            kept[name] = min(counts, key=lambda count: abs(count - wish))
        left = _allowing(left, name, kept[name])
        met.append(_had(name, kept[name]))
    return Wishes(**kept)


def _had(name: str, value: Value) -> str:
    if name == "upholstered":
        return "upholstery" if value else "no upholstery"
    return (
        f"the {phrase(name, value)}"
        if name in CHOICES and value not in (ANY, "none")
        else phrase(name, value)
    )


def _allowing(among: list[dict[str, Value]], name: str, wish: Value) -> list[dict[str, Value]]:
    return [design for design in among if satisfies(design.get(name), wish)]


def _fitting_sizes(wishes: Wishes, reasons: list[str]) -> Wishes:
    category, kept = str(wishes.category), wishes.given()

    def within(label: str, value: float, low: float, high: float) -> float:
        if not low <= value <= high:
            span = f"{100 * low:.0f} to {100 * high:.0f} cm"
            reasons.append(f"A {category}'s {label} can be {span}, not {100 * value:.4g} cm.")
        return min(high, max(low, value))

    limits = dict(zip(LENGTHS, SIZES[category], strict=False))
    for name in (name for name in (*LENGTHS, "mattress") if name in kept):
        label = name.replace("_", " ")
        if name in limits:
            kept[name] = within(label, kept[name], *limits[name])
        elif name == "mattress" and category == "bed":
            sides = zip(("mattress width", "mattress length"), kept[name], MATTRESS_SIZES, strict=True)
            kept[name] = tuple(within(side, value, *span) for side, value, span in sides)
        else:
            reasons.append(f"A {category} has no {label}.")
            del kept[name]
    for broken, reason, dropped in _contradictions(Wishes(**kept)):
        if broken and kept.pop(dropped, None) is not None:
            reasons.append(reason)
    return Wishes(**kept)


def _contradictions(w: Wishes) -> list[tuple[bool, str, str]]:
    """Whether there is one, what it is, and which wish gives way."""
    uneven = bool(w.width and w.depth and abs(w.width / w.depth - 1) > 0.03)
    rise = w.height - w.seat_height if w.height and w.seat_height else None
    backed = w.category in ("chair", "sofa") or w.back not in (None, "none")
    across, along = (w.depth, w.width) if w.family == "day" else (w.width, w.depth)
    narrow, short = (
        bool(w.mattress and side and side < w.mattress[axis] + 0.02)
        for axis, side in enumerate((across, along))
    )
    sides = ("depth", "width") if w.family == "day" else ("width", "depth")
    return [
        (uneven and w.top in ("round", "square"), f"A {w.top} top is as deep as it is wide.", "depth"),
        (rise is not None and rise < _ABOVE_SEAT * backed, "The seat is too high for that height.", "height"),
        (bool(rise) and w.back == "none", "Without a back, the seat's height is the whole height.", "height"),
        (narrow, "The bed must be wider than its mattress.", sides[0]),
        (short, "The bed must be longer than its mattress.", sides[1]),
    ]
