"""From a sentence in English to wishes. It runs in Blender too, so that the panel answers as one types."""

from .reader import MAX_LENGTH, Reading, read

__all__ = ["MAX_LENGTH", "Reading", "read"]
