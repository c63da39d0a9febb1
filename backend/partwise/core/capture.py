"""A scan as its file holds it."""

from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Colours, Floats, Indices, Mask
from .mesh import Mesh, join
from .wire import Message

UNCOLOURED = 180  # the grey of points that have no colour, among others that have
_BLOCK = 2**14  # rows that are converted at once, to spare memory


@dataclass(frozen=True)
class Texture:
    image: Colours  # (height, width, 3), the top row first
    faces: Indices  # (k,): those that it covers
    uvs: Floats  # (k, 3, 2)

    def corner_colours(self) -> Colours:
        """(k, 3, 3), taken just inside each corner, as a corner itself lies on a seam."""
        inside = 0.9 * self.uvs + 0.1 * self.uvs.mean(axis=1, keepdims=True)
        return self.at(inside)

    def at(self, uvs: Floats) -> Colours:
        u, v = np.moveaxis(np.nan_to_num(uvs) % 1 * self.image.shape[1::-1], -1, 0).astype(int)
        return self.image[-1 - v.clip(max=len(self.image) - 1), u.clip(max=self.image.shape[1] - 1)]


@dataclass(frozen=True)
class Capture:
    mesh: Mesh  # without faces, if the scan is a point cloud
    colours: Colours | None = None  # (vertices, 3)
    textures: list[Texture] = field(default_factory=list)
    uvs: Floats | None = None  # (faces, 3, 2), of a mesh that is unwrapped and has no texture

    @classmethod
    def cloud(cls, points: Floats, colours: Colours | None = None) -> "Capture":
        return cls(Mesh.cloud(np.asarray(points, float)), colours)

    @classmethod
    def of(cls, scan: "Capture | Mesh | Floats") -> "Capture":
        return scan if isinstance(scan, Capture) else cls(scan) if isinstance(scan, Mesh) else cls.cloud(scan)

    @classmethod
    def from_message(cls, message: Message) -> "Capture":
        textures = [Texture(**texture) for texture in message["textures"]]
        return cls(Mesh(*message["mesh"]), message["colours"], textures, message.get("uvs"))

    def to_message(self) -> Message:
        return vars(self) | {"textures": list(map(vars, self.textures))}

    def vertex_colours(self) -> Colours | None:
        """From the textures, where there are any."""
        if not self.textures:
            return self.colours
        colours = self._all_colours().copy()
        for texture in self.textures:
            colours[self.mesh.faces[texture.faces]] = texture.corner_colours()
        return colours

    def texture_samples(self, count: int) -> "Capture":
        """A cloud over the textured faces, in the colours of the pixels there."""
        meshes = [Mesh(self.mesh.vertices, self.mesh.faces[texture.faces]) for texture in self.textures]
        areas, clouds = np.array([mesh.area() for mesh in meshes]), []
        for texture, mesh, share in zip(self.textures, meshes, areas / max(areas.sum(), 1e-30), strict=True):
            corners = np.dstack([mesh.vertices[mesh.faces], texture.uvs]).reshape(-1, 5)
            loose = Mesh(corners[:, :3], np.arange(len(corners)).reshape(-1, 3))
            samples = loose.sample(int(share * count) + 1, np.random.default_rng(0), corners)
            clouds.append(Capture.cloud(samples[:, :3], texture.at(samples[:, 3:])))
        return combine(clouds)

    def _all_colours(self) -> Colours:
        return (
            np.full(self.mesh.vertices.shape, UNCOLOURED, np.uint8) if self.colours is None else self.colours
        )

    def moved(self, matrix: Floats) -> "Capture":
        corners = slice(None, None, -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
        textures = [replace(texture, uvs=texture.uvs[:, corners]) for texture in self.textures]
        uvs = None if self.uvs is None else self.uvs[:, corners]
        return Capture(self.mesh.moved(matrix), self.colours, textures, uvs)

    def finite(self) -> "Capture":
        """Without NaN vertices, and the faces that have them."""
        valid = np.isfinite(self.mesh.vertices).all(axis=1)
        if valid.all():
            return self
        if len(self.mesh.faces):
            return self.only(valid[self.mesh.faces].all(axis=1))
        return Capture.cloud(self.mesh.vertices[valid], None if self.colours is None else self.colours[valid])

    def only(self, faces: Mask) -> "Capture":
        mesh, used = self.mesh.only(faces)
        numbers = np.cumsum(faces) - 1
        textures = [
            Texture(texture.image, numbers[texture.faces[kept]], texture.uvs[kept])
            for texture in self.textures
            if (kept := faces[texture.faces]).any()
        ]
        uvs = None if self.uvs is None else self.uvs[faces]
        return Capture(mesh, None if self.colours is None else self.colours[used], textures, uvs)


def combine(captures: list[Capture]) -> Capture:
    if len(captures) <= 1:
        return captures[0] if captures else Capture.cloud(np.empty((0, 3)))
    starts = np.cumsum([0, *(len(capture.mesh.faces) for capture in captures[:-1])])
    coloured = any(capture.colours is not None for capture in captures)
    by_image: dict[int, list[Texture]] = {}  # a picture that many meshes share is held, sent and saved once
    for capture, start in zip(captures, starts, strict=True):
        for texture in capture.textures:
            by_image.setdefault(id(texture.image), []).append(replace(texture, faces=texture.faces + start))
    return Capture(
        join([capture.mesh for capture in captures]),
        np.vstack([capture._all_colours() for capture in captures]) if coloured else None,
        [
            Texture(same[0].image, np.concatenate([t.faces for t in same]), np.vstack([t.uvs for t in same]))
            for same in by_image.values()
        ],
    )


def as_colours(values: np.ndarray, full: float = 0) -> Colours:
    """Files hold colours up to 1, up to 255 or up to 65,535, and seldom say which is `full`."""
    if not full:
        brightest = np.max(values, initial=0, where=np.isfinite(values))
        fractions = values.dtype.kind == "f" and brightest < 2  # rounding and highlights pass 1
        full = 1 if fractions else 255 if brightest <= 255 else 65535
    colours = np.empty(values.shape, np.uint8)
    for start in range(0, len(values), _BLOCK):
        block = np.nan_to_num(values[start : start + _BLOCK].astype(np.float32)).clip(0, full)
        colours[start : start + _BLOCK] = (block * np.float32(255 / full)).round()
    return colours


def from_packed(values: np.ndarray) -> Colours:
    """PCL packs three bytes into a float's bits, and writes either that float or the number they spell."""
    whole = values.dtype.kind != "f" or ((np.abs(values) < 2**32) & (values == np.trunc(values))).all()
    words = values.astype(np.int64).astype("<u4") if whole else values.astype("<f4")
    return words.view(np.uint8).reshape(-1, 4)[:, 2::-1].copy()


def to_linear(colours: Colours) -> Floats:
    """Scanners give sRGB. Blender's attributes and GLB's vertex colours are linear."""
    levels = np.arange(256, dtype=np.float32) / 255
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)[colours]


def from_linear(values: Floats) -> Colours:
    values = values.clip(0, 1)
    return as_colours(
        np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055).clip(0, 1)
    )
