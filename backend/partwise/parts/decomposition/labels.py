"""Which part each point or face of a shape belongs to."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...core.arrays import Floats, Indices
from ...core.assembly import Assembly
from ...core.mesh import Mesh
from ...core.transforms import translation
from ...geometry.points import cell_members
from .superquadrics import Superquadrics

_UNLABELLED = 0.06  # of the diagonal: a point this far from every part belongs to none
_MAJORITY = 0.75  # of a loose piece's area: if so much lies on one part, all of it is that part


def of_points(parts: Superquadrics, points: Floats, reach: float = _UNLABELLED) -> Indices:
    """For a shape that is centred, with diagonal 1. Points out of reach get -1."""
    labels = np.full(len(points), -1)
    if not (near := (np.abs(points) < 0.6).all(axis=1)).any():
        return labels
    firsts, members = cell_members(points[near], 0.002)
    cells = points[near][firsts].astype(np.float32)
    found = []
    for chunk in np.array_split(cells, len(cells) // 2000 + 1):
        distances = np.abs(parts.distances(chunk))
        found.append(np.where(distances.min(axis=0) < reach, distances.argmin(axis=0), -1))
    labels[near] = np.concatenate(found)[members]
    return labels


def of_faces(piece: Assembly, mesh: Mesh) -> Indices:
    """In any coordinates. Only faces that are invalid, or lie far from the piece, get -1."""
    low, high = piece.bounds()
    scale, middle = float(1 / np.linalg.norm(high - low)), (low + high) / 2
    piece, vertices = piece.moved(translation(-middle)).scaled(scale), (mesh.vertices - middle) * scale
    parts = Superquadrics(piece.shapes[piece.assignment].astype(np.float32), piece.poses.astype(np.float32))
    labels = of_points(parts, vertices[mesh.faces].mean(axis=1), np.inf)
    if len(valid := np.flatnonzero(labels >= 0)):
        labels[valid] = _by_majority(Mesh(vertices, mesh.faces[valid]), labels[valid])
    return labels


def _by_majority(mesh: Mesh, labels: Indices) -> Indices:
    """A leg's top lies as near to the seat as to the leg, but hangs together with the leg."""
    mesh = mesh.only(np.ones(len(labels), bool))[0]
    pieces = islands(cell_members(mesh.vertices.clip(-1, 1), 2e-6)[1][mesh.faces])
    votes = coo_array((np.linalg.norm(mesh.area_vectors(), axis=1), (pieces, labels))).tocsr()
    agreed = votes.max(axis=1).toarray() > _MAJORITY * votes.sum(axis=1)
    return np.where(agreed[pieces], votes.argmax(axis=1)[pieces], labels)


def islands(faces: Indices) -> Indices:
    """A number for each face: the same for those that hang together by their vertices."""
    edges = faces[:, :2].ravel(), faces[:, 1:].ravel()
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(faces.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][faces[:, 0]]
