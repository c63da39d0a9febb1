"""The wheel, away from the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile

import partwise
from helpers import SCRIPTS

USE = """if 1:
    import pathlib, partwise
    assert pathlib.Path.cwd() in pathlib.Path(partwise.__file__).parents
    chair = partwise.generate("chair", seed=1)
    partwise.write_assembly("chair.glb", chair)
    (whole,) = partwise.complete(partwise.read_scan("chair.glb"))
    assert len(partwise.decompose(whole.mesh).assembly.roles) > 2
    pathlib.Path("job.toml").write_text("generate = {category = 'bed'}\\nrender = {size = 32}")
    assert partwise.render("job.toml", "out").rendered == 1"""


def test_the_manifest_has_the_packages_version():
    manifest = tomllib.loads((SCRIPTS.parent / "blender_addon" / "blender_manifest.toml").read_text("utf-8"))
    assert manifest["version"] == partwise.__version__


def test_the_wheel_does_every_job(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", SCRIPTS.parent], cwd=tmp_path, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=variables, check=True)
    assert (tmp_path / "out" / "bed_0" / "000_colour.png").exists()
