"""The border between numpy, which everything else speaks, and the models."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ..core.arrays import Floats


def to_tensor(values: ArrayLike, model: nn.Module) -> Tensor:
    """As float32, on the model's device."""
    device = next(model.parameters()).device
    return torch.as_tensor(np.ascontiguousarray(values, np.float32), device=device)


def to_tensors(arrays: Mapping[str, np.ndarray], model: nn.Module) -> dict[str, Tensor]:
    """Each in its own type, on the model's device."""
    device = next(model.parameters()).device
    return {name: torch.as_tensor(values, device=device) for name, values in arrays.items()}


def to_array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().double().numpy()


def take(values: Tensor, places: Tensor) -> Tensor:
    """As Tensor.take, for which older versions of torch have no kernel on Apple's GPU."""
    return values.flatten().index_select(0, places.flatten()).view(places.shape)
