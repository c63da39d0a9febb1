"""One of the processes that torchrun starts, as on a Mac. It writes what it drew and what it learned."""

import json
import sys
from pathlib import Path

import torch
from partwise.training import distributed, loop

sys.path.append(str(Path(__file__).parents[1]))
from simulated_gpu import GPU, simulated_gpu

folder, draws = Path(sys.argv[1]), []


def objective(random, progress):
    draws.append(random.normal())
    weight = model["shared"] + (model["leader's"] if distributed.leads() else 0)
    return {"error": (weight - draws[-1]).square().sum()}


with simulated_gpu() as gpu, distributed.joined(GPU):
    starts = {name: torch.full([1], float(distributed.rank())) for name in ("shared", "leader's", "unused")}
    model = torch.nn.ParameterDict(starts).to(GPU)
    with distributed.leader_first():
        stage = loop.Stage("mean", model, objective, 10, 0.1)
    loop.train(stage, folder)
    weights = {name: weight.item() for name, weight in model.items()}
    found = {"draws": draws, "weights": weights, "faults": list(gpu.faults)}
    (folder / f"{distributed.rank()}.json").write_text(json.dumps(found))
