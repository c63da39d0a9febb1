"""Each measure against a value that was worked out another way."""

import json
from itertools import permutations

import numpy as np
import pytest
from helpers import box, plain_chair, points_on
from hypothesis import given, settings
from hypothesis import strategies as st
from partwise.app.cli import main
from partwise.core.assembly import Assembly
from partwise.core.errors import PartwiseError
from partwise.core.mesh import Mesh
from partwise.core.transforms import translation
from partwise.evaluation import clouds, sets, surfaces
from partwise.geometry.points import chamfers
from partwise.geometry.solid import THICKENING
from partwise.io.write import write_assembly, write_points
from partwise.jobs.evaluate import evaluate
from trimesh import Trimesh, creation

RANDOM = np.random.default_rng(0)


def plain_chamfer(a, b):
    squares = ((a[:, None] - b) ** 2).sum(axis=2)
    return squares.min(axis=0).mean() + squares.min(axis=1).mean()


def at(*xs):
    return np.array([(x, 0, 0) for x in xs], float)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_chamfer_and_emd_equal_brute_force(seed):
    random = np.random.default_rng(seed)
    first, second = ([random.normal(size=(n, 3)) for n in random.integers(1, 9, k)] for k in (2, 3))
    expected = [[plain_chamfer(a, b) for b in second] for a in first]
    np.testing.assert_allclose(chamfers(first, second), expected)
    a, b = random.normal(size=(2, 5, 3))
    lengths = np.array([np.linalg.norm(a - b[list(order)], axis=1) for order in permutations(range(5))])
    assert clouds.earth_movers(a, b) == pytest.approx(lengths.mean(axis=1).min())
    assert clouds.earth_movers(a, b, squared=True) == pytest.approx((lengths**2).mean(axis=1).min())


def test_jsd_of_equal_half_shared_and_separate_sets():
    assert sets.jsd([at(-0.4, 0.4)], [at(0.4), at(-0.4)]) == pytest.approx(0)
    assert sets.jsd([at(-0.4, 0.1)], [at(0.1, 0.4)]) == pytest.approx(0.5)
    assert sets.jsd([at(0.02)], [at(0.1)]) == pytest.approx(1)
    assert sets.jsd([at(0.02)], [at(0.1)], sets.PAPERS_SHRINK) == pytest.approx(0)


def test_set_measures_of_numbers_on_a_line():
    numbers = np.array([0, 1, 10, 1.5, 20, 22])  # three samples, then three references
    distances = np.abs(numbers[:, None] - numbers)
    assert sets.mmd(distances[:3, 3:]) == pytest.approx((0.5 + 10 + 12) / 3)
    assert sets.coverage(distances[:3, 3:]) == pytest.approx(1 / 3)
    assert sets.one_nna(distances, 3) == pytest.approx(3 / 6)


def test_measures_of_completions_and_parts_on_single_points():
    assert clouds.uhd(at(0, 1, 5), [at(0), at(4)]) == pytest.approx((5 + 4) / 2)
    assert clouds.tmd([at(0), at(1), at(3)]) == pytest.approx(2 / (3 - 1) * (2 + 18 + 8))
    assert list(clouds.self_similarity([at(0), at(1), at(3)]).values()) == pytest.approx(
        [(2 + 18 + 8) / 3, 2]
    )
    assert clouds.mcd([at(0), at(5)], [at(1), at(7), at(50)]) == pytest.approx((2 + 8) / 2)


def cube(side, x=0):
    exact = creation.box([side] * 3)
    return Mesh(exact.vertices + np.array([x, 0, 0]), exact.faces)


def test_surface_measures_of_nested_and_of_shifted_cubes():
    nested, skin = surfaces.compare(cube(0.9), cube(1), RANDOM), 2 * THICKENING * 3**0.5
    assert nested["iou"] == pytest.approx(((0.9 + skin) / (1 + skin)) ** 3, abs=0.02)
    assert nested["chamfer_l1"] == pytest.approx(0.051, abs=0.002)
    assert nested["f_score"] == 0
    shifted = surfaces.compare(cube(1, x=0.5), cube(1), RANDOM)
    assert shifted["iou"] == pytest.approx((0.5 + skin) / (1.5 + skin), abs=0.02)
    assert shifted["f_score"] == pytest.approx((4 * 0.51 + 4 * 0.01) / 6, abs=0.01)


