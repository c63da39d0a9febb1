"""A user's meshes as pieces with known parts: decomposed, and filed in the generator's slots."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.assembly import Assembly
from ...core.mesh import Mesh
from ...core.resizing import resized
from ...core.results import Decomposition
from ...core.superquadric import SIZE
from ...core.transforms import MIRROR, scaling
from ...models.spa_vae.slots import Layout
from ...parts import joinery
from ...parts.contacts import boxes
from ...parts.decomposition.pipeline import decompose_canonical
from ...scans.canonical import canonical_shape
from .corpus import Corpus

_DETAIL = 4
_TWIN, _TOGETHER = 0.03, 0.1  # metres


def decomposed(mesh: Mesh) -> Decomposition:
    random = np.random.default_rng(0)
    return decompose_canonical(*canonical_shape(mesh, "z", random), mesh.vertices, _DETAIL, random)


def records(piece: Assembly, layout: Layout, examples: Corpus, copies: int) -> Iterator[Corpus]:
    """Differently sized copies of a piece that stands at the origin.

    `examples` are program pieces. They show which kind of part each slot holds.
    """
    return _resized(_filed(piece, layout, examples), layout, copies)


def _resized(piece: Assembly, layout: Layout, copies: int) -> Iterator[Corpus]:
    random, size = np.random.default_rng(0), np.ptp(piece.bounds(), axis=0)
    yield layout.to_record(piece)
    for _ in range(copies - 1):
        with suppress(ValueError):  # it now has more shapes than a role has slots
            yield layout.to_record(resized(piece, size * np.exp(random.normal(0, 0.09, 3))))


def _filed(piece: Assembly, layout: Layout, examples: Corpus) -> Assembly:
    """With the roles of its slots, in their order, and each twin right after the part it mirrors."""
    own = boxes(piece)
    mirrored = np.abs(own[:, None] * (-1, 1, 1, 1, 1, 1) - own).sum(axis=2) < _TWIN
    has_twin = mirrored.any(axis=1) & (np.abs(own[:, 0]) > _TWIN / 2)
    mains = np.flatnonzero(~has_twin | (own[:, 0] > 0))
    costs = _strangeness(own[mains], examples)
    rows = _rows_by_slot(costs, piece.assignment[mains], layout)
    parts, poses, roles = [], [], []
    for slot in sorted(rows):
        part = mains[rows[slot]]
        # Every shape is symmetric in its own y, so flipping that makes any pose a rigid one.
        pose = piece.poses[part] @ scaling((1, np.sign(np.linalg.det(piece.poses[part])), 1))
        for placed in (pose, MIRROR @ pose)[: 1 + has_twin[part]]:
            parts.append(part)
            poses.append(placed)
            roles.append(layout.pose_roles[slot])
    groups = piece.assignment[parts] * len(roles) + [roles.index(role) for role in roles]
    filed = piece.with_parts(piece.shapes[piece.assignment[parts]], np.array(poses), tuple(roles), groups)
    return joinery.finish(filed)


def _rows_by_slot(costs: Floats, shapes: Indices, layout: Layout) -> dict[int, int]:
    """The plainest parts choose first. A role has room for only so many shapes, and twins stay together."""
    roles, rows = np.array(layout.pose_roles), {}
    held: dict[str, set[int]] = defaultdict(set)
    for row in costs.min(axis=1).argsort():
        with_twin = np.array([shapes[row] in held[role] for role in roles])
        for slot in (costs[row] - _TOGETHER * with_twin).argsort():
            role = roles[slot]
            if slot not in rows and (with_twin[slot] or len(held[role]) < layout.shape_roles.count(role)):
                rows[slot] = row
                held[role].add(shapes[row])
                break
    return rows


def _strangeness(own: Floats, examples: Corpus) -> Floats:
    """(parts, slots): how far each part's box is from the nearest that a slot has held."""
    sizes = np.take_along_axis(
        examples["shapes"][..., SIZE], examples["assignment"][..., None].astype(int), axis=1
    )
    extents = (np.abs(examples["rotations"]) @ sizes[..., None])[..., 0]
    held = np.concatenate([examples["translations"], extents], axis=-1)
    gaps = np.abs(own[:, None, None].astype(np.float32) - held).sum(axis=-1)
    return np.where(examples["presence"][..., 0], gaps, 9).min(axis=1)
