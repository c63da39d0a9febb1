"""Decompose: any mesh or point cloud becomes the same editable parts that Generate gives."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..assembly import Assembly
from ..decomposition import roles
from ..decomposition.parts import Parts
from ..decomposition.pipeline import find_parts
from ..geometry import joinery
from ..geometry.mesh import Mesh
from ..geometry.points import cell_members, normalising, resample
from ..geometry.transforms import Z, apply, rotation, scaling, translation, upright
from ..options import MAX_DETAIL, MIN_POINTS, require_range
from ..scans.headings import symmetric_heading
from ..scans.prepare import prepare, usable_shape
from . import Progress, quietly

_UNLABELLED = 0.06


@dataclass(frozen=True)
class Decomposition:
    """In the input's own coordinates."""

    assembly: Assembly
    labels: Indices  # the part of each input vertex; -1 for floor, strays and invalid points
    base: Floats  # (4, 4), rigid: the middle of the shape's underside, and the way it is turned


def decompose(
    shape: Mesh | Floats, detail: int = 5, up: str = "z", progress: Progress = quietly
) -> Decomposition:
    """More `detail`, from 1 to 10, gives more and smaller parts."""
    require_range("detail", detail, 1, MAX_DETAIL)
    shape = shape if isinstance(shape, Mesh) else Mesh.cloud(np.asarray(shape))
    random = np.random.default_rng(0)
    progress(0, "Reading the shape")
    canonical, to_canonical = _canonical(shape, up, random)
    cover = find_parts(canonical, detail, random, progress)
    parts = cover.parts
    names, groups = roles.name_parts(parts, cover.groups)
    firsts, assignment = np.unique(groups, return_index=True, return_inverse=True)[1:]
    shapes, poses = parts.shapes[firsts].astype(float), parts.poses.astype(float)
    piece = joinery.square_up(Assembly("", shapes, poses, assignment, names))

    back = np.linalg.inv(to_canonical)
    scale = float(np.linalg.norm(back[:3, 0]))
    rigid = back @ scaling(1 / scale)
    base = rigid @ translation((0, 0, scale * canonical.vertices[:, 2].min()))
    labels = _labels(parts, apply(to_canonical, shape.vertices))
    return Decomposition(piece.scaled(scale).moved(rigid), labels, base)


def _canonical(shape: Mesh, up: str, random: np.random.Generator) -> tuple[Mesh, Floats]:
    """The shape upright, squared up, centred and with diagonal 1; and the transform that does it."""
    mesh = usable_shape(shape)
    used, faces = np.unique(mesh.faces, return_inverse=True)
    if len(used) and len(mesh.vertices) - len(used) < MIN_POINTS:  # more loose ones are a cloud beside it
        mesh = Mesh(mesh.vertices[used], faces.reshape(-1, 3))
        placing = upright(up) @ normalising(mesh.vertices)
        mesh = mesh.moved(placing)
        sample = resample(mesh.sample(4000, random), 4000, random)
    else:
        scan = prepare(mesh, up)
        mesh, placing, sample = Mesh.cloud(scan.even), scan.to_upright, scan.sample[:4000]
    turn = rotation(Z, -symmetric_heading(sample))
    squaring = normalising(apply(turn, mesh.vertices)) @ turn
    return mesh.moved(squaring), squaring @ placing


def _labels(parts: Parts, points: Floats) -> Indices:
    labels = np.full(len(points), -1)
    near = (np.abs(points) < 0.6).all(axis=1)
    firsts, members = cell_members(points[near], 0.002)
    cells = points[near][firsts].astype(np.float32)
    found = []
    for chunk in np.array_split(cells, len(cells) // 2000 + 1):
        distances = np.abs(parts.distances(chunk))
        found.append(np.where(distances.min(axis=0) < _UNLABELLED, distances.argmin(axis=0), -1))
    labels[near] = np.concatenate(found)[members]
    return labels
