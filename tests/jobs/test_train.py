"""`partwise train`, on small libraries and for seconds."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from helpers import box, gaps, points_on, slab_on_legs
from partwise.core.card import categories, read_card
from partwise.core.errors import Notice, PartwiseError
from partwise.core.mesh import Mesh, join
from partwise.core.transforms import Z, rotation, scaling, upright
from partwise.io.write import write_points
from partwise.jobs.complete import complete
from partwise.jobs.edit import blend, variations
from partwise.jobs.generate import generate, generate_sized
from partwise.jobs.train import train
from partwise.models.pack import Pack, bundled_pack
from partwise.training import first_parts, loop, own_shapes
from partwise.training.data.library import open_library
from partwise.training.run import Run
from safetensors.torch import load_file
from trimesh import Trimesh


def lamp(height=1.4):
    """Its shade hangs to the front."""
    pole, shade = box((0, 0, height / 2), (0.04, 0.04, height)), box((0, -0.1, height - 0.1), (0.3, 0.3, 0.2))
    return join([box((0, 0, 0.02), (0.5, 0.5, 0.04)), pole, shade])


def write(path, mesh):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in (".pts", ".txt"):
        np.savetxt(path, mesh.vertices)
    else:
        Trimesh(*mesh).export(path)


@pytest.fixture
def lamps(tmp_path, monkeypatch):
    for name in ("_PIECES", "_SCANS", "_REMINDERS"):
        monkeypatch.setattr(own_shapes, name, 8)
    write(tmp_path / "lamps" / "a.stl", lamp(1.3))
    write(tmp_path / "lamps" / "in millimetres" / "B.OBJ", lamp(1.5).moved(scaling(1000)))
    return tmp_path / "lamps"


def take_steps(monkeypatch, steps):
    """In place of the clock, for a run of one minute."""
    monkeypatch.setattr(
        loop, "seconds_per_step", lambda stage: 60 * own_shapes.SHARES[stage.name] / steps[stage.name]
    )
    monkeypatch.setattr("partwise.jobs.train.monotonic", lambda: 0)


def test_a_new_category_is_learned_and_the_others_stay_exactly(lamps, tmp_path, monkeypatch):
    take_steps(monkeypatch, {"parts": 250, "prior": 200, "points": 2})
    write_points(lamps / "scan.ply", points_on(lamp(), 8000))
    (lamps / "broken.ply").write_text("ply")
    with pytest.warns(Notice, match=r"Skipped .*broken\.ply"):
        train("generator", lamps, "Floor Lamp", 1, tmp_path / "pack")
    pack = Pack(tmp_path / "pack")
    assert categories(pack.card) == [*categories(read_card()), "floor_lamp"]
    assert generate("chair", 3, pack).to_json() == generate("chair", 3).to_json()
    piece = generate("floor_lamp", 0, pack)
    assert np.ptp(piece.bounds(), axis=0) == pytest.approx((0.5, 0.5, 1.4), rel=0.35)
    assert 3 <= len(piece.poses) <= 6
    ((_, (points, _)),) = generate_sized("floor_lamp", [0], (0, 0, 0), True, pack)
    assert len(points) > 500
    assert "scores" not in pack.card
    assert variations(piece, [0], pack=pack)[0].latent.pack == piece.latent.pack != bundled_pack().latent_tag
    assert blend(piece, generate("table"), 0.2, pack).category == "floor_lamp"
    names = {path.name for path in (tmp_path / "pack" / "training").iterdir()}
    assert names == {"plan.json", "losses.png", "samples.png", "parts.jsonl", "prior.jsonl", "points.jsonl"}
    with pytest.raises(PartwiseError, match="already holds a pack"):
        train("generator", lamps, "lamp", 1, tmp_path / "pack")


def test_an_interrupted_run_resumes_to_the_same_pack_and_takes_no_other_options(lamps, tmp_path, monkeypatch):
    take_steps(monkeypatch, {"parts": 4, "prior": 30, "points": 1})
    train("generator", lamps, "lamp", 1, tmp_path / "whole")
    learn = loop._Learner.learn

    def interrupted(self, steps):
        for step, losses in zip(steps, learn(self, steps), strict=True):
            yield losses if step < 25 else sys.exit()

    with monkeypatch.context() as patch:
        patch.setattr(loop._Learner, "learn", interrupted)
        with pytest.raises(SystemExit):
            train("generator", lamps, "lamp", 1, tmp_path / "resumed")
    with pytest.raises(PartwiseError, match="other shapes or options"):
        train("generator", lamps, "lamp", 2, tmp_path / "resumed")
    moved = shutil.copytree(lamps, tmp_path / "moved")
    before = (lamps / "a.stl").stat()
    write(lamps / "a.stl", lamp(0.9))
    os.utime(lamps / "a.stl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (lamps / "a.stl").stat().st_size == before.st_size
    with pytest.raises(PartwiseError, match="other shapes or options"):
        train("generator", lamps, "lamp", 1, tmp_path / "resumed")
    train("generator", moved, "lamp", 1, tmp_path / "resumed")
    if sys.platform != "darwin":  # Windows could not have deleted what is still mapped
        assert not [each for each in psutil.Process().memory_maps() if str(tmp_path / "resumed") in each.path]
    assert read_card(tmp_path / "resumed") == read_card(tmp_path / "whole")


def test_a_run_of_the_first_release_resumes_with_its_steps_and_reads_the_shapes_again(lamps, tmp_path):
    files = [(path.name, path.stat().st_size) for path in sorted(lamps.rglob("*.*"))]
    inputs = hashlib.sha256(repr((files, read_card()["models"])).encode()).hexdigest()
    request = {"model": "generator", "category": "lamp", "minutes": 1.0, "scratch": False, "up": None}
    steps = {"parts": 2, "prior": 3, "points": 1}
    plan = {"version": 1, "request": request | {"height": 0, "inputs": inputs}, "steps": steps}
    (tmp_path / "pack/training/unfinished").mkdir(parents=True)
    (tmp_path / "pack/training/unfinished/own.bin").write_text("of other shapes")
    (tmp_path / "pack/training/plan.json").write_text(json.dumps(plan))
    train("generator", lamps, "lamp", 1, tmp_path / "pack")
    stages = read_card(tmp_path / "pack")["added"][-1]["stages"]
    assert {name: stage["steps"] for name, stage in stages.items()} == steps


def test_two_trainings_cannot_share_a_folder(tmp_path):
    first = Run(tmp_path, {"minutes": 1})
    with pytest.raises(PartwiseError, match="Another training"):
        Run(tmp_path, {"minutes": 1})
    first.close()
    Run(tmp_path, {"minutes": 1}).clear_away()
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"week": 1}', "not a training plan"),
        ('{"version": 1, "request": {}, "steps": {"parts": 0}}', "damaged"),
        ('{"version": 2}', "newer Partwise"),
    ],
)
def test_a_plan_that_cannot_be_followed_is_named_and_left_alone(tmp_path, plan, message):
    (tmp_path / "training").mkdir()
    (tmp_path / "training" / "plan.json").write_text(plan)
    with pytest.raises(PartwiseError, match=message):
        Run(tmp_path, {})
    assert [path.read_text() for path in (tmp_path / "training").iterdir()] == [plan]


def test_a_speck_does_not_set_a_shapes_unit(tmp_path):
    write(tmp_path / "a.stl", join([lamp(), box((500, 0, 0), (0.02, 0.02, 0.02))]))
    read = open_library(tmp_path, "lamp").read(tmp_path / "a.stl")
    assert np.ptp(read.vertices, axis=0) == pytest.approx((0.5, 0.5, 1.4), abs=0.01)


def test_the_completer_can_be_told_the_new_category(lamps, tmp_path, monkeypatch):
    take_steps(monkeypatch, {"completer": 1, "frame": 1})
    train("completer", lamps, "lamp", 1, tmp_path / "pack")
    pack, scan = Pack(tmp_path / "pack"), points_on(lamp())
    assert not torch.equal(pack.completer.decoder.out.weight, bundled_pack().completer.decoder.out.weight)
    assert pack.latent_tag == bundled_pack().latent_tag
    (result,) = complete(scan, category="lamp", force=True, pack=pack)
    assert np.ptp(result.mesh.vertices, axis=0) == pytest.approx((0.5, 0.5, 1.4), rel=0.2)


def torchrun(*arguments):
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    subprocess.run([sys.executable, *launcher, *arguments], check=True)


def test_two_processes_draw_different_batches_and_keep_one_model(tmp_path):
    torchrun(Path(__file__).parents[1] / "training" / "torchrun_process.py", tmp_path)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["weights"] == second["weights"]
    assert [name for name, weight in first["weights"].items() if weight == 0] == ["unused"]
    assert first["faults"] == second["faults"] == []
    assert not set(first["draws"]) & set(second["draws"])


def test_two_processes_under_torchrun_write_one_pack(lamps, tmp_path):
    options = ["--category=lamp", "--minutes=0.05", "--device=cpu", "--out", tmp_path / "pack"]
    torchrun("-m", "partwise", "train", "generator", lamps, *options)
    trained = load_file(tmp_path / "pack" / "generator-lamp.safetensors")["decoder.pose.weight"].float()
    assert not torch.equal(trained, bundled_pack().generator.decoder.pose.weight.cpu())
    steps = [
        json.loads(line)["step"] for line in (tmp_path / "pack/training/parts.jsonl").read_text().splitlines()
    ]
    assert steps == sorted(set(steps))


@pytest.mark.parametrize(
    ("file", "stored"),
    [
        ("03636649/1a2b/models/model_normalized.obj", upright("y").T @ rotation(Z, np.pi)),
        ("03636649/1a2b/model.obj", upright("y").T @ rotation(Z, np.pi / 2)),
        ("03636649/points/1a2b.pts", upright("y").T @ rotation(Z, np.pi / 2)),
        ("lamp/train/lamp_0001.off", scaling(39)),
    ],
)
def test_a_datasets_own_layout_gives_its_category_upright_and_facing_front(tmp_path, file, stored):
    write(tmp_path / file, lamp().moved(stored))
    for other in ("03001627/x/model.obj", "lamp/test/lamp_0002.off")[: 1 + file.endswith(".off")]:
        write(tmp_path / other, box((0, 0, 0), (1, 1, 1)))
    library = open_library(tmp_path, "lamp", height=1.4)
    assert library.training == [tmp_path / file]
    x, y, z = library.read(tmp_path / file).vertices.T
    assert (y[z > 1.1].min(), x[z > 1.1].max(), z.max()) == pytest.approx((-0.25, 0.15, 1.4), abs=1e-4)
    with pytest.raises(PartwiseError, match="has no bathtub"):
        open_library(tmp_path, "bathtub")


def test_mistakes_are_refused_and_leave_no_file(lamps, tmp_path):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "a.ply").write_text("no")
    mistakes = {
        "category's name": (lamps, "../up", 1, tmp_path / "out"),
        "minutes": (lamps, "lamp", float("nan"), tmp_path / "out"),
        "no folder": (tmp_path / "absent", "lamp", 1, tmp_path / "out"),
        "not empty": (lamps, "lamp", 1, lamps),
        "None of the files": (tmp_path / "bad", "lamp", 1, tmp_path / "out"),
    }
    before = {path for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.warns(Notice):  # noqa: PT031
        for message, arguments in mistakes.items():
            with pytest.raises(PartwiseError, match=message):
                train("generator", *arguments)
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_generator_learns_from_clouds_alone_and_completes_by_its_twins(tmp_path, monkeypatch):
    take_steps(monkeypatch, {"primitives": 2, "clouds": 2})
    monkeypatch.setattr(first_parts, "LAYOUTS", 16)
    monkeypatch.setattr(own_shapes, "_CLOUDS", 10)
    monkeypatch.setattr("partwise.jobs.train._SHOWN", 2)
    random = np.random.default_rng(0)
    for number in range(10):
        write(tmp_path / "clouds" / f"{number}.pts", Mesh.cloud(points_on(slab_on_legs(random), 3000)))
    train("generator", tmp_path / "clouds", "trestle", 1, tmp_path / "pack", poses=3)
    pack = Pack(tmp_path / "pack")
    ((piece, (points, parts)),) = generate_sized("trestle", [0], (0, 0, 0), True, pack)
    assert sorted(np.bincount(piece.assignment)) == [1, 2]
    assert piece.bounds()[0, 2] == pytest.approx(0)
    assert np.ptp(piece.bounds(), axis=0) == pytest.approx((1.2, 0.55, 0.63), rel=0.35)
    assert set(parts) == {0, 1, 2}
    assert np.median(gaps(points, points_on(piece.mesh()))) < 0.1
    with pytest.raises(PartwiseError, match="cannot be varied"):
        variations(piece, [0], pack=pack)

    whole = points_on(slab_on_legs(random), 6000)
    lost = (whole[:, 0] > 0) & (whole[:, 2] < 0.35)
    (result,) = complete(whole[~lost], "similarity", up="z", category="trestle", force=True, pack=pack)
    assert gaps(whole[lost], result.points).mean() < gaps(whole[lost], whole[~lost]).mean() / 3


@pytest.mark.parametrize(
    ("model", "counts", "message"),
    [
        ("completer", {"poses": 3}, "Only a generator"),
        ("generator", {"shapes": 2}, "poses must be between 2"),
        ("generator", {"poses": 3, "shapes": 4}, "shapes must be between 1 and 3"),
    ],
)
def test_impossible_numbers_of_parts_are_refused(model, counts, message, tmp_path):
    with pytest.raises(PartwiseError, match=message):
        train(model, tmp_path, "trestle", 1, tmp_path / "pack", **counts)
