"""`partwise render`, with real Blender processes and a real Dask scheduler."""

import json
import re
import socket
import subprocess
import sys
from io import BytesIO

import numpy as np
import psutil
import pytest
import trimesh
from helpers import SCRIPTS, chair_without_a_leg, dining_room, eventually, has_ended
from partwise.app.cli import main
from partwise.core.assembly import Assembly
from partwise.core.details import part_meshes
from partwise.core.errors import Notice, PartwiseError
from partwise.core.transforms import X, apply, rotation, translation
from partwise.io.read import read_shape
from partwise.io.write import write_points
from partwise.jobs.render import render
from partwise.rendering.blenders import blender_command
from partwise.rendering.items import list_items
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
    parts = part_meshes(Assembly.from_json(json.loads((folder / "piece.json").read_bytes())))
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
        red.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = 1, 0, 0, 1
        red.use_fake_user = True
        bpy.data.images.load(sys.argv[2]).use_fake_user = True
        bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])"""
    Image.new("RGB", (4, 4), "brown").save(tmp_path / "oak.png")
    blend = tmp_path / "my stage.blend"
    subprocess.run([blender_command(None)[0], "-c", script, blend, tmp_path / "oak.png"], check=True)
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
    assert render(job(tmp_path, text), tmp_path / "out").kept == 1
    Image.new("RGB", (4, 4), "black").save(tmp_path / "oak.png")
    with pytest.raises(PartwiseError, match="its files changed"):
        render(job(tmp_path, text), tmp_path / "out")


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
    surface = read_shape(folder / "completed.glb").sample(50_000, np.random.default_rng(0))
    assert KDTree(surface).query(points)[0].max() < 0.02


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


def test_damaged_files_are_made_again_and_edited_ones_are_kept(tmp_path):
    path, out = job(tmp_path, CHAIRS + "count = 9\n" + QUICK + EVERYTHING), tmp_path / "out"
    render(path, out)
    whole = {file: file.read_bytes() for file in out.glob("chair_*/*")}
    (out / "chair_0/000_colour.png").write_bytes(b"")
    for name in ("chair_1/000_mask.png", "chair_2/000_depth.npy", "chair_3/piece.glb", "chair_4/piece.json"):
        (out / name).write_bytes(whole[out / name][:-20])
    for file in (*(out / "chair_5").iterdir(), out / "chair_6/item.json"):
        file.write_bytes(b"")
    (out / "chair_7/000_normals.png").write_bytes(b"no picture")
    Image.new("RGB", (96, 64), "red").save(edited := out / "chair_8/000_colour.png")
    expected = whole | {edited: edited.read_bytes(), out / "chair_7/000_normals.png.damaged-1": b"no picture"}
    assert render(path, out).kept == 2
    assert set(out.glob("chair_*/*")) == expected.keys()
    for number in (0, 5):  # the same picture, though not byte for byte
        picture = out / f"chair_{number}/000_colour.png"
        before = np.asarray(Image.open(BytesIO(expected.pop(picture))), float)
        assert np.abs(np.asarray(Image.open(picture)) - before).mean() < 0.5
    assert [file for file, content in expected.items() if file.read_bytes() != content] == []


def test_a_folder_of_the_first_release_resumes(tmp_path):
    record = {"version": 1, "name": "chair_0", "category": "chair", "seed": 0, "size": [0, 0, 0]}
    record |= {"fingerprint": "45659b1e333fd58e", "error": None, "files": ["chair_0/000_colour.png"]}
    (tmp_path / "out/chair_0").mkdir(parents=True)
    Image.new("RGB", (96, 64)).save(tmp_path / "out/chair_0/000_colour.png")
    for name in ("chair_0/item.json", "manifest.jsonl"):
        (tmp_path / "out" / name).write_text(json.dumps(record))
    path = job(tmp_path, CHAIRS + QUICK)
    with pytest.warns(Notice, match="kept as it made them"):
        assert render(path, tmp_path / "out").kept == 1
    assert manifest(tmp_path / "out") == [
        record | {"fingerprint": list_items(read_spec(path))[0].fingerprint}
    ]


def scan_items(folder, patterns):
    return list_items(read_spec(job(folder, f"[[complete]]\nscans = {patterns}")))


def test_patterns_descend_and_take_only_scans_under_their_own_names(tmp_path):
    for name in (
        "a.ply",
        "in/b.ply",
        "in/c.ply/d.ply",
        "in/wood.png",
        ".store/3f9a",
        "out/scan_a/completed.ply",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "out/scan_a/item.json").write_text('{"fingerprint": "0"}')
    (tmp_path / "in/linked.ply").symlink_to(tmp_path / "a.ply")
    (tmp_path / "in/stored.ply").symlink_to(tmp_path / ".store/3f9a")
    (tmp_path / "in/again").symlink_to(tmp_path / "in/c.ply")
    for patterns in ("'**/*.ply'", "['a.ply', 'in/**', 'in/linked.ply']"):
        items = scan_items(tmp_path, patterns)
        assert sorted(item.name for item in items) == [
            f"scan_{n}" for n in ("a", "b", "d", "linked", "stored")
        ]
        assert {item.scan.suffix for item in items} == {".ply"}


@pytest.mark.parametrize("suffix", [".obj", ".ply"])
def test_a_scans_texture_is_part_of_its_fingerprint(tmp_path, suffix):
    header = "ply\nformat ascii 1.0\ncomment TextureFile wood.png\nelement vertex 3\n"
    header += "".join(f"property float {name}\n" for name in "xyzst")
    header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    (tmp_path / "a.ply").write_text(header + "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{corners}usemtl wood\nf 1/1 2/2 3/3\n")
    (tmp_path / "a.mtl").write_text("newmtl wood\nmap_Kd wood.png\n")
    fingerprints = []
    for colour in ("red", "red", "blue"):
        Image.new("RGB", (4, 4), colour).save(tmp_path / "wood.png")
        fingerprints.append(scan_items(tmp_path, f"'a{suffix}'")[0].fingerprint)
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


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


def test_a_room_is_rendered_with_a_mask_of_its_pieces_in_the_scans_coordinates(tmp_path):
    points, things = dining_room()
    write_points(tmp_path / "flat.ply", points := points + np.array([7, 3, 1]))
    text = "[[room]]\nscans = 'flat.ply'\n[camera]\nelevation = 60\n" + QUICK + EVERYTHING
    assert render(job(tmp_path, text), tmp_path / "out").rendered == 1
    folder = tmp_path / "out" / "room_flat"
    mask = np.array(Image.open(folder / "000_mask.png"))
    assert (folder / "000_before.png").exists()
    for piece in json.loads((folder / "room.json").read_bytes())["pieces"]:
        seen = unprojected(folder, "000", mask == piece["piece"] + 1)[0]
        assert np.median(KDTree(points[things >= 0]).query(seen)[0]) < 0.04
        assert np.median(seen, axis=0)[:2] == pytest.approx(piece["place"][:2], abs=0.3)
