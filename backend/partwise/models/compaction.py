"""How weights are stored: in half precision, and large matrices in one byte for each number."""

from torch import Tensor, int8

_LARGE, _LEVELS = 4096, 127
# In the generator, their errors would show as millimetres.
_EXACT = "decoder.", "part_encoder.", "prior.read.", "prior.write."
_STEPS = ":steps"  # of each row of a matrix that is stored in bytes


def compacted(weights: dict[str, Tensor], in_bytes: bool = True) -> dict[str, Tensor]:
    stored: dict[str, Tensor] = {}
    for name, value in weights.items():
        if in_bytes and value.ndim == 2 and value.numel() >= _LARGE and not name.startswith(_EXACT):
            steps = value.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _LEVELS
            stored |= {name: (value / steps).round().to(int8), name + _STEPS: steps}
        else:
            stored[name] = value.half() if value.is_floating_point() else value
    return stored


def expanded(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: value * stored[name + _STEPS] if name + _STEPS in stored else value
        for name, value in stored.items()
        if not name.endswith(_STEPS)
    }
