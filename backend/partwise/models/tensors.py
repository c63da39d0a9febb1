"""The border between numpy, which everything else speaks, and the models."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ..core.arrays import Floats


def to_tensor(values: ArrayLike, model: nn.Module) -> Tensor:
    """As float32, on the model's device."""
    device = next(model.parameters()).device
    return torch.as_tensor(np.ascontiguousarray(values, np.float32), device=device)


def to_array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().double().numpy()
