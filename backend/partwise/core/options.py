"""The choices and limits that every way into Partwise offers."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .errors import PartwiseError

METHODS = {
    "auto": "The most likely whole object, with the scan's own detail mirrored where it fits",
    "sample": "A random draw from the hierarchical factor VAE",
    "similarity": "Copy each scanned part to its twins (SPA-VAE's Completion-S)",
    "reconstruction": "Encode the scan and decode it as parts (SPA-VAE's Completion-R)",
}
FURNITURE = ("chair", "stool", "bench", "sofa", "table", "bed", "shelf", "cabinet")
MAX_POSES = 12  # of a generator that learns without labels
TRAINABLE = ("generator", "completer")
EVALUATIONS = ("generation", "completion", "reconstruction", "parts")
DEVICES = ("auto", "cuda", "mps", "cpu")
UP_AXES = ("x", "y", "z", "-x", "-y", "-z")

SCAN_SUFFIXES = (
    ".ply", ".obj", ".stl", ".off", ".glb", ".gltf", ".usdz", ".usdc", ".usda", ".usd",
    ".xyz", ".xyzrgb", ".xyzn", ".pts", ".csv", ".tsv", ".txt", ".asc", ".npy",
    ".pcd", ".las", ".laz", ".e57", ".ptx", ".splat", ".spz",
)  # fmt: skip

MAX_FILE_BYTES = 4_000_000_000
MAX_SEED = 2**31 - 1
MAX_COUNT = 100_000  # pieces in one command
MAX_SAMPLES = 50  # completions of one scan
MAX_DETAIL = 10
MAX_MINUTES = 100_000  # of training
MIN_POINTS, MAX_POINTS = 100, 20_000_000


def require_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise PartwiseError(f"The {name} must be between {low:,} and {high:,}, not {value:,}.")


def require_choice(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise PartwiseError(f"There is no {name} {value!r}. Choose one of: {', '.join(choices)}.")


def require_few_enough(points: int) -> None:
    if points > MAX_POINTS:
        raise PartwiseError(
            f"The scan has {points:,} points, and the limit is {MAX_POINTS:,}. Thin it out first."
        )


def require_place(place: ArrayLike) -> Floats:
    point = np.asarray(place, float)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise PartwiseError(f"A point is three finite numbers, not {point.tolist()}.")
    return point
