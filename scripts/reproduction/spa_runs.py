"""SPA-VAE's training runs. None is told where any part lies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from partwise.models.devices import chosen_device
from partwise.models.spa_vae.config import PAPER
from partwise.models.spa_vae.model import SpaVae
from partwise.models.tensors import to_tensor
from partwise.training.first_parts import start_parts
from partwise.training.loop import Stage, train, validate
from partwise.training.paper_fit import Weights
from partwise.training.unlabelled import unlabelled_stages

from .data import Data

BATCH, _STEPS, _TOY_STEPS = 8, (100, 150), (80, 1)  # of the two stages
_CHAIR = Weights(overlap=2e-3, overlap_threshold=1.5, diversity=3e-3)
_TABLE = Weights(overlap=1e-6, overlap_threshold=1.3, diversity=1e-6)
_AIRPLANE = Weights(overlap=1e-3, overlap_threshold=1, diversity=1e-5)


@dataclass(frozen=True)
class SpaRun:
    clouds: str
    parts: int  # there is one shape fewer, unless nothing is shared
    weights: Weights
    seed: int = 0
    steps: tuple[int, int] = _STEPS
    sharing: bool = True
    starts: int = 2  # fitted layouts that are each trained. With none, it has random weights as in the paper
    compared: bool = True  # with real shapes by every measure, which is slow

    def model(self) -> SpaVae:
        own_shapes = tuple((f"Part {number}", 1, 1) for number in range(self.parts))
        roles = (("Part", self.parts - 1, self.parts),) if self.sharing else own_shapes
        torch.manual_seed(self.seed)
        return SpaVae(replace(PAPER, categories=(self.clouds,), roles=roles)).to(chosen_device())

    def stages(self, model: SpaVae, data: Data, start: int) -> Iterator[Stage]:
        clouds, held_out = (
            to_tensor(data.clouds(self.clouds, split), model) for split in ("train", "validation")
        )
        if self.starts:
            start_parts(model, clouds, self.weights, np.random.default_rng(self.seed), start)
        return unlabelled_stages(model, clouds, held_out, self.weights, BATCH, self.steps)

    def trained(self, data: Data, folder: Path) -> SpaVae:
        """From the start that ends with the least Eq. 8 on the validation clouds."""
        errors = {}
        for start in range(max(self.starts, 1)):
            model = self.model()
            for stage in self.stages(model, data, start):
                train(stage, folder / f"start-{start}")
                errors[model] = validate(stage).get("points", np.inf)
        return min(errors, key=errors.__getitem__)

    def without(self, *losses: str) -> "SpaRun":
        return replace(
            self, starts=min(self.starts, 1), weights=replace(self.weights, **dict.fromkeys(losses, 0))
        )


MAIN = {
    "partnet": SpaRun("partnet", 4, _CHAIR),
    "table": SpaRun("table", 3, _TABLE),
    "airplane": SpaRun("airplane", 3, _AIRPLANE),
}
RUNS = dict(MAIN)
for name, run in MAIN.items():
    RUNS |= {f"{name}-{seed}": replace(run, seed=seed, compared=False) for seed in (1, 2)}
    RUNS[f"{name}-unshared"] = replace(run.without("diversity", "assignment"), sharing=False, compared=False)
RUNS["table-d"] = replace(MAIN["table"], compared=False).without("diversity")
RUNS["table-a"] = replace(MAIN["table"], compared=False).without("assignment")
RUNS["table-d-a"] = replace(MAIN["table"], compared=False).without("diversity", "assignment")
RUNS["toy"] = SpaRun("toy", 3, _TABLE, steps=_TOY_STEPS, starts=1)
RUNS["toy-random"] = replace(RUNS["toy"], starts=0)
