"""Text tables in the dialects of scanners and spreadsheets, read a block at a time."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from ..core.arrays import Floats
from ..core.errors import PartwiseError
from .column_names import names_axes

LONGEST_HEADER = 1000  # lines
_LONGEST_TITLE = 10  # lines of numbers above the names of the columns
_SAMPLE, _BLOCK = 2**17, 2**21  # bytes
_SEPARATORS = (";", "|", "\t", None, ",")  # None stands for blanks
_SPACER = r"[ '\u2019\xa0\u202f]"  # between thousands
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII)
_ANY_NUMBER = re.compile(
    rf"{_NUMBER.pattern}|[-+]?(?:\d*,\d+(?:e[-+]?\d+)?|\d{{1,3}}(?:(?:[.,]|{_SPACER})\d{{3}})+(?:[.,]\d+)?)",
    _NUMBER.flags,
)
_SPACERS = re.compile(rf"(?<=\d){_SPACER}(?=\d{{3}}(?!\d))")
_QUOTED = re.compile(r'"[^"\n]*"')
# A comment (not Excel's #N/A or #REF!), a count of points, or a spreadsheet's last row.
_REMARK = re.compile(
    r'\s*(?:#(?!N/A|[A-Z/0]+[!?])|//|%|\d+[\s,;|]*$|"?(?:grand total|total|sum|mean|average)\b)', re.I
)


@dataclass(frozen=True)
class Dialect:
    separator: str | None
    width: int  # cells in a row
    numeric: tuple[int, ...]  # which of them hold numbers
    grouping: str = ""  # the point or comma between thousands
    decimal: str = "."
    spaced: bool = False  # blanks or apostrophes stand between thousands

    def plain(self, text: str) -> str:
        """With its numbers spelled as Python spells them."""
        text = _SPACERS.sub("", text) if self.spaced else text
        if not self.grouping and self.decimal == ".":
            return text
        marks = str.maketrans(self.decimal, ".", self.grouping)
        if self.separator == ",":
            return _QUOTED.sub(lambda cell: cell[0].translate(marks), text)
        return text.translate(marks)

    def row(self, line: str) -> list[str] | None:
        """The line's cells, if it is laid out like the others. Words at its end may be few or many."""
        cells, end = split(self.plain(line), self.separator), self.numeric[-1] + 1
        fits = len(cells) == end or (
            len(cells) > end and (len(cells) == self.width or not _is_number(cells[end]))
        )
        return cells if fits and not _REMARK.match(line) else None

    def numbers(self, line: str, columns: tuple[int, ...]) -> list[float] | None:
        cells = self.row(line)
        if cells is None or not all(_NUMBER.fullmatch(cells[column]) for column in columns):
            return None
        return [float(cells[column]) for column in columns]


