"""Irons lumps out of a mesh and keeps its edges, by filtering its normals (Sun et al. 2007)."""

import numpy as np
from scipy.sparse import csr_array

from ..core.mesh import Mesh, unit

_CREASE = 0.45  # the cosine past which a neighbour has no say
_FILTERINGS, _UPDATES = 3, 10
_SPREADINGS = 4  # with the weights of one filtering


def denoised(mesh: Mesh) -> Mesh:
    vertices, faces, vectors = mesh.vertices, mesh.faces, mesh.area_vectors()
    corners = csr_array(
        (np.ones(faces.size), faces.ravel(), np.arange(0, faces.size + 1, 3)), (len(faces), len(vertices))
    )
    near, normals, areas = corners @ corners.T, unit(vectors), np.linalg.norm(vectors, axis=1)
    for _ in range(_FILTERINGS):
        own, others = normals.repeat(np.diff(near.indptr), axis=0), normals.take(near.indices, axis=0)
        near.data = (np.einsum("ij,ij->i", own, others) - _CREASE).clip(0) ** 2 * np.sqrt(areas)[near.indices]
        for _ in range(_SPREADINGS):
            normals = unit(near @ normals)
    mean = corners.T.tocsr()
    mean.data /= np.diff(mean.indptr).repeat(np.diff(mean.indptr))
    outer = (mean @ (normals[:, :, None] * normals[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    for _ in range(_UPDATES):  # each vertex moves towards the planes of its faces
        heights = np.einsum("ij,ij->i", corners @ vertices, normals) / 3
        vertices = vertices + mean @ (normals * heights[:, None]) - np.einsum("nij,nj->ni", outer, vertices)
    return Mesh(vertices, faces)
