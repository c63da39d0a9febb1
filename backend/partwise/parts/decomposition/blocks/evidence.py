"""What the parts are fitted to: points of the occupancy's surface, and the scan's own."""

from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Indices, Mask
from ....geometry.solid import SOFTNESS
from .matter import Matter

_FEET, _FEET_WEIGHT = 0.03, 3  # sides this near the floor count so many times, or small feet would be lost
_STEEPEST = 5.0  # logits: beyond this the field says nothing of where the surface is


class Samples(NamedTuple):
    points: Floats  # (n, 3), shuffled
    normals: Floats  # (n, 3); zero for a scanned point
    weights: Floats  # (n,)

    def pick(self, chosen: Indices | Mask) -> "Samples":
        return Samples(*(values[chosen] for values in self))

    def plus(self, other: "Samples") -> "Samples":
        return Samples(*map(np.concatenate, zip(self, other, strict=True)))

    def folded(self) -> "Samples":
        """With the left half laid on the right."""
        flip = np.where(self.points[:, :1] < 0, np.float32([-1, 1, 1]), np.float32(1))
        return Samples(self.points * flip, self.normals * flip, self.weights)


def surface_samples(matter: Matter, count: int, random: np.random.Generator) -> tuple[Samples, float]:
    """Without the thickening, and weighted by how sure the field is of them. Also returns the area."""
    field = matter.field.ravel()
    solid, steps = field > 0, np.array(matter.field.strides) // field.itemsize
    edges = [np.flatnonzero(solid[:-step] != solid[step:]) for step in steps]
    axes = np.repeat(np.arange(3), [len(found) for found in edges])
    areas = (matter.cell.prod() / matter.cell)[axes]
    layers = np.concatenate(edges) % matter.field.shape[2]
    areas[(axes < 2) & ((layers - layers.min()) * matter.cell[2] < _FEET + matter.cell[2])] *= _FEET_WEIGHT
    chosen = random.permutation(np.searchsorted(areas.cumsum(), np.arange(count) / count * areas.sum()))
    first, axes = np.concatenate(edges)[chosen], axes[chosen]

    def at(nodes: Indices) -> Floats:
        return field.take(nodes, mode="clip").clip(-_STEEPEST, _STEEPEST)

    def slope(nodes: Indices) -> Floats:
        return (at(nodes[:, None] - steps) - at(nodes[:, None] + steps)) / (2 * matter.cell)

    before, after = at(first), at(first + steps[axes])
    share, along = (before / (before - after))[:, None], np.eye(3)[axes]
    outward = slope(first) * (1 - share) + slope(first + steps[axes]) * share
    outward = np.where(along > 0, (before - after)[:, None] / matter.cell, outward)
    steepness = np.linalg.norm(outward, axis=1)
    normals = outward / steepness[:, None]
    nodes = np.column_stack(np.unravel_index(first, matter.field.shape)) + share * along
    points = matter.origin + nodes * matter.cell
    depths = matter.depths(points, -normals)
    found = points - depths[:, None] * normals, normals, (steepness * SOFTNESS).clip(0.35, 1)
    return Samples(*(values.astype(np.float32) for values in found)), float(areas.sum())


def scan_samples(points: Floats, weight: float) -> Samples:
    points = points.astype(np.float32)
    return Samples(points, np.zeros_like(points), np.full(len(points), weight, np.float32))
