"""The Muon optimiser (Jordan et al. 2024). Unlike torch's, it takes all matrices of one shape at once."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from ..models.devices import has_bfloat16

_MOMENTUM, _WEIGHT_DECAY = 0.95, 0.03
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.775, 2.0315), 5


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,), alike = self.param_groups, defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                alike[matrix.shape].append(matrix)
                if not self.state[matrix]:
                    self.state[matrix]["momentum_buffer"] = torch.zeros_like(matrix)
        for shape, matrices in alike.items():
            gradients = [matrix.grad for matrix in matrices]
            momenta = [self.state[matrix]["momentum_buffer"] for matrix in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
            steps = _orthogonal(torch.stack(torch._foreach_lerp(gradients, momenta, _MOMENTUM)))
            torch._foreach_mul_(matrices, 1 - group["lr"] * _WEIGHT_DECAY)
            as_large_as_adams = 0.2 * max(shape) ** 0.5
            torch._foreach_add_(matrices, steps.unbind(), alpha=-group["lr"] * as_large_as_adams)


def _orthogonal(matrices: Tensor) -> Tensor:
    """By Newton and Schulz's iteration, which brings every singular value near to 1."""
    is_tall, (a, b, c) = matrices.shape[1] > matrices.shape[2], _POLYNOMIAL
    wide = matrices.mT if is_tall else matrices
    wide = wide / wide.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    wide = wide.bfloat16() if has_bfloat16(wide.device) else wide
    for _ in range(_ITERATIONS):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), wide, beta=a)
    return (wide.mT if is_tall else wide).float().contiguous()
