"""The choices and limits that every way into Partwise offers. Needs no other package."""

from .errors import PartwiseError

METHODS = {
    "auto": "The most likely whole object, with the scan's own detail mirrored where it fits",
    "sample": "A random draw from the hierarchical factor VAE",
    "similarity": "Copy each scanned part to its twins (SPA-VAE's Completion-S)",
    "reconstruction": "Encode the scan and decode it as parts (SPA-VAE's Completion-R)",
}
UP_AXES = ("x", "y", "z", "-x", "-y", "-z")

MAX_SEED = 2**31 - 1
MAX_COUNT = 100_000  # pieces in one command
MAX_SAMPLES = 50  # completions of one scan
MAX_DETAIL = 10
MIN_POINTS, MAX_POINTS = 100, 20_000_000


def require_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise PartwiseError(f"The {name} must be between {low:,} and {high:,}, not {value:,}.")
