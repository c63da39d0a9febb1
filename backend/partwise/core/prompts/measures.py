"""Finds the lengths in a sentence, and says which side of the piece each one is."""

import re
from typing import NamedTuple

from ..catalogue import MATTRESS_SIZES, SIZES
from ..wishes import LENGTHS
from . import vocabulary
from .vocabulary import Claim

_UNITS = {
    0.001: "mm millimetre millimetres millimeter millimeters",
    0.01: "cm cms centimetre centimetres centimeter centimeters",
    1.0: "m metre metres meter meters",
    0.3048: "ft foot feet",
    0.0254: "inch inches ins",
    0.9144: "yard yards yd",
}
_ADJECTIVES = {
    "width": "wide across wider broad", "depth": "deep deeper", "height": "high tall higher taller",
    "length": "long longer", "diameter": "",
}  # fmt: skip
_NOUNS = {
    "width": "width w breadth", "depth": "depth d", "height": "height h", "length": "length l",
    "diameter": "diameter dia diam",
}  # fmt: skip
METRES = {word: metres for metres, words in _UNITS.items() for word in words.split()}
_SIDES = {word: side for table in (_ADJECTIVES, _NOUNS) for side in table for word in table[side].split()}
_HEDGES = """: , of is at about around roughly approx approximately exactly just only max maximum min minimum
under over least most up to be should must no not more less than between a an the that which sits stands"""
WORDS = (*METRES, *_SIDES, *_HEDGES.split(), "mattress", "thick")


def _any(*words: str) -> str:
    return "(?:" + "|".join(" ".join(words).split()) + ") "


_NUMBER, _UNIT, _NOUN = r"[0-9]+(?:\.[0-9]+)? ", _any(*METRES), _any(*_NOUNS.values())
_ADJECTIVE, _HEDGE = _any(*_ADJECTIVES.values()), _any(_HEDGES.replace(",", ""))
_SEAT = r"(?:seat|seating|sitting) "
# A length, with the words before and after it that say what it is of.
_MEASURE = re.compile(
    rf"(?<= )(?P<seat>(?<!bench )(?<!love )(?<!\d ){_SEAT})?(?P<bed>mattress (?:size )?)?"
    rf"(?:(?P<before>{_NOUN})|(?:no |not )?(?P<compared>{_ADJECTIVE})(?=than|:))?(?:{_HEDGE}){{0,5}}"
    rf"(?P<number>{_NUMBER})(?P<unit>{_UNIT})?"
    rf"(?:(?:to|(?<=\d )and) (?P<upto>{_NUMBER})(?P<its_unit>{_UNIT})?)?"
    rf"(?(before)|(?:(?:in |of )?(?P<on>{_SEAT}(?!{_NOUN}(?:{_HEDGE})*\d|(?:{_HEDGE})*\d))?"
    rf"(?P<after>{_ADJECTIVE}(?!back)|{_NOUN}(?!(?:{_HEDGE})*\d|shape))?)"
    rf"(?P<at>(?:at the |to the ){_SEAT}|(?<=high ){_SEAT}(?![a-z]*(?:{_HEDGE})*\d))?)"
    rf"(?P<floor>(?:off|from|above) the (?:floor|ground) )?(?P<for_bed>mattress )?"
    rf"(?P<detail>thick |legs |arms |headboard )?(?P<by>(?:x|by) (?=(?:{_NOUN})?(?:: )?\d))?"
)
_COUNTED = r"(?:seat|draw|door|shelv|tier|leg|level|pe[or]|guest)"
_SURELY_A_LENGTH = 20  # a bare number from here up is not a count


class Measure(NamedTuple):
    text: str
    number: float
    unit: float | None  # in metres
    side: str  # as it was said, or "seat_height", "mattress", "detail", or empty


def extract(words: list[str]) -> tuple[list[str], list[list[Measure]]]:
    """The words that are left, and the lengths. Those that are joined, as in 160 x 90, are in one list."""
    groups: list[list[Measure]] = []
    joined = False

    def take(match: re.Match[str]) -> str:
        nonlocal joined
        measure = _measure(match)
        marked = measure.unit or joined or match["by"] or match["before"] or match["after"]
        is_small = measure.number < _SURELY_A_LENGTH and "." not in match["number"]
        if not marked and (is_small or re.match(_COUNTED, match.string[match.end() :])):
            return match[0]
        if not joined:
            groups.append([])
        groups[-1].append(measure)
        joined = bool(match["by"])
        return "round " if measure.side == "diameter" else "the "

    return _MEASURE.sub(take, _plain_units(words)).split(), groups


