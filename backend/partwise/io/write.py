"""Writes results. GLB is turned Y up, as its specification asks."""

import json
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

import numpy as np
from plyfile import PlyData, PlyElement

from ..core.arrays import Colours, Floats
from ..core.assembly import Assembly
from ..core.capture import Capture
from ..core.details import surfaces
from ..core.errors import PartwiseError
from ..core.files import whole_file
from ..core.finishes import Finish
from ..core.mesh import Mesh
from ..core.palettes import dressed, in_colours
from ..core.results import Completion, Decomposition
from ..core.rooms import Room
from ..core.transforms import scaling, translation
from ..geometry.points import bounds
from .glb import TO_Y_UP, Glb, Material, png
from .materials import in_tiles, material_of

_ORIGIN = np.zeros(3)
_PLY_TYPES = {"f": "f8", "b": "u1", "u": "u1", "i": "i4"}


def write_points(
    path: Path, points: Floats, colours: Colours | None = None, **properties: np.ndarray
) -> None:
    """A binary PLY, in doubles: floats would lose survey coordinates' millimetres."""
    columns = dict(zip("xyz", points.T, strict=True))
    if colours is not None:
        columns |= dict(zip(("red", "green", "blue"), colours.T, strict=True))
    columns |= properties
    types = [(name, _PLY_TYPES[values.dtype.kind]) for name, values in columns.items()]
    rows = np.rec.fromarrays(list(columns.values()), types)
    with whole_file(path) as file:
        PlyData([PlyElement.describe(rows, "vertex")], byte_order="<").write(file)


def _rooted(path: Path, origin: Floats) -> tuple[Glb, int]:
    glb = Glb()
    root = glb.node(f"Partwise {path.stem}", TO_Y_UP @ translation(origin))
    glb.scene(path.stem, root)
    return glb, root


def _primitives(capture: Capture) -> Iterator[tuple[Mesh, Material, Floats | None, Colours | None]]:
    """One for each texture, and one for the faces that have none; with its UVs and vertex colours."""
    vertices, faces = capture.mesh
    bare = np.ones(len(faces), bool)
    for texture in capture.textures:
        bare[texture.faces] = False
        material = Material("Scan", colour_map=png(texture.image))
        yield Mesh(vertices, faces[texture.faces]), material, texture.uvs, None
    if bare.any():
        material = material_of(Finish.of("plain")) if capture.colours is None else Material("Scan")
        yield Mesh(vertices, faces[bare]), material, capture.uvs, capture.colours


def write_meshes(path: Path, named: dict[str, Capture], creased: Collection[str] = ()) -> None:
    """GLB stores floats, so the meshes are centred and their position goes on the root node.

    Those that are `creased` are shaded with sharp edges.
    """
    centre = bounds(np.vstack([capture.mesh.vertices for capture in named.values()])).mean(axis=0)
    (glb, root), nodes = _rooted(path, centre), count()
    for name, capture in named.items():
        for number, (mesh, material, *layers) in enumerate(_primitives(capture.moved(translation(-centre)))):
            own, normals = (
                f"{name} {number + 1}" if number else name,
                mesh.corner_normals() if name in creased else None,
            )
            glb.node(
                f"{own}.{next(nodes):03}", None, root, mesh=glb.mesh(own, mesh, material, normals, *layers)
            )
    glb.write(path)


def write_assembly(path: Path | str, piece: Assembly, origin: Floats = _ORIGIN) -> None:
    """As JSON or, with one node for each part and one mesh for each shape, as GLB."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        with whole_file(path) as file:
            file.write(json.dumps(piece.to_json()).encode())
        return
    glb, root = _rooted(path, origin)
    meshes, names = _add_shapes(glb, piece), piece.shape_names()
    for number, (shape, pose) in enumerate(zip(piece.assignment, _unskewed(piece.poses), strict=True)):
        glb.node(f"{names[shape]}.{number:03}", translation(-origin) @ pose, root, mesh=meshes[shape])
    glb.write(path)


def _unskewed(poses: Floats) -> Floats:
    """glTF allows less rounding than Assembly JSON does."""
    left, _, right = np.linalg.svd(poses[:, :3, :3])
    exact = poses.astype(float)
    exact[:, :3, :3] = left @ right
    return exact


def _add_shapes(glb: Glb, piece: Assembly, prefix: str = "", unit: float = 1) -> list[int]:
    true, numbers = piece.scaled(unit), []
    for name, (mesh, uvs, _), finish in zip(
        piece.shape_names(), surfaces(true), dressed(true).finishes, strict=True
    ):
        own = mesh.moved(scaling(1 / unit))
        numbers.append(glb.mesh(prefix + name, own, material_of(finish), uvs=in_tiles(uvs, finish)))
    return numbers


def write_room_glb(path: Path, room: Room) -> None:
    """Each piece under a node <category>_<piece>. Pieces of one design and colour share their meshes."""
    origin = np.mean([piece.pose[:3, 3] for piece in room.pieces], axis=0)
    glb, root = _rooted(path, origin)
    meshes: dict[tuple[int, str], list[int]] = {}
    for number, piece in enumerate(room.pieces):
        name, look, built = f"{piece.category}_{number}", (piece.design, str(piece.colours)), piece.assembly
        if look not in meshes:
            painted = built if piece.colours is None else in_colours(built, piece.colours)
            meshes[look] = _add_shapes(glb, painted, f"{name} ", room.unit)
        node = glb.node(name, translation(-origin) @ piece.pose, root)
        for part, (shape, pose) in enumerate(zip(built.assignment, _unskewed(built.poses), strict=True)):
            glb.node(f"{built.roles[part]}.{number}.{part:03}", pose, node, mesh=meshes[look][shape])
    glb.write(path)


def write_room_json(path: Path, room: Room) -> None:
    with whole_file(path) as file:
        file.write(json.dumps(room.to_json()).encode())


def write_room(folder: Path | str, stem: str, room: Room, scan: Capture) -> None:
    """A room without furniture has no GLB."""
    folder = Path(folder)
    write_points(folder / f"{stem}.ply", scan.mesh.vertices, scan.vertex_colours(), piece=room.labels)
    write_room_json(folder / f"{stem}.json", room)
    if room.pieces:
        write_room_glb(folder / f"{stem}.glb", room)


def write_parts(folder: Path, stem: str, result: Decomposition | Completion) -> None:
    piece = result.assembly if isinstance(result, Decomposition) else result.parts
    if piece is None:
        raise PartwiseError("This completion has no parts.")
    for suffix in (".glb", ".json"):
        write_assembly(folder / (stem + suffix), piece, result.base[:3, 3])


def write_completion(folder: Path | str, stem: str, result: Completion, scan: Capture) -> None:
    """A closed mesh would cover a mesh scan's own faces, so it then has a file to itself."""
    folder = Path(folder)
    write_points(folder / f"{stem}.ply", result.points, result.colours, added=result.added)
    has_faces = bool(result.observed.faces.any())
    write_meshes(folder / f"{stem}{'_closed' * has_faces}.glb", {"Surface": result.surface}, ["Surface"])
    if result.patch:
        both = {"Scanned": scan.only(result.observed.faces), "Added": result.patch}
        write_meshes(folder / f"{stem}.glb", both, ["Added"])
