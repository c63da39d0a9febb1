import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from helpers import chair_without_a_leg, gaps, plain_chair, three_legged_chair
from partwise.app.cli import main
from partwise.core.capture import Capture, Texture
from partwise.io.assemblies import read_assembly
from partwise.io.read import read_scan, read_shape
from partwise.io.write import write_meshes
from partwise.jobs.generate import generate

SCAN, LEG = chair_without_a_leg()


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture
def scan(tmp_path):
    trimesh.PointCloud(SCAN).export(tmp_path / "my chair.v2.ply")
    return tmp_path / "my chair.v2.ply"


def test_generate_writes_the_same_piece_whatever_the_batch(tmp_path):
    assert run("generate", "Table", "--count", 3, "--seed", 7, "--points", "--out", tmp_path) == 0
    assert {path.name for path in tmp_path.iterdir()} == {
        f"table_{seed}.{suffix}" for seed in (7, 8, 9) for suffix in ("glb", "json", "ply")
    }
    assert read_assembly(tmp_path / "table_8.json").to_json() == generate("table", 8).to_json()


def test_complete_writes_points_and_mesh_that_lie_on_the_scan(scan, tmp_path):
    assert run("complete", scan, "--samples", 2, "--out", tmp_path / "out") == 0
    names = [f"my chair.v2{extra}.{suffix}" for extra in ("", "_2") for suffix in ("glb", "ply")]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == names
    surface, cloud = (read_shape(tmp_path / "out" / name) for name in names[:2])
    for points in (surface.sample(20_000, np.random.default_rng(0)), cloud.vertices):
        assert np.median(gaps(LEG, points)) < 0.015


def test_one_bad_file_is_reported_and_the_others_go_on(scan, tmp_path, capsys):
    (tmp_path / "bad.ply").write_text("not a scan")
    assert run("complete", tmp_path / "bad.ply", tmp_path / "gone.ply", scan, "--out", tmp_path / "out") == 1
    errors = capsys.readouterr().err
    assert "bad.ply: This is not a readable" in errors
    assert "gone.ply: There is no such file" in errors
    assert (tmp_path / "out" / scan.name).exists()


def test_results_never_replace_an_input_or_each_other(scan, tmp_path, capsys):
    before = scan.read_bytes()
    assert run("complete", scan, "--out", tmp_path) == 1
    assert "would replace" in capsys.readouterr().err
    assert scan.read_bytes() == before
    assert run("complete", scan, scan.with_suffix(".obj"), "--out", tmp_path / "out") == 1
    assert "both be written" in capsys.readouterr().err


def test_help_does_not_wait_for_torch():
    command = [sys.executable, "-X", "importtime", "-m", "partwise", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "generate" in result.stdout
    assert "torch" not in result.stderr


def test_decompose_writes_parts_and_labelled_points(tmp_path):
    trimesh.Trimesh(*plain_chair()).export(tmp_path / "chair.stl")
    assert run("decompose", tmp_path / "chair.stl", "--out", tmp_path / "out") == 0
    scene = trimesh.load(tmp_path / "out" / "chair.glb")
    assert (len(scene.graph.nodes_geometry), len(scene.geometry)) == (6, 3)
    parts = json.loads((tmp_path / "out" / "chair.json").read_bytes())["parts"]
    labelled = trimesh.load(tmp_path / "out" / "chair.ply").metadata["_ply_raw"]["vertex"]["data"]
    assert {parts[label]["role"] for label in labelled["part"][labelled["z"] < 0.1]} == {"Leg"}


def test_a_textured_mesh_scan_keeps_its_faces_and_gains_parts(tmp_path):
    chair = three_legged_chair()
    texture = Texture(np.full((4, 4, 3), 90, np.uint8), np.arange(len(chair.faces)), chair.box_uvs())
    write_meshes(tmp_path / "chair.glb", {"Chair": Capture(chair, None, [texture])})
    box = ["--box", -0.23, 0, -0.23, 0.23, 0.92, 0.23]  # in the file's own axes
    assert (
        run("complete", tmp_path / "chair.glb", *box, "--parts", "--left-out", "--out", tmp_path / "out") == 0
    )
    scene = trimesh.load(tmp_path / "out" / "chair.glb")
    assert set(scene.geometry) == {"Scanned", "Added"}
    assert len(scene.geometry["Scanned"].faces) == len(chair.faces)
    assert scene.geometry["Scanned"].visual.material.baseColorTexture.size == (4, 4)
    closed = trimesh.load_mesh(tmp_path / "out" / "chair_closed.glb", process=False)
    assert trimesh.Trimesh(closed.vertices, closed.faces).is_watertight  # welded at the seams of its UVs
    assert (read_scan(tmp_path / "out" / "chair.ply").colours == 90).all()
    parts = json.loads((tmp_path / "out" / "chair_parts.json").read_bytes())["parts"]
    assert [part["role"] for part in parts].count("Leg") == 4


def test_doctor_names_the_device_and_a_damaged_pack(tmp_path, capsys):
    assert run("doctor", "--device", "cpu") == 0
    assert "Device:     CPU" in capsys.readouterr().out
    assert run("doctor", "--pack", tmp_path) == 1
