"""Scans that are plain tables of numbers: text, as scanners and spreadsheets save it, and NPY."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture, as_colours, from_packed
from ..core.errors import PartwiseError
from ..core.options import require_few_enough
from . import column_names, columns, text
from .claims import require_few_marks

_SAMPLE, _BLOCK = 4000, 2**18  # rows


def read_npy(path: Path) -> Capture:
    table = np.load(path, mmap_mode="r", allow_pickle=False)
    names = list(table.dtype.names or ())
    if names:
        require_few_enough(table.size)
        fields = [table[name].reshape(table.size, -1) for name in names]
        names = [
            f"{name}:{n}" if f.shape[1] > 1 else name
            for name, f in zip(names, fields, strict=True)
            for n in range(f.shape[1])
        ]
        table = np.hstack(fields)
    elif table.ndim == 2 and 3 <= len(table) <= 9 < table.shape[1]:
        table = table.T
    if table.ndim < 2 or not (names or 3 <= table.shape[-1] <= 16) or table.dtype.kind not in "fiu":
        raise PartwiseError(
            f"The array has the shape {table.shape}. A scan has a row of x, y, z for each point."
        )
    require_few_enough(table.size // table.shape[-1])
    table = table.reshape(-1, table.shape[-1])
    if not len(table):
        return Capture.cloud(np.empty((0, 3)))
    roles = column_names.roles(names or [""] * table.shape[1])
    axes, colours = columns.find(np.array(table[:: len(table) // _SAMPLE + 1], float), roles)
    blocks = (table[start : start + _BLOCK][:, axes + colours] for start in range(0, len(table), _BLOCK))
    return _gather(blocks, len(table), len(colours))


def read_text(path: Path) -> Capture:
    require_few_marks(path, b"\n", spare=text.LONGEST_HEADER)
    table = text.TextTable(path)
    numeric, roles = table.dialect.numeric, _roles(table.header, table.dialect)
    headings = list(filter(column_names.names_axes, table.header))
    if headings and any(roles) and not set(column_names.AXES) <= set(roles):
        raise PartwiseError("The columns that the header names x, y and z do not all hold plain numbers.")
    axes, colours = columns.find(table.sample, roles, intensity_first=path.suffix.lower() == ".pts")
    if headings and not any(roles):  # its names do not match the columns, but still give the axes' order
        order = column_names.axis_order(headings[-1])
        axes = tuple(axes[order.index(axis)] for axis in column_names.AXES)
    return _gather(table.blocks(tuple(numeric[n] for n in axes + colours)), table.most_rows, len(colours))


def _roles(header: list[str], dialect: text.Dialect) -> list[str]:
    """Of the numeric columns, from the line that names the most of them. Units may stand in the next."""
    rows = [names for line in header if (names := _names(line, dialect))]
    candidates = [column_names.roles(names) for names in reversed(rows)]
    roles = max(candidates, key=lambda roles: sum(map(bool, roles)), default=[""] * len(dialect.numeric))
    if sum(map(bool, roles)) < 2:  # as a title may have by chance
        return [""] * len(roles)
    column_names.require_one_unit(rows[len(rows) - 1 - candidates.index(roles) :], roles)
    return roles


def _names(line: str, dialect: text.Dialect) -> list[str]:
    """Of the numeric columns, if the line has one for each column. Between blanks, names may hold blanks."""
    line = re.sub(r"^\s*(?:#|//|%) *|(?<=\w) (?=[(\[])", "", line)
    cuts = [text.split(line, dialect.separator), re.split(r"\s{2,}|\t", line.strip())]
    for names in (*cuts, column_names.loose_names(line)):
        if dialect.numeric[-1] < len(names) and not any(names[dialect.width :]):
            return [names[n] for n in dialect.numeric]
    return []


def _gather(blocks: Iterable[Floats], most_rows: int, channels: int) -> Capture:
    """Blocks of x, y, z and then the colours' columns."""
    points, count = np.empty((most_rows, 3)), 0
    colours = np.empty((most_rows, channels), np.float64 if channels == 1 else np.float32)
    for block in blocks:
        rows = slice(count, count := count + len(block))
        points[rows], colours[rows] = block[:, :3], block[:, 3:].clip(-(2.0**127), 2.0**127)
    if not channels:
        return Capture.cloud(points[:count])
    return Capture.cloud(
        points[:count], from_packed(colours[:count, 0]) if channels == 1 else as_colours(colours[:count])
    )
