"""The Install Backend button, with real uv and real downloads."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import eventually
from scratch_blender import ADDON, BACKEND_PYTHON, addon_module

import build

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="its mocks are Linux's")
CPU_TORCH = f"{build.LOCK.pin('torch')}+cpu".partition("==")[2]


@pytest.fixture
def environment(bpy, monkeypatch, tmp_path):
    monkeypatch.delenv("PARTWISE_PYTHON")
    monkeypatch.setenv("PARTWISE_HOME", str(tmp_path / "Zoë's data"))
    monkeypatch.setenv("PARTWISE_TORCH_LINKS", "")  # only the index that pip is set up for
    monkeypatch.setenv("PYENV_VERSION", build.PYTHON_VERSION)
    bpy.context.preferences.system.use_online_access = True
    yield addon_module("backend.environment")
    addon_module("backend.link").restart()
    shutil.rmtree(tmp_path / "Zoë's data", ignore_errors=True)  # gigabytes, after a failure


def printed(python, expression):
    script = f"import importlib.metadata as metadata, sys, sysconfig; print({expression})"
    return subprocess.check_output([python, "-c", script], text=True).strip()


@pytest.fixture
def torch_links(monkeypatch, tmp_path):
    """In place of PyTorch's downloads: a small wheel of the CPU build, which borrows .venv's torch alone."""
    packages, links = Path(printed(BACKEND_PYTHON, "sysconfig.get_path('purelib')")), tmp_path / "links"
    (links / "borrowed").mkdir(parents=True)
    for name in ("torch", "torchgen", "functorch", "nvidia"):
        (links / "borrowed" / name).symlink_to(packages / name)
    with zipfile.ZipFile(links / f"torch-{CPU_TORCH}-py3-none-any.whl", "w") as wheel:
        facts = f"torch-{CPU_TORCH}.dist-info"
        wheel.writestr("torch.pth", str(links / "borrowed"))
        wheel.writestr(f"{facts}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {CPU_TORCH}\n")
        wheel.writestr(f"{facts}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{facts}/RECORD", "")
    monkeypatch.setenv("PARTWISE_TORCH_LINKS", str(links))
    return links


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """pip's only index, which holds uv and nothing else. Gives the paths that it is asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            """It is asked for much that it lacks."""

    download = "-m", "pip", "download", "--quiet", "--dest", tmp_path / "simple" / "uv", build.LOCK.pin("uv")
    subprocess.run([BACKEND_PYTHON, *download], check=True)
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        index = f"http://127.0.0.1:{server.server_port}/simple"
        (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index}\nextra-index-url =\nfind-links =")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        yield asked
        server.shutdown()


def portable_python():
    """The backend's own Python, packed as uv's downloads are."""
    program = Path(BACKEND_PYTHON).resolve()
    library, tarball = Path(printed(BACKEND_PYTHON, "sysconfig.get_path('stdlib')")), io.BytesIO()
    bulky = {"site-packages", "test", "__pycache__"}

    def slim(entry):
        return None if Path(entry.name).name in bulky or entry.name.endswith(".a") else entry

    with tarfile.open(fileobj=tarball, mode="w:gz", compresslevel=1, dereference=True) as archive:
        archive.add(program, "python/bin/python3")
        archive.add(library, f"python/lib/{library.name}", filter=slim)
        for shared in library.parent.glob("libpython3.*.so.*"):
            archive.add(shared, f"python/lib/{shared.name}")
    return io.BytesIO(tarball.getvalue())


def test_nothing_is_downloaded_while_blender_is_offline(bpy, environment):
    bpy.context.preferences.system.use_online_access = False
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.partwise.install()
    assert not environment.folder().exists()


def test_too_little_room_is_found_before_the_download(bpy, environment, monkeypatch):
    installer, free = addon_module("backend.installer"), shutil.disk_usage(Path.home()).free
    monkeypatch.setattr(installer, "choose_build", lambda _: installer.Build("CPU", "", 0.3, free))
    with pytest.raises(RuntimeError, match="Make room"):
        bpy.ops.partwise.install()
    assert not environment.is_ready()
    assert not environment.is_outdated()


def test_pips_mirror_is_used_and_what_it_lacks_is_reported(bpy, environment, mirror):
    with pytest.raises(RuntimeError, match=r"installation failed \(.*no version of [\w-]+=="):
        bpy.ops.partwise.install(cpu_only=True)
    assert any(path.endswith(".whl") for path in mirror)
    assert any(not path.startswith("/simple/uv/") for path in mirror)
    assert not environment.is_ready()


