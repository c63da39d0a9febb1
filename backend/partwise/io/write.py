"""Writes results. GLB is turned Y up, as its specification asks."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from plyfile import PlyData, PlyElement
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from ..core.arrays import Colours, Floats
from ..core.assembly import Assembly
from ..core.capture import Capture, to_linear
from ..core.errors import PartwiseError
from ..core.files import whole_file
from ..core.finishes import MATERIALS
from ..core.mesh import Mesh
from ..core.palettes import dressed, in_colours
from ..core.results import Completion, Decomposition
from ..core.rooms import Room
from ..core.transforms import translation, upright
from ..geometry.points import bounds

_TO_Y_UP = upright("y").T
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


def _write_glb(
    path: Path, meshes: dict[str, trimesh.Trimesh], nodes: list[tuple[str, Floats]], origin: Floats
) -> None:
    """One root at `origin`, and under it a node for each (mesh name, pose)."""
    scene = trimesh.Scene()
    scene.geometry.update(meshes)
    root = f"Partwise {path.stem}"
    scene.graph.update(root, matrix=_TO_Y_UP @ translation(origin))
    for number, (name, pose) in enumerate(nodes):
        scene.graph.update(f"{name}.{number:03}", root, matrix=translation(-origin) @ pose, geometry=name)
    with whole_file(path) as file:
        file.write(trimesh.exchange.gltf.export_glb(scene, include_normals=True))


def _plain(mesh: Mesh, colours: Colours | None = None) -> trimesh.Trimesh:
    linear = None if colours is None else (255 * to_linear(colours)).round().astype(np.uint8)
    return trimesh.Trimesh(*mesh, vertex_normals=mesh.normals(), vertex_colors=linear, process=False)


def _with_uvs(mesh: Mesh, uvs: Floats, material: PBRMaterial) -> trimesh.Trimesh:
    """GLB gives a vertex one UV, so vertices are split at the seams."""
    corners = np.column_stack([mesh.faces.ravel(), uvs.reshape(-1, 2)])
    rows = np.ascontiguousarray(corners, float).view("V24").ravel()
    _, firsts, faces = np.unique(rows, return_index=True, return_inverse=True)
    used, look = mesh.faces.ravel()[firsts], TextureVisuals(corners[firsts, 1:], material)
    normals = mesh.normals()[used]
    return trimesh.Trimesh(
        mesh.vertices[used], faces.reshape(-1, 3), None, normals, visual=look, process=False
    )


def _primitives(capture: Capture) -> Iterator[trimesh.Trimesh]:
    """One for each texture, and one for the faces that have none."""
    bare = np.ones(len(capture.mesh.faces), bool)
    for texture in capture.textures:
        bare[texture.faces] = False
        material = PBRMaterial(baseColorTexture=Image.fromarray(texture.image), metallicFactor=0.0)
        yield _with_uvs(Mesh(capture.mesh.vertices, capture.mesh.faces[texture.faces]), texture.uvs, material)
    if bare.any():
        rest = capture if bare.all() else capture.only(bare)
        yield _plain(rest.mesh, rest.colours)


def write_meshes(path: Path, named: dict[str, Capture]) -> None:
    """GLB stores floats, so the meshes are centred and their position goes on the root node."""
    centre = bounds(np.vstack([capture.mesh.vertices for capture in named.values()])).mean(axis=0)
    meshes = {
        f"{name} {number + 1}" if number else name: primitive
        for name, capture in named.items()
        for number, primitive in enumerate(_primitives(capture.moved(translation(-centre))))
    }
    _write_glb(path, meshes, [(name, translation(centre)) for name in meshes], centre)


def write_assembly(path: Path | str, piece: Assembly, origin: Floats = _ORIGIN) -> None:
    """As JSON or, with one node for each part and one mesh for each shape, as GLB."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        with whole_file(path) as file:
            file.write(json.dumps(piece.to_json()).encode())
        return
    meshes = _shape_meshes(piece)
    nodes = [(list(meshes)[shape], pose) for shape, pose in zip(piece.assignment, piece.poses, strict=True)]
    _write_glb(path, meshes, nodes, origin)


def _shape_meshes(
    piece: Assembly, colours: Colours | None = None, unit: float = 1
) -> dict[str, trimesh.Trimesh]:
    meshes = {}
    finishes = (dressed(piece.scaled(unit)) if colours is None else in_colours(piece, colours)).finishes
    for name, finish, mesh in zip(piece.shape_names(), finishes, piece.shape_meshes(), strict=True):
        kind, colour = MATERIALS[finish.material], to_linear(np.array(finish.colour)).tolist()
        material = PBRMaterial(
            finish.name,
            baseColorFactor=(*colour, 1.0),
            roughnessFactor=kind.roughness,
            metallicFactor=kind.metallic,
        )
        meshes[name] = _with_uvs(mesh, mesh.box_uvs(), material)
    return meshes


def write_room_glb(path: Path, room: Room) -> None:
    """Each piece under a node <category>_<piece>. Pieces of one design and colour share their meshes."""
    scene, root = trimesh.Scene(), f"Partwise {path.stem}"
    origin = np.mean([piece.pose[:3, 3] for piece in room.pieces], axis=0)
    scene.graph.update(root, matrix=_TO_Y_UP @ translation(origin))
    names: dict[tuple[int, str], list[str]] = {}
    for number, piece in enumerate(room.pieces):
        node, look = f"{piece.category}_{number}", (piece.design, str(piece.colours))
        if look not in names:
            meshes = _shape_meshes(piece.assembly, piece.colours, room.unit)
            names[look] = [f"{node} {name}" for name in meshes]
            scene.geometry.update(zip(names[look], meshes.values(), strict=True))
        scene.graph.update(node, root, matrix=translation(-origin) @ piece.pose)
        parts = zip(piece.assembly.roles, piece.assembly.assignment, piece.assembly.poses, strict=True)
        for part, (role, shape, pose) in enumerate(parts):
            scene.graph.update(f"{role}.{number}.{part:03}", node, matrix=pose, geometry=names[look][shape])
    with whole_file(path) as file:
        file.write(trimesh.exchange.gltf.export_glb(scene, include_normals=True))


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
    write_meshes(folder / f"{stem}{'_closed' * has_faces}.glb", {"Surface": result.surface})
    if has_faces:
        both = {"Scanned": scan.only(result.observed.faces), "Added": result.surface.only(result.new_faces)}
        write_meshes(folder / f"{stem}.glb", both)
