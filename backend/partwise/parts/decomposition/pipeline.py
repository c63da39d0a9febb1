"""From a shape to its parts: propose many, choose few, merge, refine, and share shapes."""

import numpy as np

from ...core.arrays import Floats
from ...core.mesh import Mesh
from ...core.progress import Progress, quietly
from ...core.results import Decomposition
from ...core.transforms import apply, scaling, translation
from .. import joinery
from . import grow_primitives, islands, joints, labels, merges, refine, repeats, roles
from .cover import Cover
from .target import Target

_WORTH = 7e-5  # of the diagonal: the least by which a part must lower the mean error, at detail 5
_ROUNDS = (
    (40, 5),
    (24, 5),
    (12, 100),
)  # how many primitives are grown, if more than this many points are bare
_BARE = 0.012  # a point this far from every part is not yet explained
_MERGING_ROUNDS = 3
_SAME_FITTED, _SAME_EXACT = 0.012, 0.002  # how much two parts may differ and still share a shape


def decompose_canonical(
    canonical: Mesh, to_canonical: Floats, vertices: Floats, detail: int,
    random: np.random.Generator, progress: Progress = quietly,
) -> Decomposition:  # fmt: skip
    """The result is carried back to the coordinates of the `vertices`, which it labels."""
    cover = _find_parts(canonical, detail, random, progress)
    parts = cover.parts
    piece = joinery.square_up(roles.named(parts, cover.groups))

    back = np.linalg.inv(to_canonical)
    scale = float(np.linalg.norm(back[:3, 0]))
    rigid = back @ scaling(1 / scale)
    base = rigid @ translation((0, 0, scale * canonical.vertices[:, 2].min()))
    own = labels.of_points(parts, apply(to_canonical, vertices))
    return Decomposition(piece.scaled(scale).moved(rigid), own, base)


def _find_parts(shape: Mesh, detail: int, random: np.random.Generator, progress: Progress) -> Cover:
    target = Target(shape, random)
    cover = Cover(target, worth=_WORTH * 1.9 ** (5 - detail), most=4 + 7 * detail)
    cover.take_pieces(islands.fit_islands(shape, target, random))
    for number, (count, fewest) in enumerate(_ROUNDS):
        progress(0.2 + 0.15 * number, "Fitting parts")
        bare = target.points[cover.union() > _BARE]
        if cover.mirrors:
            bare[:, 0] = np.abs(bare[:, 0])
        if len(bare) > fewest:
            cover.take(grow_primitives.grow(target, bare, count))
    joints.trim(cover)
    refine.refine(cover, steps=4)

    progress(0.6, "Merging parts")
    tried: set[bytes] = set()
    for _ in range(_MERGING_ROUNDS):
        if not cover.swap(merges.fit_pairs(cover, tried, random)):
            break
    cover.prune()
    joints.trim(cover)
    refine.refine(cover, steps=3)

    progress(0.9, "Finding repeats")
    joints.tuck(cover)
    tolerances = np.where(
        cover.free, _SAME_FITTED, _SAME_EXACT + 0.06 * cover.parts.shapes[:, :3].min(axis=1)
    )
    cover.parts, cover.groups = repeats.share(cover.parts, cover.groups, tolerances)
    cover.free &= ~np.isin(cover.groups, cover.groups[~cover.free])
    refine.refine(cover, steps=3)
    joints.tuck(cover)
    return cover
