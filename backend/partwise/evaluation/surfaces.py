"""How well one mesh reconstructs another, measured as ConvONet does."""

import numpy as np

from ..core.arrays import Floats
from ..core.mesh import Mesh
from ..core.transforms import scaling
from ..geometry.points import bounds, normalising, tree
from ..geometry.solid import THICKENING, Solid

_SAMPLES = 100_000
_NEAR = 0.01  # for the F-score


def compare(result: Mesh, truth: Mesh, random: np.random.Generator) -> dict[str, float]:
    """The unit is the longest side of the true shape's box."""
    unit = scaling(1 / np.ptp(truth.vertices, axis=0).max())
    (ours, our_normals), (true, true_normals) = (
        _oriented(mesh.moved(unit), random) for mesh in (result, truth)
    )
    (there, matches), (back, matched) = tree(true).query(ours, workers=-1), tree(ours).query(true, workers=-1)
    cosines = our_normals * true_normals[matches], true_normals * our_normals[matched]
    precision, recall = (there < _NEAR).mean(), (back < _NEAR).mean()
    return {
        "iou": iou(result, truth, random),
        "chamfer_l1": (there.mean() + back.mean()) / 2,
        "normal_consistency": np.abs(np.sum(cosines, axis=2)).mean(),
        "f_score": 2 * precision * recall / max(precision + recall, 1e-9),
    }


def iou(result: Mesh, truth: Mesh, random: np.random.Generator) -> float:
    """Few meshes are closed, so both are made solid by the rule of `geometry.solid`."""
    meshes = [mesh.moved(normalising(truth.vertices)) for mesh in (result, truth)]
    low, high = bounds(np.vstack([mesh.vertices for mesh in meshes]))
    probes = random.uniform(low - THICKENING, high + THICKENING, (_SAMPLES, 3))
    ours, true = (Solid.of_mesh(mesh, random).signed_distance(probes) < THICKENING for mesh in meshes)
    return int((ours & true).sum()) / max(int((ours | true).sum()), 1)


def _oriented(mesh: Mesh, random: np.random.Generator) -> list[Floats]:
    """Points on the faces, and those faces' normals."""
    loose = Mesh(mesh.vertices[mesh.faces.ravel()], np.arange(mesh.faces.size).reshape(-1, 3))
    return np.hsplit(loose.sample(_SAMPLES, random, np.hstack([loose.vertices, loose.normals()])), 2)
