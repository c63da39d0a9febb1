"""Times a training step of each paper model against the plain way, from the same weights and batch."""

import argparse
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from partwise.models import devices
from partwise.models.tensors import to_tensor
from partwise.training.loop import Objective
from partwise.training.unlabelled import paper_objective
from reproduction import factor_runs, spa_runs
from reproduction.data import Data
from reproduction.plain import plain_way
from torch import nn

_REPEATS, _PAPERS_BATCH = 5, 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="as for reproduce.py")
    parser.add_argument("out", type=Path, help="the same")
    arguments = parser.parse_args()

    data, chairs = Data(arguments.data, arguments.out / "data"), spa_runs.MAIN["partnet"]
    spa, factor = chairs.model(), factor_runs.MAIN["bottom"].model()
    spa_losses = partial(
        paper_objective, spa, to_tensor(data.clouds("partnet", "train"), spa), chairs.weights
    )
    steps: dict[str, tuple[nn.Module, Objective]] = {
        "SPA-VAE, stage 1": (spa, spa_losses(False, _PAPERS_BATCH)),
        "SPA-VAE, stage 2": (spa, spa_losses(True, _PAPERS_BATCH)),
        "Factor VAE": (
            factor,
            partial(factor_runs.paper_losses, factor, data.solids("chair", "train"), "bottom"),
        ),
    }
    print("| Step | Plain, s | Ours, s | Ratio | Plain loss | Our loss |\n|---|---|---|---|---|---|")
    with patch.object(devices, "has_bfloat16", lambda device: False):  # float32 on both sides
        for name, (model, objective) in steps.items():
            rounds = [
                [timed(model, objective, way) for way in (plain_way, nullcontext)] for _ in range(_REPEATS)
            ]
            (slow, plain_loss), (fast, loss) = np.median(rounds, axis=0)
            print(f"| {name} | {slow:.2f} | {fast:.2f} | {slow / fast:.1f} | {plain_loss:.6f} | {loss:.6f} |")


def timed(model: nn.Module, objective: Objective, way: Callable) -> tuple[float, float]:
    """Seconds for the forward pass, the backward pass and Adam; and the loss."""
    torch.manual_seed(0)
    adam, start = torch.optim.Adam(model.parameters(), lr=0, fused=True), time.perf_counter()
    with way():
        loss = torch.stack(list(objective(np.random.default_rng(0), 1).values())).sum()
        loss.backward()
    adam.step()
    adam.zero_grad()
    value = loss.item()
    return time.perf_counter() - start, value


if __name__ == "__main__":
    main()
