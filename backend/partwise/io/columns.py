"""Which columns of a table hold the coordinates and the colours: by their names, or else by their values."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.errors import PartwiseError
from ..geometry.points import tree
from .column_names import AXES, CHANNELS

IN_DEGREES = (
    "The coordinates are longitude and latitude, in degrees. "
    "Export the scan in a projected or local coordinate system, in metres."
)
_NAME_THEM = "Add a header line that names the columns, such as: time x y z intensity red green blue"
_FEW_ROWS = 20  # fewer may be in order by chance
_DARKEST = 32  # whole numbers that all stay below this are classes or counts, not colours
_CLEARLY = 0.05  # of a column's variance: by this much one triple must be more like a colour than the next
_THINNER = 2  # by this factor one triple must be more like a surface than the next

Triple = tuple[int, ...]


class Columns(NamedTuple):
    axes: Triple
    colours: tuple[int, ...]  # three, one that packs three bytes, or none


def find(sample: Floats, roles: list[str], intensity_first: bool = False) -> Columns:
    """`sample` is (rows, columns), in the file's order. A role is "" where the name says nothing."""
    named = {role: n for n, role in enumerate(roles)}
    colours = tuple(named[c] for c in CHANNELS) if set(CHANNELS) <= set(named) else ()
    colours = colours or ((named["rgb"],) if roles.count("rgb") == 1 else ())
    if set(AXES) <= set(named):
        return Columns(tuple(named[axis] for axis in AXES), colours)
    if "angle" in named:
        raise PartwiseError(IN_DEGREES)
    if "polar" in named:
        raise PartwiseError("The columns hold angles and ranges. Export the scan with x, y and z.")
    free = [n for n, role in enumerate(roles) if role != "other" and n not in colours]
    if len(free) < 3:
        raise PartwiseError("The rows have fewer than three coordinates. A scan needs x, y and z.")
    finite = np.isfinite(sample).all(axis=1)
    sample = sample[finite] if finite.any() else np.nan_to_num(sample, posinf=0, neginf=0)
    with np.errstate(all="ignore"):
        free = _without_normals(sample, free)
        axes = _coordinates(sample, free)
        before, after = [n for n in free if n < axes[0]], [n for n in free if n > axes[-1]]
        if intensity_first and len(after) == 4 and _is_colour(sample[:, after[1:]], darkest=0):
            colours = colours or tuple(after[1:])
        colours = colours or _colours(sample, after)
        if not colours and len(before) >= 3 and not _is_in_grid_order(sample[:, before[-2:]]):
            colours = _colours(sample, before)
        return Columns(_as_named(axes, named), colours)


def _as_named(axes: Triple, named: dict[str, int]) -> Triple:
    """Where the header names some of the axes, those keep their names."""
    unnamed = (n for n in axes if n not in map(named.get, AXES))
    return tuple(named[axis] if axis in named else next(unnamed) for axis in AXES)


def _triples(columns: list[int]) -> list[Triple]:
    return [(n, n + 1, n + 2) for n in columns if n + 1 in columns and n + 2 in columns]


def _is_whole(values: Floats) -> bool:
    return bool((values == values.round()).all())


def _within(values: Floats, highest: int) -> bool:
    return bool(values.min() >= 0 and values.max() <= highest)


def _without_normals(sample: Floats, columns: list[int]) -> list[int]:
    for triple in reversed(_triples(columns) if len(columns) >= 6 else []):
        lengths = np.linalg.norm(sample[:, triple], axis=1)
        if lengths.any() and np.allclose(lengths[lengths > 0], 1, atol=0.02):
            return [n for n in columns if n not in triple]
    return columns


def _coordinates(sample: Floats, columns: list[int]) -> Triple:
    """The first three, after any that number the points, place them in the scanner's grid, or time them."""
    first = sample[:, columns[0]]
    if len(first) > 2 and _is_whole(first) and (np.diff(first) > 0).all():
        if len(columns) > 3:
            columns = columns[1:]
        elif len(first) >= _FEW_ROWS and not _is_whole(sample[:, columns]):
            raise PartwiseError(
                "The first column numbers the points, and only two follow. A scan needs x, y and z."
            )
    measured = _triples([n for n in columns if not _is_whole(sample[:, n])])
    if not measured:
        return tuple(columns[2:5] if _starts_with_grid(sample[:, columns]) else columns[:3])
    axes = measured[0]
    before = [n for n in columns if n < axes[0] and np.ptp(sample[:, n])]
    if len(before) >= 3:  # whole coordinates and then colours, or the other way round
        shares, bytes_ = _within(sample[:, axes], 1), _within(sample[:, before[-3:]], 255)
        if shares and not bytes_:
            return tuple(before[:3])
        if shares or not (bytes_ or _is_in_grid_order(sample[:, before[-2:]])):
            raise _undecided("x, y and z", tuple(before[:3]), axes)
    if len(measured) > 1 and measured[1][0] == axes[1] and _within(sample[:, axes[0]], 1):  # an intensity?
        thick, shifted = (_thickness(sample[:, triple]) for triple in measured[:2])
        if shifted < thick / _THINNER:
            return measured[1]
        if (
            thick > shifted / _THINNER
            and np.ptp(sample[:, axes[0]]) > 0.5
            and sample[:, measured[1][2]].min() < 0
        ):
            raise _undecided("x, y and z", axes, measured[1])
    unexplained = len(measured) > 1 and not (len(measured) == 4 and _within(sample[:, measured[3]], 1))
    if unexplained and measured[1][0] == axes[1] and _is_like_time(sample[:, axes[0]]):
        raise _undecided("x, y and z", axes, measured[1])
    return axes


