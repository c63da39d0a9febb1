"""What Install Backend settles before it downloads: the build, the platform and the mirrors."""

import os
import re
import sys

import pytest
from scratch_blender import addon_module

import build

GTX_980, GTX_1080, RTX_2060, RTX_5090 = 5.2, 6.1, 7.5, 12.0


@pytest.fixture
def builds(installed):
    return addon_module("backend.builds")


@pytest.mark.parametrize(
    ("gpus", "label", "remark"),
    [
        ([], "CPU", "^$"),
        ([(580, RTX_2060)], "NVIDIA GPU", "^$"),
        ([(590, RTX_5090)], "NVIDIA GPU", "^$"),
        ([(580, GTX_1080), (580, RTX_2060)], "NVIDIA GPU", "^$"),
        ([(575, RTX_5090)], "CPU", "driver 580"),
        ([(580, GTX_1080)], "CPU", "too old"),
        ([(550, GTX_980)], "CPU", "too old"),
    ],
)
def test_the_build_is_chosen_by_driver_and_card(builds, gpus, label, remark):
    for system in ("Linux", "Windows"):
        machine = builds.Machine(system, "x86_64", gpus=tuple(builds.Gpu(*gpu) for gpu in gpus))
        assert machine.build(cpu_only=False).label == label
        assert machine.build(cpu_only=True).label == "CPU"
        assert re.search(remark, machine.gpu_obstacle())


def test_windows_gets_the_cuda_that_is_locked_for_linux(builds):
    major, minor, *_ = re.findall(r"\d+", build.LOCK.pin("cuda-toolkit"))
    machine = builds.Machine("Windows", "amd64", gpus=(builds.Gpu(590, RTX_5090),))
    assert machine.build(cpu_only=False).flavour == f"cu{major}{minor}"


@pytest.mark.skipif(sys.platform == "win32", reason="the mock is a shell script")
@pytest.mark.parametrize(
    ("printed", "gpus"),
    [("580.65.06, 6.1\n580.65.06, 12.0", ((580, 6.1), (580, 12.0))), ("NVIDIA-SMI has failed", ())],
)
def test_the_cards_are_read_from_nvidia_smi(builds, monkeypatch, tmp_path, printed, gpus):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{printed}'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert builds.this_machine.__wrapped__().gpus == gpus


@pytest.mark.parametrize(
    "facts", [("Darwin", "arm64", (14, 0)), ("Linux", "x86_64", (2, 28)), ("Windows", "amd64")]
)
def test_the_manifests_platforms_meet_no_obstacle(builds, facts):
    assert builds.Machine(*facts).obstacle() == ""


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        (("Darwin", "x86_64", (15, 1)), "Intel Macs"),
        (("Darwin", "arm64", (13, 6)), "macOS 14"),
        (("Linux", "aarch64", (2, 39)), "Linux on aarch64"),
        (("Windows", "arm64"), "Windows on arm64"),
        (("Linux", "x86_64", (2, 17)), "glibc 2.28"),
        (("Windows", "amd64", (), (), False), r"Visual C\+\+"),
    ],
)
def test_an_unsupported_machine_is_told_before_any_download(bpy, builds, monkeypatch, tmp_path, facts, cause):
    monkeypatch.setenv("PARTWISE_HOME", str(tmp_path))
    monkeypatch.setattr(builds, "this_machine", lambda: builds.Machine(*facts))
    bpy.context.preferences.system.use_online_access = True
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.partwise.install()
    assert not list(tmp_path.iterdir())


def test_pips_configuration_reaches_uv(installed, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex_url = http://localhost/first\nproxy = localhost:3128\ncert = ours.pem\n"
        f"extra-index-url =\nfind-links =\n  {tmp_path}\n  {tmp_path / 'gone'}\n"
        "[install]\nindex-url = http://localhost/second\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    uv_variables = addon_module("backend.mirrors").uv_variables
    expected = {
        "UV_DEFAULT_INDEX": "http://localhost/second",
        "UV_FIND_LINKS": str(tmp_path),
        "HTTPS_PROXY": "http://localhost:3128",
        "SSL_CERT_FILE": "ours.pem",
    }
    assert expected.items() <= uv_variables().items()
    for stronger in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX"):
        monkeypatch.setenv(stronger, f"http://localhost/{stronger}")
        assert uv_variables()["UV_DEFAULT_INDEX"] == f"http://localhost/{stronger}"