class TextTable:
    """The dialect is learned from lines all over the file, as its first ones are often not typical."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            found = from_bytes(
                file.read(_SAMPLE), cp_isolation=["utf_8", "utf_16", "latin_1"], threshold=1
            ).best()
        if found is None or (path.stat().st_size > _SAMPLE and len(str(found).splitlines()) < 2):
            raise PartwiseError("The file is not text with a line for each point.")
        self._path, self._encoding = path, found.encoding
        stride = path.stat().st_size // _SAMPLE + 1
        with path.open(encoding=self._encoding, errors="replace") as file:
            head = [line.lstrip("\ufeff") for line in islice(file, LONGEST_HEADER)]
            rest = list(islice(file, 0, None, stride))
        self.most_rows = len(head) + stride * len(rest)
        self.dialect = _dialect(head + rest)
        self.header = head[: _first_row(head, self.dialect)]
        lines = head[len(self.header) :] + rest
        rows = [row for line in lines if (row := self.dialect.numbers(line, self.dialect.numeric))]
        self.sample: Floats = np.array(rows)  # (some rows, numeric columns), in the file's order

    def blocks(self, columns: tuple[int, ...]) -> Iterator[Floats]:
        """(rows, columns) for one stretch of the file after another."""
        skipped = len(self.header)
        while skipped and self._is_row_after_all(self.header[skipped - 1], columns):
            skipped -= 1
        line_number = skipped + 1
        with self._path.open(encoding=self._encoding, errors="replace") as file:
            for _ in range(skipped):
                file.readline()
            while text := file.read(_BLOCK) + file.readline():
                if (text := text.replace("\ufeff", "")).strip():
                    try:
                        yield _parse_at_once(text, self.dialect, columns)
                    except ValueError:
                        yield _parse_by_line(text, self.dialect, columns, line_number)
                line_number += text.count("\n")

    def _is_row_after_all(self, line: str, columns: tuple[int, ...]) -> bool:
        """A first row may have a word or a gap in one cell. A title starts with a word, above no names."""
        cells = split(line, self.dialect.separator)
        if len(cells) != self.dialect.width or _REMARK.match(line):
            return False
        odd = [column for column in columns if not _is_number(cells[column])]
        is_title = odd == [0] and cells[0][:3].isalpha() and not any(map(names_axes, self.header))
        return len(odd) <= 1 and not is_title


def split(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    line = line.strip("\n") if separator else " ".join(line.split())
    return [
        cell.strip() for cell in next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    ]


def _parse_at_once(text: str, dialect: Dialect, columns: tuple[int, ...]) -> Floats:
    if any(mark in text for mark in ("#", "%", "//")) or _REMARK.match(text.rstrip().rpartition("\n")[2]):
        text = "\n".join(line for line in text.split("\n") if not _REMARK.match(line))
    lines = dialect.plain(text).split("\n")
    kinds = np.dtype([(str(n), "f8" if n in columns else "U1") for n in range(dialect.width)])
    rows = np.loadtxt(lines, kinds, comments=None, delimiter=dialect.separator, quotechar='"', ndmin=1)
    if '"' in text and len(rows) < sum(bool(line.strip()) for line in lines):
        raise ValueError("An open quotation mark swallowed rows.")
    return np.column_stack([rows[str(column)] for column in columns])


def _parse_by_line(text: str, dialect: Dialect, columns: tuple[int, ...], first_line: int) -> Floats:
    """Slow. It passes over remarks, and names a line that is neither one nor a row."""
    rows = []
    for number, line in enumerate(text.split("\n"), first_line):
        if row := dialect.numbers(line, columns):
            rows.append(row)
        elif not _is_remark(line) and not _has_no_point(dialect.row(line), columns):
            raise PartwiseError(
                f"Line {number:,} is not a row of {len(dialect.numeric)} numbers: {line[:60]!r}."
            )
    return np.array(rows).reshape(-1, len(columns))


def _has_no_point(cells: list[str] | None, columns: tuple[int, ...]) -> bool:
    """As pandas writes NaN."""
    return cells is not None and not any(cells[column] for column in columns[:3])


def _is_number(cell: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(cell))


def _is_remark(line: str) -> bool:
    return bool(_REMARK.match(line)) or not any(map(_is_number, re.split(r'[\s,;|"]+', line)))


def _dialect(lines: list[str]) -> Dialect:
    """That of the separator which gives the most rows one layout."""
    lines = [line for line in lines if line.strip() and not _REMARK.match(line)]
    few = lines[:: len(lines) // 200 + 1]
    layouts = {separator: _commonest_layout(few, separator) for separator in _SEPARATORS}
    separator = max(layouts, key=lambda separator: layouts[separator][1])
    numeric, count = layouts[separator]
    if not count:
        raise PartwiseError("The file has no rows of three or more numbers. A scan needs x, y and z.")
    rows = [split(line, separator) for line in lines]
    rows = [row for row in rows if len(row) > numeric[-1] and all(_is_number(row[n]) for n in numeric)]
    columns = [[row[n] for row in rows] for n in numeric]
    if separator == ",":
        _require_uncut(columns)
    grouping, decimal = _marks(columns, separator, quoted='"' in lines[-1])
    spaced = any(_SPACERS.search(cell) for column in columns for cell in column)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    return Dialect(separator, width, numeric, grouping, decimal, spaced and separator is not None)


def _commonest_layout(lines: list[str], separator: str | None) -> tuple[tuple[int, ...], int]:
    """Which cells hold numbers, and in how many lines."""
    layouts: Counter[tuple[int, ...]] = Counter()
    for line in lines:
        cells = split(line, separator)
        numeric = tuple(n for n, cell in enumerate(cells) if _is_number(cell))
        uncut = any(cell and not _is_number(cell) and all(map(_is_number, cell.split())) for cell in cells)
        if len(numeric) >= 3 and not uncut:
            layouts[numeric] += 1
    return (layouts.most_common(1) or [((), 0)])[0]


def _require_uncut(columns: list[list[str]]) -> None:
    """A comma inside a number leaves a whole number, and then a piece that may start with a zero."""
    for before, after in pairwise(columns):
        if not all(re.fullmatch(r"-?\d+", cell) for cell in before):
            continue
        if any(re.match(r"0\d\d\.", cell) for cell in after):
            raise PartwiseError(
                "Commas part both thousands and columns here. Save it without thousands separators."
            )
        if any(re.fullmatch(r"0\d+", cell) for cell in after) and not any("." in "".join(c) for c in columns):
            raise PartwiseError(
                "Commas are both decimal marks and separators here. Save it with decimal points."
            )


def _marks(columns: list[list[str]], separator: str | None, quoted: bool) -> tuple[str, str]:
    """The mark between thousands, if there is one, and the decimal mark."""
    for mark, other in (",.", ".,"):
        marked = [column for column in columns if any(mark in cell for cell in column)]
        cells = [cell for column in marked for cell in column if mark in cell]
        grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:\{other}\d+)?")
        if not cells or not all(map(grouped.fullmatch, cells)):
            continue
        # One format does not write both 1,230 and 987, unless the mark is between thousands.
        padded = any(cell.endswith("0") for cell in cells)
        bare = any(re.fullmatch(r"-?\d{3}", cell) for column in marked for cell in column)
        if (padded and bare) or any(other in cell or cell.count(mark) > 1 for cell in cells):
            return mark, other
        usual = (separator == ";" or not quoted) and len(marked) >= 3
        if not usual and (mark == "," or (separator == ";" and len(marked) < 3)):
            raise PartwiseError(
                f"In {cells[0]}, the mark may be a decimal one or stand between thousands. "
                "Save the file with decimal points, and without thousands separators."
            )
    return "", "," if any("," in cell for column in columns for cell in column) else "."


def _first_row(head: list[str], dialect: Dialect) -> int:
    """A title may look like a row, but then the names of the columns come after it."""
    rows = [n for n, line in enumerate(head) if dialect.numbers(line, dialect.numeric)]
    if not rows:
        raise PartwiseError(
            f"The file has no rows of three or more numbers in its first {len(head):,} lines."
        )
    names = next((n for n, line in enumerate(head) if names_axes(line)), 0)
    title = sum(row < names for row in rows)
    return rows[title if title <= _LONGEST_TITLE and title < len(rows) else 0]
