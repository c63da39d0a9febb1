"""The SOAP optimiser (Vyas et al. 2024), one-sided: Adam, in the eigenbasis of each matrix's gradients."""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _MEMORY, _GRAM_MEMORY, _WEIGHT_DECAY = 0.95, 0.99, 0.97, 0.01
_REFRESH = 20  # steps between bases
_MOST_INPUTS = 1024  # a matrix with more has the basis of its outputs


class Soap(torch.optim.Optimizer):
    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None:
                is_wide = matrix.shape[1] > _MOST_INPUTS
                change = _change(matrix.grad.T if is_wide else matrix.grad, self.state[matrix])
                matrix.mul_(1 - group["lr"] * _WEIGHT_DECAY)
                matrix.sub_(change.T if is_wide else change, alpha=group["lr"])


def _change(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        basis = torch.eye(gradient.shape[1], device=gradient.device)
        state |= {"step": torch.zeros(()), "basis": basis, "gram": 0 * basis}
        state |= {name: gradient.new_zeros(gradient.shape) for name in ("mean", "square")}
    step = int(state["step"].add_(1))
    if step % 2:  # the basis changes slowly, so half of the gradients are enough
        state["gram"].addmm_(gradient.T, gradient, beta=_GRAM_MEMORY)
    if step % _REFRESH == 1:
        _refresh(state)
    turned = gradient @ state["basis"]
    mean, square = state["mean"].lerp_(turned, 1 - _MOMENTUM), state["square"].lerp_(turned**2, 1 - _MEMORY)
    unbiased = (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
    return (unbiased * mean / (square.sqrt() + 1e-9)) @ state["basis"].T


def _refresh(state: dict[str, Tensor]) -> None:
    gram = state["gram"].cpu()  # MPS has no eigh
    basis = torch.linalg.eigh(gram / gram.trace().clamp(min=1e-30)).eigenvectors
    basis = basis.contiguous().to(state["basis"].device)
    turn = state["basis"].T @ basis
    state |= {"basis": basis, "mean": state["mean"] @ turn, "square": state["square"] @ turn.square()}
