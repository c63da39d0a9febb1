"""What each phrase of a sentence asks for, with the number or the "no" that stands before it."""

import re
from typing import NamedTuple

from ..catalogue import ANY, SOME
from ..wishes import COUNTS, options
from . import vocabulary
from .vocabulary import Claim, Term

_COUNTS = {"single": 1, "double": 2, "twin": 2, "triple": 3}
_SEATING = ("seat", "seats", "seating", "sits", "sleeps", "for", "fits", "to fit", "of")
_NOTHING = Term("", "")


class Said(NamedTuple):
    claims: list[Claim]
    ignored: list[str]
    terms: list[Term]  # less those that were denied


def clauses(terms: list[Term], head: Term, category: str, family: str | None) -> Said:
    said, denied, counts = Said([], [], []), _denied(terms), _counts(terms)
    used = {place for place, _ in counts.values()}
    for number, term in enumerate(terms):
        found: list[Claim] | None = []
        if number in counts and term.kind != "trait":
            found = _counted(term, counts[number][1], category)
        elif number in used or term is head:
            pass
        elif term.kind in ("trait", "part"):
            found = vocabulary.claims(term.meaning, category, family)
            found = found and [claim for claim in found if claim[:2] != ("seats", SOME)]
        elif term.kind == "noun":
            found = _as_trait(term, category)
        elif term.kind in ("unknown", "number", "other", "own"):
            found = None
        if number in denied and term.kind != "link":
            found = _opposite(found, category, family)
            said.claims[:0] = found or []  # before any guess at the contrary
        else:
            said.terms.append(term)
            said.claims.extend(found or [])
        if found is None or term.meaning == "detail":
            said.ignored.append("not " * (number in denied) + term.text)
    return said


def _as_trait(noun: Term, category: str) -> list[Claim] | None:
    """A second noun, as in "sectional sofa" or "a chair for my desk"."""
    named, *rest = vocabulary.claims(noun.meaning) or []
    if named.value == category:
        return [Claim("family", "chaise")] if "chaise" in noun.meaning else rest
    if "desk" in noun.meaning:
        return vocabulary.claims("chair: ~family=office ~base=casters", category)
    return vocabulary.claims("chair bench: ~family=dining", category) if named.value == "table" else None


def _counts(terms: list[Term]) -> dict[int, tuple[int, int]]:
    """For each thing that is counted, the place of its number and the count."""
    counts = {}
    for place, term in enumerate(terms):
        is_whole = term.kind == "number" and term.text.isdigit()
        count = int(term.text) if is_whole else 1 if term.means("a") else _COUNTS.get(term.text)
        if count is None:
            continue
        between = ("trait", "material", "colour", "shade", "unknown")
        rest = (n for n in range(place + 1, len(terms)) if not _is_between(terms[n], between))
        thing = next(rest, None)
        name = "" if thing is None else _counted_name(terms[thing])
        if thing is not None and name and (is_whole or _is_one_part(terms, place, thing, name)):
            counts[thing] = place, count
        elif is_whole and place and terms[place - 1].text in _SEATING:
            counts[place] = place, count
        elif is_whole and place > 1 and terms[place - 1].means(",") and _counted_name(terms[place - 2]):
            counts[place - 2] = place, count  # drawers: 4
    return counts


def _is_between(term: Term, kinds: tuple[str, ...]) -> bool:
    return (term.kind in kinds and not _is_support(term)) or term.means("filler")


def _is_support(term: Term) -> bool:
    """Such as a pedestal or a trestle, whose number goes without saying."""
    return term.kind == "trait" and bool(re.search(r"(?<!~)base=", term.meaning))


def _is_one_part(terms: list[Term], place: int, thing: int, name: str) -> bool:
    """In "with a drawer" it is one, but not in "a drawer cabinet" or "a tall shelf"."""
    if not terms[place].means("a"):
        return thing == place + 1 and name != "seats"
    follows_noun = any(term.kind in ("noun", "own") for term in terms[:place])
    return follows_noun and name in ("drawers", "doors", "shelves") and not terms[thing].text.endswith("s")


def _counted_name(term: Term) -> str:
    if term.kind == "number":
        return "seats"
    if "base=" in term.meaning and (term.kind == "part" or _is_support(term)):
        return "legs"
    return next((name for name in COUNTS if term.kind == "part" and f"{name}=" in term.meaning), "")


def _counted(term: Term, count: int, category: str) -> list[Claim] | None:
    name = _counted_name(term)
    if name == "seats" and category == "bed":
        return vocabulary.claims("~mattress=double" if count > 1 else "~mattress=single")
    if name == "seats" and category == "sofa":
        return [Claim(name, count), Claim("family", "straight", "last guess")]
    if name == "legs":
        return (
            [Claim("base", "pedestal")]
            if count == 1
            else [Claim("base", "legs", "guess"), Claim(name, count)]
        )
    if category == "table" and name == "seats":
        return [Claim("diners", count)]
    if not options(category, name) and (name == "shelves" or (name, count) == ("seats", 1)):
        return None if name == "shelves" else []
    return [Claim(name, count)]


def _denied(terms: list[Term]) -> set[int]:
    """The places of what is not wanted, as in "without a back or arms" and "arms off"."""
    denied, denial, reaches = set(), _NOTHING, False
    for number, term in enumerate(terms):
        following, then = [
            *(t for t in terms[number + 1 :] if not t.means("a", "filler")),
            _NOTHING,
            _NOTHING,
        ][:2]
        if term.means("no", "without"):
            denial, reaches = term, True
            if number and terms[number - 1].text == ":" and following.kind in ("", "link"):  # arms: no
                denied.add(number - 2)
        elif term.means("off") and number:
            denied.add(number - 1 - (terms[number - 1].text in (":", "are", "is")))
        elif term.means("or", "and", ","):
            is_list = (term.means("and") and denial.means("without")) or (
                then.means("or") and term.means(",")
            )
            reaches = number - 1 in denied and (term.means("or") or (is_list and following.kind == "part"))
        elif term.kind in ("noun", "own") or term.means("for") or term.text == "but":
            reaches = False
        elif reaches and term.kind not in ("link", "shade"):
            denied.add(number)
            # In "no padded arms" it is the arms.
            reaches = term.kind in ("material", "colour", "number") and following.kind == "part"
    return denied


def _opposite(claims: list[Claim] | None, category: str, family: str | None) -> list[Claim] | None:
    """None if the denial cannot be put as a wish."""
    if not claims:
        return None
    name, value, _ = claims[0]
    if isinstance(value, bool):
        return [Claim(name, not value)]
    if value in (ANY, SOME) and len(claims) == 1:
        return [Claim(name, 0 if value == SOME else "none")]
    if (category, name) == ("sofa", "family") and value in ("corner", "chaise"):
        return [Claim(name, "straight", "guess")]
    if name in ("base", "top", "back"):
        return [Claim(name, other, "guess") for other in options(category, name, family) if other != value]
    return None
