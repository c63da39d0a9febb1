"""From a shape to its parts: a mesh's own loose pieces, and blocks for the rest; shared, and joined."""

import numpy as np
from scipy import ndimage

from ...core.arrays import Floats, Indices, Mask
from ...core.mesh import Mesh
from ...core.progress import Progress, quietly
from ...core.results import Decomposition
from ...core.superquadric import EXPONENTS
from ...core.transforms import apply, scaling, translation
from .. import joinery
from . import contacts, fitting, islands, labels, repeats, roles
from .blocks.assembling import Effort, assemble
from .blocks.matter import Matter, widened
from .superquadrics import Superquadrics
from .voxels import matter_of

_SLACK, _COARSER = 0.7, 1.22  # at detail 5, and how many times more for each step down
_EFFORT = Effort(samples=4500, points=3500, rounds=(48, 36, 28, 20), trust=3)
_SAME_FITTED, _SAME_EXACT = 0.004, 0.002  # how much two thin parts may differ and still share a shape
_POLISHED = 96  # points for each rounded part


def decompose_canonical(
    canonical: Mesh, to_canonical: Floats, vertices: Floats, detail: int,
    random: np.random.Generator, progress: Progress = quietly,
) -> Decomposition:  # fmt: skip
    """The result is carried back to the coordinates of the `vertices`, which it labels."""
    parts, groups = _find_parts(canonical, detail, random, progress)
    piece = joinery.square_up(roles.named(parts, groups))

    back = np.linalg.inv(to_canonical)
    scale = float(np.linalg.norm(back[:3, 0]))
    rigid = back @ scaling(1 / scale)
    base = rigid @ translation((0, 0, scale * canonical.vertices[:, 2].min()))
    own = labels.of_points(parts, apply(to_canonical, vertices))
    return Decomposition(piece.scaled(scale).moved(rigid), own, base)


def _find_parts(
    shape: Mesh, detail: int, random: np.random.Generator, progress: Progress
) -> tuple[Superquadrics, Indices]:
    matter, points = matter_of(shape, _SLACK * _COARSER ** (5 - detail), random)
    exact = islands.fit_islands(shape, matter, 4 + 7 * detail, random)

    progress(0.4, "Fitting parts")
    floor = float(np.quantile(points[:, 2], 0 if len(shape.faces) else 0.0005))
    fitted = assemble(matter, points, floor, _EFFORT, random, exact)
    blocks = fitted.blocks.superquadrics().moved(fitted.placing)

    progress(0.9, "Finding repeats")
    parts = Superquadrics.join([exact, blocks])
    free = np.arange(len(parts.shapes)) >= len(exact.shapes)
    groups = np.append(-1 - np.arange(len(exact.shapes)), fitted.groups)
    parts = _polished(parts, groups, free & (parts.shapes[:, EXPONENTS].max(axis=1) > 0.1), points)
    parts, groups = repeats.share(parts, groups, np.where(free, _SAME_FITTED, _SAME_EXACT))
    return contacts.join(contacts.stand(parts, floor), groups, _bodies(parts, matter), contacts.HAIRLINE)


def _polished(parts: Superquadrics, groups: Indices, rounded: Mask, points: Floats) -> Superquadrics:
    """A rounded block is only roughly a superquadric, so it is fitted again as one."""
    if not rounded.any():
        return parts
    points, moving = points[: _EFFORT.points], parts.pick(rounded)
    distances = np.abs(parts.distances(points))
    claimed = (distances == distances.min(axis=0))[rounded] & (distances[rounded] < 0.02)
    rows = zip(claimed, moving.surface(), strict=True)  # with too few points, its own surface holds it still
    own = np.array(
        [np.resize(points[its] if its.sum() > 20 else still.T, (_POLISHED, 3)).T for its, still in rows]
    )
    for _ in range(3):
        moving = fitting.step(moving, fitting.on_points(own, 0.006), 0.02, 0.004, groups[rounded])
    parts.shapes[rounded], parts.poses[rounded] = moving
    return parts


def _bodies(parts: Superquadrics, matter: Matter) -> Indices:
    """Which of the shape's separate things each part belongs to."""
    things = ndimage.label(widened(matter.field > 0))[0].take(matter.nodes(parts.surface().swapaxes(0, 1)))
    return np.array([np.bincount(found, found > 0).argmax() for found in things])
