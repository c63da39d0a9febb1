"""Wood, cloth, leather, stone and metal as tiles of true size. They hold no colour, which is a factor."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import Floats

_FEW = 100  # rows, up to which a product of matrices stretches them quickest


class Pattern(NamedTuple):
    """Arrays are (rows, columns), and U runs along a row. Each side meets the opposite one."""

    size: tuple[float, float]  # in metres, along U and V
    shade: Floats | None  # (rows, columns, 3): light that it gives back, against its usual amount
    roughness: Floats  # against its usual amount
    height: Floats  # in metres


class _Noise:
    """Smooth and periodic, of mean 0 and spread 1."""

    def __init__(self, columns: int, rows: int, seed: int) -> None:
        self.columns, self.rows, self.random = columns, rows, np.random.default_rng(seed)

    def __call__(self, along: int, across: int) -> Floats:
        """With so many bumps along U and along V."""
        values = self.random.standard_normal((across, along), np.float32)
        values = _stretched(_stretched(values.T, self.columns).T, self.rows)
        some = values[::3, ::3]
        return (values - some.mean()) * (1 / some.std())

    def clouds(self, largest: int, octaves: int, falloff: float = 0.55) -> Floats:
        return (
            sum(falloff**n * self(largest * 2**n, largest * 2**n) for n in range(octaves))
            * (1 - falloff**2) ** 0.5
        )

    def crumples(self, along: int, across: int) -> Floats:
        """Ridges that come and go, in four directions. The tile is square."""
        rows, columns = np.ogrid[: self.rows, : self.columns]
        first, second, third, fourth = (
            np.exp(-np.hypot(self(along, across), 0.2)) * (self(5, 7) + 0.3).clip(0) for _ in range(4)
        )
        slanted = (
            second[(rows + columns) % self.rows, columns],
            third.T[rows, (columns - rows) % self.columns],
        )
        return first + slanted[0] + slanted[1] + 0.6 * fourth.T

    def grid(self) -> tuple[Floats, Floats]:
        """U and V, from 0 to 1."""
        u, v = (np.arange(count, dtype=np.float32) / count for count in (self.columns, self.rows))
        return u[None], v[:, None]


def _stretched(values: Floats, count: int) -> Floats:
    """To so many rows, along a periodic cubic B-spline."""
    places = np.arange(count, dtype=np.float32) * len(values) / count
    rows, t = places.astype(int), (places % 1)[:, None]
    weights = (1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 1 + 3 * (t + t**2 - t**3), t**3
    if len(values) > _FEW:
        return sum(w * values.take(rows + n, axis=0, mode="wrap") for n, w in enumerate(weights))
    spline = np.zeros((count, len(values)), np.float32)
    for n, weight in enumerate(weights):
        spline[np.arange(count), (rows + n) % len(values)] += weight[:, 0]
    return spline @ values


def _tinted(darkness: Floats, tint: tuple[float, float, float] = (1, 1, 1)) -> Floats:
    return np.dstack([np.exp(-share * darkness) for share in tint])


def _wood(ring: float, rings: float, pores: float, streaks: float, seed: int) -> Pattern:
    """Flat-sawn boards, glued side by side. `ring` is a year's growth, and the rest are strengths."""
    noise, size, boards = _Noise(512, 1024, seed), (1.5, 0.6), 4
    (u, v), random = noise.grid(), noise.random
    board = (v * boards).astype(int)
    pith, depth, phase, tone = random.uniform(-1, 1, (4, boards)).astype(np.float32)[:, board]
    across = (v * boards % 1 - 0.5 + 0.55 * pith) * size[1] / boards
    # The saw passes nearer to the heart and away again, which draws arches.
    below = 0.07 + 0.02 * depth + 0.016 * np.sin(2 * np.pi * u + 3 * phase)
    radius = np.hypot(across + 0.0022 * noise(5, 8), below) + 0.0005 * noise(9, 36) + 0.00013 * noise(40, 300)
    years = radius / ring + 7 * board.astype(np.float32)
    years += 0.5 * np.sin(0.9 * years) + 0.3 * np.sin(0.37 * years)  # some years were better
    year = np.floor(years)
    season = years - year
    late = np.minimum(season**2 * np.sqrt(season), 7 * (1 - season)) * (1 + 0.4 * np.sin(1.7 * year))
    open_pores = (noise(110, 1024) + 1.6 * late - 1.1).clip(0, 1.5)
    fibres = 0.7 * noise(7, 420) + 0.7 * noise(4, 70) + 0.7 * noise(3, 14)
    darkness = rings * late + pores * open_pores + streaks * fibres + 0.09 * tone
    return Pattern(
        size, _tinted(darkness, (0.88, 1.04, 1.22)), 1 + 0.2 * open_pores + 0.1 * late, -4e-5 * open_pores
    )


