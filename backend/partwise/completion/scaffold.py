"""Generated pieces fitted to a scan. They lend the legs and backs that it does not show at all.

The factor VAE leaves out a part whose place it cannot tell. The generator must put it somewhere.
All positions are canonical: see Frame.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.superquadric import SIZE
from ..core.transforms import affine
from ..geometry.points import bounds
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.primitives import Primitives
from ..models.tensors import to_array, to_tensor
from ..models.volumes import interpolate
from ..parts import joinery
from ..parts.decomposition.blocks.regular import rigid
from ..parts.steering import pulled
from .occupancy import SIDE, Occupancy

_SCOUTS, _DRAWS = 12, 24  # latents that find the kind and the box, at the least; and that then fill it
_POINTS, _PROBES = 256, 12
_REACH = 0.04  # a scanned point further from every part counts as junk, and pulls no harder
_AIR, _STRETCH = 0.12, 0.4  # the weights of parts in empty space, and of distorted proportions
_BOX_STEP = 0.014  # how far a side of the box moves in the first step of the flow


class _Fit:
    """Each latent's piece is stretched to fill a box of its own, which is fitted along with it."""

    def __init__(self, model: SpaVae, points: Floats, occupancy: Occupancy, free_sides: Floats) -> None:
        self._model = model
        self._points, self._free = to_tensor(points[:_POINTS], model), to_tensor(free_sides, model)
        self._logits = to_tensor(occupancy.logits[None, ..., None], model)
        self._to_cube = to_tensor(np.diag(occupancy.to_grid)[:3] * 2 / SIDE, model)
        self._probes = 2 * torch.quasirandom.SobolEngine(3).draw(_PROBES + 1)[1:].to(self._points) - 1

    def misses(self, codes: Tensor, boxes: Tensor) -> Tensor:
        """(batch,) for (batch, 2, 3) boxes. Primitives count as their own boxes."""
        parts = Primitives.of(self._model.decoder(codes).slots)
        size, absent = parts.shapes[..., SIZE], ~parts.present[..., None]
        low, high = parts.box()
        corner, metres = boxes[:, :1], (high - low) / boxes.diff(dim=1).clamp(min=0.03)
        local = (((self._points - corner) * metres + low)[:, None] - parts.offsets[:, :, None]) @ parts.linear
        outside = (local.abs() - size[:, :, None]).amax(dim=-1).masked_fill(absent, 9).amin(dim=1)
        unexplained = (outside.abs() / metres.mean(dim=-1) / _REACH).tanh().mean(dim=1)
        probes = parts.place(self._probes * size[:, :, None]) - low[:, None]
        probes = probes / metres[:, None] + corner[:, None]
        logits = interpolate(self._logits, (probes * self._to_cube).reshape(1, -1, 3)).view(probes.shape[:3])
        in_air = (functional.softplus(-logits - 1).mean(dim=2) * parts.size_shares()).sum(dim=1)
        return unexplained + _AIR * in_air + _STRETCH * metres.log().std(dim=-1)[:, 0]

    def draw(
        self, categories: list[str], box: Tensor, random: np.random.Generator
    ) -> tuple[Tensor, Tensor, list[int]]:
        """Latents, their boxes, and their order from the best fit down."""
        boxes = box.detach().repeat(len(categories), 1, 1).requires_grad_()

        def steer(codes: Tensor, time: float) -> Tensor:
            codes, slope = pulled(codes, time, partial(self.misses, boxes=boxes)), boxes.grad
            assert slope is not None
            boxes.data -= _BOX_STEP * (1 - time) * self._free * (2 * slope).tanh()
            boxes.grad = None
            return codes

        noise = to_tensor(random.normal(size=(len(categories), self._model.config.latent)), self._model)
        codes = self._model.sample_codes(noise, categories, 0, steer)
        return codes, boxes.detach(), self.misses(codes, boxes).argsort().tolist()


def fit_pieces(
    model: SpaVae, points: Floats, box: Floats, free_sides: Floats, occupancy: Occupancy,
    categories: list[str], random: np.random.Generator,
) -> Iterator[Assembly]:  # fmt: skip
    """Sound pieces, the best fit first. `points` are shuffled, and (2, 3) `free_sides` of `box` may move."""
    fit, drawn = _Fit(model, points, occupancy, free_sides), categories * max(_SCOUTS // len(categories), 4)
    _, boxes, order = fit.draw(drawn, to_tensor(box, model), random)
    drawn = [drawn[row] for row in order[:4]] * (_DRAWS // 4)
    codes, boxes, order = fit.draw(drawn, boxes[order[:4]].median(dim=0).values, random)
    slots, fitted = model.decoder(codes).slots.cpu(), to_array(boxes)
    for row in order:
        piece = joinery.finish(model.layout.to_assembly(slots, row, drawn[row], None))
        if joinery.is_sound(piece):
            yield _stretched(piece, fitted[row])


def _stretched(piece: Assembly, box: Floats) -> Assembly:
    """To fill the box. Each part gets longer or shorter, but is not sheared."""
    own, shapes, poses = (
        bounds(piece.mesh(resolution=1).vertices),
        piece.shapes[piece.assignment],
        piece.poses,
    )
    stretch = np.ptp(box, axis=0) / np.ptp(own, axis=0)
    poses = affine(np.diag(stretch), box[0] - stretch * own[0]) @ poses
    shapes[:, SIZE] *= np.linalg.norm(poses[:, :3, :3], axis=1)
    poses[:, :3, :3] *= shapes[:, None, SIZE]  # so that the longest side keeps its direction
    return piece.with_parts(shapes, rigid(poses), piece.roles, piece.assignment)
