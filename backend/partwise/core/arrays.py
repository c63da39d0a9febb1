"""Array types. Signatures state the shapes, as in `(n, 3)`."""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
Indices = NDArray[Any]
Mask = NDArray[Any]
Colours = NDArray[Any]  # bytes of red, green and blue, in sRGB
