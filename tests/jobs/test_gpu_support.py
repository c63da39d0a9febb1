"""Without a GPU: each job and training stage uses only what CUDA and MPS have, and keeps to its device.

A new job is a line in JOBS. A new model's stages are a line in TRAININGS.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import chair_without_a_leg, dining_room
from partwise.jobs.complete import complete
from partwise.jobs.edit import blend, variations
from partwise.jobs.generate import generate, generate_sized
from partwise.jobs.room import room
from partwise.models.layers import mlp
from partwise.models.pack import Pack, write_pack
from partwise.training import loop, own_shapes
from partwise.training.data import corpus, sources
from partwise.training.data.rooms import scanner
from partwise.training.generator import generator_stages
from partwise.training.recipe import BUDGETS, starting_model
from partwise.training.stages import Split, finder_stage, glance_stage, scan_stage
from simulated_gpu import GPU, simulated_gpu

pytestmark = pytest.mark.filterwarnings("error:.*now uses the CPU")

SCAN = chair_without_a_leg()[0]
ROUGH = SCAN + np.random.default_rng(0).normal(0, 0.012, SCAN.shape)
SMALL = {name: budget._replace(batch=4, held_out_batch=4, optimiser=None) for name, budget in BUDGETS.items()}

JOBS = {
    "generate": lambda pack: list(generate_sized("chair", [0, 1], (0, 0, 0), True, pack)),
    "vary": lambda pack: variations(generate("chair", 0, pack), [0], keep=[0], pack=pack),
    "vary without a latent": lambda pack: variations(
        replace(generate("bed", 0, pack), latent=None), [0], pack=pack
    ),
    "blend": lambda pack: blend(generate("chair", 0, pack), generate("stool", 1, pack), pack=pack),
    "complete": lambda pack: complete(SCAN, samples=3, pack=pack),
    "complete a rough scan": lambda pack: complete(ROUGH, category="chair", force=True, pack=pack),
    "complete by sampling": lambda pack: complete(SCAN, "sample", box=np.eye(4), pack=pack),
    "complete by similarity": lambda pack: complete(SCAN, "similarity", pack=pack),
    "complete by reconstruction": lambda pack: complete(SCAN, "reconstruction", pack=pack),
    "complete with surroundings": lambda pack: complete(
        dining_room()[0][::3], at=(0.38, 0.75, 0.47), pack=pack
    ),
    "room": lambda pack: room(dining_room()[0][::3], pack=pack),
}

TRAININGS = {  # of a model, by its name in a pack
    "generator": lambda model, scans: generator_stages(model, pieces_for(model), SMALL, scans),
    "completer": lambda model, scans: [scan_stage(model, scans, SMALL)],
    "frame_finder": lambda model, scans: [scan_stage(model, scans, SMALL)],
    "piece_finder": lambda model, scans: [finder_stage(model, one_room(), SMALL)],
    "glancer": lambda model, scans: [glance_stage(model, one_room(), scans, SMALL)],
}


def one_room():
    return Split([scanner.record({}, np.random.default_rng(0))[None]], [])


def pieces_for(model):
    pieces = (sources.program_piece(np.random.default_rng(seed)) for seed in range(4))
    return Split(*[np.array([model.layout.to_record(piece) for piece in pieces])] * 2)


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    few = corpus.prepare(tmp_path_factory.mktemp("corpus") / "few.npy", [sources.program_mesh] * 2)
    return Split([few], [])


@pytest.mark.parametrize("job", JOBS)
def test_a_job(job):
    with simulated_gpu() as gpu:
        JOBS[job](Pack(device=GPU))
    assert "addmm" in gpu.operators
    assert not gpu.faults


@pytest.mark.parametrize("name", TRAININGS)
def test_training_steps_and_saving(name, scans, tmp_path):
    with simulated_gpu() as gpu:
        model = starting_model(name, Pack(device=GPU))
        for stage in TRAININGS[name](model, scans):
            loop.train(replace(stage, steps=1, validation=None), tmp_path)
        write_pack(tmp_path, {name: model})
    assert "_fused_adam_" in gpu.operators
    assert not gpu.faults


def test_timing_validating_and_resuming_with_both_optimisers(tmp_path):
    def objective(random, progress):
        return {"error": model(torch.ones(1, 32, device=GPU)).square().mean()}

    with simulated_gpu() as gpu:
        model = mlp(32, 32, 1).to(GPU)
        stage = loop.Stage("small", model, objective, 1, 0.1, validation=objective)
        loop.seconds_per_step(stage)
        for steps in (1, 2):
            loop.train(replace(stage, steps=steps), tmp_path)
    assert "_fused_adam_" in gpu.operators
    assert not gpu.faults


@pytest.mark.parametrize("name", ["generator", "completer", "frame_finder"])
def test_giving_a_model_a_new_category(name):
    with simulated_gpu() as gpu:
        model = own_shapes.with_categories(Pack(device=GPU).model(name), ("chair", "lamp")).to(GPU)
        assert {value.device for value in model.state_dict().values()} == {GPU}
    assert not gpu.faults


@pytest.mark.parametrize(
    ("mistake", "fault"),
    [
        (lambda x: x.mode(), "mode has no MPS kernel"),
        (lambda x: x + torch.ones(2), "mixes tensors"),
        (lambda x: torch.ones(2)[x.long()], "indexed from the GPU"),
        (lambda x: x.numpy(), "numpy cannot read"),
        (lambda x: x.double(), "float64"),
        (lambda x: torch.as_tensor(np.ones(2), device=x.device), "float64"),
        (lambda x: x.long() @ x.long(), "no CUDA kernel for integers"),
    ],
)
def test_the_simulation_notices(mistake, fault):
    with simulated_gpu() as gpu:
        mistake(torch.ones(2, device=GPU))
    assert any(fault in noticed for noticed in gpu.faults)