def _plain_units(words: list[str]) -> str:
    """Tells inches from "in oak" and feet from legs, and turns 6 ft 2 and 1 m 80 into one length each."""
    text = f" {' '.join(words)} "
    text = re.sub(r"(?<= )(height|level) of (?:the |its )?seat ", "seat height ", text)
    text = re.sub(r"(?<= )seat level ", "seat height ", text)
    text = re.sub(r" [wdhl] x [wdhl] (x [wdhl] )?", " ", text)
    text = re.sub(rf"(?<= )(with|on) (\d) feet (?!{_ADJECTIVE}|\d|of )", r"\1 \2 legs ", text)

    def inches(match: re.Match[str]) -> str:
        is_look = vocabulary.kind_of(match[3]) in ("material", "colour", "shade")
        is_link = match[3] in ("a", "the", "my", "solid", *_NOUNS)
        plain = is_link or (is_look and (match[1] or float(match[2]) < _SURELY_A_LENGTH))
        return match[0] if plain else f"{match[1] or ''}{match[2]}inches "

    text = re.sub(rf"(?<= )(x |by )?({_NUMBER})in (?=(\S*))", inches, text)
    text = re.sub(
        rf"(?<= )(\d+) (?:ft|foot|feet) (?:and )?(1[01]|\d(?:\.\d+)?) (?:inch(?:es)? |(?!{_COUNTED}))",
        lambda match: f"{12 * int(match[1]) + float(match[2]):g} inches ",
        text,
    )
    return re.sub(rf"(?<= )(\d) (?:m|met\w+) (\d\d) (?:cm (?!{_ADJECTIVE})|(?!{_UNIT}))", r"\1.\2 m ", text)


def _measure(match: re.Match[str]) -> Measure:
    said = {name: text.strip() for name, text in match.groupdict("").items()}
    side = _SIDES.get(said["before"] or said["compared"] or said["after"], "height" if said["floor"] else "")
    if said["seat"] or said["on"] or said["at"]:
        side = "seat_height" if side in ("", "height") else "detail"
    if said["bed"] or said["for_bed"]:
        side = "mattress"
    number = (float(said["number"]) + float(said["upto"] or said["number"])) / 2
    unit = METRES.get(said["unit"] or said["its_unit"])
    return Measure(match[0].strip().removesuffix(" x"), number, unit, "detail" if said["detail"] else side)


def claims(groups: list[list[Measure]], category: str, family: str | None) -> tuple[list[Claim], list[str]]:
    """Also returns the text of the lengths that are of no side."""
    found, ignored = [], []
    said = {measure.side for group in groups for measure in group}
    # What is long is along X, but for what one lies on lengthwise.
    lengthwise = (category == "bed" and family != "day") or family == "chaise longue"
    names = {"length": "depth" if lengthwise else "width", "diameter": "width"}
    names |= {"width": "depth"} if "length" in said and not lengthwise else {}
    taken = {names.get(side, side) for side in said}
    limits = dict(zip(LENGTHS, SIZES.get(category, ()), strict=False))
    for group in groups:
        sides = [names.get(measure.side, measure.side) for measure in group]
        if "mattress" in sides:
            unit = _unit(group[0], group, MATTRESS_SIZES[0])
            width, length = [*sorted(unit * each.number for each in group), 2.0][:2]
            found.append(Claim("mattress", (width, length)))
            continue
        unit = _unit(group[0], group, limits.get(sides[0] or "width"))
        lengths = [round(each.number * (each.unit or unit), 5) for each in group]
        free = [side for side in _order(lengths, category, family) if side not in taken]
        for measure, side, length in zip(group, sides, lengths, strict=True):
            side = side or (free.pop(0) if free else "detail")
            if side == "detail":
                ignored.append(measure.text)
            else:
                found.append(Claim(side, length))
                taken.add(side)
    return found, ignored


def _unit(first: Measure, group: list[Measure], limits: tuple[float, float] | None) -> float:
    """That of the group, or else the first that makes a possible piece."""
    low, high = limits or (0.2, 5)
    possible = (unit for unit in (0.01, 1, 0.001, 0.0254, 0.3048) if low <= unit * first.number <= high)
    return next((each.unit for each in reversed(group) if each.unit), None) or next(possible, 0.01)


def _order(lengths: list[float], category: str, family: str | None) -> list[str]:
    """Which sides lengths are, where that is not said."""
    is_storage = category in ("shelf", "cabinet")
    if len(lengths) == 1:
        if category == "stool" and family != "ottoman":
            return ["seat_height", "width"]
        if (
            (category == "shelf" and lengths[0] > 1.25)
            or (category == "chair" and lengths[0] > 1)
            or family == "bar"
        ):
            return ["height", "width", "depth"]
        return ["depth", "width"] if family == "chaise longue" else ["width", "depth", "height"]
    too_deep = category in SIZES and lengths[1] > SIZES[category][1][1]
    if too_deep or (is_storage and len(lengths) > 2 and lengths[1] > max(lengths[2], 0.65)):
        return ["width", "height", "depth"]
    return ["width", "depth", "height"]
