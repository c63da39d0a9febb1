"""The files that a mesh names: where they lie, and the pixels of those that are pictures."""

import warnings
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from ..core.arrays import Colours
from ..core.capture import from_linear
from ..core.errors import Notice, PartwiseError

_LONGEST_SIDE = 16_384
_EXR = b"\x76\x2f\x31\x01"
_USUAL_FOLDERS = ("textures", "texture", "tex", "maps", "images", "materials")
_STRIP = 256  # rows that are converted at once, to spare memory

Image.MAX_IMAGE_PIXELS = _LONGEST_SIDE**2  # Pillow's own limit is below a 16K texture


def locate(folder: Path, name: str) -> Path | None:
    """A name from another machine may have backslashes, a drive, folders that are gone, or other capitals.

    Nothing is looked for above the folder's parent.
    """
    named = PureWindowsPath(name.strip().strip('"'))
    parts = named.parts[bool(named.anchor) :]
    tails = [parts[start:] for start in range(len(parts)) if ".." not in parts[start + 1 :]]
    tails += [(subfolder, named.name) for subfolder in _USUAL_FOLDERS if named.name]
    return next((path for tail in tails for path in _matches(folder, tail) if path.is_file()), None)


def _matches(folder: Path, parts: tuple[str, ...]) -> Iterator[Path]:
    if not parts:
        yield folder
    elif (folder / parts[0]).exists():
        yield from _matches(folder / parts[0], parts[1:])
    elif folder.is_dir():
        for entry in sorted(folder.iterdir()):
            if entry.name.casefold() == parts[0].casefold():
                yield from _matches(entry, parts[1:])


def read_image(folder: Path, name: str) -> Colours | None:
    path = locate(folder, name)
    if path is None:
        report_missing(name)
        return None
    return decode(path.read_bytes(), name)


def report_missing(name: str) -> None:
    warnings.warn(
        f"{name} was not found beside the scan, so its colours may be missing.", Notice, stacklevel=1
    )


def decode(data: bytes, name: str) -> Colours:
    """(height, width, 3), the top row first."""
    try:
        return _decode_exr(data, name) if data.startswith(_EXR) else _decode_ordinary(data, name)
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except (OSError, RuntimeError, ValueError, KeyError) as error:
        raise PartwiseError(f"The texture {name} cannot be read. Save it as PNG or JPEG.") from error


def _too_large(name: str) -> PartwiseError:
    return PartwiseError(
        f"The texture {name} has more than {_LONGEST_SIDE:,} x {_LONGEST_SIDE:,} pixels. Scale it down."
    )


def _by_strips(width: int, height: int, strip: Callable[[int, int], np.ndarray]) -> Colours:
    pixels = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, _STRIP):
        pixels[top : top + _STRIP] = strip(top, min(top + _STRIP, height))
    return pixels


def _decode_ordinary(data: bytes, name: str) -> Colours:
    with Image.open(BytesIO(data)) as image:
        if image.width * image.height > _LONGEST_SIDE**2:
            raise _too_large(name)

        def strip(top: int, bottom: int) -> np.ndarray:
            rows = image.crop((0, top, image.width, bottom))
            deep_grey = image.mode.startswith("I;16")  # which Pillow would clip to white
            return np.asarray(rows)[..., None] >> 8 if deep_grey else np.asarray(rows.convert("RGB"))

        return _by_strips(*image.size, strip)


def _decode_exr(data: bytes, name: str) -> Colours:
    import OpenEXR

    with OpenEXR.File(BytesIO(data), header_only=True) as file:
        low, high = file.header()["dataWindow"]
        width, height = map(int, high - low + 1)
    if width * height > _LONGEST_SIDE**2:
        raise _too_large(name)
    with OpenEXR.File(BytesIO(data)) as file:
        channels = file.channels()
        linear = np.atleast_3d(channels[next((n for n in ("RGB", "RGBA") if n in channels), "Y")].pixels)
        return _by_strips(
            width, height, lambda top, bottom: from_linear(linear[top:bottom, :, :3].astype(np.float32))
        )
