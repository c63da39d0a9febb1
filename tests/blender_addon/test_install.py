"""The Install Backend button, with real pip and real downloads."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import eventually
from scratch_blender import ADDON, addon_module


@pytest.fixture
def environment(bpy, monkeypatch):
    monkeypatch.delenv("PARTWISE_PYTHON")
    monkeypatch.setenv("PARTWISE_TORCH_LINKS", "")  # only the index that pip is set up for
    bpy.context.preferences.system.use_online_access = True
    return addon_module("environment")


def test_nothing_is_downloaded_while_blender_is_offline(bpy, environment):
    bpy.context.preferences.system.use_online_access = False
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.partwise.install()
    assert not environment.folder().exists()


def test_too_little_room_is_found_before_the_download(bpy, environment, monkeypatch):
    installer, free = addon_module("installer"), shutil.disk_usage(Path.home()).free
    monkeypatch.setattr(installer, "choose_build", lambda _: installer.Build("CPU", "", 0.3, free))
    with pytest.raises(RuntimeError, match="Make room"):
        bpy.ops.partwise.install()
    assert not list(environment.home().iterdir())


def test_an_index_without_the_packages_is_reported(bpy, environment, monkeypatch, tmp_path):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(RuntimeError, match=r"installation failed .*torch"):
        bpy.ops.partwise.install()
    assert not environment.is_ready()


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="one download of torch is enough")
def test_cancel_install_generate_outdate_and_remove(bpy, environment):
    link = addon_module("backend.link")
    job = link.install(cpu_only=True)
    job.cancelled = True
    assert eventually(job.finished)
    assert not bpy.ops.partwise.generate.poll()
    (environment.folder().with_suffix(".new") / "lib" / "torch").mkdir(parents=True)  # as a kill leaves it
    assert bpy.ops.partwise.install(cpu_only=True) == {"FINISHED"}
    assert list(environment.home().iterdir()) == [environment.folder()]
    assert bpy.ops.partwise.generate() == {"FINISHED"}

    # It holds no path to the Python that built it, so another of that version runs it as well.
    other = environment.Python(sys._base_executable, environment.folder())
    with other.start("partwise", "doctor", stdout=subprocess.PIPE) as doctor:
        assert b"Device:" in doctor.stdout.read()

    environment.folder().rename(environment.home() / "py310")
    assert not environment.is_ready()
    bpy.ops.partwise.uninstall()
    assert not list(environment.home().iterdir())


def test_the_zip_is_small_and_everything_has_a_tooltip(bpy, archive):
    assert archive.stat().st_size < 30e6
    for name in dir(bpy.ops.partwise):
        operator = getattr(bpy.ops.partwise, name).get_rna_type()
        assert operator.description, name
        for option in operator.properties:
            assert option.description or option.identifier in ("filepath", "filter_glob"), (name, option)


def test_a_saved_file_renders_the_same_without_the_addon(bpy, tmp_path):
    def pixels():
        bpy.ops.render.render(write_still=True)
        return bpy.data.images.load(bpy.context.scene.render.filepath).pixels[:]

    bpy.ops.partwise.generate(output="BOTH")
    bpy.ops.object.camera_add(location=(0, -2, 0.5), rotation=(1.57, 0, 0))
    scene = bpy.context.scene
    scene.camera, scene.world = bpy.context.active_object, addon_module("render.studio").new_world()[0]
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 2, False
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.render.filepath = str(tmp_path / "picture.png")
    with_addon = pixels()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.preferences.addon_disable(module=ADDON)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    without = pixels()
    bpy.ops.preferences.addon_enable(module=ADDON)
    assert without == with_addon
    assert len(set(without)) > 10
