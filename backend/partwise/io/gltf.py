"""glTF and GLB. trimesh passes over normalized and sparse accessors and texture transforms without a word."""

import json
import struct
from base64 import b64decode
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..core.arrays import Colours, Floats, Indices
from ..core.capture import Capture, Texture, combine, from_linear
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import MAX_POINTS, require_few_enough
from ..core.transforms import affine
from . import images

Entry = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_SIZES = {"POS": (3,), "COL": (3, 4), "TEX": (2,)}  # the widths of the attributes that are read
_POINTS, _LINES, _TRIANGLES, _FAN = 0, (1, 2, 3), 4, 6  # modes; the other is a strip
_DRACO, _INSTANCES = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"
_OTHER_PICTURES = ("EXT_texture_webp", "EXT_texture_avif")
_UNDERSTOOD = (
    *(_DRACO, _INSTANCES, *_OTHER_PICTURES, "KHR_mesh_quantization", "KHR_texture_transform"),
    *("KHR_materials_", "KHR_lights_"),
)
_INSTEAD = {
    "meshopt": "Export it without meshopt compression, or with Draco.",
    "basisu": "Export it with PNG or JPEG textures instead of KTX2.",
    "splatting": "Export the splats as PLY or SPZ.",
}


def read_gltf(path: Path) -> Capture:
    file = _File(path)
    scenes = file.tree.get("scenes") or [{}]
    placed = list(file.placed_meshes(scenes[file.tree.get("scene", 0)].get("nodes", [])))
    sizes = [
        sum(file.tree["accessors"][p["attributes"]["POSITION"]]["count"] for p in file.primitives(mesh))
        for mesh, _ in placed
    ]
    require_few_enough(sum(sizes))
    meshes = {mesh: combine(list(map(file.capture, file.primitives(mesh)))) for mesh in dict(placed)}
    return combine([meshes[mesh].moved(pose) for mesh, pose in placed])


