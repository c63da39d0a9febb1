"""What a file says of its own size, checked before a library sets memory aside for it."""

import re
from functools import partial
from pathlib import Path

from ..core.errors import PartwiseError
from ..core.options import MAX_POINTS, require_few_enough

_HEADER, _BLOCK = 2**16, 2**24  # bytes
_LEAST_ROW = 4  # bytes that a point or a face takes
_STL_HEADER, _STL_TRIANGLE = 84, 50
_COUNTS = {  # of points, and of faces
    ".ply": (rb"^element vertex +(\d+)", rb"^element face +(\d+)"),
    ".off": (rb"OFF\s*+(?:#.*+\s++)*+(\d+)", rb"OFF\s*+(?:#.*+\s++)*+\d+\s+(\d+)"),
    ".pcd": (rb"^POINTS +(\d+)",),
}
_BEFORE_A_POINT = {".obj": b"\nv ", ".stl": b"vertex "}


def require_plausible(path: Path) -> None:
    suffix, size = path.suffix.lower(), path.stat().st_size
    with path.open("rb") as file:
        header = file.read(_HEADER)
    found = (re.search(pattern, header, re.MULTILINE) for pattern in _COUNTS.get(suffix, ()))
    counts = [int(match[1]) if match else 0 for match in found]
    if _LEAST_ROW * sum(counts) > size and b"DATA binary_compressed" not in header:
        raise PartwiseError(f"The file is cut short: it claims {sum(counts):,} rows in {size:,} bytes.")
    triangles = int.from_bytes(header[_STL_HEADER - 4 : _STL_HEADER], "little")
    if counts:
        require_few_enough(counts[0])
    elif suffix == ".stl" and size == _STL_HEADER + _STL_TRIANGLE * triangles:
        require_few_enough(3 * triangles)
    elif suffix in _BEFORE_A_POINT:
        require_few_marks(path, _BEFORE_A_POINT[suffix])


def require_few_marks(path: Path, mark: bytes, spare: int = 0) -> None:
    """For formats that do not count their points, but put a mark at each."""
    marks = -spare
    with path.open("rb") as file:
        for block in iter(partial(file.read, _BLOCK), b"") if path.stat().st_size > MAX_POINTS else ():
            marks += block.count(mark)
            if marks > MAX_POINTS:
                raise PartwiseError(
                    f"The scan has more than the limit of {MAX_POINTS:,} points. Thin it out first."
                )
