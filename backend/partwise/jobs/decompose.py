"""Decompose: any mesh or point cloud becomes the same editable parts that Generate gives."""

import numpy as np

from ..arrays import Floats, Indices
from ..assembly import Assembly, Decomposition
from ..capture import Capture
from ..decomposition import roles
from ..decomposition.parts import Parts
from ..decomposition.pipeline import find_parts
from ..geometry import joinery
from ..geometry.mesh import Mesh
from ..geometry.points import cell_members, normalising, resample
from ..geometry.transforms import Z, apply, rotation, scaling, translation, upright
from ..options import MAX_DETAIL, MIN_POINTS, require_range
from ..scans.headings import symmetric_heading
from ..scans.prepare import Survey, usable_shape
from . import Progress, quietly

_UNLABELLED = 0.06


def decompose(
    shape: Capture | Mesh | Floats, detail: int = 5, up: str | Floats = "z", progress: Progress = quietly
) -> Decomposition:
    """More `detail`, from 1 to 10, gives more and smaller parts. `up` is an axis's name, or a direction."""
    require_range("detail", detail, 1, MAX_DETAIL)
    shape = Capture.of(shape).mesh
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


def _canonical(shape: Mesh, up: str | Floats, random: np.random.Generator) -> tuple[Mesh, Floats]:
    """The shape upright, squared up, centred and with diagonal 1; and the transform that does it."""
    mesh, _ = usable_shape(shape)
    faced, used = mesh.only(np.ones(len(mesh.faces), bool))
    if len(used) and len(mesh.vertices) - len(used) < MIN_POINTS:  # more loose ones are a cloud beside it
        placing = upright(up) @ normalising(faced.vertices)
        mesh = faced.moved(placing)
        sample = resample(mesh.sample(4000, random), 4000, random)
    else:
        scan = Survey(Capture(mesh), up).as_given()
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
