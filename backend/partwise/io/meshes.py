"""The formats that may hold faces, and with them textures."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from plyfile import PlyData, PlyElementParseError, PlyParseError

from ..core.arrays import Colours, Floats, Indices
from ..core.capture import Capture, Texture, as_colours, combine, from_linear
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import require_few_enough
from ..core.transforms import upright

_CORNERS = ("vertex_indices", "vertex_index")
_COLOUR_NAMES = [[prefix + name for name in ("red", "green", "blue")] for prefix in ("", "diffuse_")]
_COLOUR_NAMES.append(["r", "g", "b"])
_SPLAT_COLOUR = ["f_dc_0", "f_dc_1", "f_dc_2"]
_FIRST_HARMONIC = 0.5 / np.sqrt(np.pi)


def read_scene(path: Path) -> Capture:
    import trimesh

    scene = trimesh.load_scene(path, process=False)
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    require_few_enough(sum(len(scene.geometry[name].vertices) for _, name in placed))
    captures = [_as_capture(scene.geometry[name]).moved(pose) for pose, name in placed]
    return combine(captures or [Capture.cloud(np.empty((0, 3)))])


def read_glb(path: Path) -> Capture:
    capture = read_scene(path).moved(upright("y"))
    return (
        capture if capture.colours is None else replace(capture, colours=from_linear(capture.colours / 255))
    )


def read_off(path: Path) -> Capture:
    """trimesh leaves out the colours that COFF gives its vertices."""
    mesh = read_scene(path).mesh
    lines = [
        row for line in path.read_text("utf-8", "replace").splitlines() if (row := line.split("#")[0].strip())
    ]
    if lines[0] != "COFF":
        return Capture(mesh)
    return Capture(
        mesh, as_colours(np.loadtxt(lines[2 : 2 + len(mesh.vertices)], usecols=(3, 4, 5), ndmin=2))
    )


def _as_capture(geometry: Any) -> Capture:
    faces = np.asarray(getattr(geometry, "faces", ()), int).reshape(-1, 3)
    mesh, look = Mesh(np.asarray(geometry.vertices), faces), geometry.visual
    if look.kind != "texture":
        colours = np.asarray(look.vertex_colors) if look.kind else np.empty(0)
        return Capture(mesh, colours[:, :3] if len(colours) == len(mesh.vertices) > 0 else None)
    image = getattr(look.material, "image", None) or getattr(look.material, "baseColorTexture", None)
    if image is None or look.uv is None or max(image.size) <= 2:  # trimesh's own stand-in is 2 x 2
        colours = look.vertex_attributes.get("color")
        return Capture(mesh, None if colours is None else as_colours(colours[:, :3]))
    return Capture(mesh, None, [Texture(_pixels(image), np.arange(len(faces)), look.uv[faces])])


def _pixels(image: Image.Image) -> Colours:
    return np.asarray(image.convert("RGB"))


def read_ply(path: Path) -> Capture:
    try:  # a file of triangles alone is mapped, which is a hundred times faster than reading it
        ply = PlyData.read(path, known_list_len={"face": dict.fromkeys(_CORNERS, 3)})
    except PlyElementParseError:
        ply = PlyData.read(path)
    vertex = ply["vertex"].data
    points = _columns(vertex, ["x", "y", "z"]).astype(float)
    if "face" not in ply or not ply["face"].count:
        return Capture.cloud(points, _ply_colours(vertex))
    face = ply["face"].data
    polygons = face[next(name for name in _CORNERS if name in face.dtype.names)]
    corners = _fans(polygons)
    mesh = Mesh(points, _flat(polygons).astype(int)[corners])
    return Capture(mesh, _ply_colours(vertex), _ply_textures(ply, path.parent, mesh, corners))


def read_labelled(path: Path) -> tuple[Floats, Indices]:
    """A PLY's points, and their property `part`."""
    try:
        vertex = PlyData.read(path)["vertex"].data
    except PlyParseError as error:
        raise PartwiseError("It is not a readable .ply file.") from error
    if not _has(vertex, ["part"]) or (vertex["part"] >= 0).sum() < 2:
        raise PartwiseError("Its points need the property part.")
    return _columns(vertex, ["x", "y", "z"]).astype(float), vertex["part"].astype(int)


def _columns(rows: np.ndarray, names: list[str]) -> np.ndarray:
    return np.column_stack([rows[name] for name in names])


def _has(rows: np.ndarray, names: list[str]) -> bool:
    return set(names) <= set(rows.dtype.names or ())


def _flat(lists: np.ndarray) -> np.ndarray:
    return np.concatenate(lists) if lists.dtype == object else lists.ravel()


def _fans(polygons: np.ndarray) -> Indices:
    """(triangles, 3) places in the polygons' flattened corners."""
    sizes = np.array(list(map(len, polygons))) if polygons.dtype == object else np.full(len(polygons), 3)
    counts = (sizes - 2).clip(0)
    firsts = np.repeat(np.cumsum(sizes) - sizes, counts)
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([firsts, firsts + steps + 1, firsts + steps + 2])


def _ply_colours(vertex: np.ndarray) -> Colours | None:
    for names in _COLOUR_NAMES:
        if _has(vertex, names):
            return as_colours(_columns(vertex, names))
    if _has(vertex, _SPLAT_COLOUR):
        return as_colours((0.5 + _FIRST_HARMONIC * _columns(vertex, _SPLAT_COLOUR)).clip(0, 1))
    return None


def _ply_textures(ply: PlyData, folder: Path, mesh: Mesh, corners: Indices) -> list[Texture]:
    """Those that the header names, and that lie beside the file."""
    vertex, face = ply["vertex"].data, ply["face"].data
    names = [line.split(maxsplit=1)[-1].strip() for line in ply.comments if line.startswith("TextureFile")]
    pairs = [pair for pair in (["s", "t"], ["texture_u", "texture_v"]) if _has(vertex, pair)]
    if not names or not (pairs or _has(face, ["texcoord"])):
        return []
    uvs = _columns(vertex, pairs[0])[mesh.faces] if pairs else _flat(face["texcoord"]).reshape(-1, 2)[corners]
    numbered = _has(face, ["texnumber"]) and len(face) == len(uvs)
    owners = face["texnumber"] if numbered else np.zeros(len(uvs))
    textures = []
    for number, name in enumerate(names):
        with suppress(FileNotFoundError), Image.open(folder / Path(name).name) as image:
            faces = np.flatnonzero(owners == number)
            textures.append(Texture(_pixels(image), faces, uvs[faces]))
    return textures