def _weave() -> Pattern:
    """Plain weave, of yarn that varies in shade and in thickness."""
    noise, size, threads = _Noise(512, 512, 5), 0.24, 128
    u, v = (np.pi * (threads * side + 0.125) for side in noise.grid())
    over = np.sin(u) * np.sin(v)
    warp, weft = (
        0.9 * noise(*cells) + 0.35 * noise(*long)
        for cells, long in (((threads, 48), (threads, 9)), ((48, threads), (9, threads)))
    )
    yarn, crest = np.where(over > 0, warp, weft), np.sqrt(np.abs(over))
    darkness = 0.1 * yarn + 0.014 * (warp + weft) + 0.22 * (1 - crest) + 0.015 * noise(12, 12)
    height = size / threads * (0.2 * crest - 0.07 * yarn)
    return Pattern((size, size), _tinted(darkness), np.ones_like(height), height)


def _linen() -> Pattern:
    """Washed, and not ironed. Of its fine threads only the slubs show."""
    noise = _Noise(640, 640, 6)
    slubs = noise(640, 70) + noise(70, 640) + 0.5 * (noise(400, 10) + noise(10, 400))
    height = 1.5e-3 * noise.crumples(6, 15) + 6e-4 * noise.crumples(9, 44) + 4e-5 * slubs
    return Pattern((0.8, 0.8), _tinted(0.022 * slubs), np.ones_like(height), height)


def _velvet() -> Pattern:
    noise = _Noise(384, 384, 7)
    brushed = noise.crumples(8, 30) + 0.35 * noise(9, 24) + 0.3 * noise(40, 90)  # its pile, stroked by hands
    darkness = 0.04 * noise(384, 384) - 0.075 * brushed
    return Pattern((0.7, 0.7), _tinted(darkness), 1 + 0.04 * brushed, 2e-4 * brushed)


def _leather() -> Pattern:
    noise = _Noise(640, 640, 8)
    pebbles = np.minimum(np.abs(noise(240, 240)), np.abs(noise(200, 200))).clip(0, 0.6)
    worn, creases = noise.clouds(6, 6, 0.8), noise.crumples(10, 60)
    darkness = 0.06 * worn - 0.2 * pebbles + 0.07 * creases
    height = 1.5e-4 * pebbles - 1.1e-4 * creases + 4e-4 * noise.crumples(4, 12)
    return Pattern((0.6, 0.6), _tinted(darkness, (0.9, 1, 1.1)), 1 + 0.06 * worn - 0.15 * pebbles, height)


def _coat(size: float, along: int, across: int, depth: float) -> Pattern:
    noise = _Noise(128, 128, 9)
    marks = noise(along, across)
    return Pattern((size, size), None, 1 + 0.04 * marks + 0.02 * noise(5, 5), depth * marks)


def _marble() -> Pattern:
    noise = _Noise(512, 512, 10)
    (u, v), clouds = noise.grid(), noise.clouds(4, 6, 0.65)
    darkness = 0.035 * clouds
    for (along, across), sharpness, strength in (((1, 2), 14, 0.55), ((3, 2), 22, 0.3), ((-1, 3), 26, 0.2)):
        vein = np.abs(np.sin(np.pi * (along * u + across * v) + 0.6 * noise.clouds(4, 6, 0.48)))
        darkness += (
            strength
            * (np.exp(-sharpness * vein) + 0.25 * np.exp(-3 * vein))
            * (0.7 + 0.5 * noise(6, 6)).clip(0)
        )
    return Pattern((1.4, 1.4), _tinted(darkness, (1.03, 1, 0.96)), 1 + 0.05 * clouds, np.zeros_like(clouds))


def _concrete() -> Pattern:
    noise = _Noise(512, 512, 11)
    clouds, pits = noise.clouds(4, 7, 0.8), (noise(220, 220) - 2.6).clip(0, 1)
    return Pattern(
        (0.9, 0.9), _tinted(0.08 * clouds + 0.9 * pits), 1 + 0.06 * clouds, 6e-5 * clouds - 8e-4 * pits
    )


PATTERNS: dict[str, Callable[[], Pattern]] = {
    "oak": partial(_wood, ring=0.0036, rings=0.26, pores=0.2, streaks=0.065, seed=1),
    "walnut": partial(_wood, ring=0.0048, rings=0.4, pores=0.13, streaks=0.14, seed=2),
    "beech": partial(_wood, ring=0.0036, rings=0.22, pores=0.07, streaks=0.075, seed=3),
    "pine": partial(_wood, ring=0.0055, rings=0.52, pores=0.02, streaks=0.035, seed=4),
    "weave": _weave,
    "linen": _linen,
    "velvet": _velvet,
    "leather": _leather,
    "paint": partial(_coat, size=0.2, along=8, across=90, depth=6e-6),
    "powder": partial(_coat, size=0.06, along=64, across=64, depth=8e-6),
    "brushed": partial(_coat, size=0.06, along=3, across=128, depth=5e-6),
    "marble": _marble,
    "concrete": _concrete,
}
