"""Shortens the start of Partwise's own processes."""

import gc
from functools import cache
from importlib import import_module


@cache
def load_torch() -> None:
    """Its many objects live for good, yet looking for garbage among them would take a fifth of the start."""
    gc.disable()
    import_module("torch")
    gc.freeze()
    gc.enable()
