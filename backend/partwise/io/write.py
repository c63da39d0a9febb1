"""Writes results. GLB is turned Y up, as its specification asks."""

import json
from pathlib import Path

import numpy as np
import trimesh

from ..arrays import Floats
from ..assembly import Assembly
from ..geometry.mesh import Mesh
from ..geometry.points import bounds
from ..geometry.transforms import translation, upright

_TO_Y_UP = upright("y").T
_ORIGIN = np.zeros(3)
_PLY_TYPES = {"f8": "double", "u1": "uchar", "i4": "int"}


def _write(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def write_points(path: Path, points: Floats, **properties: np.ndarray) -> None:
    """A binary PLY. trimesh writes only floats, which lose survey coordinates' millimetres."""
    columns = dict(zip("xyz", points.T, strict=True)) | properties
    types = {name: {"f": "f8", "b": "u1", "i": "i4"}[values.dtype.kind] for name, values in columns.items()}
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(points)}",
        *(f"property {_PLY_TYPES[kind]} {name}" for name, kind in types.items()),
        "end_header\n",
    ]
    rows = np.rec.fromarrays(list(columns.values()), [(name, f"<{kind}") for name, kind in types.items()])
    _write(path, "\n".join(header).encode() + rows.tobytes())


def _write_glb(path: Path, meshes: dict[str, Mesh], nodes: list[tuple[str, Floats]], origin: Floats) -> None:
    """One root at `origin`, and under it a node for each (mesh name, pose)."""
    scene = trimesh.Scene()
    for name, mesh in meshes.items():
        scene.geometry[name] = trimesh.Trimesh(*mesh, vertex_normals=mesh.normals(), process=False)
    root = f"Partwise {path.stem}"
    scene.graph.update(root, matrix=_TO_Y_UP @ translation(origin))
    for number, (name, pose) in enumerate(nodes):
        scene.graph.update(f"{name}.{number:03}", root, matrix=translation(-origin) @ pose, geometry=name)
    _write(path, trimesh.exchange.gltf.export_glb(scene, include_normals=True))


def write_mesh(path: Path, mesh: Mesh) -> None:
    """GLB stores floats, so the mesh is centred and its position goes on the root node."""
    centre = bounds(mesh.vertices).mean(axis=0)
    _write_glb(path, {"Mesh": mesh.moved(translation(-centre))}, [("Mesh", translation(centre))], centre)


def write_assembly(path: Path, piece: Assembly, origin: Floats = _ORIGIN) -> None:
    """As JSON or, with one node for each part and one mesh for each shape, as GLB."""
    if path.suffix == ".json":
        _write(path, json.dumps(piece.to_json()).encode())
        return
    names = piece.shape_names()
    nodes = [(names[shape], pose) for shape, pose in zip(piece.assignment, piece.poses, strict=True)]
    _write_glb(path, dict(zip(names, piece.shape_meshes(), strict=True)), nodes, origin)
