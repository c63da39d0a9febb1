import subprocess
import sys
import tomllib
from pathlib import Path

import partwise

ROOT = Path(__file__).parents[1]


def test_the_installed_zip_in_real_blender():
    """Those tests need a process of their own, in which nothing has imported torch."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/in_blender"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_addon_and_the_backend_have_one_version():
    manifest = tomllib.loads((ROOT / "blender_addon" / "blender_manifest.toml").read_text("utf-8"))
    assert manifest["version"] == partwise.__version__
