"""Where SPA-VAE's parts start: at the best of many direct fits to unlabelled clouds.

A network mostly keeps the layout that it starts with. So random layouts compete by the paper's own
losses, before any network learns.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor, nn

from ..core.arrays import Floats, Indices
from ..core.superquadric import EXPONENTS, SIZE
from ..geometry.points import chamfers
from ..models.spa_vae.model import SpaVae
from ..models.tensors import to_array, to_tensor
from .paper_fit import PaperFit, Weights

LAYOUTS = 48  # of which half go on to the judges
_ALIKE = 0.75  # the share of points on which two layouts of one kind agree: on a twin, or not
_OF_A_KIND = 3  # layouts that go on to the judges before any kind sends more
_JUDGES = 6  # clouds, to each of which a layout is fitted
_STEPS, _OWN_STEPS = 50, 40
_LEARNING_RATES = 0.17, 0.12  # of the codes of shapes and of poses
_POINTS, _JUDGED_POINTS = 256, 1024  # of a cloud
_PLACE, _TURN = slice(0, 3), slice(3, 7)  # in a pose's code
_SHAPE_GAIN, _TURN_LENGTH = 3.0, 6.0  # so that sizes change quickly, and quaternions slowly
_SMALL = -0.7  # the code of a primitive's first size
_SURE = 5.0  # the logit of a pose's shape, which leaves Gumbel's noise room to try the others
_QUIET = 0.1  # how much of their random weights the decoder's first layers keep
_HALF_TURNS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])  # none, and about x, y and z


class Layouts(NamedTuple):
    """A batch of what PartDecoder.from_part_codes takes."""

    shape_codes: Tensor
    pose_codes: Tensor
    logits: Tensor

    def repeated(self, count: int) -> "Layouts":
        return Layouts(*(values.repeat_interleave(count, dim=0) for values in self))

    def split(self, count: int) -> list["Layouts"]:
        return [Layouts(*run) for run in zip(*(values.split(count) for values in self), strict=True)]


def start_parts(
    model: SpaVae, clouds: Tensor, weights: Weights, random: np.random.Generator, rank: int = 0
) -> None:
    """Makes every latent decode to nearly the best layout for shuffled (shapes, n, 3) clouds.

    With a `rank`, it is the best of the next kinds, whose twins lie elsewhere.
    """
    search = _Search(model, weights)

    def drawn(count: int, points: int = _POINTS) -> Tensor:
        return clouds[random.integers(len(clouds), size=count).tolist(), :points]

    layouts = search.fitted(search.random_layouts(drawn(LAYOUTS), random), lambda: drawn(LAYOUTS), _STEPS)
    judges = drawn(_JUDGES, _JUDGED_POINTS)
    few = judges[:, :_POINTS]
    runs = sorted(layouts.repeated(_JUDGES).split(_JUDGES), key=lambda run: search.error(run, few))
    # The commonest kind would otherwise crowd out one that needs turning to fit, such as swept wings.
    better = np.argsort(search.better_alike(runs, few) // _OF_A_KIND, kind="stable")[: LAYOUTS // 2]
    # Unlike parts may be alike on average. Only true twins stay alike when each cloud has its own fit.
    own = Layouts(*map(torch.cat, zip(*(runs[number] for number in better), strict=True)))
    own = search.fitted(own, lambda: few.repeat(len(better), 1, 1), _OWN_STEPS, turning=True)
    judged = sorted((search.judged(run, judges) for run in own.split(_JUDGES)), key=lambda pair: pair[0])
    runs = [run for _, run in judged]
    kinds = np.flatnonzero(search.better_alike(runs, few) == 0)
    _adopt(model, runs[kinds[min(rank, len(kinds) - 1)]])


@torch.no_grad()
def _adopt(model: SpaVae, layouts: Layouts) -> None:
    """Their median becomes the decoder's biases."""
    decoder = model.decoder
    shape_codes, pose_codes, logits = (values.quantile(0.5, dim=0) for values in layouts)
    layers = decoder.shape_codes, decoder.pose_codes, decoder.assign
    for layer, bias in zip(layers, (shape_codes, pose_codes, logits[decoder.allowed]), strict=True):
        layer.weight.mul_(_QUIET)
        layer.bias.copy_(bias.flatten())