def test_a_gpu_build_that_cannot_be_had_is_reported(bpy, environment, monkeypatch, tmp_path):
    installer = addon_module("backend.installer")
    monkeypatch.setattr(installer, "choose_build", lambda _: installer.Build("NVIDIA GPU", "cu132", 2, 4))
    monkeypatch.setenv("PARTWISE_TORCH_LINKS", str(tmp_path))
    with pytest.raises(RuntimeError, match="take CPU Only"):
        bpy.ops.partwise.install()


def test_a_folder_that_is_not_ours_is_neither_filled_nor_removed(bpy, environment):
    theirs, older = environment.folder() / "thesis.txt", environment.home() / "py311"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("years of work")
    with pytest.raises(RuntimeError, match="did not make"):
        bpy.ops.partwise.install()
    assert not bpy.ops.partwise.uninstall.poll()

    (older / "torch").mkdir(parents=True)
    (older / "partwise-installed.txt").write_text("x86_64\ntorch")  # as version 0.1.0 left it
    assert environment.is_outdated()
    assert bpy.ops.partwise.uninstall() == {"FINISHED"}
    assert sorted(environment.home().rglob("*")) == [theirs.parent, theirs]
    assert theirs.read_text() == "years of work"


def test_cancel_install_generate_outdate_and_remove(bpy, environment):
    link, installer = addon_module("backend.link"), addon_module("backend.installer")
    job = link.install(cpu_only=True)
    assert eventually(lambda: job.doing == "Installing")
    with pytest.raises(addon_module("shared").errors.PartwiseError, match="Another Blender"):
        installer.uninstall()
    job.cancelled = True
    assert eventually(job.finished)
    assert not bpy.ops.partwise.generate.poll()

    (environment.folder() / "new" / "lib" / "torch").mkdir(parents=True)  # as a kill leaves it
    assert bpy.ops.partwise.install(cpu_only=True) == {"FINISHED"}
    assert not {"new", "tmp"} & {path.name for path in environment.folder().iterdir()}
    assert bpy.ops.partwise.generate() == {"FINISHED"}
    assert printed(environment.python(), "sys.version").startswith(f"{build.PYTHON_VERSION}.")
    for name in ("numpy", "charset-normalizer"):
        assert (
            build.LOCK.pin(name) == f"{name}=={printed(environment.python(), f'metadata.version({name!r})')}"
        )

    (environment.folder() / environment.MARK).write_text("the hash of another lock file")
    assert not environment.is_ready()
    assert environment.is_outdated()
    bpy.ops.partwise.uninstall()
    assert not list(environment.home().iterdir())


@on_linux
def test_an_old_card_gets_the_small_build(bpy, environment, torch_links, monkeypatch):
    builds = addon_module("backend.builds")
    machine = builds.this_machine()._replace(gpus=(builds.Gpu(550, 6.1),))
    monkeypatch.setattr(builds, "this_machine", lambda: machine)
    assert bpy.ops.partwise.install() == {"FINISHED"}
    assert printed(environment.python(), "metadata.version('torch')") == CPU_TORCH
    assert "nvidia" not in printed(environment.python(), "[d.name for d in metadata.distributions()]")
    assert bpy.ops.partwise.generate() == {"FINISHED"}


@on_linux
def test_the_offline_zip_brings_its_libraries_and_its_python(
    bpy, environment, torch_links, monkeypatch, tmp_path
):
    monkeypatch.setattr(build, "urlopen", lambda url, timeout: portable_python())
    with zipfile.ZipFile(build.package(tmp_path, offline="linux-x64")) as archive:
        assert b'platforms = ["linux-x64"]' in archive.read("blender_manifest.toml")
        archive.extractall(tmp_path / "unpacked")
    monkeypatch.setattr(addon_module("backend.installer"), "CARRIED", tmp_path / "unpacked" / "offline")
    monkeypatch.setenv("PATH", "")
    bpy.context.preferences.system.use_online_access = False
    assert bpy.ops.partwise.install() == {"FINISHED"}
    assert Path(printed(environment.python(), "sys.base_prefix")).is_relative_to(environment.folder())
    assert bpy.ops.partwise.generate() == {"FINISHED"}


def test_the_zip_is_small_and_everything_has_a_tooltip(bpy, archive):
    assert archive.stat().st_size < 30e6
    for name in dir(bpy.ops.partwise):
        operator = getattr(bpy.ops.partwise, name).get_rna_type()
        assert operator.description, name
        for option in operator.properties:
            assert option.description or option.is_hidden or option.identifier == "filepath", (name, option)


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
