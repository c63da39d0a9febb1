"""Real Blender, with the built zip installed in a throwaway profile."""

import os
import sys

import pytest
import scratch_blender
from scene_helpers import legs, size

import build


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return build.package(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def installed(archive, tmp_path_factory):
    os.environ["PARTWISE_HOME"] = str(tmp_path_factory.mktemp("home") / "Zoë's data")
    scratch_blender.install(archive, tmp_path_factory.mktemp("profile") / "Zoë's Blender")
    yield
    scratch_blender.addon_module("backend.link").shut_down()


@pytest.fixture
def bpy(installed):
    import bpy

    scratch_blender.clear()
    yield bpy
    assert "torch" not in sys.modules


@pytest.fixture
def table(bpy):
    """A top on four upright legs that share a mesh."""
    for seed in range(100):
        bpy.ops.partwise.generate(category="TABLE", seed=seed)
        root = bpy.context.active_object
        if (
            len(legs(root)) == 4
            and legs(root)[0].data.users == 4
            and size(bpy, legs(root)[0])[:2].max() < 0.1
        ):
            return root
        bpy.ops.object.delete()
    raise AssertionError("no plain table")
