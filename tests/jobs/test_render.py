"""`partwise render`, with real Blender processes and a real Dask scheduler."""

import json
import re
import socket
import sys

import numpy as np
import psutil
import pytest
import trimesh
from helpers import SCRIPTS, chair_without_a_leg, eventually, has_ended
from partwise.app.cli import main
from partwise.core.assembly import Assembly
from partwise.core.errors import PartwiseError
from partwise.core.transforms import X, apply, rotation, translation
from partwise.io.read import read_shape
from partwise.io.write import write_points
from partwise.jobs.render import render
from partwise.rendering.spec import read_spec
from PIL import Image
from scipy.spatial import KDTree

CHAIRS = "[[generate]]\ncategory = 'chair'\n"
QUICK = "[render]\nsize = [96, 64]\nsamples = 2\ndenoise = false\n"
EVERYTHING = "outputs = ['colour', 'depth', 'normals', 'mask', 'camera', 'glb', 'json']\n"
LONG = CHAIRS + "count = 24\n[camera]\nkind = 'random'\nviews = 2\n" + QUICK


def job(folder, text):
    (folder / "job.toml").write_text(text, "utf-8")
    return folder / "job.toml"


def manifest(folder):
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_bytes().splitlines()]


def unprojected(folder, view, chosen):
    camera = json.loads((folder / f"{view}_camera.json").read_bytes())
    rows, columns = np.nonzero(chosen)
    rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(camera["intrinsics"]).T
    to_world = np.linalg.inv(camera["world_to_camera"])
    return apply(to_world, rays * np.load(folder / f"{view}_depth.npy")[chosen][:, None]), to_world


def surface_gaps(points, mesh):
    """By brute force. Also returns the nearest faces' normals."""
    solid = trimesh.Trimesh(*mesh, process=False)
    repeated = (np.tile(point, (len(solid.faces), 1)) for point in points)
    gaps = np.array(
        [np.linalg.norm(trimesh.triangles.closest_point(solid.triangles, p) - p, axis=1) for p in repeated]
    )
    return gaps.min(axis=1), solid.face_normals[gaps.argmin(axis=1)]


def assert_passes_agree_with_the_piece(folder, view):
    mask = np.asarray(Image.open(folder / f"{view}_mask.png"))
    assert 0.03 < (mask > 0).mean() < 0.9
    mask = mask * (np.arange(mask.size).reshape(mask.shape) % 5 == 0)
    points, to_world = unprojected(folder, view, mask > 0)
    gaps, true_normals = surface_gaps(points, read_shape(folder / "piece.glb"))
    assert gaps.max() < 2e-4
    normals = (np.asarray(Image.open(folder / f"{view}_normals.png"))[mask > 0] / 127.5 - 1) @ to_world[
        :3, :3
    ].T
    assert np.median((normals * true_normals).sum(axis=1)) > 0.97
    parts = Assembly.from_json(json.loads((folder / "piece.json").read_bytes())).part_meshes()
    for number in np.unique(mask[mask > 0]):
        assert np.median(surface_gaps(points[mask[mask > 0] == number], parts[number - 1])[0]) < 2e-4


def test_depth_normals_masks_and_cameras_agree_with_the_exported_geometry(tmp_path):
    text = CHAIRS + "[camera]\nkind = 'turntable'\nviews = 2\n" + QUICK + EVERYTHING
    assert render(job(tmp_path, text), tmp_path / "out").rendered == 1
    for view in ("000", "001"):
        assert_passes_agree_with_the_piece(tmp_path / "out" / "chair_0", view)
    (record,) = manifest(tmp_path / "out")
    assert len(record["files"]) == 12
    assert Image.open(tmp_path / "out" / "sheet.jpg").size == (192, 64)


