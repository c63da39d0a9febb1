"""Gaussian splats. The centres of those that make up a surface are its points."""

import gzip
import struct
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from ..core.arrays import Colours, Floats
from ..core.capture import Capture, as_colours
from ..core.errors import PartwiseError
from ..core.options import require_few_enough
from ..core.splats import from_harmonic, on_surface
from .clouds import require_all, stacked

_CHUNK = 256  # splats that share their bounds in a compressed PLY
_SPLAT = np.dtype([("centre", "<f4", 3), ("radii", "<f4", 3), ("rgba", "u1", 4), ("turn", "u1", 4)])
_SPZ_HEADER = struct.Struct("<4sIIBBBB")
_SPZ_COLOUR_SCALE = 0.15


def _surface(centres: Floats, radii: Floats, opacities: Floats, colours: Colours | None) -> Capture:
    """`radii` are (n,): each splat's largest."""
    kept = on_surface(centres, radii, opacities)
    return Capture.cloud(centres[kept], None if colours is None else colours[kept])


def from_ply(vertex: np.ndarray, colours: Colours | None) -> Capture:
    """As training saves them: the logarithms of radii, and opacities before a sigmoid."""
    names = vertex.dtype.names or ()
    scales = [name for name in names if name.startswith("scale_")]
    radii = np.exp(stacked(vertex, scales).max(axis=1)) if scales else np.zeros(len(vertex))
    opacities = 1 / (1 + np.exp(-vertex["opacity"])) if "opacity" in names else np.ones(len(vertex))
    return _surface(stacked(vertex, ["x", "y", "z"]), radii, opacities, colours)


def from_compressed_ply(vertex: np.ndarray, chunks: np.ndarray) -> Capture:
    """PlayCanvas': each number is a few bits of a word, and a share of the range that its chunk gives."""
    require_all(len(chunks) * _CHUNK, len(vertex))
    owners = np.arange(len(vertex)) // _CHUNK

    def unpack(word: str, **widths: int) -> Floats:
        values, shift = np.empty((len(vertex), len(widths)), np.float32), 32
        for column, (name, width) in enumerate(widths.items()):
            shift -= width
            shares = (vertex[word] >> shift & 2**width - 1) / (2**width - 1)
            if f"min_{name}" in (
                chunks.dtype.names or ()
            ):  # opacities have no range, nor had colours at first
                low, high = chunks[f"min_{name}"][owners], chunks[f"max_{name}"][owners]
                shares = low + shares * (high - low)
            values[:, column] = shares
        return values

    radii = np.exp(unpack("packed_scale", scale_x=11, scale_y=10, scale_z=11).max(axis=1))
    rgba = unpack("packed_color", r=8, g=8, b=8, a=8)
    return _surface(
        unpack("packed_position", x=11, y=10, z=11), radii, rgba[:, 3], as_colours(rgba[:, :3], 1)
    )


def read_splat(path: Path) -> Capture:
    count, rest = divmod(path.stat().st_size, _SPLAT.itemsize)
    require_few_enough(count)
    rows = np.fromfile(path, _SPLAT, count)
    # The format has no header, so only its values tell it from any other file.
    turns = np.linalg.norm(rows["turn"][:1000] / 128 - 1, axis=1)
    if rest or (count and (np.median(np.abs(turns - 1)) > 0.1 or (rows["radii"] < 0).any())):
        raise PartwiseError("The file is cut short, or does not hold splats of 32 bytes each.")
    return _surface(rows["centre"], rows["radii"].max(axis=1), rows["rgba"][:, 3], rows["rgba"][:, :3])


def read_spz(path: Path) -> Capture:
    """Niantic's: one attribute after another, in gzip up to version 3, and in Zstandard from 4."""
    with path.open("rb") as file:
        header = file.read(_SPZ_HEADER.size)
        if header.startswith(b"NGSP"):
            from compression import zstd

            contents = int.from_bytes(file.read(4), "little")
            file.seek(contents + 16 * header[-1])  # past the sizes of the streams, which follow in order
            return _from_spz(header, zstd.open(file))
        file.seek(0)
        with gzip.open(file) as stream:
            return _from_spz(stream.read(_SPZ_HEADER.size), stream)


def _from_spz(header: bytes, stream: BufferedIOBase) -> Capture:
    magic, version, count, _, fraction_bits, _, _ = _SPZ_HEADER.unpack(header)
    if magic != b"NGSP" or version not in (2, 3, 4):
        raise PartwiseError("Partwise reads versions 2 to 4 of SPZ. Export the splats as PLY.")
    require_few_enough(count)

    def attribute(size: int) -> np.ndarray:
        data = stream.read(count * size)
        require_all(len(data) // size, count)
        return np.frombuffer(data, np.uint8).reshape(count, size)

    words = np.zeros((count, 3, 4), np.uint8)
    words[..., 1:] = attribute(9).reshape(count, 3, 3)  # 24 bits, placed so that they keep their sign
    centres = words.view("<i4")[..., 0] / 2.0 ** (8 + fraction_bits)
    opacities = attribute(1)[:, 0]
    colours = from_harmonic((np.arange(256) / 255 - 0.5) / _SPZ_COLOUR_SCALE)[attribute(3)]
    radii = np.exp(attribute(3).max(axis=1) / 16 - 10)
    while stream.read(2**20):  # to its checksum
        pass
    return _surface(centres, radii, opacities, colours)
