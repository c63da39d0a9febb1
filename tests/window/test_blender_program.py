"""What only Blender's own program can do. PARTWISE_TEST_BLENDER names it; see .ci/blender."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from helpers import SCRIPTS, chair_without_a_leg, dining_room
from partwise.io.write import write_points

import build

PROGRAM = os.environ.get("PARTWISE_TEST_BLENDER")
VIRTUAL_SCREEN = "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1200x24"
pytestmark = pytest.mark.skipif(not PROGRAM, reason="PARTWISE_TEST_BLENDER is not set")


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    variables = os.environ | {"BLENDER_USER_RESOURCES": str(profile), "PARTWISE_PYTHON": sys.executable}

    def run(*arguments, screen=()):
        process = psutil.Popen([*screen, PROGRAM, *map(str, arguments)], env=variables)
        try:
            return process.wait(600)
        except psutil.TimeoutExpired:
            for member in (*process.children(recursive=True), process):  # Blender, and its virtual screen
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            raise

    archive = build.package(profile)
    assert run("--command", "extension", "validate", archive) == 0
    assert run("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive) == 0
    return run


@pytest.mark.parametrize("story", ["clicks", "picker", "edits", "room", "disturbances"])
def test_in_a_window(blender, story, tmp_path):
    write_points(scan := tmp_path / "room.ply", dining_room()[0])
    script = "--python-exit-code", 1, "--python", Path(__file__).with_name("stories.py"), "--", scan, story
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ
    assert blender("--enable-event-simulate", *script, screen=() if has_screen else VIRTUAL_SCREEN) == 0


def test_rendering_from_blenders_command_line_and_from_a_script(blender, tmp_path):
    job, script = tmp_path / "job.toml", ["-b", "--python-exit-code", 1, "--python"]
    job.write_text("[[generate]]\ncategory = 'sofa'\n[render]\nsize = 64\noutputs = ['colour', 'mask']")
    assert blender("-b", "-c", "partwise", "render", job, "--out", tmp_path / "first") == 0
    assert blender(*script, SCRIPTS / "examples" / "render_job.py", "--", job, tmp_path / "second") == 0
    for folder in ("first", "second"):
        assert (tmp_path / folder / "sofa_0" / "000_mask.png").exists()
    job.write_text("[[generate]]\ncategory = 'lamp'")
    assert blender("-b", "-c", "partwise", "render", job, "--out", tmp_path / "third") == 1
    assert blender(*script, SCRIPTS / "examples" / "render_job.py", "--", job, tmp_path / "third") == 1


def test_the_example_that_completes_a_scan(blender, tmp_path):
    write_points(tmp_path / "scan.ply", chair_without_a_leg()[0])
    example = SCRIPTS / "examples" / "complete_scan.py"
    files = tmp_path / "scan.ply", tmp_path / "a.blend"
    assert blender("-b", "--python-exit-code", 1, "--python", example, "--", *files) == 0
    assert (tmp_path / "a.blend").exists()
