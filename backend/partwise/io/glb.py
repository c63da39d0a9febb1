"""Builds GLB files. trimesh would encode each picture again for every file, and has no sheen or glass."""

import json
import struct
from collections import defaultdict
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ..core.arrays import Colours, Floats, Indices
from ..core.capture import to_linear
from ..core.files import whole_file
from ..core.mesh import Mesh, unit
from ..core.transforms import upright

TO_Y_UP = upright("y").T
_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_VERTICES, _INDICES = 34962, 34963


class Material(NamedTuple):
    name: str
    colour: tuple[float, ...] = (1.0, 1.0, 1.0)  # linear
    roughness: float = 0.7
    metallic: float = 0
    sheen: tuple[float, ...] = ()  # its colour
    transmission: float = 0
    colour_map: bytes = b""  # encoded
    surface_map: bytes = b""  # red for transmission, green for roughness, blue for metallic
    normal_map: bytes = b""


def png(pixels: Colours) -> bytes:
    return _encoded(pixels, format="PNG", compress_level=3)


def jpeg(pixels: Colours) -> bytes:
    return _encoded(pixels, format="JPEG", quality=88, subsampling=0)


def _encoded(pixels: Colours, **options: Any) -> bytes:
    Image.fromarray(pixels).save(file := BytesIO(), **options)
    return file.getvalue()