class _Search:
    def __init__(self, model: SpaVae, weights: Weights) -> None:
        self._model, self._weights = model.eval(), weights
        for head, gain in {model.decoder.primitive: _SHAPE_GAIN, model.decoder.pose: 1}.items():
            nn.init.eye_(head.weight).data.mul_(gain)  # so a code begins with its part's own numbers
            nn.init.zeros_(head.bias)

    def _fit(self, layouts: Layouts, clouds: Tensor) -> PaperFit:
        return PaperFit(self._model.decoder.from_part_codes(*layouts), clouds, self._weights)

    def _loss(self, layouts: Layouts, clouds: Tensor) -> Tensor:
        return torch.stack(list(self._fit(layouts, clouds).first_stage_losses().values())).sum()

    def random_layouts(self, clouds: Tensor, random: np.random.Generator) -> Layouts:
        """Small, upright primitives at scattered points of the clouds. Every shape has a pose."""
        config, (poses, shapes), count = self._model.config, self._model.layout.allowed.shape, len(clouds)
        shape_codes = clouds.new_zeros(count, shapes, config.shape_latent)
        pose_codes = clouds.new_zeros(count, poses, config.pose_latent)
        shape_codes[..., SIZE], pose_codes[..., _TURN.start] = _SMALL, _TURN_LENGTH - 1
        places = [_scattered(cloud, poses, random) for cloud in to_array(clouds)]
        pose_codes[..., _PLACE] = 4 * to_tensor(places, self._model)  # the decoder divides by it
        chosen = random.integers(shapes, size=(count, poses))
        chosen[:, :shapes] = np.arange(shapes)  # so a shape's first pose has the shape's number
        return Layouts(shape_codes, pose_codes, _SURE * to_tensor(np.eye(shapes)[chosen], self._model))

    def fitted(
        self, layouts: Layouts, clouds: Callable[[], Tensor], steps: int, turning: bool = False
    ) -> Layouts:
        """Each to its row of the clouds. Nothing tapers yet, so that a half turn changes no primitive."""
        codes = [values.clone().requires_grad_() for values in layouts[:2]]
        adam = torch.optim.Adam([{"params": [values]} for values in codes], betas=(0.8, 0.95), eps=1e-12)
        for step in range(steps):
            loss = self._loss(Layouts(codes[0], codes[1], layouts.logits), clouds())
            codes[0].grad, codes[1].grad = of_shapes, of_poses = torch.autograd.grad(loss, codes)
            of_shapes[..., EXPONENTS.stop :] = 0
            of_poses[..., _TURN] *= turning
            for group, rate in zip(adam.param_groups, _LEARNING_RATES, strict=True):
                group["lr"] = rate * (1 - step / steps)
            adam.step()
        return Layouts(codes[0].detach(), codes[1].detach(), layouts.logits)

    @torch.no_grad()
    def error(self, layouts: Layouts, clouds: Tensor) -> float:
        return self._loss(layouts, clouds).item()

    @torch.no_grad()
    def better_alike(self, ranked: list[Layouts], clouds: Tensor) -> Indices:
        """For each, how many before it have their twins in much the same places."""
        on_twin = []
        for layouts in ranked:
            shapes = layouts.logits[0].argmax(dim=1)
            on_twin.append(to_array(shapes.bincount()[shapes][self._fit(layouts, clouds).labels]).ravel() > 1)
        agreement = 1 - cdist(on_twin, on_twin, "hamming")
        return np.tril(agreement > _ALIKE, -1).sum(axis=1)

    @torch.no_grad()
    def judged(self, layouts: Layouts, clouds: Tensor) -> tuple[float, Layouts]:
        """Eq. 13, and about the least that Eq. 8 can be when twins must share their points.

        A primitive looks the same after a half turn, but its points do not. Each twin takes the best turn.
        """
        fit, pose_codes = self._fit(layouts, clouds), layouts.pose_codes.clone()
        slots, labels, error = fit.decoded.slots, fit.labels.cpu().numpy(), self.error(layouts, clouds)
        local = to_array((clouds[:, None] - slots.translations[:, :, None]) @ slots.rotations)
        for twin, first in enumerate(layouts.logits[0].argmax(dim=1).tolist()):
            if twin != first:
                gaps = np.mean(
                    [_gaps(*pair, first, twin) for pair in zip(local, labels, strict=True)], axis=0
                )
                pose_codes[:, twin, _TURN] = _half_turned(pose_codes[:, twin, _TURN], int(gaps.argmin()))
                error += gaps.min() / 2
        return error, layouts._replace(pose_codes=pose_codes)


def _scattered(cloud: Floats, count: int, random: np.random.Generator) -> Floats:
    """As k-means++ picks its centres, and then shuffled."""
    chosen = cloud[:1]
    while len(chosen) < count:
        gaps = np.square(cloud[:, None] - chosen).sum(axis=2).min(axis=1) + 1e-12
        chosen = np.vstack([chosen, random.choice(cloud, p=gaps / gaps.sum())])
    return random.permutation(chosen)


def _gaps(local: Floats, labels: Indices, first: int, twin: int) -> Floats:
    """The Chamfer distance of two parts' points after each half turn. An empty part counts as its centre."""
    a, b = (local[part, labels == part] if part in labels else np.zeros((1, 3)) for part in (first, twin))
    return chamfers([signs * b for signs in _HALF_TURNS], [a])[:, 0]


def _half_turned(codes: Tensor, turn: int) -> Tensor:
    """The codes of (n, 4) quaternions, times 1, i, j or k. A code leaves out the quaternion's 1."""
    one = codes.new_tensor([1, 0, 0, 0])
    w, x, y, z = (codes + one).unbind(-1)
    return torch.stack([(w, x, y, z), (-x, w, z, -y), (-y, -z, w, x), (-z, y, -x, w)][turn], dim=-1) - one