class _File:
    def __init__(self, path: Path) -> None:
        self._folder, (text, self._binary) = path.parent, _chunks(path.read_bytes())
        self.tree: Entry = json.loads(text)
        self._buffer, self._image = cache(self._read_buffer), cache(self._read_image)
        if not str(self.tree["asset"]["version"]).startswith("2"):
            raise PartwiseError("Partwise reads version 2 of glTF. Export it as glTF 2.0.")
        splatting = [name for name in self.tree.get("extensionsUsed", []) if "splatting" in name]
        for name in (*self.tree.get("extensionsRequired", []), *splatting):
            if not name.startswith(_UNDERSTOOD):
                advice = next(
                    (_INSTEAD[word] for word in _INSTEAD if word in name), "Export it without that."
                )
                raise PartwiseError(
                    f"The file needs the extension {name}, which Partwise does not read. {advice}"
                )

    def placed_meshes(self, roots: list[int]) -> Iterator[tuple[int, Floats]]:
        pending, seen = [(root, np.eye(4)) for root in reversed(roots)], set()
        while pending:
            number, above = pending.pop()
            if number in seen:
                raise PartwiseError("The file is damaged: a node has two parents, or is its own.")
            seen.add(number)
            node = self.tree["nodes"][number]
            pose = above @ _pose(node)
            pending += [(child, pose) for child in reversed(node.get("children", []))]
            if "mesh" in node:
                yield from ((node["mesh"], pose @ _pose(instance)) for instance in self._instances(node))

    def _instances(self, node: Entry) -> list[Entry]:
        named = node.get("extensions", {}).get(_INSTANCES, {}).get("attributes", {})
        values = {name.lower(): self._accessor(number) for name, number in named.items()}
        return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)] or [{}]

    def primitives(self, mesh: int) -> list[Entry]:
        """Those that are points or faces: lines are no surface."""
        return [
            primitive
            for primitive in self.tree["meshes"][mesh]["primitives"]
            if "POSITION" in primitive["attributes"] and primitive.get("mode") not in _LINES
        ]

    def capture(self, primitive: Entry) -> Capture:
        arrays = self._arrays(primitive)
        points, mode = arrays["POSITION"].astype(float), primitive.get("mode", _TRIANGLES)
        order = arrays["indices"].ravel().astype(int) if "indices" in arrays else np.arange(len(points))
        mesh = Mesh(points, _triangles(order, mode))
        if len(order) and order.max() >= len(points):
            raise PartwiseError("The file is damaged: its faces name vertices that it does not have.")
        for name, values in arrays.items():
            if name != "indices" and (len(values) != len(points) or values.shape[1] not in _SIZES[name[:3]]):
                raise PartwiseError(f"The file is damaged: its {name} does not fit its vertices.")
        colours = from_linear(_shares(arrays["COLOR_0"])[:, :3]) if "COLOR_0" in arrays else None
        return Capture(mesh, colours, self._textures(primitive, arrays, mesh.faces))

    def _arrays(self, primitive: Entry) -> dict[str, np.ndarray]:
        """Its attributes and "indices", by name."""
        numbers = {n: a for n, a in primitive["attributes"].items() if n[:3] in _SIZES}
        arrays = {}
        if draco := primitive.get("extensions", {}).get(_DRACO):
            import DracoPy

            decoded = DracoPy.decode(bytes(self._view(draco["bufferView"])))
            for name in numbers.keys() & draco["attributes"].keys():
                values = decoded.get_attribute_by_unique_id(draco["attributes"][name])["data"]
                arrays[name] = (
                    _shares(values) if self.tree["accessors"][numbers[name]].get("normalized") else values
                )
            if hasattr(decoded, "faces"):
                arrays["indices"] = np.asarray(decoded.faces)
        numbers |= {"indices": primitive["indices"]} if "indices" in primitive else {}
        return arrays | {
            name: self._accessor(number) for name, number in numbers.items() if name not in arrays
        }

    def _accessor(self, number: int) -> np.ndarray:
        """(count, width)"""
        accessor = self.tree["accessors"][number]
        kind, shape = _COMPONENTS[accessor["componentType"]], (accessor["count"], _WIDTHS[accessor["type"]])
        sparse = accessor.get("sparse")
        if "bufferView" in accessor:
            values = self._table(accessor, kind, shape)
        elif sparse and shape[0] <= MAX_POINTS:
            values = np.zeros(shape, kind)
        else:
            raise PartwiseError("The file is damaged: a mesh has no data.")
        if sparse:
            places, values = sparse["indices"], values.copy()
            rows = self._table(places, _COMPONENTS[places["componentType"]], (sparse["count"], 1))[:, 0]
            values[rows] = self._table(sparse["values"], kind, (sparse["count"], shape[1]))
        return _shares(values) if accessor.get("normalized") else values

    def _table(self, place: Entry, kind: str, shape: tuple[int, int]) -> np.ndarray:
        size, data = np.dtype(kind).itemsize, self._view(place["bufferView"])
        stride = max(self.tree["bufferViews"][place["bufferView"]].get("byteStride", 0), size * shape[1])
        start = place.get("byteOffset", 0)
        if min(start, shape[0]) < 0 or start + (shape[0] - 1) * stride + size * shape[1] > len(data):
            raise PartwiseError("The file is cut short: a mesh claims more data than there is.")
        return np.ndarray(shape, kind, data, start, (stride, size))

    def _view(self, number: int) -> memoryview:
        view = self.tree["bufferViews"][number]
        return self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _read_buffer(self, number: int) -> memoryview:
        uri = self.tree["buffers"][number].get("uri")
        data = self._binary if uri is None else self._fetch(uri)
        if data is None:
            raise PartwiseError(f"The mesh is in {unquote(uri)}, which was not found beside the file.")
        return memoryview(data)

    def _fetch(self, uri: str) -> bytes | None:
        if uri.startswith("data:"):
            return b64decode(uri.partition(",")[2])
        path = images.locate(self._folder, unquote(uri))
        return path.read_bytes() if path else None

    def _read_image(self, number: int) -> Colours | None:
        entry = self.tree["images"][number]
        uri = entry.get("uri", "data:")
        if not uri.startswith("data:"):
            return images.read_image(self._folder, unquote(uri))
        data = self._view(entry["bufferView"]) if "bufferView" in entry else self._fetch(uri)
        return images.decode(bytes(data or b""), entry.get("name") or str(number + 1))

    def _textures(self, primitive: Entry, arrays: dict[str, np.ndarray], faces: Indices) -> list[Texture]:
        use = (
            _colour_texture(self.tree["materials"][primitive["material"]]) if "material" in primitive else {}
        )
        change = use.get("extensions", {}).get("KHR_texture_transform", {})
        uvs = arrays.get(f"TEXCOORD_{change.get('texCoord', use.get('texCoord', 0))}")
        if not use or uvs is None or not len(faces):
            return []
        texture = self.tree["textures"][use["index"]]
        choices = [texture, *(texture.get("extensions", {}).get(name, {}) for name in _OTHER_PICTURES)]
        source = next((choice["source"] for choice in choices if "source" in choice), None)
        if source is None or (image := self._image(source)) is None:
            return []
        cos, sin = np.cos(change.get("rotation", 0)), np.sin(change.get("rotation", 0))
        uvs = uvs * change.get("scale", 1.0) @ [[cos, -sin], [sin, cos]] + change.get("offset", 0)
        return [
            Texture(image, np.arange(len(faces)), (uvs * (1, -1) + (0, 1))[faces])
        ]  # its v runs downwards


def _chunks(data: bytes) -> tuple[bytes, memoryview]:
    """The JSON, and what a GLB holds after it."""
    if not data.startswith(b"glTF"):
        return data, memoryview(b"")
    version, length, text_length = struct.unpack_from("<III", data, 4)
    if version != 2:
        raise PartwiseError("Partwise reads version 2 of glTF. Export it as glTF 2.0.")
    if length > len(data):
        raise PartwiseError(f"The file is cut short: it claims {length:,} bytes, and holds {len(data):,}.")
    return data[20 : 20 + text_length].rstrip(b"\0"), memoryview(data)[28 + text_length :]


def _pose(node: Entry) -> Floats:
    from scipy.spatial.transform import Rotation

    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    turn = (
        Rotation.from_quat(np.array(node["rotation"], float)).as_matrix() if "rotation" in node else np.eye(3)
    )
    return affine(turn * node.get("scale", 1), node.get("translation", 0))


def _shares(values: np.ndarray) -> Floats:
    """Whole numbers as shares of the largest that their type holds."""
    return values if values.dtype.kind == "f" else (values / np.iinfo(values.dtype).max).clip(-1)


def _triangles(order: Indices, mode: int) -> Indices:
    if mode == _TRIANGLES:
        return order.reshape(-1, 3)
    steps = np.arange(0 if mode == _POINTS else len(order) - 2)
    if mode == _FAN:
        return order[np.column_stack([steps + 1, steps + 2, 0 * steps])]
    return order[np.column_stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2])]


def _colour_texture(material: Entry) -> Entry:
    """Photogrammetry often shows its picture as light that the surface gives off."""
    older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    base = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
    return base or older.get("diffuseTexture") or material.get("emissiveTexture", {})
