"""What the artist deleted from a piece, which its relatives must not bring back."""

from collections.abc import Sequence

import numpy as np
import scipy

from ..core.assembly import Footprint

# Roles that make up one feature, or stand in for each other.
_FEATURES = (
    {"Arm", "Arm post"},
    {"Back", "Slat", "Rail", "Post"},
    {"Front", "Handle"},
    {"Leg", "Runner", "Column", "Spoke", "Caster"},
)
_OTHER_ROLE = 1e6  # what pairing two roles costs: more than any distance


def survivors(given: Sequence[Footprint], now: Sequence[Footprint]) -> list[int]:
    """Which of the parts that a piece was given it still has, however they were moved or resized."""
    others = np.not_equal.outer([part.role for part in given], [part.role for part in now])
    gaps = np.abs(np.array([part.box for part in given])[:, None] - [part.box for part in now])
    rows, columns = scipy.optimize.linear_sum_assignment((gaps**2).sum(axis=2) + _OTHER_ROLE * others)
    return rows[~others[rows, columns]].tolist()


def deleted(given: Sequence[Footprint], now: Sequence[Footprint]) -> list[Footprint]:
    left = survivors(given, now) if given else []
    return [part for number, part in enumerate(given) if number not in left]


def unwanted_roles(gone: Sequence[Footprint], roles: Sequence[str]) -> set[str]:
    """Those that were deleted to the last part, and what would replace or carry them."""
    emptied = {part.role for part in gone}.difference(roles)
    return emptied.union(*(feature for feature in _FEATURES if feature & emptied)).difference(roles)


def lost_features(before: Sequence[str], after: Sequence[str]) -> int:
    return sum(feature.isdisjoint(after) for feature in _FEATURES if not feature.isdisjoint(before))
