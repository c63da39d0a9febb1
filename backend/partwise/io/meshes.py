"""The mesh formats that trimesh reads: OBJ, STL and OFF."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Indices
from ..core.capture import Capture, Texture, as_colours, combine
from ..core.mesh import Mesh
from . import images

_MAP_OPTION = re.compile(
    r"-(?:[ost]|mm)(?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3}\s+|-[a-z]+\s+\S+\s+", re.I
)
_COUNTED = ("v", "vt", "vn")  # in the order of a corner's indices


class _Map(NamedTuple):
    """A material's picture, and how UVs are changed for it."""

    folder: Path
    name: str
    scale: list[float]
    offset: list[float]


def fans(sizes: Indices) -> tuple[Indices, Indices]:
    """Polygons of these sizes as (triangles, 3) places among their corners, and each triangle's polygon."""
    counts = (sizes - 2).clip(0)
    owners = np.repeat(np.arange(len(sizes)), counts)
    firsts = (np.cumsum(sizes) - sizes)[owners]
    steps = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    return np.column_stack([firsts, firsts + steps + 1, firsts + steps + 2]), owners


def read_bare_mesh(path: Path) -> Capture:
    import trimesh

    solids = trimesh.load_scene(path, process=False).geometry.values()
    return combine(
        [Capture(Mesh(np.asarray(s.vertices), np.asarray(s.faces, int).reshape(-1, 3))) for s in solids]
    )


def read_off(path: Path) -> Capture:
    """trimesh leaves out the colours that COFF gives its vertices."""
    mesh = read_bare_mesh(path).mesh
    lines = [
        row for line in path.read_text("utf-8", "replace").splitlines() if (row := line.split("#")[0].strip())
    ]
    if not (kind := re.match(r"C(N?)OFF\s*(\d?)", lines[0])):
        return Capture(mesh)
    first, red = 1 if kind[2] else 2, 6 if kind[1] else 3
    rows = lines[first : first + len(mesh.vertices)]
    return Capture(mesh, as_colours(np.loadtxt(rows, usecols=range(red, red + 3), ndmin=2)))


def read_obj(path: Path) -> Capture:
    """trimesh parses the geometry only: it drops colours beside UVs, and misses many a texture."""
    from trimesh.exchange.obj import load_obj

    text = re.sub(r"\n +", "\n", "\n" + path.read_text("utf-8-sig", "replace").replace("\t", " "))
    if "#" in text:
        text = re.sub(r"(?<=\s)#.*", "", text)
    if re.search(r"\nf [^\n-]*-", text):
        text = "\n".join(_with_absolute_indices(text.replace("\\\n", " ").split("\n")))
    libraries = re.findall(r"\nmtllib +(.*\S)", text) if "\nvt " in text else []
    maps = {name: found for library in libraries for name, found in _colour_maps(path, library).items()}
    # Bare materials tell which faces belong to which.
    bare: Any = defaultdict(lambda: "".join(f"newmtl {name}\n" for name in maps))
    loaded = load_obj(StringIO(text), bare)
    groups = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
    colours = [group["vertex_colors"] for group in groups if "vertex_colors" in group]
    full = 1 if all(np.nanmax(values) < 2 for values in colours) else 255
    read_image, captures = cache(images.read_image), []
    for group in groups:
        polygons = np.asarray(group.get("faces", np.empty((0, 3))), int)
        mesh = Mesh(group["vertices"], polygons.ravel()[fans(np.full(len(polygons), polygons.shape[1]))[0]])
        look, textures = group.get("visual"), []
        if look is not None and look.uv is not None and look.material.name in maps:
            folder, name, scale, offset = maps[look.material.name]
            if (image := read_image(folder, name)) is not None:
                textures = [Texture(image, np.arange(len(mesh.faces)), look.uv[mesh.faces] * scale + offset)]
        captures.append(
            Capture(mesh, as_colours(group["vertex_colors"], full) if colours else None, textures)
        )
    return combine(captures)


def _with_absolute_indices(lines: list[str]) -> Iterator[str]:
    """A negative index counts back from its own line, and trimesh would count from the file's end."""
    counts: Counter[str] = Counter()

    def absolute(corner: str) -> str:
        indices = zip(corner.split("/"), _COUNTED, strict=False)
        return "/".join(str(counts[kind] + 1 + int(n)) if n.startswith("-") else n for n, kind in indices)

    for line in lines:
        kind, _, rest = line.partition(" ")
        counts[kind] += 1
        yield " ".join(["f", *map(absolute, rest.split())]) if kind == "f" else line


def _colour_maps(path: Path, library: str) -> dict[str, _Map]:
    """By material. A line may name several libraries, and a renamed file still names its old one."""
    for names in ([library], library.split(), [f"{path.stem}.mtl"]):
        if files := [file for name in names if (file := images.locate(path.parent, name))]:
            break
    else:
        images.report_missing(library)
    maps = {}
    for file in files:
        material = ""
        for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.*\S)", file.read_text("utf-8-sig", "replace")):
            if key.lower() == "newmtl":
                material = " ".join(value.split())
            elif key.lower() == "map_kd" or (key.lower() in ("map_ka", "map_ke") and material not in maps):
                maps[material] = _parse_map(file.parent, value)
    return maps


def _parse_map(folder: Path, statement: str) -> _Map:
    """Options come before the name, which may hold blanks."""
    options = {"-s": [1.0, 1.0], "-o": [0.0, 0.0]}
    while option := _MAP_OPTION.match(statement):
        key, *values = option[0].split()
        if key in options:
            options[key][: len(values[:2])] = map(float, values[:2])
        statement = statement[option.end() :]
    return _Map(folder, statement, options["-s"], options["-o"])
