"""A pack that was trained on point clouds alone, in the panel."""

import subprocess

import numpy as np
import pytest
from helpers import gaps, points_on, slab_on_legs
from scene_helpers import add_object, child, world_points
from scratch_blender import BACKEND_PYTHON, addon_module


@pytest.fixture
def trestles(bpy, tmp_path):
    random, preferences = np.random.default_rng(0), addon_module("backend.link").preferences()
    for number in range(3):
        np.savetxt(tmp_path / f"{number}.xyz", points_on(slab_on_legs(random), 2500))
    options = ["--category", "trestle", "--poses", "3", "--minutes", "0.01", "--out", tmp_path / "pack"]
    subprocess.run([BACKEND_PYTHON, "-m", "partwise", "train", "generator", tmp_path, *options], check=True)
    preferences.pack = str(tmp_path / "pack")
    yield
    preferences.pack = ""


def test_it_generates_twins_that_share_a_mesh_and_completes_by_them(bpy, trestles):
    assert bpy.ops.partwise.generate(category="TRESTLE") == {"FINISHED"}
    assert sorted(part.data.users for part in bpy.context.active_object.children) == [1, 2, 2]
    whole = points_on(slab_on_legs(np.random.default_rng(9)), 6000)
    lost = (whole[:, 0] > 0) & (whole[:, 2] < 0.35)
    bpy.ops.object.select_all(action="DESELECT")
    add_object(bpy, whole[~lost])
    bpy.ops.partwise.complete(method="SIMILARITY", kind="TRESTLE", up="Z", force=True)
    points = world_points(bpy, child(bpy.context.active_object, "Points"))
    assert gaps(whole[lost], points).mean() < gaps(whole[lost], whole[~lost]).mean() / 3
