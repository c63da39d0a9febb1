"""The parts of a batch of pieces, as differentiable geometry."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ...core import superquadric
from ...core.superquadric import SIZE
from .slots import Slots


def rotation_matrices(quaternions: Tensor) -> Tensor:
    """(..., 4) as w, x, y, z of any length, to (..., 3, 3)."""
    w, x, y, z = functional.normalize(quaternions, dim=-1).unbind(-1)
    entries = [
        1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y),
        2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x),
        2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y),
    ]  # fmt: skip
    return torch.stack(entries, dim=-1).unflatten(-1, (3, 3))


def deform(shapes: Tensor, points: Tensor) -> Tensor:
    return torch.stack(superquadric.deform(shapes, *points.unbind(-1)), dim=-1)


def _face_areas(shapes: Tensor) -> Tensor:
    """(..., 3): of the box's faces across x, y and z, up to a factor."""
    size = shapes[..., SIZE]
    return size.roll(1, -1) * size.roll(2, -1)


def surface_samples(shapes: Tensor, count: int) -> Tensor:
    """(..., count, 3): points spread evenly over each shape's box, drawn in to its surface."""
    areas = _face_areas(shapes.detach())
    axes = torch.multinomial(areas.flatten(0, -2), count, replacement=True).view(*areas.shape[:-1], count)
    inside = 2 * torch.rand(*axes.shape, 3, device=shapes.device) - 1
    on_box = torch.where(functional.one_hot(axes, 3).bool(), inside.sign(), inside)
    return _drawn_in(shapes, on_box * shapes[..., None, SIZE])


def _drawn_in(shapes: Tensor, on_box: Tensor) -> Tensor:
    return deform(shapes, on_box / superquadric.gauge(shapes, *on_box.unbind(-1))[..., None])


class Primitives(NamedTuple):
    """The slots that are present, twins spelled out. Short rows are padded with absent parts."""

    shapes: Tensor  # (batch, parts, 8)
    linear: Tensor  # (batch, parts, 3, 3)
    offsets: Tensor  # (batch, parts, 3)
    assignment: Tensor  # (batch, parts, shapes)
    present: Tensor  # (batch, parts), bool

    @classmethod
    def of(cls, slots: Slots) -> "Primitives":
        likely = slots.presence > 0.5
        first = slots.presence[..., 0]
        main = likely[..., 0] | (first == first.amax(dim=1, keepdim=True))  # never nothing
        present = torch.cat([main, main & likely[..., 1]], dim=1)
        order = present.byte().argsort(dim=1, descending=True, stable=True)[:, : present.sum(1).max()]
        rows, poses = torch.arange(len(order), device=order.device)[:, None], first.shape[1]
        slot = order % poses
        flip = torch.where((order >= poses)[..., None], first.new_tensor([-1, 1, 1]), 1)
        return cls(
            slots.posed_shapes()[rows, slot],
            flip[..., None] * slots.rotations[rows, slot],
            flip * slots.translations[rows, slot],
            slots.assignment[rows, slot],
            present[rows, order],
        )

    def select(self, clouds: Tensor) -> Tensor:
        """Eq. 14: (batch, parts, n, 3) from the shapes' (batch, shapes, n, 3)."""
        return torch.einsum("bps,bsnc->bpnc", self.assignment, clouds)

    def place(self, points: Tensor) -> Tensor:
        """The poses T, on (batch, parts, n, 3) in canonical coordinates."""
        return points @ self.linear.mT + self.offsets[:, :, None]

    def surface(self, count: int) -> Tensor:
        return self.place(surface_samples(self.shapes, count))

    def area_shares(self) -> Tensor:
        """(batch, parts), summing to 1; estimated from the boxes."""
        return functional.normalize(_face_areas(self.shapes).sum(-1) * self.present, p=1, dim=1)

    def size_shares(self) -> Tensor:
        """The same by their square roots, so that a leg counts beside a seat. It has no gradient."""
        return functional.normalize(self.area_shares().detach().sqrt(), p=1, dim=1)

    def box(self) -> tuple[Tensor, Tensor]:
        """The lowest and the highest corner of the parts' boxes, each (batch, 1, 3)."""
        reach, absent = (
            (self.linear.abs() * self.shapes[..., None, SIZE]).sum(dim=-1),
            ~self.present[..., None],
        )
        low = (self.offsets - reach).masked_fill(absent, 9).amin(dim=1, keepdim=True)
        return low, (self.offsets + reach).masked_fill(absent, -9).amax(dim=1, keepdim=True)

    def squared_distances(self, points: Tensor) -> Tensor:
        """(batch, parts, n), from (batch, n, 3) to each surface, by way of the nearest place on its box."""
        local, size = (points[:, None] - self.offsets[:, :, None]) @ self.linear, self.shapes[..., None, SIZE]
        with torch.no_grad():
            plain = torch.stack(superquadric.undeform(self.shapes, *local.unbind(-1)), dim=-1)
            beyond = plain.abs() - size
            on_box = plain.sign().where(
                beyond == beyond.amax(dim=-1, keepdim=True), (plain / size).clamp(-1, 1)
            )
        return (local - _drawn_in(self.shapes, on_box * size)).square().sum(dim=-1)

    def inside_outside(self, points: Tensor) -> Tensor:
        """H of Eq. 10: (batch, parts, n) for (batch, n, 3), below 1 inside a part."""
        local = (points[:, None] - self.offsets[:, :, None]) @ self.linear
        plain = superquadric.undeform(self.shapes, *local.unbind(-1))
        return superquadric.gauge(self.shapes, *plain) ** 2

    def normalise(self, points: Tensor, surface: Tensor) -> Tensor:
        """Moves (batch, parts, n, 3) as it takes to centre `surface` and make its diagonal 1."""
        surface = torch.where(self.present[..., None, None], surface, surface[:, :1]).flatten(1, 2)
        low, high = surface.amin(dim=1)[:, None, None], surface.amax(dim=1)[:, None, None]
        return (points - (low + high) / 2) / (high - low).norm(dim=-1, keepdim=True)
