"""Reads a sentence: its lengths, then what the piece is called, then all that is said of it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..catalogue import FAMILIES
from ..errors import PartwiseError
from ..finishes import SOFT
from ..options import FURNITURE
from ..wishes import Wishes, described
from . import comparatives, looks, measures, paraphrases, typos, vocabulary
from .clauses import Said, clauses
from .settling import settle
from .vocabulary import Claim, Term
from .words import tokens, with_digits

MAX_LENGTH = 1000  # characters

# What a sentence without a noun is about, by the first of these that it holds.
_IMPLIED = {
    "chesterfield": "sofa", "chaise": "chaise longue", "wing": "chair", "windsor": "chair",
    "bedside": "nightstand", "shel|tier": "shelving", "headboard|queen|king": "bed", "door": "cabinet",
    "draw": "chest", "seater": "sofa", "seat$|.+back$": "chair", "island|breakfast bar": "workbench",
    "sleep": "bed", "book": "bookcase", "clothes": "wardrobe", "dining": "table",
}  # fmt: skip


class Reading(NamedTuple):
    wishes: Wishes  # which can be made
    ignored: list[str]
    mended: dict[str, str]  # typos
    conflicts: list[str]  # a sentence for each wish that gave way

    def summary(self) -> str:
        typed = "".join(f' ("{typo}" as "{word}")' for typo, word in self.mended.items())
        return f"Understood: {described(self.wishes)}{typed}."

    def notices(self) -> list[str]:
        nearest = " ".join(
            [*self.conflicts, f"The nearest that Partwise can make: {described(self.wishes)}."]
        )
        return [f"Ignored: {', '.join(self.ignored)}."] * bool(self.ignored) + [nearest] * bool(
            self.conflicts
        )


def read(
    sentence: str,
    category: str | None = None,
    categories: Iterable[str] = (),
    present: dict[str, float] | None = None,
) -> Reading:
    """`category` serves a sentence that names none. `categories` are those of the model pack.

    With the `present` lengths of a piece, the sentence says how that is to change, and less is guessed.
    """
    if len(sentence) > MAX_LENGTH:
        raise PartwiseError(f"The prompt has {len(sentence):,} characters, and the limit is {MAX_LENGTH:,}.")
    own = [name for name in (*categories, category) if name and name not in FAMILIES]
    typed = tokens(sentence)
    mended = {word: typos.mended(word) for word in typed if not any(word in name for name in own)}
    mended = {typo: word for typo, word in mended.items() if typo != word}
    words = with_digits(
        [each for word in typed for each in (tokens(mended[word]) if word in mended else [word])]
    )
    words = paraphrases.plainly(words)
    if present:
        words = comparatives.made_absolute(words, str(category), present)
    words, lengths = measures.extract(words)
    terms = [_with_hex(term) for term in vocabulary.terms(words, own)]
    head = _head(terms, category)
    called = [Claim("category", head.meaning)] if head.kind == "own" else vocabulary.claims(head.meaning)
    assert called
    category = str(called[0].value)
    # What "low" or "long" means depends on the family, which other words may give.
    first = clauses(terms, head, category, None).claims
    if any(claim.name == "family" and claim.sort == "wish" for claim in first):  # as in "corner desk"
        called = [claim for claim in called if claim.name != "family"]
    family = settle([*first, *called])[0].family
    said = clauses(terms, head, category, family)
    sizes, unplaced = measures.claims(lengths, category, family)
    worn = _worn(said, category)
    claims = [*said.claims, *sizes, *worn.claims, *called]
    if present:  # "in walnut" does not take the cushion off
        guessed = [claim for claim in worn.claims if claim.sort == "guess"]
        claims = [claim for claim in claims if claim.sort != "last guess" and claim not in guessed]
    wishes, conflicts = settle(claims)
    if wishes.back not in (None, "none") and category == "stool" and (wishes.height or 1) < 0.85:
        wishes = replace(wishes, height=None, seat_height=wishes.seat_height or wishes.height)
    return Reading(wishes, list(dict.fromkeys([*said.ignored, *unplaced, *worn.ignored])), mended, conflicts)


def _with_hex(term: Term) -> Term:
    return Term(term.text, "colour", term.text) if term.text.startswith("#") else term


def _head(terms: list[Term], category: str | None) -> Term:
    """The last noun of the first run of them, so that a desk chair is a chair and a table lamp is a lamp."""
    head, is_aside = None, False
    for term in terms:
        if term.kind in ("noun", "own", "other") and not is_aside:
            keeps = head and head.kind == "noun" and term.meaning == head.meaning.split()[0]
            head = head if keeps else term
        elif head and term.kind == "link" and not term.means("filler"):
            break
        elif head and head.kind == "other" and term.kind == "part" and "shelves" in term.meaning:
            head = None  # a plant shelf
        elif term.means("for", "with", "without"):
            is_aside = term.means("for") and any(each.kind == "part" for each in terms[: terms.index(term)])
    if head and head.kind == "other":
        raise PartwiseError(
            f'Partwise cannot make "{head.text}". The nearest that it can: {head.meaning}. {_WHAT_IT_MAKES}'
        )
    if head:
        return head
    said = [term.text for term in terms if term.kind in ("part", "trait")]
    implied = next((noun for sign, noun in _IMPLIED.items() if any(re.match(sign, t) for t in said)), None)
    # A shelf may well be what is asked for, where a door or a seat belongs to the category at hand.
    if implied and (not category or (implied == "shelving" and category not in _WITH_SHELVES)):
        return vocabulary.terms(implied.split(), [])[0]
    if category:
        return Term("", "own", category)
    raise PartwiseError(f"The prompt names no furniture that Partwise knows. {_WHAT_IT_MAKES}")


_WITH_SHELVES = ("table", "bench", "cabinet", "shelf")
_WHAT_IT_MAKES = f"It makes these, by any usual name: {', '.join(FURNITURE)}."


def _worn(said: Said, category: str) -> Said:
    main, frame, ignored = looks.choose(looks.gather(said.terms), category)
    claims = [
        Claim(name, pair if pair[1] else pair[:1])
        for name, pair in (
            ("materials", (main.material, frame.material)),
            ("colours", (main.colour, frame.colour)),
        )
        if any(pair)
    ]
    if main.material:
        is_soft = main.family in SOFT
        claims += [Claim("upholstered", is_soft, "guess")] * (category in ("chair", "stool", "bench"))
        claims += [Claim("headboard", "padded", "guess")] * is_soft
        claims += [Claim("back", "solid", "guess")] * (
            category == "chair" and main.family in (*SOFT, "plastic")
        )
    return Said(claims, ignored, [])
