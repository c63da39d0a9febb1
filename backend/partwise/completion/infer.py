"""Asks the factor VAE for the whole object's occupancy."""

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

from ..arrays import Floats
from ..geometry.frame import Frame
from ..geometry.transforms import affine, apply
from ..models.factor_vae import FactorVae, Field
from ..models.tensors import to_array, to_tensor
from ..models.volumes import hint_row

SIDE = 81  # of the grid of logits; odd, so that every other node forms a coarse grid
_UNDECIDED = -4.0, 2.5  # coarse logits between these may hide a surface
_CHUNK = 8192  # queries whose features fit the processor's cache


class Occupancy:
    """Logits on a grid over the frame's cube. Positions are canonical: see Frame."""

    def __init__(self, logits: Floats, frame: Frame) -> None:
        self.logits, self._frame = logits, frame
        to_grid = affine(np.eye(3) * (SIDE - 1) / 2, (SIDE - 1) / 2)
        self.to_grid = to_grid @ frame.to_cube() @ np.linalg.inv(frame.to_canonical())

    def widened(self) -> "Occupancy":
        """Each node takes the highest logit within two cells."""
        return Occupancy(ndimage.maximum_filter(self.logits, 5), self._frame)

    def at(self, points: Floats) -> Floats:
        nodes = apply(self.to_grid, points).T
        return ndimage.map_coordinates(self.logits, nodes, order=1, cval=_UNDECIDED[0] * 2)


class Inference:
    """Encodes a scan once; each completion then costs only the hierarchy and the decoder."""

    def __init__(self, model: FactorVae, points: Floats, frame: Frame, category: str) -> None:
        self._model, self._frame = model, frame
        in_cube = apply(frame.to_cube(), points)
        hints = hint_row(frame.extent, category, model.config.categories)
        self._observed = model.observe(to_tensor([in_cube], model), to_tensor([hints], model))

    def most_likely(self) -> Occupancy:
        return self._decode([np.zeros(shape) for shape in self._model.noise_shapes()])

    def sample(self, random: np.random.Generator) -> Occupancy:
        return self._decode([random.normal(size=shape) for shape in self._model.noise_shapes()])

    def _decode(self, noise: list[Floats]) -> Occupancy:
        model = self._model
        field, _ = model.field(self._observed, [to_tensor([layer], model) for layer in noise])
        ticks = to_tensor(np.linspace(-1, 1, SIDE), model)
        coarse = self._logits(field, torch.cartesian_prod(*[ticks[::2]] * 3))
        coarse = coarse.view(1, 1, *[SIDE // 2 + 1] * 3)
        logits = functional.interpolate(coarse, SIDE, mode="trilinear", align_corners=True)[0, 0]
        doubtful = (logits > _UNDECIDED[0]) & (logits < _UNDECIDED[1])
        doubtful[::2, ::2, ::2] = False
        logits[doubtful] = self._logits(field, ticks[doubtful.nonzero()])
        return Occupancy(to_array(logits), self._frame)

    def _logits(self, field: Field, queries: torch.Tensor) -> torch.Tensor:
        return torch.cat([self._model.occupancy(field, chunk[None])[0] for chunk in queries.split(_CHUNK)])
