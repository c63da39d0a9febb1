"""What lets SPA-VAE learn in minutes. It changes where learning starts and how fast each weight moves.

It changes neither the losses nor what the model can express.
"""

from typing import Any

import torch
from partwise.models.spa_vae.model import SpaVae
from torch import Tensor, nn
from torch.nn.utils import parametrize

# Where each part starts, and what is added to its quaternion (1, 0, 0, 0). The last two start as twins.
Poses = tuple[tuple[float, ...], ...]
_UNTURNED, _ABOUT_Y, _ABOUT_Z = (0, 0, 0, 0), (-1, 0, 1, 0), (-1, 0, 0, 1)
CHAIR = ((0, 0.15, 0.2, *_UNTURNED), (0, 0, 0, *_UNTURNED), *((x, 0, -0.2, *_UNTURNED) for x in (-0.2, 0.2)))
TABLE = ((0, 0, 0.15, *_UNTURNED), (-0.25, 0, -0.1, *_UNTURNED), (0.25, 0, -0.1, *_ABOUT_Z))
AIRPLANE = ((0, 0, 0, *_UNTURNED), (-0.2, 0, 0, *_UNTURNED), (0.2, 0, 0, *_ABOUT_Y))

_BIAS_PACE, _TURNING_PACE = 4.0, 0.03
_SURE = 6  # a logit


class _Paced(nn.Module):
    """Weights that are scaled up learn faster, as the optimisers take steps of one size."""

    def __init__(self, scales: Tensor) -> None:
        super().__init__()
        self.scales = nn.Buffer(scales)

    def forward(self, weight: Tensor) -> Tensor:
        return weight * self.scales

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.scales


def _pace(layer: nn.Module, name: str, scales: Tensor) -> None:
    parametrize.register_parametrization(layer, name, _Paced(scales))


@torch.no_grad()
def head_start(model: SpaVae, start: Poses) -> None:
    decoder, (poses, shapes) = model.decoder, model.layout.allowed.shape
    readers = decoder.shape_codes, decoder.pose_codes, decoder.assign
    # Left alike, all 256 dimensions carry a little, and draws from the prior decode to no shape at all.
    by_dimension = 1 / (1 + (torch.arange(model.config.latent) / 10) ** 2)
    graded: dict[Any, Tensor] = dict.fromkeys(readers, 2 * by_dimension)
    graded[model.encoder.head[-1]] = by_dimension.repeat(2)[:, None]
    for layer, scales in graded.items():
        layer.weight.mul_(scales)
    # From random poses and assignments, all shapes become one, and the twins land on no pair of parts.
    decoder.pose.weight.copy_(torch.eye(*decoder.pose.weight.shape))
    decoder.pose.bias.zero_()
    decoder.pose_codes.weight.mul_(0.1)
    decoder.pose_codes.bias.view(poses, -1)[:, :7] = torch.tensor(start)
    decoder.pose_codes.bias.view(poses, -1)[:, :3] *= 4  # the decoder divides by it
    chosen = torch.eye(shapes)[torch.arange(poses).clamp(max=shapes - 1)]
    decoder.assign.bias.copy_(_SURE * chosen[decoder.allowed])
    turning = torch.ones(model.config.pose_latent).index_fill(0, torch.arange(3, 7), _TURNING_PACE)
    rows = {decoder.pose: turning[:9], decoder.pose_codes: turning.repeat(poses)}
    for layer in (*graded, decoder.pose):
        paces = rows.get(layer, torch.ones(1))
        _pace(layer, "weight", paces[:, None] * graded.get(layer, 1))
        _pace(layer, "bias", paces * (_BIAS_PACE if layer in readers else 1))
