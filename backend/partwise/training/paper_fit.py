"""SPA-VAE's losses as its paper combines them, for pieces whose parts nobody has labelled."""

from dataclasses import dataclass

from torch import Tensor

from ..models.spa_vae import losses
from ..models.spa_vae.model import Decoded
from ..models.spa_vae.primitives import Primitives
from .loop import Losses

_SAMPLES = 48  # on each primitive


@dataclass(frozen=True)
class Weights:
    """Of Eq. 13."""

    overlap: float
    overlap_threshold: float  # s of Eq. 10
    diversity: float
    assignment: float = 0.1


class PaperFit:
    """Decoded pieces beside their (batch, n, 3) clouds.

    A point is measured to a primitive's surface, and not to samples of it. The gaps between the samples
    of a table's top would cost more than its legs, and draw every primitive to the top.
    """

    def __init__(self, decoded: Decoded, cloud: Tensor, weights: Weights) -> None:
        self.decoded, self._cloud, self._weights = decoded, cloud, weights
        slots = decoded.slots
        every = slots.presence[..., 0] > 0
        self._parts = Primitives(
            slots.posed_shapes(), slots.rotations, slots.translations, slots.assignment, every
        )
        self._gaps, self.labels = self._parts.squared_distances(cloud).min(dim=1)  # each (batch, n)

    def first_stage_losses(self) -> Losses:
        """Eq. 13."""
        weights, slots, surface = self._weights, self.decoded.slots, self._parts.surface(_SAMPLES)
        few = surface[:, :, : _SAMPLES // 3]
        to_cloud = losses.primitives_to_cloud(self._cloud, surface, self._parts.area_shares())
        return {
            "primitives": to_cloud + self._gaps.mean(),
            "overlap": weights.overlap * losses.overlap(few, self._parts, weights.overlap_threshold),
            "diversity": weights.diversity * losses.diversity(slots.shapes),
            "assignment": weights.assignment * losses.assignment(slots.assignment),
        }

    def points_loss(self, shape_points: Tensor) -> Tensor:
        """Eq. 8, of the (batch, shapes, n, 3) candidate clouds."""
        points = self._parts.place(self._parts.select(shape_points))
        return losses.points_distance(self._cloud, self.labels, points)
