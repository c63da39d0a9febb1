"""Whatever happens to the worker, the user gets a sentence and the next click works."""

import os
import signal
import sys
import threading
import venv

import pytest
from scratch_blender import addon_module


@pytest.fixture
def link(bpy):
    bpy.ops.partwise.generate()
    return addon_module("backend_link")


def assert_fails_then_works(bpy, message, mend=lambda: None, **arguments):
    before = len(bpy.data.objects)
    with pytest.raises(RuntimeError, match=f"^Error: {message}"):
        bpy.ops.partwise.generate(**arguments)
    assert len(bpy.data.objects) == before
    mend()
    assert bpy.ops.partwise.generate() == {"FINISHED"}


def test_a_worker_killed_mid_job(bpy, link):
    threading.Timer(0.3, os.kill, (link.worker.pid, signal.SIGTERM)).start()
    assert_fails_then_works(bpy, "The backend stopped. Try again", count=1000)


def test_a_worker_that_died_while_idle_is_replaced_silently(bpy, link):
    link.worker.stop()
    assert bpy.ops.partwise.generate() == {"FINISHED"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_worker(bpy, link, monkeypatch):
    monkeypatch.setattr(addon_module("client"), "PATIENCE_SECONDS", 1)
    os.kill(link.worker.pid, signal.SIGSTOP)
    assert_fails_then_works(bpy, "The backend stopped", monkeypatch.undo)


def test_a_cancelled_job_leaves_the_same_worker_ready(bpy, link):
    pid = link.worker.pid
    link.submit("generate", category="chair", seeds=list(range(100_000)), points=False).cancelled = True
    assert bpy.ops.partwise.generate() == {"FINISHED"}
    assert link.worker.pid == pid


def test_no_interpreter_a_missing_one_and_a_bare_one(bpy, monkeypatch, tmp_path):
    venv.create(tmp_path)
    bare = tmp_path / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    for python, message in (
        ("", "Set Backend Python"),
        (tmp_path / "gone", "Cannot start"),
        (bare, ".* lacks numpy"),
    ):
        monkeypatch.setenv("PARTWISE_PYTHON", str(python))
        with pytest.raises(RuntimeError, match=f"^Error: {message}"):
            bpy.ops.partwise.generate()
    monkeypatch.delenv("PARTWISE_PYTHON")
    addon_module("backend_link").preferences().python = sys.executable
    assert bpy.ops.partwise.generate() == {"FINISHED"}
