"""Parts from a mesh's own loose pieces, where one superquadric fits such a piece."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...core.arrays import Floats, Indices
from ...core.mesh import Mesh
from ...geometry.points import cell_members, diagonal, resample, thin
from . import boxed, fitting
from .blocks.matter import Matter
from .superquadrics import TURNS, Superquadrics

_MOST = 48
_POINTS = 48  # of the faces, and as many again of the vertices
_OPENEST = 2.5  # a tube may lack its ends, but half a shell is no part
_TOLERANCE = 0.002


def fit_islands(mesh: Mesh, matter: Matter, most: int, random: np.random.Generator) -> Superquadrics:
    """The largest so many that show: they are the parts that the modeller meant."""
    islands = _islands(mesh)
    if not islands:
        return Superquadrics.none()
    points = np.array([_points(island, random).T for island in islands], np.float32)
    moments, principal = np.linalg.eigh([_second_moments(island) for island in islands])
    rows = zip(islands, moments, principal, strict=True)
    boxes = [boxed.tightest_box(island.vertices, _frames(island, *axes)) for island, *axes in rows]
    parts, errors = boxed.fit_boxes(boxes, points, plainness=3e-4)
    parts = _fit_together(parts, points, _models(np.sqrt(np.abs(moments)), errors))
    errors = np.sqrt(np.square(parts.own_distances(points)).mean(axis=1))
    closed = np.array([island.area() for island in islands]) > 0.5 * parts.areas()
    fits = errors < np.minimum(_TOLERANCE + 0.04 * parts.shapes[:, :3].min(axis=1), 2 * _TOLERANCE)
    logits = matter.at(parts.surface().swapaxes(1, 2).reshape(-1, 3)).reshape(len(islands), -1)
    within, shown = (logits < -1).mean(axis=1) < 0.07, (logits < 0.98 * matter.field.max()).mean(axis=1) > 0.1
    return parts.pick(np.flatnonzero(closed & fits & within & shown)[:most])


def _points(island: Mesh, random: np.random.Generator) -> Floats:
    corners = island.vertices[thin(island.vertices, diagonal(island.vertices) / 12)]
    on_faces = resample(island.sample(4 * _POINTS, random), _POINTS, random)
    return np.vstack([on_faces, resample(corners, _POINTS, random)])


def _models(spreads: Floats, errors: Floats) -> Indices:
    """For each island, the best fitted of those congruent to it, to judge by their moments."""
    congruent = np.isclose(spreads[:, None], spreads, rtol=0.003, atol=1e-7).all(axis=2)
    return np.where(congruent, errors, np.inf).argmin(axis=1)


def _fit_together(parts: Superquadrics, points: Floats, models: Indices) -> Superquadrics:
    """Lays each model on its copies, and refines it on the points of them all."""
    laid = Superquadrics(parts.shapes[models, None], parts.poses[:, None] @ TURNS)
    turns = np.square(laid.own_distances(points[:, None])).mean(axis=2).argmin(axis=1)
    parts = Superquadrics(parts.shapes[models], parts.poses @ TURNS[turns])
    for _ in range(4):
        parts = fitting.step(parts, fitting.on_points(points), damping=2e-3, plainness=3e-4, groups=models)
    return parts


def _islands(mesh: Mesh) -> list[Mesh]:
    """The largest sets of faces that hang together across edges that exactly two faces share."""
    if not len(mesh.faces):
        return []
    firsts, welded = cell_members(mesh.vertices, 2e-6)
    faces = welded[mesh.faces]
    a, b, c = np.sort(faces, axis=1).T
    count = len(firsts)
    names = np.unique(a * count + b, return_inverse=True)[1] * count + c
    distinct = np.unique(names, return_index=True)[1]  # exporters often write both sides of a face
    distinct = distinct[((a < b) & (b < c))[distinct]]
    faces, a, b, c = faces[distinct], a[distinct], b[distinct], c[distinct]
    edges = np.concatenate([a * count + b, b * count + c, a * count + c])
    order = edges.argsort()
    _, starts, sharers = np.unique(edges[order], return_index=True, return_counts=True)
    starts = starts[sharers == 2]
    pairs = order[starts] % len(faces), order[starts + 1] % len(faces)
    face_labels = connected_components(coo_array((np.ones(len(starts)), pairs), shape=(len(faces),) * 2))[1]
    areas = np.bincount(
        face_labels, np.linalg.norm(Mesh(mesh.vertices[firsts], faces).area_vectors(), axis=1)
    )
    islands = []
    for label in np.argsort(-areas)[:_MOST]:
        if areas[label] > 2e-4:
            used, own = np.unique(faces[face_labels == label], return_inverse=True)
            islands.append(Mesh(mesh.vertices[firsts[used]], own.reshape(-1, 3)))
    return [island for island in islands if _rim(island) ** 2 < _OPENEST * island.area()]


def _rim(island: Mesh) -> float:
    """The length of the edges that only one face has."""
    ends = np.sort([island.faces.ravel(), np.roll(island.faces, 1, axis=1).ravel()], axis=0)
    _, firsts, sharers = np.unique(
        ends[0] * len(island.vertices) + ends[1], return_index=True, return_counts=True
    )
    start, end = island.vertices[ends[:, firsts[sharers == 1]]]
    return float(np.linalg.norm(end - start, axis=1).sum())


def _second_moments(island: Mesh) -> Floats:
    """(3, 3): of its surface about its centre, exactly."""
    areas = np.linalg.norm(island.area_vectors(), axis=1)
    corners = island.vertices[island.faces]
    offsets = corners - np.average(corners.mean(axis=1), axis=0, weights=areas)
    terms = np.concatenate([offsets, offsets.sum(axis=1, keepdims=True)], axis=1)
    weighted = (terms * np.sqrt(areas / 12)[:, None, None]).reshape(-1, 3)
    return weighted.T @ weighted


def _frames(island: Mesh, moments: Floats, principal: Floats) -> list[Floats]:
    """Where its sides may lie. A square bar has no principal sides, but its largest face shows them."""
    if (moments[1:] > 1.3 * moments[:-1]).all():
        return [principal]
    vectors, length = island.area_vectors(), principal[:, 2]
    largest = vectors[np.square(vectors).sum(axis=1).argmax()]
    side = largest - length * (length @ largest)
    return [np.eye(3), principal, np.linalg.qr(np.column_stack([length, side, np.cross(length, side)]))[0]]
