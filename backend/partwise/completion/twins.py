"""SPA-VAE's two completions (its Section 4.2). All positions are canonical: see Frame."""

import numpy as np

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.mesh import Mesh
from ..core.transforms import apply
from ..geometry.distance import part_distances
from ..geometry.points import normalising
from ..models.spa_vae.model import ENCODED_POINTS, SpaVae
from ..models.tensors import to_tensor

_FURNITURE_POINTS = 512  # that the product's encoder reads
_ON_PART = 0.06  # points further from every primitive belong to none


def infer_parts(model: SpaVae, points: Floats) -> tuple[Assembly, Floats]:
    """The parts that the encoder sees in a shuffled scan, and the transform onto the scan."""
    count = _FURNITURE_POINTS if model.config.furniture else ENCODED_POINTS
    code = model.encoder(to_tensor([points[:count]], model)).mean
    piece = model.layout.to_assembly(model.decoder(code).slots, 0, "", None)
    return piece, normalising(piece.mesh().vertices) if model.config.furniture else np.eye(4)


def reconstruction(piece: Assembly, placing: Floats) -> Mesh:
    """Completion-R."""
    return piece.mesh().moved(placing)


def similarity(
    piece: Assembly, placing: Floats, points: Floats, reach: float = _ON_PART
) -> tuple[Floats, Floats]:
    """Completion-S: each point is copied from its nearest part to all parts of the same shape.

    Returns the copies, and the point that each came from.
    """
    own = apply(np.linalg.inv(placing), points)
    gaps = np.abs(part_distances(piece.shapes[piece.assignment], piece.poses, own)) * placing[0, 0]
    labels = np.where(gaps.min(axis=0) < reach, gaps.argmin(axis=0), -1)
    twins = np.equal.outer(piece.assignment, piece.assignment) & ~np.eye(len(piece.poses), dtype=bool)
    copies, sources = [np.empty((0, 3))], [np.empty((0, 3))]
    for source, target in np.argwhere(twins):
        copies.append(
            apply(placing @ piece.poses[target] @ np.linalg.inv(piece.poses[source]), own[labels == source])
        )
        sources.append(points[labels == source])
    return np.vstack(copies), np.vstack(sources)
