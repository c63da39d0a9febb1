"""The one training loop. Every step is seeded by its number, so a resumed run repeats exactly."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from tqdm import tqdm

from ..core.errors import PartwiseError
from ..core.files import whole_file
from ..models.devices import half_precision
from ..models.tensors import to_tensors
from . import distributed
from .data.spare_cores import ahead
from .muon import Muon
from .replay import Replay, Tensors

Losses = dict[str, Tensor]  # weighted terms, which are summed
Objective = Callable[[np.random.Generator, float], Losses]  # of randomness and progress, 0 to 1
MatrixOptimiser = Callable[[list[nn.Parameter]], torch.optim.Optimizer]

_SAVE_EVERY_SECONDS, _SAVES = 90, 12  # and a stage is saved at least so often
_WARM_UP_STEPS = 100
_COOL_DOWN = 0.6  # the share of the steps over which the learning rate falls to zero
_VALIDATION_BATCHES, _TIMED_STEPS = 6, 5


@dataclass(frozen=True)
class Drawn:
    """An Objective in two halves, so that a GPU need not wait for its batches, nor for Python."""

    model: nn.Module
    draw: Callable[[np.random.Generator], dict[str, np.ndarray]]  # on any core, ahead of time
    losses: Callable[[Tensors, Tensor], Losses]  # of the batch and progress; it reads nothing back
    replayable: bool = True  # whether all batches have the same shapes

    def __call__(self, random: np.random.Generator, progress: float) -> Losses:
        batch = to_tensors(self.draw(random) | {"progress": np.array(progress, np.float32)}, self.model)
        return self.losses(batch, batch["progress"])


@dataclass(frozen=True)
class Stage:
    name: str
    model: nn.Module  # saved whole
    objective: Objective
    steps: int
    learning_rate: float
    trained: Iterable[nn.Module] = ()  # the modules that learn, if not all of the model
    validation: Objective | None = None
    optimiser: MatrixOptimiser | None = Muon  # for the large matrices; all else has Adam
    momentum: float = 0.9
    half_precision: bool = False  # where the device is faster for it


class _Learner(nn.Module):
    """The modules that a stage trains, and their optimisers."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        stage.model.requires_grad_(False).eval()
        self._stage, self.trained = stage, nn.ModuleList(stage.trained or [stage.model]).requires_grad_(True)
        self.optimisers = _optimisers(stage, list(self.parameters()))

    def learn(self, steps: Sequence[int], alone: bool = False) -> Iterator[Losses]:
        """Unless `alone`, every process must take the same steps."""
        stage, parameters = self._stage, list(self.parameters())
        is_fed = isinstance(stage.objective, Drawn) and parameters[0].is_cuda
        for step, losses in zip(steps, self._fed(steps) if is_fed else self._plain(steps), strict=False):
            if not alone:
                distributed.average_gradients(parameters)
            nn.utils.clip_grad_norm_(parameters, 1.0)
            warm = (step + 1) / min(_WARM_UP_STEPS, stage.steps / 10)
            cool = (1 - step / stage.steps) / _COOL_DOWN
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = stage.learning_rate * min(warm, cool, 1)
                optimiser.step()
                optimiser.zero_grad()
            yield losses

    def _plain(self, steps: Sequence[int]) -> Iterator[Losses]:
        stage = self._stage
        for step in steps:
            yield self._backward(partial(_evaluate, stage, stage.objective, _seed(step), step / stage.steps))

    def _fed(self, steps: Sequence[int]) -> Iterator[Losses]:
        stage, objective = self._stage, self._stage.objective
        assert isinstance(objective, Drawn)

        def losses(batch: Tensors) -> Losses:
            with half_precision(torch.device("cuda"), stage.half_precision):
                return objective.losses(batch, batch["progress"])

        def backward(batch: Tensors) -> Losses:
            return self._backward(partial(losses, {k: v.cuda(non_blocking=True) for k, v in batch.items()}))

        seeds, replay = list(map(_seed, steps)), None
        batches = ahead(lambda seed: objective.draw(np.random.default_rng(seed)), seeds, for_cuda=True)
        for step, seed, batch in zip(steps, seeds, batches, strict=True):
            batch["progress"] = torch.tensor(step / stage.steps).pin_memory()
            if objective.replayable and not replay:
                replay = Replay(backward, batch, list(self.parameters()))
            torch.cuda.manual_seed(seed)
            yield (replay or backward)(batch)

    def _backward(self, evaluate: Callable[[], Losses]) -> Losses:
        self.train()
        losses = evaluate()
        torch.stack(list(losses.values())).sum().backward()
        self.eval()
        return {name: loss.detach() for name, loss in losses.items()}


