"""Mends slips of the finger, and leaves real words alone."""

from difflib import get_close_matches
from functools import cache

from . import comparatives, measures, vocabulary
from .words import NUMBERS

_SHORTEST, _LONG = 4, 8  # letters: shorter words are too alike, and a long one may have two slips
_KNOWN = {
    *measures.WORDS,
    *comparatives.WORDS,
    *NUMBERS,
    "point",
    "dozen",
    "half",
    "pair",
    "couple",
    "radius",
}


def mended(word: str) -> str:
    if not word.isalpha() or not _SHORTEST <= len(word) < 20 or word in _KNOWN or vocabulary.is_word(word):
        return word
    for cut in range(2, len(word) - 2):  # barstool
        if word[:cut] in _words() and vocabulary.kind_of(word[cut:]) == "noun" and len(word) - cut > 3:
            return f"{word[:cut]} {word[cut:]}"
    near = get_close_matches(word, [each for each in _words() if each[0] == word[0]], 8, 0.7)
    slips = {each: _slips(word, each) for each in near if _slips(word, each) <= 1 + (len(word) >= _LONG)}

    def doubt(each: str) -> tuple[int, bool, bool]:
        return slips[each], set(each) != set(word), vocabulary.kind_of(each) != "noun"

    return min(slips, key=doubt, default=word)


@cache
def _words() -> frozenset[str]:
    """Those that a typo may stand for."""
    phrases = [
        words for words, kind, meaning in vocabulary.phrases() if kind != "link" or meaning == "without"
    ]
    words = {word for phrase in phrases for word in phrase} | {*_KNOWN, "with", "armless", "backless"}
    words |= {"".join(phrase) for phrase in phrases if phrase[1:] == ["back"]} | {"shelves"}
    plurals = {f"{word}s" for word in words if vocabulary.kind_of(word) == "part" and word[-1] not in "sd"}
    return frozenset(word for word in words | plurals if len(word) >= 3)


def _slips(typed: str, meant: str) -> int:
    """How many letters were dropped, added, changed or swapped."""
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(typed, 1):
        rows.append([i])
        for j, other in enumerate(meant, 1):
            costs = [rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + (letter != other)]
            if i > 1 and j > 1 and (letter, typed[i - 2]) == (meant[j - 2], other):
                costs.append(rows[i - 2][j - 2] + 1)
            rows[i].append(min(costs))
    return rows[-1][-1]
