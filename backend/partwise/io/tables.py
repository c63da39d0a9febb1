"""Scans that are plain tables of numbers: text, as scanners and spreadsheets save it, and NPY."""

import re
from pathlib import Path

import numpy as np

from ..core.arrays import Colours, Floats
from ..core.capture import Capture, as_colours
from ..core.errors import PartwiseError
from ..core.options import require_few_enough
from .claims import require_few_marks

_NUMBER = r"[-+]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?|nan|inf)"
_THOUSANDS = re.compile(r'"-?\d+(?:,\d{3})+\.\d+"|\d\.\d{3},\d+;')
_QUOTED_DECIMAL = re.compile(r'"(-?\d+),(\d+)"')
_NOT_A_ROW = re.compile(r"[\s,;|]*$|\s*(?:#|//)|\s*\d+\s*$")  # empty, a comment, or a count of points
_LONGEST_HEADER = 100  # lines
_NAMES = {
    "easting": "x", "east": "x", "northing": "y", "north": "y", "elevation": "z", "height": "z",
    "red": "r", "green": "g", "blue": "b", "rf": "r", "gf": "g", "bf": "b",
}  # fmt: skip


def read_npy(path: Path) -> Capture:
    table = np.load(path, mmap_mode="r", allow_pickle=False)
    if table.dtype.names:
        require_few_enough(table.size)
        return _from_table(np.column_stack([table[name] for name in table.dtype.names]), table.dtype.names)
    if table.ndim == 2 and 3 <= len(table) <= 9 < table.shape[1]:
        table = table.T
    if table.ndim < 2 or not 3 <= table.shape[-1] <= 16 or table.dtype.kind not in "fiu":
        raise PartwiseError(
            f"The array has the shape {table.shape}. A scan has a row of x, y, z for each point."
        )
    require_few_enough(table.size // table.shape[-1])
    return _from_table(np.array(table, float).reshape(-1, table.shape[-1]), ())


def read_text(path: Path) -> Capture:
    require_few_marks(path, b"\n", spare=_LONGEST_HEADER)
    text = path.read_text("utf-8-sig", "replace")
    if _THOUSANDS.search(text[:100_000]):
        raise PartwiseError("The numbers have thousands separators. Save the file without them.")
    lines = _QUOTED_DECIMAL.sub(r"\1.\2", text).replace('"', "").splitlines()
    first = next((n for n, line in enumerate(lines[:_LONGEST_HEADER]) if _is_row(line)), None)
    if first is None:
        raise PartwiseError("The file has no rows of three or more numbers, or is not saved as UTF-8 text.")
    rows = [line for line in lines[first:] if not _NOT_A_ROW.match(line)]
    separator = _separator(rows[:200])
    if separator != "," and any("," in row for row in rows[:200]):
        rows = [row.replace(",", ".") for row in rows]
    early = [row.split(separator) for row in rows[:200]]
    numeric = [
        n for n in range(len(early[0])) if any(_is_number(cell) for row in early for cell in row[n : n + 1])
    ]
    if separator and len({row.count(separator) for row in rows}) > 1:
        _require_like_the_first(lines, first, separator, numeric)
    try:
        table = np.loadtxt(rows, delimiter=separator, usecols=numeric, ndmin=2)
    except ValueError:
        _require_like_the_first(lines, first, separator, numeric)
        raise
    header = next((line for line in reversed(lines[:first]) if re.search("[a-zA-Z]", line)), "")
    names = re.sub(r"\(.*?\)|\[.*?\]|^\s*(?:#|//)", "", header).split(separator)
    named = [names[n] for n in numeric] if len(names) > numeric[-1] else []
    return _from_table(table, tuple(named), intensity_first=path.suffix.lower() == ".pts")


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(_NUMBER, cell.strip(), re.IGNORECASE | re.ASCII))


def _is_row(line: str) -> bool:
    cells = re.split(r"[\s,;|]+", line.strip())
    return not _NOT_A_ROW.match(line) and sum(map(_is_number, cells)) >= max(3, len(cells) - 2)


def _separator(rows: list[str]) -> str | None:
    """None stands for blanks."""
    first = rows[0].strip()
    if mark := re.search("[;|]", first):
        return mark[0]
    if len(first.split()) >= 3 and not re.search(r",\s|\s,", first):
        return None
    if not any("." in row for row in rows) and any(re.search(r",0\d", row) for row in rows):
        raise PartwiseError("Commas are both decimal marks and separators here. Save it with decimal points.")
    return ","


def _require_like_the_first(lines: list[str], first: int, separator: str | None, numeric: list[int]) -> None:
    width = len(lines[first].rstrip(separator).split(separator))
    for number, line in enumerate(lines[first:], first + 1):
        cells = line.rstrip(separator).split(separator)
        fits = numeric[-1] < len(cells) == width and all(_is_number(cells[n]) for n in numeric)
        if not fits and not _NOT_A_ROW.match(line):
            raise PartwiseError(f"Line {number:,} is not a row of {len(numeric)} numbers: {line[:60]!r}.")


def _from_table(table: Floats, header: tuple[str, ...], intensity_first: bool = False) -> Capture:
    """Columns are found by their names or, without those, by what they hold."""
    words = [
        re.sub(r"^(?:pos|position|point|coord)[ _.]?|[ _](?:[mc]?m|ft)$", "", h.strip().lower())
        for h in header
    ]
    names = [_NAMES.get(word, word) for word in words]
    if {"x", "y", "z"} <= set(names):
        points = table[:, [names.index(axis) for axis in "xyz"]]
        coloured = {"r", "g", "b"} <= set(names)
        return Capture.cloud(
            points, as_colours(table[:, [names.index(c) for c in "rgb"]]) if coloured else None
        )
    if table.shape[1] > 3 and len(table) > 2 and (np.diff(table[:, 0]) == 1).all():
        table = table[:, 1:]  # the points' numbers
    if table.shape[1] < 3:
        raise PartwiseError("The rows have fewer than three numbers. A scan needs x, y and z.")
    return Capture.cloud(table[:, :3], _unnamed_colours(table, (4, 3) if intensity_first else (3, 4, 6)))


def _unnamed_colours(table: Floats, starts: tuple[int, ...]) -> Colours | None:
    for start in starts:
        values = table[:1000, start : start + 3]
        if values.shape[1] < 3 or not values.min() >= 0:
            continue
        normals = np.allclose(np.linalg.norm(values, axis=1), 1, atol=0.01)
        if (values == values.round()).all() if values.max() > 1 else not normals:
            return as_colours(table[:, start : start + 3])
    return None
