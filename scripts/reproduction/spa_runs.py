"""SPA-VAE's training runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import torch
from partwise.models.devices import chosen_device
from partwise.models.spa_vae.config import PAPER
from partwise.models.spa_vae.model import SpaVae
from partwise.models.tensors import to_tensor
from partwise.training.generator import Weights, paper_losses
from partwise.training.loop import Stage

from .data import Data
from .head_start import AIRPLANE, CHAIR, TABLE, Poses, head_start

_BATCH, _LEARNING_RATE, _BETA = 8, 4e-3, 1e-2
_CHAIR = Weights(overlap=2e-3, overlap_threshold=1.5, diversity=3e-3, assignment=0.1, kl=_BETA)
_TABLE = Weights(overlap=1e-6, overlap_threshold=1.3, diversity=1e-6, assignment=0.1, kl=_BETA)
_AIRPLANE = Weights(overlap=1e-3, overlap_threshold=1, diversity=1e-5, assignment=0.1, kl=_BETA)
_MAIN, _SHORT = 20_000, 1200  # steps


@dataclass(frozen=True)
class SpaRun:
    clouds: str
    start: Poses  # there is one shape fewer, unless nothing is shared
    weights: Weights
    steps: int = _MAIN
    sharing: bool = True
    compared: bool = True  # with real shapes by every measure, which takes minutes

    @property
    def parts(self) -> int:
        return len(self.start)

    def model(self) -> SpaVae:
        own_shapes = tuple((f"Part {number}", 1, 1) for number in range(self.parts))
        roles = (("Part", self.parts - 1, self.parts),) if self.sharing else own_shapes
        torch.manual_seed(0)
        model = SpaVae(replace(PAPER, categories=(self.clouds,), roles=roles))
        head_start(model, self.start)
        return model.to(chosen_device())

    def stages(self, model: SpaVae, data: Data) -> Iterator[Stage]:
        clouds = [to_tensor(data.clouds(self.clouds, split), model) for split in ("train", "validation")]
        for name, share in (("primitives", 0.2), ("points", 0.8)):  # as its 200 of 1,000 epochs
            training, validation = (
                partial(paper_losses, model, chosen, self.weights, name == "points", batch)
                for chosen, batch in zip(clouds, (_BATCH, 2 * _BATCH), strict=True)
            )
            steps = round(share * self.steps)
            yield Stage(name, model, training, steps, _LEARNING_RATE, validation=validation)

    def without(self, *losses: str) -> "SpaRun":
        return replace(self, steps=_SHORT, weights=replace(self.weights, **dict.fromkeys(losses, 0)))


MAIN = {
    "chair": SpaRun("chair", CHAIR, _CHAIR),
    "table": SpaRun("table", TABLE, _TABLE),
    "airplane": SpaRun("airplane", AIRPLANE, _AIRPLANE),
    "partnet": SpaRun("partnet", CHAIR, _CHAIR),
}
RUNS = dict(MAIN)
for name in ("table", "airplane", "partnet"):
    RUNS[f"{name}-short"] = replace(MAIN[name].without(), compared=name == "table")
    RUNS[f"{name}-unshared"] = replace(
        MAIN[name].without("diversity", "assignment"), sharing=False, compared=False
    )
RUNS["table-d"] = MAIN["table"].without("diversity")
RUNS["table-a"] = MAIN["table"].without("assignment")
RUNS["table-d-a"] = MAIN["table"].without("diversity", "assignment")
