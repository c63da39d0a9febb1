"""What a command does to the files that its --out folder already holds."""

import json
import shutil
import struct

import pytest
import trimesh
from helpers import box, chair_without_a_leg
from partwise.app.cli import main
from partwise.core.errors import PartwiseError
from partwise.io.read import read_shape
from partwise.io.result_folder import ResultFolder
from partwise.io.write import write_points


def run(*arguments):
    return main([str(argument) for argument in arguments])


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def board(tmp_path):
    trimesh.Trimesh(*box((0, 0, 0), (1, 0.5, 0.1))).export(tmp_path / "board.stl")
    return tmp_path / "board.stl"


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (("generate", "chair", "--count", 3), "chair_2.glb"),
        (("generate", "chair", "--points"), "chair_0.ply"),
        (("complete", "a.ply", "scan.obj"), "scan.glb"),
        (("complete", "scan.ply", "--samples", 2), "scan_2_closed.glb"),
        (("complete", "scan.ply", "--parts"), "scan_parts.json"),
        (("decompose", "scan.obj"), "scan.ply"),
    ],
)
def test_a_users_file_stops_the_command_before_it_starts(out, capsys, arguments, name):
    (out / name).write_bytes(b"mine")
    assert run(*arguments, "--out", out) == 1
    (said,) = capsys.readouterr().err.splitlines()
    assert name in said
    assert "--overwrite" in said
    assert contents(out) == {name: b"mine"}


@pytest.mark.parametrize("suffix", [".glb", ".json", ".ply"])
@pytest.mark.parametrize("change", ["edited", "extended", "renamed", "linked"])
def test_a_result_that_the_user_took_over_is_replaced_only_on_request(out, suffix, change):
    command, path = ("generate", "stool", "--count", 2, "--points", "--out", out), out / f"stool_0{suffix}"
    assert run(*command) == 0
    ours = contents(out)
    if change == "renamed":
        (out / f"stool_1{suffix}").replace(path)
    elif change == "linked":
        path.symlink_to(path.rename(out.parent / path.name))
    else:
        path.write_bytes(ours[path.name][: -1 if change == "edited" else None] + b"\x7f")
    theirs = contents(out)
    assert run(*command) == 1
    assert contents(out) == theirs
    assert run(*command, "--overwrite") == 0
    assert contents(out) == ours


def test_results_are_replaced_wherever_the_folder_is_moved_and_stay_valid_files(out, tmp_path):
    assert run("generate", "table", "--count", 2, "--points", "--out", out) == 0
    moved = shutil.copytree(out, tmp_path / "moved")
    assert run("generate", "table", "--width", 2, "--out", moved) == 0
    assert contents(moved).keys() == contents(out).keys() - {"table_0.ply"}  # of the narrower table
    assert read_shape(moved / "table_0.glb").vertices[:, 0].max() == pytest.approx(1, abs=0.02)
    glb = (moved / "table_0.glb").read_bytes()
    size, json_size = struct.unpack_from("<II", glb, 8)
    assert (size, json_size % 4) == (len(glb), 0)
    assert "partwise_result" in json.loads(glb[20 : 20 + json_size])["extras"]


def test_a_rerun_removes_its_own_stale_results_and_no_others(out, tmp_path):
    for name in ("scan.ply", "scan_4.ply"):
        write_points(tmp_path / name, chair_without_a_leg()[0])
    scans = tmp_path / "scan.ply", tmp_path / "scan_4.ply"
    assert run("complete", scans[1], "--out", out) == 0
    assert run("complete", scans[0], "--samples", 3, "--left-out", "--out", out) == 0
    (out / "scan_3.glb").write_bytes(b"edited")
    assert run("complete", scans[0], "--out", out) == 0
    assert contents(out).keys() == {"scan.ply", "scan.glb", "scan_3.glb", "scan_4.ply", "scan_4.glb"}


def test_overwrite_spares_inputs_and_folders(board, out, capsys):
    write_points(out / "scan.ply", chair_without_a_leg()[0])
    (out.parent / "link").symlink_to(out)
    (out / "board.json").mkdir()
    before = contents(out)
    for source in (out.parent / "link" / "scan.ply", board):
        assert run("decompose", source, "--overwrite", "--out", out) == 1
        assert "would replace" in capsys.readouterr().err
    assert contents(out) == before
    assert run("decompose", board, "--out", board) == 1
    assert "is a file" in capsys.readouterr().err


def test_a_file_that_appears_during_a_batch_is_kept(out):
    results = ResultFolder(out, "decompose", ["scan"], [".json"])
    (out / "scan.json").write_bytes(b"mine")
    with pytest.raises(PartwiseError, match="--overwrite"), results.replacing("scan") as folder:
        (folder / "scan.json").write_text('{"parts": []}')
    assert contents(out) == {"scan.json": b"mine"}


def test_a_failure_of_any_kind_keeps_earlier_results_and_the_batch_goes_on(board, out, tmp_path, capsys):
    spoilt = shutil.copy(board, tmp_path / "spoilt.stl")
    assert run("decompose", spoilt, "--out", out) == 0
    before = contents(out)
    spoilt.write_text("solid")
    long = shutil.copy(board, tmp_path / f"{'x' * 251}.stl")  # too long a name with .json
    (tmp_path / "vast.obj").write_text("v 0 0 0\nv 1e300 0 0\nv 0 1e300 0\nf 1 2 3\n")
    assert run("decompose", spoilt, long, tmp_path / "vast.obj", board, board, "--out", out) == 1
    said = capsys.readouterr()
    assert all(f"{name}: " in said.err for name in ("spoilt.stl", long.name, "vast.obj"))
    assert contents(out).items() >= before.items()
    assert contents(out).keys() - before.keys() == {"board.glb", "board.json", "board.ply"}