def test_a_stage_with_its_own_camera_units_material_and_an_hdri(tmp_path):
    Image.new("RGB", (16, 8), "white").save(tmp_path / "sky.png")
    script = """if 1:
        import bpy, sys
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        scene = bpy.context.scene
        scene.unit_settings.scale_length, scene.camera.data.shift_x = 0.25, 0.1
        scene.view_settings.view_transform = "Standard"
        bpy.ops.object.empty_add(location=(0.5, 0.5, -1.5), rotation=(0, 0, 1))
        bpy.context.object.name = "Partwise"
        red = bpy.data.materials.new("Red")
        red.diffuse_color, red.use_fake_user = (1, 0, 0, 1), True
        bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])"""
    psutil.Popen([sys.executable, "-c", script, tmp_path / "my stage.blend"]).wait()
    look = "[camera]\nkind = 'stage'\n[light]\nhdri = 'sky.png'\n[material]\nfrom_stage = 'Red'\n"
    text = CHAIRS + look + QUICK + EVERYTHING + "stage = 'my stage.blend'"
    assert not render(job(tmp_path, text), tmp_path / "out").failures
    folder = tmp_path / "out" / "chair_0"
    assert_passes_agree_with_the_piece(folder, "000")
    colours = np.asarray(Image.open(folder / "000_colour.png"))[
        np.asarray(Image.open(folder / "000_mask.png")) > 0
    ]
    assert colours[:, 0].mean() > 1.5 * colours[:, 2].mean()
    with pytest.raises(PartwiseError, match=r"material\.from_stage"):
        render(job(tmp_path, text.replace("'Red'", "'Blue'")), tmp_path / "other")


def test_scans_get_before_and_after_and_a_bad_one_is_recorded_and_skipped(tmp_path, capsys):
    placing = translation((4e6, 5e5, 100)) @ rotation(X, -np.pi / 2)
    write_points(tmp_path / "scans" / "good.ply", apply(placing, chair_without_a_leg()[0]))
    (tmp_path / "scans" / "bad.ply").write_text("no scan")
    path = job(tmp_path, "[[complete]]\nscans = 'scans/*.ply'\nup = 'Y'\n" + QUICK + EVERYTHING)
    assert main(["render", str(path), "--out", str(tmp_path / "out")]) == 1
    assert "scan_bad: This is not a readable" in capsys.readouterr().err
    bad, good = manifest(tmp_path / "out")
    assert (bad["files"], good["error"]) == ([], None)
    folder = tmp_path / "out" / "scan_good"
    assert (folder / "000_before.png").read_bytes() != (folder / "000_colour.png").read_bytes()
    points = unprojected(folder, "000", np.asarray(Image.open(folder / "000_mask.png")) > 0)[0]
    assert KDTree(read_shape(folder / "completed.glb").vertices).query(points)[0].max() < 0.02


def test_a_rerun_adds_what_is_missing_and_never_mixes_jobs_or_replaces_files(tmp_path):
    out = tmp_path / "out"
    render(job(tmp_path, CHAIRS + "count = 2\n" + QUICK), out)
    (out / "chair_1" / "000_colour.png").unlink()
    (out / "chair_1" / "notes.txt").write_text("mine")
    report = render(job(tmp_path, CHAIRS + "count = 3\n" + QUICK), out)
    assert (report.kept, report.rendered) == (1, 2)
    assert {path.name for path in (out / "chair_1").iterdir()} == {"000_colour.png", "item.json", "notes.txt"}
    for changed in (CHAIRS + "count = 3\n[light]\nstrength = 2\n" + QUICK, CHAIRS + "seed = 9\n" + QUICK):
        with pytest.raises(PartwiseError, match="from another job"):
            render(job(tmp_path, changed), out)
    assert len(manifest(out)) == 3
    (tmp_path / "sheet.jpg").write_text("a photograph")
    with pytest.raises(PartwiseError, match="would replace"):
        render(job(tmp_path, CHAIRS), tmp_path)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    render(job(folder, LONG), folder / "out", workers=2)
    return folder / "out"