def test_normal_consistency_is_the_cosine_between_two_sheets():
    corners, faces = (
        np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0.0)]),
        np.array([(0, 1, 2), (0, 2, 3)]),
    )
    flat = Mesh(corners, faces)
    tilted = flat._replace(vertices=corners + corners[:, :1] * (0, 0, 0.1), faces=faces[:, ::-1])
    assert surfaces.compare(tilted, flat, RANDOM)["normal_consistency"] == pytest.approx(1 / np.hypot(1, 0.1))


def write_mesh(path, mesh):
    path.parent.mkdir(exist_ok=True)
    Trimesh(*mesh).export(path)


def test_the_command_tells_a_like_set_from_an_unlike_one(tmp_path, capsys):
    for n in range(3):
        write_mesh(tmp_path / "true" / f"{n}.ply", box((0, 0, 0), (1, 1, 1 + n)))
        write_mesh(tmp_path / "like" / f"{n}.obj", box((9, 0, 0), (100, 100, 100 + 100 * n)))
        write_points(tmp_path / "unlike" / f"{n}.ply", points_on(plain_chair(), 3000))
    assert main(["evaluate", "generation", str(tmp_path / "like"), str(tmp_path / "true")]) == 0
    like, unlike = (
        json.loads(capsys.readouterr().out),
        evaluate("generation", tmp_path / "unlike", tmp_path / "true"),
    )
    assert (like["cov_cd"], like["one_nna"], unlike["one_nna"]) == (1, 0, pytest.approx(1, abs=0.2))
    assert all(like[name] < unlike[name] for name in ("jsd", "mmd_cd", "mmd_emd", "mmd_emd_squared"))


def test_completions_are_found_by_name_and_a_missing_one_is_named(tmp_path):
    whole = points_on(plain_chair(), 2000)
    files = {
        "truth/a": whole,
        "partial/a": whole[whole[:, 2] < 0.4],
        "out/a": whole,
        "out/a_2": np.add(whole, (0.1, 0, 0)),
    }
    for name, points in files.items():
        write_points(tmp_path / f"{name}.ply", points)
    scores = evaluate("completion", tmp_path / "out", tmp_path)
    assert (scores["samples"], scores["best_chamfer"]) == (2, pytest.approx(0))
    assert scores["uhd"] == pytest.approx(0.05 / np.linalg.norm(np.ptp(whole, axis=0)), rel=0.05)
    assert scores["tmd"] == pytest.approx(4 * scores["chamfer"], rel=0.02)
    write_points(tmp_path / "truth" / "b.ply", whole)
    with pytest.raises(PartwiseError, match=r"no result for b\.ply"):
        evaluate("completion", tmp_path / "out", tmp_path)


@pytest.mark.parametrize("idle", [False, True])
def test_twins_match_one_true_part_when_merged_and_an_idle_part_costs(tmp_path, idle):
    poses = np.array([translation((x, 0, 0)) for x in (-1, 1, 30)][: 2 + idle])
    shapes = np.tile([0.2, 0.2, 0.2, 1, 1, 0, 0, 0], (1 + idle, 1))
    piece = Assembly("", shapes, poses, np.array([0, 0, 1][: 2 + idle]), ("Leg",) * len(poses))
    write_assembly(tmp_path / "out" / "a.json", piece)
    write_points(
        tmp_path / "true" / "a.ply", points_on(piece.only([0, 1]).mesh(), 999), part=np.zeros(999, int)
    )
    write_assembly(tmp_path / "true" / "a.glb", piece)
    scores = evaluate("parts", tmp_path / "out", tmp_path / "true")
    assert scores["mcd_merged"] > 10 if idle else scores["mcd_merged"] == 0
    assert scores["mcd"] > 0.1
    assert scores["self_similarity_min"] == 0
