"""The papers' experiments, on a few of our own shapes in the layout of the real data."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import reproduce
import torch
import trimesh
from helpers import program_pieces
from partwise.models import devices
from partwise.models.tensors import to_tensor
from partwise.training import first_parts
from partwise.training.unlabelled import paper_objective
from reproduction import factor_runs, spa_runs, spa_scores
from reproduction.data import LEG, Data
from reproduction.plain import plain_way


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    source = tmp_path_factory.mktemp("shapes")
    for category in ("chair", "table"):
        for number, piece in enumerate(program_pieces(category, 5)):
            folder = source / "modelnet" / category / ("test" if number < 2 else "train")
            folder.mkdir(parents=True, exist_ok=True)
            trimesh.Trimesh(*piece.mesh(1)).export(folder / f"{number}.ply")
    return Data(source, source / "prepared")


@pytest.fixture(autouse=True)
def two_categories(monkeypatch):
    monkeypatch.setattr(factor_runs, "MODELNET", ("chair", "table"))


def loss_and_slopes(model, objective):
    torch.manual_seed(0)
    loss = sum(objective(np.random.default_rng(0), 1).values())
    slopes = torch.autograd.grad(loss, list(model.parameters()), allow_unused=True, materialize_grads=True)
    return loss.item(), torch.cat([slope.flatten() for slope in slopes])


@pytest.mark.parametrize("name", ["table", "bottom"])
def test_a_step_has_the_loss_and_the_gradient_of_the_plain_way(name, data, monkeypatch):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: False)
    monkeypatch.setattr(factor_runs, "BATCH", 2)
    run = (spa_runs.RUNS | factor_runs.RUNS)[name]
    model = run.model().cpu()
    if name == "bottom":
        objective = partial(factor_runs.paper_losses, model, data.solids("chair", "train"), name)
    else:
        objective = paper_objective(model, to_tensor(data.clouds(name, "train"), model), run.weights, True, 2)
    loss, slopes = loss_and_slopes(model, objective)
    with plain_way():
        plain_loss, plain_slopes = loss_and_slopes(model, objective)
    assert loss == pytest.approx(plain_loss, rel=1e-4)
    assert (slopes - plain_slopes).norm() < 0.01 * slopes.norm()


def test_a_run_is_trained_and_scored(data, tmp_path, monkeypatch):
    monkeypatch.setitem(spa_runs.RUNS, "table", replace(spa_runs.RUNS["table"], steps=(5, 5), starts=1))
    monkeypatch.setattr(first_parts, "LAYOUTS", 2)
    scores = json.loads(json.dumps(reproduce.carry_out("table", data, "test", tmp_path)))
    assert scores["self_similarity_min"] == 0 < scores["self_similarity_mean"]
    assert scores["points_1"] + scores["points_2"] + scores["points_3"] == pytest.approx(2048)
    assert 0 < scores["mmd_cd"] < 0.2


def test_the_start_with_the_least_validation_loss_is_kept(data, tmp_path, monkeypatch):
    def start_parts(model, clouds, weights, random, rank):
        model.rank = rank

    monkeypatch.setattr(spa_runs, "start_parts", start_parts)
    monkeypatch.setattr(spa_runs, "train", lambda stage, folder: None)
    monkeypatch.setattr(spa_runs, "validate", lambda stage: {"points": (3, 1, 2)[stage.model.rank]})
    assert replace(spa_runs.RUNS["table"], starts=3).trained(data, tmp_path).rank == 1


@pytest.mark.parametrize("variant", ["global", "global-factors", "local"])
def test_each_variant_draws_from_the_latents_that_it_is_named_for(variant):
    model = factor_runs.RUNS[f"bottom-{variant}"].model().cpu()
    drawn = [shape for shape in model.noise_shapes() if np.prod(shape)]
    assert drawn == ([(3, 32, 16)] if variant == "local" else [(64,)])
    observed = model.observe(2 * torch.rand(1, 99, 3) - 1, None)
    fields = [model.field(observed, [torch.randn(1, *s) for s in model.noise_shapes()])[0] for _ in range(2)]
    queries = torch.rand(1, 9, 3)
    assert not torch.allclose(*(model.occupancy(field, queries) for field in fields))


def test_cut_takes_a_parts_end_and_hole_its_middle():
    heights = np.arange(100.0)
    cloud, labels = np.column_stack([0 * heights, 0 * heights, heights]), np.where(heights < 60, LEG, 0)
    left = spa_scores.corruptions(cloud, np.flatnonzero(labels == LEG), 11, np.ones(3))
    assert np.setdiff1d(heights, left["cut"][:, 2]).tolist() == list(range(49, 60))
    assert np.setdiff1d(heights, left["hole"][:, 2]).tolist() == list(range(44, 55))
