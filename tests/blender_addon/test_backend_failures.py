"""Whatever happens to the worker, the user gets a sentence and the next click works."""

import os
import shutil
import signal
import sys
import venv

import psutil
import pytest
from helpers import SCRIPTS, eventually, has_ended, plain_chair
from scene_helpers import add_object, child
from scratch_blender import ADDON, addon_module


@pytest.fixture
def link(bpy):
    bpy.ops.partwise.generate()
    return addon_module("backend.link")


def assert_fails_then_works(bpy, message, mend=lambda: None, **arguments):
    before = set(bpy.data.objects), set(bpy.data.meshes)
    with pytest.raises(RuntimeError, match=f"^Error: {message}"):
        bpy.ops.partwise.generate(**arguments)
    assert (set(bpy.data.objects), set(bpy.data.meshes)) == before
    mend()
    assert bpy.ops.partwise.generate() == {"FINISHED"}


def test_a_worker_killed_when_some_pieces_are_built_leaves_none(bpy, link, monkeypatch):
    pieces, pid = addon_module("scene.pieces"), link.worker.pid
    add_root = pieces.add_root

    def add_and_kill(collection, name, piece):
        if name == "Chair 9":
            os.kill(pid, signal.SIGTERM)
        return add_root(collection, name, piece)

    monkeypatch.setattr(pieces, "add_root", add_and_kill)
    assert_fails_then_works(bpy, "The backend stopped. Try again", count=1000, seed=0, output="BOTH")


def test_a_worker_that_died_while_idle_is_replaced_silently(bpy, link):
    link.worker.stop()
    assert bpy.ops.partwise.generate() == {"FINISHED"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_worker(bpy, link, monkeypatch):
    monkeypatch.setattr(addon_module("backend.client"), "PATIENCE_SECONDS", 1)
    os.kill(link.worker.pid, signal.SIGSTOP)
    assert_fails_then_works(bpy, "The backend stopped", monkeypatch.undo)


def test_a_cancelled_job_leaves_the_same_worker_ready(bpy, link):
    pid = link.worker.pid
    link.submit("generate", category="chair", seeds=list(range(100_000)), points=False).cancelled = True
    assert bpy.ops.partwise.generate() == {"FINISHED"}
    assert link.worker.pid == pid


def test_a_fault_in_the_client_is_reported_as_what_it_is(bpy, link):
    with pytest.raises(Exception, match=r"^Partwise failed \(\w+Error: "):
        link.submit("generate", category=object()).result()  # which no message can carry
    assert bpy.ops.partwise.generate() == {"FINISHED"}


def test_no_backend_a_missing_python_and_a_bare_one(bpy, monkeypatch, tmp_path):
    venv.create(tmp_path)
    bare = tmp_path / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    good = os.environ["PARTWISE_PYTHON"]
    for python, message in (
        ("", "Install the backend"),
        (tmp_path / "gone", "Cannot start"),
        (bare, "lacks numpy"),
    ):
        monkeypatch.setenv("PARTWISE_PYTHON", str(python))
        with pytest.raises(RuntimeError, match=message):
            bpy.ops.partwise.generate()
    monkeypatch.delenv("PARTWISE_PYTHON")
    preferences = addon_module("backend.link").preferences()
    preferences.python = good
    assert bpy.ops.partwise.generate() == {"FINISHED"}
    preferences.python = ""


def test_a_damaged_pack(bpy, link, tmp_path):
    pack = shutil.copytree(addon_module("shared").card.BUNDLED, tmp_path / "pack")
    with (pack / "generator.safetensors").open("r+b") as file:
        file.seek(5_000_000)
        file.write(b"rot")
    link.preferences().pack = str(pack)
    assert_fails_then_works(bpy, "The generator .* damaged", lambda: setattr(link.preferences(), "pack", ""))
    link.preferences().pack = str(tmp_path)
    assert_fails_then_works(bpy, ".* not a model pack", lambda: setattr(link.preferences(), "pack", ""))


def test_a_gpu_that_fails_gives_way_to_the_cpu_and_says_so(bpy, link):
    facts = link.examine().result()
    link.preferences().device = "MPS" if facts["CUDA"] == "works" else "CUDA"
    job = link.submit("generate", category="chair", seeds=[0], points=False)
    assert len(list(job.items())) == 1
    assert "now uses the CPU" in job.notices[0]
    assert link.examine().result()["Device"] == "CPU"
    link.preferences().device = "AUTO"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_log_on_a_full_disk(bpy, link):
    link.shut_down()
    log = link.log_path()
    log.unlink()
    log.symlink_to("/dev/full")
    with pytest.raises(Exception, match="The backend failed"):
        link.submit("generate", no_such_option=0).result()
    assert bpy.ops.partwise.generate() == {"FINISHED"}
    log.unlink()


def test_freeing_memory_and_disabling_end_the_worker(bpy, link):
    worker = link.worker
    bpy.ops.partwise.free_memory()
    assert not worker.alive
    bpy.ops.partwise.generate()
    worker, before = link.worker, len(bpy.data.objects)
    bpy.ops.preferences.addon_disable(module=ADDON)
    assert not worker.alive
    assert not hasattr(bpy.context.scene, "partwise")
    bpy.ops.preferences.addon_enable(module=ADDON)
    assert len(bpy.data.objects) == before
    assert bpy.ops.partwise.vary() == {"FINISHED"}


@pytest.mark.parametrize("disturb", ["delete", "undo"])
def test_a_source_that_goes_away_mid_job(bpy, monkeypatch, disturb):
    bpy.ops.ed.undo_push(message="Empty")
    scan = add_object(bpy, *plain_chair())
    bpy.ops.ed.undo_push(message="Scan")
    job = addon_module("backend.client").Job
    result = job.result

    def disturbed(self):
        bpy.ops.ed.undo() if disturb == "undo" else bpy.data.objects.remove(scan)
        return result(self)

    monkeypatch.setattr(job, "result", disturbed)
    bpy.ops.partwise.complete()
    assert "Scan" not in bpy.data.objects
    assert len(child(bpy.context.active_object, "Scanned").data.polygons) == len(plain_chair().faces)


def test_no_process_outlives_a_killed_blender(archive, tmp_path):
    (tmp_path / "job.toml").write_text("[[generate]]\ncategory = 'chair'\ncount = 50")
    script = (
        "import sys, pathlib, scratch_blender; zip, here = map(pathlib.Path, sys.argv[1:]);"
        "scratch_blender.install(zip, here / 'profile'); import bpy;"
        "bpy.ops.partwise.render(job=str(here / 'job.toml'), out=str(here / 'out'))"
    )
    blender = psutil.Popen([sys.executable, "-c", script, archive, tmp_path], cwd=SCRIPTS)
    assert eventually(lambda: len(blender.children(recursive=True)) >= 2)
    family = blender.children(recursive=True)
    blender.kill()
    assert eventually(lambda: all(map(has_ended, family)))
