"""The phrases that a sentence may hold, read from the TOML files here.

Each file has tables by kind of phrase, from a meaning to the phrases that have it. Plurals, hyphens and the
gaps between words do not matter. A noun's, a trait's or a part's meaning is a list of wishes:

    arms=yes                      a wish
    ~back=solid                   a guess, which gives way to wishes and to earlier guesses
    ~~family=coffee               a last guess, which gives way to all others
    chair: ~family=tub; *: ...    by family, or else by category, or else for all. With none, it is ignored
"""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..catalogue import MATTRESSES, SOME
from .words import split

_LONGEST = 5  # words in a phrase
_VALUES = {"yes": True, "no": False, "some": SOME}


class Term(NamedTuple):
    text: str
    kind: str  # a table's name, "number" or "unknown"
    meaning: str = ""

    def means(self, *links: str) -> bool:
        return self.kind == "link" and self.meaning in links


class Claim(NamedTuple):
    name: str  # of a wish
    value: Any
    sort: str = "wish"  # or "guess", "last guess", or "share" of the usual size


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    texts = (path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.toml")))
    return {
        kind: {
            meaning: [p.strip() for p in phrases.split(",") if p.strip()] for meaning, phrases in rows.items()
        }
        for text in texts
        for kind, rows in tomllib.loads(text).items()
    }


@cache
def _forms() -> dict[str, str]:
    return {form: word for word, forms in _tables()["form"].items() for form in forms}


def _key(words: list[str]) -> str:
    singulars = (re.sub(r"(?<=ch|sh)es$|(?<=\w\w[^s])s$", "", re.sub("ies$", "y", word)) for word in words)
    return re.sub("shelve$", "shelf", "".join(_forms().get(word, word) for word in singulars))


@cache
def phrases() -> list[tuple[list[str], str, str]]:
    """The words of each, its kind and its meaning."""
    tables = {kind: rows for kind, rows in _tables().items() if kind not in ("form", "ordinary")}
    listed = ((p, kind, meaning) for kind, rows in tables.items() for meaning in rows for p in rows[meaning])
    return [(split(phrase), kind, meaning) for phrase, kind, meaning in (*listed, (",", "link", ","))]


@cache
def _index() -> dict[str, tuple[str, str]]:
    rows: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for words, kind, meaning in phrases():
        rows[_key(words)].append((kind, meaning))
    return {key: (row[0][0], ";".join(dict.fromkeys(m for _, m in row))) for key, row in rows.items()}


@cache
def known_words() -> frozenset[str]:
    return frozenset(word for words, _, _ in phrases() for word in words) | frozenset(_forms())


@cache
def _real_words() -> frozenset[str]:
    return frozenset(_key([word]) for word in (*known_words(), *_tables()["ordinary"]["words"]))


def is_word(word: str) -> bool:
    return _key([word]) in _real_words() or _key([word]) in _index()


def kind_of(word: str) -> str:
    return _index().get(_key([word]), ("unknown",))[0]


def terms(words: list[str], own_categories: list[str]) -> list[Term]:
    """The longest phrase at each place. A pack's own categories come before the vocabulary."""
    index = _index() | {_key(split(name.replace("_", " "))): ("own", name) for name in own_categories}
    found: list[Term] = []
    while words:
        longest = 1 if words[0] == "a" else min(_LONGEST, len(words))  # "a round" is not "around"
        lengths = range(longest, 0, -1)
        length = next((n for n in lengths if _key(words[:n]) in index), 0)
        taken, words = words[: length or 1], words[length or 1 :]
        alone = ("number" if re.fullmatch(r"[0-9]+(\.[0-9]+)?", taken[0]) else "unknown", "")
        found.append(Term(" ".join(taken), *index[_key(taken)] if length else alone))
    return found


def claims(meaning: str, category: str | None = None, family: str | None = None) -> list[Claim] | None:
    """None if the phrase means nothing for such a piece."""
    cases: dict[str | None, str] = {}
    for case in meaning.split(";"):
        scope, _, said = case.rpartition(":")
        cases |= dict.fromkeys([each.replace("_", " ") for each in scope.split()] or ["*"], said)
    chosen = next((cases[scope] for scope in (family, category, "*") if scope in cases), None)
    return None if chosen is None else [_claim(each) for each in chosen.split() if not each.isalpha()]


def _claim(text: str) -> Claim:
    if "*" in text:
        name, share = text.split("*")
        return Claim(name, float(share), "share")
    name, word = text.lstrip("~").split("=")
    word = word.replace("_", " ")
    value: Any = _VALUES.get(word, word)
    if name == "mattress":
        value = MATTRESSES.get(word) or tuple(map(float, word.split("x")))
    elif word[0].isdigit():
        value = float(word) if name.endswith(("th", "height")) else int(word)
    return Claim(name, value, ("wish", "guess", "last guess")[text.count("~")])
