"""Real meshes as pieces with known parts: decomposed, and filed in the generator's slots."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Floats
from ..assembly import Assembly
from ..editing.resizing import resized
from ..editing.steering import boxes
from ..geometry import joinery
from ..geometry.distance import part_distances
from ..geometry.mesh import Mesh
from ..geometry.points import bounds, diagonal
from ..geometry.solid import Solid
from ..geometry.superquadric import SIZE
from ..geometry.transforms import MIRROR, scaling, translation
from ..jobs.decompose import decompose
from ..models.spa_vae.slots import Layout
from .corpus import Corpus

_DETAIL = 4
_LARGEST_ERROR = 0.005  # of the diagonal, on average: a worse fit looks lumpy
_STRANGEST = 0.3  # metres by which a part's box may differ from all that the programs put in its slot
_TWIN = 0.03  # metres


def records(mesh: Mesh, category: str, layout: Layout, examples: Corpus, copies: int) -> Iterator[Corpus]:
    """Differently sized copies of the mesh's parts; none, if they are not fit to learn from.

    `examples` are program pieces of the category. They show which kind of part each slot holds.
    """
    random, (low, high) = np.random.default_rng(0), bounds(mesh.vertices)
    mesh = mesh.moved(translation((*-(low + high)[:2] / 2, -low[2])))
    found = replace(decompose(mesh, _DETAIL).assembly, category=category)
    piece = _filed(found, layout, examples) if _error(found, mesh, random) < _LARGEST_ERROR else None
    if piece is None or len(piece.poses) < 3 or not joinery.is_sound(piece := joinery.finish(piece)):
        return
    for _ in range(copies):
        size = (high - low) * np.exp(random.normal(0, 0.09, 3))
        with suppress(ValueError):  # it has more shapes than a role has slots
            yield layout.to_record(resized(piece, size))


def _error(piece: Assembly, mesh: Mesh, random: np.random.Generator) -> float:
    size = diagonal(mesh.vertices)
    outer = Solid.of_mesh(mesh.moved(scaling(1 / size)), random).surface[::10] * size
    return (
        np.abs(part_distances(piece.shapes[piece.assignment], piece.poses, outer).min(axis=0)).mean() / size
    )


def _filed(piece: Assembly, layout: Layout, examples: Corpus) -> Assembly | None:
    """With the roles of its slots, in their order, and each twin right after the part it mirrors."""
    own = boxes(piece)
    mirrored = np.abs(own[:, None] * (-1, 1, 1, 1, 1, 1) - own).sum(axis=2) < _TWIN
    has_twin = mirrored.any(axis=1) & (np.abs(own[:, 0]) > _TWIN / 2)
    mains = np.flatnonzero(~has_twin | (own[:, 0] > 0))
    costs = _strangeness(own[mains], examples)
    rows, slots = linear_sum_assignment(costs)
    if costs[rows, slots].max() > _STRANGEST:
        return None
    parts, poses, roles = [], [], []
    for slot, part in sorted(zip(slots, mains[rows], strict=True)):
        # Every shape is symmetric in its own y, so flipping that makes any pose a rigid one.
        pose = piece.poses[part] @ scaling((1, np.sign(np.linalg.det(piece.poses[part])), 1))
        for placed in (pose, MIRROR @ pose)[: 1 + has_twin[part]]:
            parts.append(part)
            poses.append(placed)
            roles.append(layout.pose_roles[slot])
    groups = piece.assignment[parts] * len(roles) + [roles.index(role) for role in roles]
    return piece.with_parts(piece.shapes[piece.assignment[parts]], np.array(poses), tuple(roles), groups)


def _strangeness(own: Floats, examples: Corpus) -> Floats:
    """(parts, slots): how far each part's box is from the nearest that a slot has held."""
    sizes = np.take_along_axis(
        examples["shapes"][..., SIZE], examples["assignment"][..., None].astype(int), axis=1
    )
    extents = (np.abs(examples["rotations"]) @ sizes[..., None])[..., 0]
    held = np.concatenate([examples["translations"], extents], axis=-1)
    gaps = np.abs(own[:, None, None].astype(np.float32) - held).sum(axis=-1)
    return np.where(examples["presence"][..., 0], gaps, 9).min(axis=1)
