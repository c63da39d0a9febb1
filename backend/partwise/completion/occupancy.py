"""Asks the factor VAE for the whole object's occupancy."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from ..core.arrays import Floats
from ..core.transforms import affine, apply
from ..geometry.frame import Frame
from ..models.devices import half_precision
from ..models.factor_vae import Encoding, FactorVae, Field, GridField
from ..models.tensors import take, to_tensor
from ..models.volumes import DenseVolume, hint_row
from ..parts.decomposition.blocks.matter import AIR

SIDE = 81  # of the grid of logits, of which every second and every fourth node form coarser grids
# The coarser grid is interpolated. A node is asked for only if it may then be on the wrong side of
# the surface: if its logit is nearer to the surface's than so many times the curvature there.
_SURFACE, _DOUBT, _FURTHEST = 0.55, {2: 1.0, 1: 0.3}, 6.5
_CHUNK = 4096  # queries whose features fit the processor's cache; a GPU takes a hundred times more


class Occupancy:
    """Logits on a grid over the frame's cube. Positions are canonical: see Frame."""

    def __init__(self, logits: Floats, frame: Frame) -> None:
        self.logits, self.frame = logits, frame
        to_grid = affine(np.eye(3) * (SIDE - 1) / 2, (SIDE - 1) / 2)
        self.to_grid = to_grid @ frame.to_cube() @ np.linalg.inv(frame.to_canonical())

    def at(self, points: Floats) -> Floats:
        nodes = apply(self.to_grid, points).T
        return ndimage.map_coordinates(self.logits, nodes, order=1, cval=AIR)


class Draw(NamedTuple):
    """One completion, still on the device."""

    field: Field
    frame: Frame


class Inference:
    """Encodes a scan once; each completion then costs only the hierarchy and the decoder."""

    def __init__(self, model: FactorVae, points: Floats, frame: Frame, category: str, rough: bool) -> None:
        self._model, self._frame = model, frame
        in_cube = apply(frame.to_cube(), points)
        hints = hint_row(frame.extent, category, model.config.categories, rough)
        scans = to_tensor([in_cube], model)
        with half_precision(scans.device):
            code, volume = model.observe(scans, to_tensor([hints], model))
        self._observed = Encoding(code.float(), DenseVolume(volume.dense().float()))

    def draw(self, random: np.random.Generator | None = None) -> Draw:
        """Without randomness, the most likely one."""
        shapes = self._model.noise_shapes()
        noise = [random.normal(size=shape) if random else np.zeros(shape) for shape in shapes]
        field, _ = self._model.field(self._observed, [to_tensor([layer], self._model) for layer in noise])
        return Draw(field, self._frame)


def occupancies(model: FactorVae, draws: Sequence[Draw]) -> list[Occupancy]:
    grids = _logits(model, draws, to_tensor(np.linspace(-1, 1, SIDE), model))
    return [Occupancy(grid, draw.frame) for grid, draw in zip(grids, draws, strict=True)]


def _logits(model: FactorVae, draws: Sequence[Draw], ticks: Tensor) -> Floats:
    """(draws, SIDE, SIDE, SIDE), coarse to fine."""
    with half_precision(ticks.device):
        grid = GridField([draw.field for draw in draws], ticks)

    def decode(asked: Tensor, stride: int) -> Tensor:
        nodes = asked.nonzero().T
        # Few sizes of chunk, as the processor's library compiles a kernel for each.
        padded = functional.pad(nodes, (0, -nodes.shape[1] % (_CHUNK // 4)))
        padded[1:] *= stride
        chunks = padded.split(_CHUNK if ticks.is_cpu else 100 * _CHUNK, dim=1)
        with half_precision(ticks.device):
            answers = [model.decoder(take(ticks, c[1:].T), grid.at(c[0], c[1:])) for c in chunks]
        return torch.cat(answers)[: nodes.shape[1]]

    everywhere = ticks.new_ones(len(draws), *[SIDE // 4 + 1] * 3, dtype=torch.bool)
    logits = decode(everywhere, 4).view(everywhere.shape)
    for stride, doubt in _DOUBT.items():
        reach, logits = _doubled((doubt * _curvature(logits)).clamp(max=_FURTHEST)), _doubled(logits)
        doubtful = (logits - _SURFACE).abs_() < reach
        doubtful[:, ::2, ::2, ::2] = False
        logits.masked_scatter_(doubtful, decode(doubtful, stride))
    return logits.cpu().numpy()


def _curvature(grids: Tensor) -> Tensor:
    bends = (
        functional.pad(grids.diff(2, dim=axis).abs(), [0, 0] * (3 - axis) + [1, 1]) for axis in (1, 2, 3)
    )
    return reduce(torch.add, bends)


def _doubled(grids: Tensor) -> Tensor:
    """With a node between every two. Axis by axis, this is far quicker than torch's trilinear."""
    side = grids.shape[1]
    spread = functional.interpolate(torch.eye(side)[None], 2 * side - 1, mode="linear", align_corners=True)
    spread = spread[0].to(grids.device)
    rows = spread.T @ (grids @ spread)
    return (spread.T @ rows.flatten(2)).view(-1, *[2 * side - 1] * 3)