@pytest.fixture
def start():
    started = []

    def start(*arguments):
        started.append(psutil.Popen([sys.executable, "-m", *map(str, arguments)]))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()


def finished_items(out):
    return len(list(out.glob("chair_*")))


def assert_same_results(out, undisturbed):
    assert (out / "manifest.jsonl").read_bytes() == (undisturbed / "manifest.jsonl").read_bytes()
    for name in (name for record in manifest(out) for name in record["files"]):
        first, second = (np.asarray(Image.open(folder / name), float) for folder in (out, undisturbed))
        assert np.abs(first - second).mean() < 0.5


def test_a_job_killed_halfway_resumes(tmp_path, undisturbed, start):
    path, out = job(tmp_path, LONG), tmp_path / "out"
    process = start("partwise", "render", path, "--out", out)
    assert eventually(lambda: finished_items(out) >= 4)
    with pytest.raises(PartwiseError, match="Another job"):
        render(path, out)
    process.children()[0].kill()  # a Blender that crashes is replaced
    assert eventually(lambda: finished_items(out) >= 12)
    blenders = process.children()
    process.kill()
    assert eventually(lambda: all(map(has_ended, [process, *blenders])))
    assert 12 <= render(path, out).kept < 24
    assert_same_results(out, undisturbed)


def test_a_cluster_that_loses_one_of_its_two_workers(tmp_path, undisturbed, start):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, out = f"tcp://127.0.0.1:{port}", tmp_path / "out"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start("distributed.cli.dask_scheduler", "--port", port, *loopback)
    workers = [
        start("distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", 1, *loopback)
        for _ in range(2)
    ]
    process = start("partwise", "render", job(tmp_path, LONG), "--out", out, "--scheduler", address)
    assert eventually(lambda: finished_items(out) >= 6 and all(worker.children() for worker in workers))
    workers[0].kill()
    assert finished_items(out) < 24
    assert process.wait(200) == 0
    assert_same_results(out, undisturbed)
    assert all(map(has_ended, workers[1].children()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to make"),
        (CHAIRS + "cuont = 2", "generate[1].cuont: no such key. Did you mean count?"),
        (CHAIRS + "count = '2'", "generate[1].count: should be a valid integer"),
        (CHAIRS + CHAIRS.replace("chair", "lamp"), "generate[2].category: 'lamp' is not one of"),
        (CHAIRS + CHAIRS, "makes chair_0 twice"),
        (CHAIRS + "[render]\nsize = 100000", "render.size: should be less than"),
        (CHAIRS + "[render]\noutputs = ['albedo']", "render.outputs: should be 'colour'"),
        (CHAIRS + "[light]\nhdri = 'gone.exr'", "light.hdri: there is no"),
        (CHAIRS + "[camera]\nviews = 4", "camera.views: needs"),
        (CHAIRS + "[camera]\nlens = nan", "camera.lens"),
        (CHAIRS + "width = 0,5", "line 3"),
        ("[[complete]]\nscans = '*.ply'", "complete[1].scans: no file matches"),
        ("pack = '.'\n" + CHAIRS, "pack: "),
        ("version = 2\n" + CHAIRS, "newer Partwise"),
    ],
)
def test_a_mistake_is_reported_with_its_key_before_any_work(tmp_path, text, message):
    with pytest.raises(PartwiseError, match=re.escape(message)):
        render(job(tmp_path, text), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_job_as_people_type_it_and_the_examples(tmp_path):
    clean = read_spec(job(tmp_path, CHAIRS + "[render]\noutputs = ['colour']"))
    typed = "\ufeff[Generate]\r\nCategory = ['Chair']\r\n\r\n[RENDER]\r\noutputs = 'Color'"
    assert read_spec(job(tmp_path, typed)) == clean
    assert all(read_spec(path).generate for path in (SCRIPTS / "jobs").iterdir())