def _thickness(points: Floats) -> float:
    """How thick the cloud is, close up: scanned points lie on surfaces, and an intensity does not."""
    if len(points) < _FEW_ROWS:
        return 1
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-30)
    patches = points[tree(points).query(points[:: len(points) // 300 + 1], 10)[1]]
    patches -= patches.mean(axis=1, keepdims=True)
    spreads = np.linalg.eigvalsh(patches.mT @ patches)
    return float(np.median(spreads[:, 0] / (spreads[:, 2] + 1e-30)))


def _starts_with_grid(table: Floats) -> bool:
    """Among whole numbers, x and y may be in order too, but then colours or little else follow z."""
    if table.shape[1] < 5 or _within(table[:, 3:5], 255) or _is_colour(table[:, 3:6]):
        return False
    return _is_in_grid_order(table[:, :2])


def _is_in_grid_order(pairs: Floats) -> bool:
    """Row by row, or column by column, starting over at most for a few stations."""
    if len(pairs) < _FEW_ROWS or pairs.min() < 0:
        return False
    places = pairs @ [[pairs[:, 1].max() + 1, 1], [1, pairs[:, 0].max() + 1]]
    return bool((np.diff(places, axis=0) >= 0).mean(axis=0).max() > 0.98)


def _is_like_time(values: Floats) -> bool:
    """A scan that is sorted along x looks the same, unless it repeats its values."""
    steps = np.diff(values)
    return len(values) >= _FEW_ROWS and bool((steps >= 0).all() and (steps > 0).mean() > 0.9)


def _is_colour(values: Floats, darkest: int = _DARKEST) -> bool:
    """Three channels of one depth."""
    peaks = values.max(axis=0)
    if values.shape[1] != 3 or not _within(values, 65535) or not peaks.any():
        return False
    if peaks.max() <= 1:
        return True
    lit = peaks[peaks > 0]
    alike = lit.min() > 255 if peaks.max() > 255 else lit.min() > peaks.max() / 32
    return bool(_is_whole(values) and alike and peaks.max() >= darkest)


def _colours(sample: Floats, columns: list[int]) -> Triple:
    """An intensity may stand before or after the colours. It varies on its own, and they vary together."""
    if len(columns) > 3 and set(sample[:, columns[-1]]) in ({1}, {255}):  # opaque
        columns = columns[:-1]
    triples = [triple for triple in _triples(columns) if _is_colour(sample[:, triple])]
    ranked = sorted((_independence(sample[:, triple]), triple) for triple in triples)
    if len(ranked) > 1 and ranked[1][0] - ranked[0][0] < _CLEARLY:
        (_, best), (_, rival) = ranked[:2]
        if abs(best[0] - rival[0]) >= 3:  # as bytes and again as fractions
            return min(best, rival)
        if not np.array_equal(sample[:, best], sample[:, rival]):
            raise _undecided("red, green and blue", best, rival)
    return ranked[0][1] if ranked else ()


def _independence(triple: Floats) -> float:
    """The largest share of a column's variance that the others do not explain; more if one is constant."""
    varying = triple[:, np.ptp(triple, axis=0) > 0]
    if not varying.size:
        return 0
    correlation = np.atleast_2d(np.corrcoef(varying.T)) + 1e-6 * np.eye(varying.shape[1])
    return float(1 / np.diag(np.linalg.inv(correlation)).min() + (varying.shape[1] < 3))


def _undecided(what: str, *rivals: Triple) -> PartwiseError:
    first, second = (f"{triple[0] + 1} to {triple[-1] + 1}" for triple in sorted(rivals))
    return PartwiseError(
        f"The values do not tell whether {what} are columns {first} or {second}. {_NAME_THEM}."
    )
