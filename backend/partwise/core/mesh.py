"""Triangle meshes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Mask
from .transforms import apply

_CREASE = 0.72  # the cosine of 44 degrees


class Mesh(NamedTuple):
    vertices: Floats  # (n, 3)
    faces: Indices  # (m, 3), anticlockwise seen from outside; a point cloud has none

    @classmethod
    def cloud(cls, points: Floats) -> "Mesh":
        return cls(points, np.empty((0, 3), int))

    def moved(self, matrix: Floats) -> "Mesh":
        mirrors = np.linalg.det(matrix[:3, :3]) < 0
        return Mesh(apply(matrix, self.vertices), self.faces[:, ::-1] if mirrors else self.faces)

    def only(self, faces: Mask) -> tuple["Mesh", Indices]:
        """With these faces and their vertices alone. Also returns which vertices those are."""
        used, corners = np.unique(self.faces[faces], return_inverse=True)
        return Mesh(self.vertices[used], corners.reshape(-1, 3)), used

    def area_vectors(self) -> Floats:
        """(m, 3) face normals, each as long as its face is large."""
        a, b, c = self.vertices.take(self.faces.T, axis=0)
        (x, y, z), (u, v, w) = (b - a).T, (c - a).T
        return np.column_stack([y * w - z * v, z * u - x * w, x * v - y * u]) / 2  # quicker than np.cross

    def area(self) -> float:
        return float(np.linalg.norm(self.area_vectors(), axis=1).sum())

    def normals(self) -> Floats:
        """(n, 3) vertex normals. Weighting by area keeps a board flat up to its bevel."""
        corners, vectors = self.faces.ravel(), self.area_vectors().repeat(3, axis=0)
        sums = np.stack([np.bincount(corners, v, len(self.vertices)) for v in vectors.T], axis=1)
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)

    def corner_normals(self, crease: float = _CREASE) -> Floats:
        """(m, 3, 3): the same, of only those faces that no crease parts from the corner's own."""
        vectors, corners = self.area_vectors().astype(np.float32), self.faces.ravel()
        order = corners.argsort(kind="stable")
        counts = np.bincount(corners)
        fans, firsts = counts[corners[order]], (np.cumsum(counts) - counts)[corners[order]]
        starts = np.cumsum(fans) - fans
        others = order[np.arange(fans.sum()) + np.repeat(firsts - starts, fans)] // 3
        directions = unit(vectors)
        cosines = np.einsum(
            "ij,ij->i", directions[order // 3].repeat(fans, axis=0), directions.take(others, axis=0)
        )
        normals = np.empty((len(corners), 3), np.float32)
        normals[order] = np.add.reduceat(vectors.take(others, axis=0) * (cosines > crease)[:, None], starts)
        return unit(normals).reshape(-1, 3, 3)

    def box_sides(self, weights: tuple[float, float, float] = (1, 1, 1)) -> Indices:
        """(m,): the way that each most faces. X, Y and Z are 0 to 2, and their opposites 3 to 5."""
        vectors = self.area_vectors() * weights
        return np.hstack([vectors, -vectors]).argmax(axis=1)

    def box_uvs(self, sides: Indices | None = None) -> Floats:
        """(m, 3, 2) in the mesh's units: each face is projected along the axis it most faces.

        U follows the longer side, as the grain of wood does.
        """
        by_length = np.argsort(-np.ptp(self.vertices.T.copy(), axis=1), kind="stable").tolist()
        others = [[other for other in by_length if other != axis] for axis in range(3)]
        facing = np.abs(self.area_vectors()).argmax(axis=1) if sides is None else sides % 3
        return self.vertices[:, others].reshape(-1, 2).take(3 * self.faces + facing[:, None], axis=0)

    def sample(self, count: int, random: np.random.Generator, values: np.ndarray | None = None) -> Floats:
        """Points spread over the faces by area, face after face; or the vertices' `values` there."""
        total = np.cumsum(np.linalg.norm(self.area_vectors(), axis=1))
        chosen = np.searchsorted(total, (np.arange(count) + random.random()) / count * total[-1])
        a, b, c = (self.vertices if values is None else values)[self.faces[chosen].T]
        reach, across = np.sqrt(random.random((count, 1))), random.random((count, 1))
        return a + reach * (b - a + across * (c - b))


def unit(vectors: Floats) -> Floats:
    """(n, 3) of length 1. Those of none point up."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.where(lengths > 1e-18, vectors / np.maximum(lengths, 1e-18), np.eye(3, dtype=vectors.dtype)[2])


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
    )
