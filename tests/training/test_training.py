import sys
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import pytest
import torch
from helpers import box, gaps
from partwise.core.errors import PartwiseError
from partwise.core.superquadric import tessellate
from partwise.core.transforms import apply
from partwise.geometry.frame import Frame
from partwise.geometry.points import bounds
from partwise.models.layers import mlp
from partwise.models.pack import Pack, write_pack
from partwise.models.tensors import to_tensors
from partwise.training import loop
from partwise.training.completer import Boxes
from partwise.training.data import corpus, damage, sources
from partwise.training.data.camera import depth_views
from partwise.training.data.rooms import cuts, props, scanner
from partwise.training.recipe import MODELS, model_stages, starting_model
from partwise.training.stages import Split
from torch.utils._python_dispatch import TorchDispatchMode


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    return corpus.prepare(tmp_path_factory.mktemp("corpus") / "few.npy", [sources.program_mesh] * 3)


@pytest.fixture(scope="module")
def egg():
    return corpus.record(tessellate(np.array([0.3, 0.3, 0.5, 1, 1, 0, 0, 0])), "", np.random.default_rng(0))[
        ()
    ]


def test_a_camera_sees_only_the_sides_that_face_it():
    for view in depth_views(box((0, 0, 0), (0.6, 0.6, 0.5)), 4, np.random.default_rng(0)):
        faces = np.abs(view / (0.3, 0.3, 0.25)).max(axis=1)
        assert faces == pytest.approx(1, abs=0.06)
        central = view[(np.abs(view[:, :2]) < 0.2).all(axis=1)]
        assert (central[:, 2] > 0).all()


@pytest.mark.parametrize("kind", sorted(set(damage.DAMAGE) - {"none", "rough"}))
def test_damage_leaves_points_of_the_surface_and_loses_others(egg, kind):
    whole = egg["surface"].astype(float)
    seen = damage.observe(egg, kind, np.random.default_rng(1))
    assert np.quantile(gaps(seen, whole), 0.98) < 0.02
    assert (gaps(whole, seen) > 0.008).mean() > 0.02


def test_an_interrupted_run_ends_with_exactly_the_weights_of_an_undisturbed_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_EVERY_SECONDS", 0)

    def objective(model, stop_at, random, progress):
        if progress >= stop_at:
            raise KeyboardInterrupt
        inputs = torch.randn(8, 32) + random.normal()
        return {"error": (model(inputs) - inputs[:, :1]).square().mean()}

    def run(folder, stop_at):
        torch.manual_seed(0)
        model = mlp(32, 32, 1)
        loop.train(loop.Stage("run", model, partial(objective, model, stop_at), 12, 0.1), tmp_path / folder)
        return model.state_dict()

    with pytest.raises(KeyboardInterrupt):
        run("resumed", stop_at=0.5)
    torch.testing.assert_close(run("resumed", stop_at=2), run("whole", stop_at=2), rtol=0, atol=0)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not list mapped files")
def test_a_checkpoint_is_not_mapped_and_a_damaged_one_is_named(tmp_path):
    model, mapped = mlp(32, 32, 1), []

    def objective(random, progress):
        mapped.extend(each.path for each in psutil.Process().memory_maps() if tmp_path.name in each.path)
        return {"error": model(torch.ones(1, 32)).square().mean()}

    for steps in (1, 2):
        loop.train(loop.Stage("run", model, objective, steps, 0.1), tmp_path)
    assert not mapped  # or Windows could not replace it
    (tmp_path / "run.safetensors").write_bytes(b"")
    with pytest.raises(PartwiseError, match=r"run\.safetensors is damaged"):
        loop.train(loop.Stage("run", model, objective, 3, 0.1), tmp_path)


def test_a_cut_from_a_room_lies_on_its_piece_and_is_all_that_is_seen_of_it():
    random = np.random.default_rng(0)
    records = cuts.record({}, Pack(device="cpu").piece_finder, random)["cuts"]
    for record in records:
        assert np.median(gaps(record["views"][0][:500].astype(float), record["surface"].astype(float))) < 0.03
    drafts = damage.draw_scans([records[:1]], 6, random)
    assert (drafts.arrays["seen"][:, : corpus.VIEW_POINTS] == records[0]["views"][0]).all()


class FewData:
    def __init__(self, scans, folder):
        self.scans = self.held_out_scans = [scans] * 3
        self.cuts = scans
        self.lone_props = corpus.prepare(folder / "props.npy", [props.lone_prop] * 2)
        self.rooms = Split([scanner.record({}, np.random.default_rng(0))[None]], [])
        self.non_furniture = corpus.prepare(folder / "non_furniture.npy", [sources.non_furniture_mesh] * 2)

    def pieces(self, layout):
        return (np.array([sources.program_record(layout, np.random.default_rng(n)) for n in range(8)]),) * 2


class Waits(TorchDispatchMode):
    """Notes the operators for which a GPU and its host would wait for each other."""

    def __init__(self):
        super().__init__()
        self.noted = set()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        name = operator.overloadpacket.__name__
        is_masked = name in ("index", "index_put_") and any(
            i is not None and i.dtype == torch.bool for i in args[1]
        )
        if is_masked or name in ("_local_scalar_dense", "nonzero", "lift_fresh", "masked_select", "_unique2"):
            self.noted.add(name)
        return operator(*args, **kwargs or {})


@pytest.fixture(scope="module")
def few(scans, tmp_path_factory):
    return FewData(scans, tmp_path_factory.mktemp("data"))


@pytest.mark.parametrize("name", MODELS)
def test_a_drawn_step_never_waits_for_the_host(name, few):
    stages = model_stages(name, starting_model(name, None).cpu(), few, scale=0.001)
    drawn = [stage.objective for stage in stages if isinstance(stage.objective, loop.Drawn)]
    assert drawn
    for objective in drawn:
        first, second = (objective.draw(np.random.default_rng(seed)) for seed in range(2))
        assert not objective.replayable or all(first[key].shape == second[key].shape for key in first)
        batch, progress = to_tensors(first, objective.model), torch.tensor(0.5)
        with Waits() as waits:
            sum(objective.losses(batch, progress).values()).backward()
        assert not waits.noted


def test_a_batch_of_boxes_makes_the_cubes_that_frames_do():
    points = np.random.default_rng(0).normal(size=(2, 50, 3)) * (1, 0.01, 3)
    cubes = Boxes.of(torch.tensor(points).mT).to_cube(torch.tensor(points).mT)
    for cube, cloud in zip(cubes, points, strict=True):
        np.testing.assert_allclose(cube, apply(Frame(0, bounds(cloud)).to_cube(), cloud), atol=1e-9)


def test_every_stage_of_the_recipe_runs_and_its_pack_loads(few, tmp_path):
    models = {}
    for name in MODELS:
        for stage in model_stages(name, starting_model(name, None).cpu(), few, scale=0.001):
            before = torch.nn.utils.parameters_to_vector(stage.model.parameters())
            loop.train(
                replace(stage, steps=1, validation=None, half_precision=False, optimiser=None), tmp_path
            )
            assert not torch.equal(before, torch.nn.utils.parameters_to_vector(stage.model.parameters()))
            models[name] = stage.model
    write_pack(tmp_path / "pack", models)
    pack = Pack(tmp_path / "pack", torch.device("cpu"))
    for name, model in models.items():
        torch.testing.assert_close(getattr(pack, name).state_dict(), model.state_dict(), atol=0.02, rtol=0)
