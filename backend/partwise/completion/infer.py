"""Asks the factor VAE for the whole object's occupancy."""

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

from ..arrays import Floats
from ..geometry.frame import Frame
from ..geometry.transforms import affine, apply
from ..models.factor_vae import FactorVae, GridField
from ..models.tensors import to_array, to_tensor
from ..models.volumes import hint_row

SIDE = 81  # of the grid of logits, of which every second and every fourth node form coarser grids
# For each stride: the logits of the grid before that may hide a surface, and so are looked at again.
_UNDECIDED = {4: (-np.inf, np.inf), 2: (-6.5, 5.5), 1: (-1.2, 1.6)}
AIR = -8.0
_CHUNK = 2048  # queries whose features fit the processor's cache


class Occupancy:
    """Logits on a grid over the frame's cube. Positions are canonical: see Frame."""

    def __init__(self, logits: Floats, frame: Frame) -> None:
        self.logits = logits
        to_grid = affine(np.eye(3) * (SIDE - 1) / 2, (SIDE - 1) / 2)
        self.to_grid = to_grid @ frame.to_cube() @ np.linalg.inv(frame.to_canonical())

    def at(self, points: Floats) -> Floats:
        nodes = apply(self.to_grid, points).T
        return ndimage.map_coordinates(self.logits, nodes, order=1, cval=AIR)


class Inference:
    """Encodes a scan once; each completion then costs only the hierarchy and the decoder."""

    def __init__(self, model: FactorVae, points: Floats, frame: Frame, category: str, rough: bool) -> None:
        self._model, self._frame = model, frame
        in_cube = apply(frame.to_cube(), points)
        hints = hint_row(frame.extent, category, model.config.categories, rough)
        self._observed = model.observe(to_tensor([in_cube], model), to_tensor([hints], model))

    def most_likely(self) -> Occupancy:
        return self._decode([np.zeros(shape) for shape in self._model.noise_shapes()])

    def sample(self, random: np.random.Generator) -> Occupancy:
        return self._decode([random.normal(size=shape) for shape in self._model.noise_shapes()])

    def _decode(self, noise: list[Floats]) -> Occupancy:
        model = self._model
        field, _ = model.field(self._observed, [to_tensor([layer], model) for layer in noise])
        ticks = to_tensor(np.linspace(-1, 1, SIDE), model)
        grid, logits = GridField(field, ticks), ticks.new_zeros([(SIDE - 1) // 4 + 1] * 3)
        for stride, (lowest, highest) in _UNDECIDED.items():
            if stride < 4:
                size = 2 * len(logits) - 1
                logits = functional.interpolate(
                    logits[None, None], size, mode="trilinear", align_corners=True
                )[0, 0]
            doubtful = (logits > lowest) & (logits < highest)
            doubtful[::2, ::2, ::2] = stride == 4
            nodes = doubtful.nonzero()
            chunks = (stride * nodes).split(_CHUNK)
            logits[tuple(nodes.T)] = torch.cat([model.decoder(ticks.take(c), grid.at(c.T)) for c in chunks])
        return Occupancy(to_array(logits), self._frame)
