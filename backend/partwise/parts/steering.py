"""Steers the generator's flow towards given parts, whatever slots they may end up in."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.arrays import Floats
from ..core.superquadric import SIZE
from ..models.spa_vae.model import SpaVae
from ..models.tensors import to_tensor

_PULL = 0.45  # how far, in the latent, each step of the flow is drawn towards the goal
_ABSENT, _OTHER_ROLE = 0.02, 0.1  # what a slot pays, in metres, for each logit of absence and for its role


class Goal(NamedTuple):
    """Parts that a piece should have. If they are `whole`, it should have no others, at any scale."""

    model: SpaVae
    boxes: Floats
    roles: list[str]
    whole: bool = False

    def misses(self, codes: Tensor) -> Tensor:
        """(batch,): how far each latent's piece is from the goal."""
        decoded = self.model.decoder(codes)
        slots, (part, twin) = decoded.slots, decoded.presence_logits.unbind(-1)
        extents = (slots.rotations.abs() @ slots.posed_shapes()[..., SIZE, None])[..., 0]
        found = torch.cat([slots.translations, extents], dim=-1)
        found = torch.cat([found, found * found.new_tensor([-1, 1, 1, 1, 1, 1])], dim=1)
        logits = torch.cat([part, torch.minimum(part, twin)], dim=1)
        wanted = to_tensor(self.boxes, self.model)
        if self.whole:
            found, wanted = (
                _in_own_box(found, logits > 0),
                _in_own_box(wanted[None], wanted[None, :, 0].isfinite())[0],
            )
        gaps = (found[:, None] - wanted[:, None]).abs().sum(dim=-1)  # (batch, wanted, slots)
        other_role = to_tensor(np.not_equal.outer(self.roles, self.model.layout.pose_roles * 2), self.model)
        costs = gaps + _ABSENT * functional.softplus(3 - logits)[:, None] + _OTHER_ROLE * other_role
        if not self.whole:
            return costs.amin(dim=2).mean(dim=1)
        lacking = (costs.amin(dim=2) * _shares(wanted)).sum(dim=1)
        return lacking + (gaps.amin(dim=1) * _shares(found.detach() * (logits > 0)[..., None])).sum(dim=1)

    def pull(self, codes: Tensor, time: float) -> Tensor:
        return pulled(codes, time, self.misses)


def pulled(codes: Tensor, time: float, misses: Callable[[Tensor], Tensor]) -> Tensor:
    """The latents, moved so as to miss by less; not as far when the flow nears its end at time 1."""
    with torch.enable_grad():
        codes = codes.detach().requires_grad_()
        misses(codes).sum().backward()
    assert codes.grad is not None
    return codes.detach() - 4 * _PULL * (1.05 - time) * functional.normalize(codes.grad, dim=1)


def _in_own_box(parts: Tensor, present: Tensor) -> Tensor:
    """(batch, parts, 6), moved and scaled so that those present have a centred box of diagonal 1."""
    centres, extents = parts.split(3, dim=-1)
    low = torch.where(present[..., None], centres - extents, 9).amin(dim=1, keepdim=True)
    high = torch.where(present[..., None], centres + extents, -9).amax(dim=1, keepdim=True)
    return torch.cat([centres - (low + high) / 2, extents], dim=-1) / (high - low).norm(dim=-1, keepdim=True)


def _shares(parts: Tensor) -> Tensor:
    """Larger parts count for more."""
    return functional.normalize(parts[..., 3:].sum(dim=-1), p=1, dim=-1)
