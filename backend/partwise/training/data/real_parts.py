"""Real meshes as pieces with known parts: decomposed, and filed in the generator's slots."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.assembly import Assembly
from ...core.mesh import Mesh
from ...core.results import Decomposition
from ...core.superquadric import SIZE
from ...core.transforms import MIRROR, scaling
from ...geometry.distance import part_distances
from ...geometry.points import diagonal, grounding
from ...geometry.solid import Solid
from ...models.spa_vae.slots import Layout
from ...parts import joinery
from ...parts.decomposition.pipeline import decompose_canonical
from ...parts.resizing import resized
from ...parts.steering import boxes
from ...scans.canonical import canonical_shape
from .corpus import Corpus

_DETAIL = 4
_LARGEST_ERROR = 0.005  # of the diagonal, on average: a worse fit looks lumpy
_STRANGEST = 0.3  # metres by which a part's box may differ from all that the programs put in its slot
_TWIN, _TOGETHER = 0.03, 0.1  # metres


def decomposed(mesh: Mesh) -> Decomposition:
    random = np.random.default_rng(0)
    return decompose_canonical(*canonical_shape(mesh, "z", random), mesh.vertices, _DETAIL, random)


def clean_records(
    mesh: Mesh, category: str, layout: Layout, examples: Corpus, copies: int
) -> Iterator[Corpus]:
    """As `records`; but none, unless the parts are as good as the programs' own."""
    mesh = mesh.moved(grounding(mesh.vertices))
    found = replace(decomposed(mesh).assembly, category=category)
    piece, strangeness = _filed(found, layout, examples)
    plain = strangeness < _STRANGEST and _error(found, mesh, np.random.default_rng(0)) < _LARGEST_ERROR
    if plain and len(piece.poses) >= 3 and joinery.is_sound(piece):
        yield from _resized(piece, layout, copies)


def records(piece: Assembly, layout: Layout, examples: Corpus, copies: int) -> Iterator[Corpus]:
    """Differently sized copies of a piece that stands at the origin.

    `examples` are program pieces. They show which kind of part each slot holds.
    """
    return _resized(_filed(piece, layout, examples)[0], layout, copies)


def _resized(piece: Assembly, layout: Layout, copies: int) -> Iterator[Corpus]:
    random, size = np.random.default_rng(0), np.ptp(piece.bounds(), axis=0)
    yield layout.to_record(piece)
    for _ in range(copies - 1):
        with suppress(ValueError):  # it now has more shapes than a role has slots
            yield layout.to_record(resized(piece, size * np.exp(random.normal(0, 0.09, 3))))


def _error(piece: Assembly, mesh: Mesh, random: np.random.Generator) -> float:
    size = diagonal(mesh.vertices)
    outer = Solid.of_mesh(mesh.moved(scaling(1 / size)), random).surface[::10] * size
    return (
        np.abs(part_distances(piece.shapes[piece.assignment], piece.poses, outer).min(axis=0)).mean() / size
    )


def _filed(piece: Assembly, layout: Layout, examples: Corpus) -> tuple[Assembly, float]:
    """With the roles of its slots, in their order, and each twin right after the part it mirrors.

    Also returns how strange its strangest part is there.
    """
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
    return joinery.finish(filed), max(costs[row, slot] for slot, row in rows.items())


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