class Glb:
    """Each method adds something and returns its number. Equal materials and pictures are stored once."""

    def __init__(self) -> None:
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._chunks: list[bytes] = []
        self._size = 0
        self._known: dict[Material | bytes, int] = {}

    def node(self, name: str, matrix: Floats | None = None, parent: int | None = None, **fields: Any) -> int:
        if matrix is not None and not np.array_equal(matrix, np.eye(4)):
            fields["matrix"] = matrix.T.ravel().tolist()
        number = self._add("nodes", {"name": name} | fields)
        if parent is not None:
            self._lists["nodes"][parent].setdefault("children", []).append(number)
        return number

    def scene(self, name: str, root: int) -> int:
        return self._add("scenes", {"name": name, "nodes": [root]})

    def mesh(
        self, name: str, mesh: Mesh, material: Material, normals: Floats | None = None,
        uvs: Floats | None = None, colours: Colours | None = None,
    ) -> int:  # fmt: skip
        """`normals` are (m, 3, 3) or else smooth, `uvs` (m, 3, 2), and `colours` those of the vertices."""
        firsts, faces = _split(mesh, [values for values in (normals, uvs) if values is not None])
        used = mesh.faces.ravel()[firsts]
        normals = unit(mesh.normals()[used] if normals is None else normals.reshape(-1, 3)[firsts])
        columns = {"POSITION": mesh.vertices[used], "NORMAL": normals}
        if uvs is not None:
            flat = np.nan_to_num(uvs.reshape(-1, 2)[firsts].astype(np.float32))
            columns["TEXCOORD_0"] = flat * (1, -1) + (0, 1)
            if material.normal_map:
                columns["TANGENT"] = _tangents(Mesh(columns["POSITION"], faces), normals, flat)
        attributes = {
            key: self._accessor(v.astype(np.float32), key == "POSITION") for key, v in columns.items()
        }
        if colours is not None:
            opaque = np.pad(to_linear(colours[used]), ((0, 0), (0, 1)), constant_values=1)
            attributes["COLOR_0"] = self._accessor((255 * opaque).round().astype(np.uint8))
        indices = self._accessor(faces.ravel().astype(np.uint16 if len(used) < 2**16 - 1 else np.uint32))
        primitive = {"attributes": attributes, "indices": indices, "material": self._material(material)}
        return self._add("meshes", {"name": name, "primitives": [primitive]})

    def write(self, path: Path) -> None:
        extended = (*self._lists["nodes"], *self._lists.get("materials", ()))
        extensions = sorted({name for item in extended for name in item.get("extensions", ())})
        tree = {"asset": {"version": "2.0", "generator": "Partwise"}, "scene": 0} | self._lists
        tree |= {"buffers": [{"byteLength": self._size}]} | (
            {"extensionsUsed": extensions} if extensions else {}
        )
        text = json.dumps(tree, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        with whole_file(path) as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + self._size, len(text), b"JSON"))
            file.writelines([text, struct.pack("<I4s", self._size, b"BIN"), *self._chunks])

    def _add(self, kind: str, item: dict[str, Any]) -> int:
        self._lists[kind].append(item)
        return len(self._lists[kind]) - 1

    def _view(self, data: bytes, **fields: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": len(data)} | fields
        self._chunks += [data, bytes(-len(data) % 4)]
        self._size += len(data) + -len(data) % 4
        return self._add("bufferViews", view)

    def _accessor(self, values: np.ndarray, bounded: bool = False) -> int:
        accessor: dict[str, Any] = {
            "bufferView": self._view(values.tobytes(), target=_VERTICES if values.ndim > 1 else _INDICES),
            "componentType": _COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": f"VEC{values.shape[1]}" if values.ndim > 1 else "SCALAR",
        }
        if bounded:
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self._add("accessors", accessor | ({"normalized": True} if values.dtype == np.uint8 else {}))

    def _texture(self, key: str, data: bytes) -> dict[str, Any]:
        if data and data not in self._known:
            kind = "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"
            image = self._add("images", {"bufferView": self._view(data), "mimeType": kind})
            self._known[data] = self._add("textures", {"source": image})
        return {key: {"index": self._known[data]}} if data else {}

    def _material(self, material: Material) -> int:
        if material in self._known:
            return self._known[material]
        base = {
            "baseColorFactor": [*material.colour, 1.0],
            "roughnessFactor": material.roughness,
            "metallicFactor": material.metallic,
            **self._texture("baseColorTexture", material.colour_map),
            **self._texture("metallicRoughnessTexture", material.surface_map),
        }
        record = {"name": material.name, "pbrMetallicRoughness": base}
        record |= self._texture("normalTexture", material.normal_map)
        extensions: dict[str, Any] = {}
        if material.sheen:
            extensions["KHR_materials_sheen"] = {
                "sheenColorFactor": material.sheen,
                "sheenRoughnessFactor": 0.5,
            }
        if material.transmission:
            mask = self._texture("transmissionTexture", material.surface_map)
            extensions["KHR_materials_transmission"] = {"transmissionFactor": material.transmission} | mask
        self._known[material] = self._add(
            "materials", record | ({"extensions": extensions} if extensions else {})
        )
        return self._known[material]


def _split(mesh: Mesh, by_corner: list[Floats]) -> tuple[Indices, Indices]:
    """GLB gives a vertex one normal and one UV. A corner for each such vertex, and the faces of those."""
    keys = mesh.faces.ravel().astype(np.uint64)
    for values in by_corner:
        for column in values.reshape(len(keys), -1).astype(np.float32).view(np.uint32).T:
            keys = (keys ^ keys >> 29) * np.uint64(0x9E3779B97F4A7C15) + column  # a 64-bit hash
    _, firsts, faces = np.unique(keys, return_index=True, return_inverse=True)
    order = mesh.faces.ravel()[firsts].argsort(kind="stable")  # the vertices keep theirs
    return firsts[order], order.argsort()[faces].reshape(-1, 3)


def _tangents(mesh: Mesh, normals: Floats, uvs: Floats) -> Floats:
    """(n, 4): the direction in which U grows, and whether V is mirrored."""
    (a, b, c), (p, q, r) = mesh.vertices[mesh.faces.T], uvs[mesh.faces.T]
    (u1, v1), (u2, v2) = (q - p).T, (r - p).T
    areas = u1 * v2 - u2 * v1
    along = ((b - a) * v2[:, None] - (c - a) * v1[:, None]) * np.sign(areas)[:, None]
    by_corner = np.column_stack([along, areas]).repeat(3, axis=0)
    sums = np.column_stack([np.bincount(mesh.faces.ravel(), column, len(uvs)) for column in by_corner.T])
    level = sums[:, :3] - normals * (sums[:, :3] * normals).sum(axis=1, keepdims=True)
    return np.column_stack([unit(level), np.where(sums[:, 3] < 0, -1, 1)])
