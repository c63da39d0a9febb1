"""What only Blender's own program can do. PARTWISE_TEST_BLENDER names it, and it needs a display."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SCRIPTS, chair_without_a_leg
from partwise.io.write import write_points

import build

PROGRAM = os.environ.get("PARTWISE_TEST_BLENDER")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="PARTWISE_TEST_BLENDER is not set")


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    variables = os.environ | {"BLENDER_USER_RESOURCES": str(profile), "PARTWISE_PYTHON": sys.executable}

    def run(*arguments):
        return subprocess.run(
            [PROGRAM, *map(str, arguments)], env=variables, timeout=300, check=False
        ).returncode

    archive = build.package(profile)
    assert run("--command", "extension", "validate", archive) == 0
    assert run("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive) == 0
    return run


def test_disturbances_in_the_middle_of_a_job(blender):
    assert blender("--python", Path(__file__).parent / "disturbances.py") == 0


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
