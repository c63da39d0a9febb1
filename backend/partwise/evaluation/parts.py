"""How well a piece's parts match a shape's true parts, and how alike they are."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly
from ..geometry.distance import part_distances
from ..geometry.points import diagonal, subsample
from . import clouds

_PART_POINTS = 512


def compare(
    piece: Assembly, points: Floats, labels: Indices, random: np.random.Generator
) -> dict[str, float]:
    """Against points that are labelled by their true part, or with -1."""
    chosen = subsample(np.flatnonzero(labels >= 0), clouds.POINTS, random)
    scale = 1 / diagonal(points[chosen])
    piece, points, labels = piece.scaled(scale), scale * points[chosen], labels[chosen]
    nearest = np.abs(part_distances(piece.shapes[piece.assignment], piece.poses, points)).argmin(axis=0)

    def shares(groups: Indices) -> Iterator[Floats]:
        """A group that is no point's nearest counts by its own surface."""
        for group in np.unique(groups):
            own, members = points[groups[nearest] == group], np.flatnonzero(groups == group)
            yield own if len(own) else piece.only(members).mesh().sample(_PART_POINTS, random)

    true_parts = [points[labels == label] for label in np.unique(labels)]
    groupings = {"mcd": np.arange(len(piece.poses)), "mcd_merged": piece.assignment}
    scores = {name: clouds.mcd(list(shares(groups)), true_parts) for name, groups in groupings.items()}
    return scores | self_similarity(piece, random)


def self_similarity(piece: Assembly, random: np.random.Generator) -> dict[str, float]:
    by_shape = [mesh.sample(_PART_POINTS, random) for mesh in piece.shape_meshes()]
    return clouds.self_similarity([by_shape[shape] for shape in piece.assignment])
