"""Reads meshes and point clouds. GLB, which is Y up, comes back Z up."""

from pathlib import Path

import numpy as np
import trimesh

from ..errors import PartwiseError
from ..geometry.mesh import Mesh, join
from ..geometry.transforms import upright

SUFFIXES = (".ply", ".obj", ".stl", ".off", ".glb")


def read_shape(path: Path) -> Mesh:
    """Everything in the file as one mesh, which has no faces if the file holds only points."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise PartwiseError("There is no such file.")
    if suffix not in SUFFIXES:
        raise PartwiseError(f"Partwise reads {', '.join(SUFFIXES)} files. Convert it to one of these.")
    try:
        scene = trimesh.load_scene(path, process=False, skip_materials=True)
    except Exception as error:  # each of trimesh's readers fails in its own way
        raise PartwiseError(f"This is not a readable {suffix} file ({error}).") from error
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    meshes = [_as_mesh(scene.geometry[name]).moved(pose) for pose, name in placed]
    if not any(len(mesh.vertices) for mesh in meshes):
        raise PartwiseError("The file holds no points.")
    return join(meshes).moved(upright("y")) if suffix == ".glb" else join(meshes)


def up_axis(path: Path, stated: str | None) -> str:
    """The up axis of what `read_shape` returns, from the one stated for the file itself."""
    if stated and path.suffix.lower() == ".glb":
        return {"y": "z", "-y": "-z", "z": "-y", "-z": "y"}.get(stated, stated)
    return stated or "z"


def _as_mesh(geometry: trimesh.Trimesh | trimesh.PointCloud) -> Mesh:
    vertices = np.asarray(geometry.vertices)
    faces = np.asarray(getattr(geometry, "faces", ()), int).reshape(-1, 3)
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise PartwiseError("The file is damaged: its faces name vertices that it does not have.")
    return Mesh(vertices, faces)
