"""PLY: points, polygons with their textures, or splats."""

import io
import re
from pathlib import Path

import numpy as np
from plyfile import PlyData, PlyElementParseError, PlyParseError

from ..core.arrays import Colours, Floats, Indices
from ..core.capture import UNCOLOURED, Capture, Texture, as_colours, from_packed
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from . import images, splats
from .clouds import require_all, stacked
from .meshes import fans

_CORNERS = ("vertex_indices", "vertex_index")
_TRIANGLES = {"face": dict.fromkeys(_CORNERS, 3) | {"texcoord": 6}}
_COLOUR_NAMES = [[prefix + name for name in ("red", "green", "blue")] for prefix in ("", "diffuse_")]
_COLOUR_NAMES += [["r", "g", "b"], ["Red", "Green", "Blue"], ["R", "G", "B"]]
_HARMONICS = ["f_dc_0", "f_dc_1", "f_dc_2"]
_UV_NAMES = (["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"])
_LONGEST_HEADER = 2**20  # bytes
_TO_ASCII = bytes(range(128)) + b"?" * 128


class _AsciiHeader(io.BufferedReader):
    """plyfile takes only ASCII, and exporters write what they like in comments."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self.header = super().read(_LONGEST_HEADER).partition(b"end_header")[0]
        self.seek(0)

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        in_header = not data.isascii() and self.tell() <= len(self.header)
        return data.translate(_TO_ASCII) if in_header else data


def _parse(path: Path) -> tuple[PlyData, str]:
    """Also returns the header as it was written."""
    try:  # a file of triangles alone is mapped, which is a hundred times faster than reading it
        with _AsciiHeader(path) as file:
            ply = _text_cloud(file) or PlyData.read(file, known_list_len=_TRIANGLES)
    except PlyElementParseError:
        with _AsciiHeader(path) as file:
            ply = PlyData.read(file)
    return ply, file.header.decode("utf-8", "replace")


def _text_cloud(file: _AsciiHeader) -> PlyData | None:
    """If the file is text and holds only points. numpy reads their rows much faster than plyfile."""
    header = file.header.translate(_TO_ASCII)
    counts = re.findall(rb"\nelement +(\w+) +([1-9]\d*)", header)
    if not re.search(rb"\nformat +ascii", header) or [name for name, _ in counts] != [b"vertex"]:
        return None
    empty = re.sub(rb"(\nelement +vertex) +\d+", rb"\1 0", header.replace(b"\r", b""))
    ply = PlyData.read(io.BytesIO(empty + b"end_header\n"))
    kinds, count = ply["vertex"].dtype(), int(counts[0][1])
    if kinds.hasobject:
        return None
    file.seek(len(header))
    ply["vertex"].data = np.loadtxt(file, kinds, skiprows=1, max_rows=count, ndmin=1)
    require_all(ply["vertex"].count, count)
    return ply


def read_ply(path: Path) -> Capture:
    ply, header = _parse(path)
    vertex = ply["vertex"].data
    if _has(vertex, ["packed_position"]):
        return splats.from_compressed_ply(vertex, ply["chunk"].data)
    colours = _colours(vertex)
    if "face" not in ply or not ply["face"].count:
        if _has(vertex, _HARMONICS) or _has(vertex, ["opacity", "scale_0", "rot_0"]):
            return splats.from_ply(vertex, colours)
        if "tristrips" in ply and ply["tristrips"].count:
            raise PartwiseError("The mesh is saved as triangle strips. Export it with plain triangles.")
        return Capture.cloud(_points(vertex), colours)
    face = ply["face"].data
    polygons = face[next(name for name in _CORNERS if name in face.dtype.names)]
    sizes = np.array(list(map(len, polygons))) if polygons.dtype == object else np.full(len(polygons), 3)
    corners, owners = fans(sizes)
    mesh = Mesh(_points(vertex), _flat(polygons).astype(int)[corners])
    if colours is None and (by_face := _colours(face)) is not None:
        colours = np.full(mesh.vertices.shape, UNCOLOURED, np.uint8)
        colours[mesh.faces] = by_face[owners, None]
    pairs = [pair for pair in _UV_NAMES if _has(vertex, pair)]
    if not pairs and not _has(face, ["texcoord"]):
        return Capture(mesh, colours)
    textures = []
    numbers = face["texnumber"][owners] if _has(face, ["texnumber"]) else np.zeros(len(owners))
    for number, name in enumerate(re.findall(r"(?i)comment +TextureFile +([^\r\n]*\S)", header)):
        faces = np.flatnonzero(numbers == number)
        if len(faces) and (image := images.read_image(path.parent, name)) is not None:
            if _has(face, ["texcoord"]):
                uvs = _flat(face["texcoord"]).reshape(-1, 2)[corners[faces]]
            else:
                uvs = stacked(vertex, pairs[0])[mesh.faces[faces]]
            textures.append(Texture(image, faces, uvs))
    return Capture(mesh, colours, textures)


def read_labelled(path: Path) -> tuple[Floats, Indices]:
    """A PLY's points, and their property `part`."""
    try:
        vertex = _parse(path)[0]["vertex"].data
    except (PlyParseError, ValueError) as error:
        raise PartwiseError("It is not a readable .ply file.") from error
    if not _has(vertex, ["part"]) or (vertex["part"] >= 0).sum() < 2:
        raise PartwiseError("Its points need the property part.")
    return _points(vertex), vertex["part"].astype(int)


def _has(rows: np.ndarray, names: list[str]) -> bool:
    return set(names) <= set(rows.dtype.names or ())


def _flat(lists: np.ndarray) -> np.ndarray:
    return np.concatenate(lists) if lists.dtype == object else lists.ravel()


def _points(vertex: np.ndarray) -> Floats:
    return stacked(vertex, list("XYZ" if _has(vertex, ["X"]) else "xyz"), float)


def _colours(rows: np.ndarray) -> Colours | None:
    for names in _COLOUR_NAMES:
        if _has(rows, names):
            return as_colours(stacked(rows, names))
    if _has(rows, _HARMONICS):
        return splats.from_harmonic(stacked(rows, _HARMONICS))
    return next((from_packed(rows[name]) for name in ("rgb", "rgba") if _has(rows, [name])), None)
