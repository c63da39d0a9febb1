"""One of the processes that torchrun starts. It writes what it drew and what it learned."""

import json
import sys
from pathlib import Path

import torch
from partwise.training import distributed, loop

folder, draws, model = Path(sys.argv[1]), [], torch.nn.Linear(1, 1, bias=False)
torch.nn.init.zeros_(model.weight)


def objective(random, progress):
    draws.append(random.normal())
    return {"error": (model.weight - draws[-1]).square().sum()}


with distributed.joined(torch.device("cpu")):
    loop.train(loop.Stage("mean", model, objective, 10, 0.1), folder)
    (folder / f"{distributed.rank()}.json").write_text(
        json.dumps({"draws": draws, "weight": model.weight.item()})
    )
