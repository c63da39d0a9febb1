"""A bed's cover: a sheet of cloth that is draped over its box. Lengths are metres.

It only ever swells beyond the box, so that the mattress never shows through.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices
from .mesh import Mesh

_TURNED_DOWN = 0.25  # the half length up to which a cover is the folded end of another
_CELL = 0.075  # of the sheet's grid, at a resolution of 1
_SHOULDER = 0.085  # how far down its upper edges are round
_HEM = 0.024  # how far it hangs below its box
_CREASES = 16  # in a square metre


class _Loft(NamedTuple):
    top: float  # how far it stands off its box, at least
    sides: float
    creases: float  # and how high its creases and its hanging folds rise above that
    folds: float
    shoulders: tuple[float, float]  # how far in its shorter and its longer side are round


_SPREAD = _Loft(0.012, 0.003, 0.02, 0.026, (0.06, 0.06))
_FOLDED = _Loft(0.028, 0.02, 0.014, 0.014, (0.028, 0.07))


def is_turned_down(halves: Floats) -> bool:
    return bool(np.median(halves) < _TURNED_DOWN)


def draped(halves: Floats, random: np.random.Generator, resolution: float) -> Mesh:
    """Z is up."""
    loft = _FOLDED if is_turned_down(halves) else _SPREAD
    across = np.minimum(np.take(loft.shoulders, halves[:2].argsort()), 0.9 * halves[:2])
    down = min(_SHOULDER, 1.3 * halves[2])
    flat, top = halves[:2] + loft.sides - across, halves[2] + loft.top
    hang = top + halves[2] + min(_HEM, 0.3 * halves[2]) - down
    # Past the flat, a tick goes from 0 to 1 around the shoulder, and to 2 at the hem. At 3 it is tucked in.
    around, falling = (np.linspace(0, 1, math.ceil(rows * resolution) + 1)[1:] for rows in (2, 1.5))
    ticks = np.concatenate([around, 1 + falling, [3]])
    (xs, past_x), (ys, past_y) = (_along(half, ticks, resolution) for half in flat)
    grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=2).reshape(-1, 2)
    beyond = np.stack(np.meshgrid(past_x, past_y, indexing="ij"), axis=2).reshape(-1, 2)
    past = np.abs(beyond).max(axis=1)
    outward = beyond / np.linalg.norm(beyond, axis=1, keepdims=True).clip(1e-9)
    angle, fallen = np.pi / 2 * past.clip(max=1), (past - 1).clip(0, 1)

    cloth = grid + outward * (down * angle + hang * fallen)[:, None]  # where each point lies, spread out
    creases = loft.creases * _creases(cloth, random)
    waves = 0.1 + 0.9 * _waves(grid + 0.15 * outward, random)
    out = 0.4 * np.sin(angle) * creases * (1 - fallen) + loft.folds * waves * fallen**0.6 * (past < 3)
    z = top - down + np.cos(angle) * (down + creases) - hang * fallen
    sheet = np.column_stack([grid + outward * (np.outer(np.sin(angle), across) + out[:, None]), z])
    return Mesh(np.vstack([sheet, (0, 0, z.min())]), _closed_grid(len(xs), len(ys)))


def _along(half: float, ticks: Floats, resolution: float) -> tuple[Floats, Floats]:
    """For each line of the grid: its place on the flat, and how far past the flat it is."""
    flat = np.linspace(-half, half, 2 + int(min(2 * half / _CELL, 30) * min(resolution, resolution**2 / 2)))
    return np.pad(flat, len(ticks), "edge"), np.concatenate([-ticks[::-1], 0 * flat, ticks])


def _creases(points: Floats, random: np.random.Generator) -> Floats:
    """From 0 to 1: curved ridges that mostly run one way, as on cloth that was pulled straight by hand."""
    reach = np.abs(points).max(axis=0)
    count = math.ceil(_CREASES * min(4 * reach.prod(), 8))
    x, y, turn, length, width, curve = random.uniform(-1, 1, (6, count, 1))
    heading = random.uniform(0.3, 1.2) + 0.45 * turn + 1.5 * (turn > 0.6)
    x, y = points[:, 0] - x * reach[0], points[:, 1] - y * reach[1]
    along = (x * np.cos(heading) + y * np.sin(heading)) / (0.24 + 0.12 * length)
    beside = (y * np.cos(heading) - x * np.sin(heading) + 0.04 * curve * along**2) / (0.036 + 0.014 * width)
    return np.tanh(0.8 * np.exp(-np.minimum(along**2 + beside**2, 20)).sum(axis=0))


def _waves(points: Floats, random: np.random.Generator) -> Floats:
    """From 0 to 1, along the hem."""
    travelled, (first, second) = np.abs(points[:, 0]) - points[:, 1], random.uniform(0, 7, 2)
    return 0.5 + 0.5 * np.sin(24 * travelled + first + 2 * np.sin(7 * travelled + second))


def _closed_grid(rows: int, columns: int) -> Indices:
    """Its border is joined to one more vertex, which comes last."""
    at = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = (corner.ravel() for corner in (at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]))
    # Diagonals point at the corners, where the cloth turns.
    rising = np.equal.outer(np.arange(rows - 1) < rows // 2, np.arange(columns - 1) < columns // 2).ravel()
    a, b, c, d = np.where(rising, (a, b, c, d), (b, c, d, a))
    border = np.concatenate([at[:-1, 0], at[-1, :-1], at[:0:-1, -1], at[0, :0:-1]])
    fan = np.roll(border, -1), border, np.full_like(border, at.size)
    return np.vstack([np.column_stack(corners) for corners in ((a, b, c), (a, c, d), fan)])