def _seed(step: int) -> int:
    return step * distributed.size() + distributed.rank()


def train(stage: Stage, folder: Path) -> None:
    """Runs what is left of a stage. Its checkpoint and its log of losses are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint, learner = folder / f"{stage.name}.safetensors", _Learner(stage)
    done = _restore(checkpoint, stage.model, learner.optimisers) if checkpoint.exists() else 0
    distributed.follow_leader(stage.model)
    recent: list[Losses] = []
    saved_at = time.monotonic()
    steps = range(done, stage.steps)
    shown = tqdm(steps, stage.name, stage.steps, initial=done, mininterval=5, disable=not distributed.leads())
    for step, losses in zip(shown, learner.learn(steps), strict=True):
        if not distributed.leads():
            continue
        recent.append(losses)
        due = time.monotonic() - saved_at > _SAVE_EVERY_SECONDS or len(recent) > max(stage.steps / _SAVES, 20)
        if due or step + 1 == stage.steps:
            if not nn.utils.parameters_to_vector(learner.parameters()).isfinite().all():
                raise RuntimeError(f"The stage {stage.name} has diverged: its weights are no longer finite.")
            with checkpoint.with_suffix(".jsonl").open("a") as log:  # first, as a saved stage needs its log
                entry = {"step": step + 1, "training": _means(recent), "validation": validate(stage)}
                print(json.dumps(entry), file=log)
            _save(checkpoint, stage.model, learner.optimisers, step + 1)
            recent, saved_at = [], time.monotonic()


def seconds_per_step(stage: Stage) -> float:
    """Times a few steps, and takes back what they taught."""
    before, learner = deepcopy(stage.model.state_dict()), _Learner(stage)
    times = [time.monotonic()]
    for losses in learner.learn([0] * _TIMED_STEPS, alone=True):
        _means([losses])  # reading the losses waits for a GPU
        times.append(time.monotonic())
    stage.model.load_state_dict(before)
    return float(np.median(np.diff(times)))


@torch.no_grad()
def validate(stage: Stage) -> dict[str, float]:
    if stage.validation is None:
        return {}
    return _means([_evaluate(stage, stage.validation, n, 1) for n in range(_VALIDATION_BATCHES)])


def _evaluate(stage: Stage, objective: Objective, seed: int, progress: float) -> Losses:
    torch.manual_seed(seed)
    device = next(stage.model.parameters()).device
    with half_precision(device, stage.half_precision):
        return objective(np.random.default_rng(seed), progress)


def _means(rows: list[Losses]) -> dict[str, float]:
    return {name: round(torch.stack([r[name] for r in rows]).mean().item(), 6) for name in rows[0]}


def _optimisers(stage: Stage, parameters: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
    def is_matrix(parameter: nn.Parameter) -> bool:
        return bool(stage.optimiser) and parameter.ndim == 2 and min(parameter.shape) >= 32

    others = [parameter for parameter in parameters if not is_matrix(parameter)]
    adam = torch.optim.Adam(others, betas=(stage.momentum, 0.99), fused=True)
    matrices = list(filter(is_matrix, parameters))
    return [adam, stage.optimiser(matrices)] if stage.optimiser and matrices else [adam]


def _save(path: Path, model: nn.Module, optimisers: list[torch.optim.Optimizer], step: int) -> None:
    tensors = {"step": torch.tensor(step)}
    tensors |= {f"model/{name}": value for name, value in model.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
    with whole_file(path) as file:
        file.write(save({name: value.contiguous() for name, value in tensors.items()}))


def _restore(path: Path, model: nn.Module, optimisers: list[torch.optim.Optimizer]) -> int:
    try:
        tensors = load(path.read_bytes())  # not mapped, or Windows could not replace the file
    except SafetensorError as error:
        raise PartwiseError(
            f"The checkpoint {path} is damaged. Delete it to train that stage again."
        ) from error
    model.load_state_dict(_under("model", tensors))
    for number, optimiser in enumerate(optimisers):
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in _under(str(number), tensors).items():
            index, name = key.split("/")
            state[int(index)][name] = value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(state)})
    return int(tensors["step"])


def _under(folder: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    prefix = f"{folder}/"
    return {k.removeprefix(prefix): value for k, value in tensors.items() if k.startswith(prefix)}
