"""Wishes as the prior sees them: a row of labels, and a row of lengths. Zero leaves one open."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...core.arrays import Floats, Indices
from ...core.catalogue import ANY, FAMILIES, ON_REQUEST, SOME, Value
from ...core.wishes import COUNTS, FEATURES, LENGTHS, Wishes, options, satisfies

Words = tuple[tuple[str, tuple[Value, ...]], ...]  # each wish's name, and the values that it can have

OPEN, WHATEVER, FIRST = 0, 1, 2  # the labels of no wish, of ANY or SOME, and of the first value
LENGTH_COUNT = len(LENGTHS) + 2  # and the two sides of a mattress


class Conditions(NamedTuple):
    labels: Tensor  # (batch, wishes), whole numbers
    lengths: Tensor  # (batch, LENGTH_COUNT), metres


def catalogue_words() -> Words:
    def values(name: str) -> tuple[Value, ...]:
        found = [value for category in FAMILIES for value in options(category, name)]
        return tuple(sorted({0, *found}) if name in COUNTS else dict.fromkeys(found))

    return tuple((name, values(name)) for name in ("family", *FEATURES))


class Vocabulary:
    """Between Wishes and labels. A pack keeps its own words, so the catalogue may change after it."""

    def __init__(self, words: Words) -> None:
        self.words = dict(words)
        self.size = FIRST + max(map(len, self.words.values()), default=0)  # more than any label

    def knows(self, name: str, wish: Value) -> bool:
        return name in self.words and (wish in (ANY, SOME) or wish in self.words[name])

    def labels(self, wishes: Wishes) -> Indices:
        def label(name: str, wish: Value | None) -> int:
            if wish is None or not self.knows(name, wish):
                return OPEN
            return WHATEVER if wish in (ANY, SOME) else FIRST + self.words[name].index(wish)

        return np.array([label(name, getattr(wishes, name)) for name in self.words], int)

    def wishes(self, labels: Indices) -> Wishes:
        rows = zip(self.words.items(), labels, strict=True)
        found: dict[str, Any] = {n: row[i - FIRST] for (n, row), i in rows if FIRST <= i < FIRST + len(row)}
        return Wishes(**found)

    def tables(self) -> tuple[Tensor, Tensor]:
        """Both (wishes, size): whether a label may be blurred to WHATEVER, and whether it must be given."""
        vague, needed = torch.zeros(2, len(self.words), self.size, dtype=torch.bool)
        for row, (name, values) in enumerate(self.words.items()):
            for label, value in enumerate(values, FIRST):
                vague[row, label] = name in ("back", "headboard", *COUNTS) and satisfies(value, ANY)
                needed[row, label] = name == "family" and value in ON_REQUEST
        return vague, needed


def lengths(wishes: Wishes) -> Floats:
    return np.array([*(getattr(wishes, name) or 0 for name in LENGTHS), *(wishes.mattress or (0, 0))], float)
