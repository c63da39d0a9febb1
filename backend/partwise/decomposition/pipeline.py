"""From a shape to its parts: propose many, choose few, merge, refine, and share shapes."""

import numpy as np

from ..geometry.mesh import Mesh
from ..jobs import Progress
from . import balloons, islands, joints, merges, refine, repeats
from .cover import Cover
from .target import Target

_WORTH = 7e-5  # of the diagonal: the least by which a part must lower the mean error, at detail 5
_ROUNDS = ((40, 5), (24, 5), (12, 100))  # how many balloons, if more than this many points are bare
_BARE = 0.012  # a point this far from every part is not yet explained
_MERGING_ROUNDS = 3
_SAME_FITTED, _SAME_EXACT = 0.012, 0.002  # how much two parts may differ and still share a shape


def find_parts(shape: Mesh, detail: int, random: np.random.Generator, progress: Progress) -> Cover:
    target = Target(shape, random)
    cover = Cover(target, worth=_WORTH * 1.9 ** (5 - detail), most=4 + 7 * detail)
    cover.take_pieces(islands.fit_islands(shape, target, random))
    for number, (count, fewest) in enumerate(_ROUNDS):
        progress(0.2 + 0.15 * number, "Fitting parts")
        bare = target.points[cover.union() > _BARE]
        if cover.mirrors:
            bare[:, 0] = np.abs(bare[:, 0])
        if len(bare) > fewest:
            cover.take(balloons.inflate(target, bare, count))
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
