"""A .blend and an assembly that an earlier Partwise made. tests/stored/README.md says how."""

import json

import numpy as np
import pytest
from helpers import STORED
from scene_helpers import child, world_points
from scratch_blender import addon_module


@pytest.fixture
def objects(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(STORED / "scene-1.blend"))
    return bpy.data.objects


def test_a_piece_is_read_back_with_the_artists_changes(bpy, objects):
    pieces, made = addon_module("scene.pieces"), json.loads((STORED / "chair-1.json").read_bytes())
    chair = pieces.read(objects["Chair 1"])
    poses = np.array([part["pose"] for part in made["parts"]])
    poses[chair.roles.index("Back"), 2, 3] += 0.05
    np.testing.assert_allclose(chair.poses, poses, atol=1e-5)
    assert chair.assignment.tolist() == [part["shape"] for part in made["parts"]]
    np.testing.assert_allclose(chair.latent.code, made["latent"]["code"], atol=1e-4)
    assert {part.name for part in objects["Chair 1"].children if pieces.edited_by_hand(part)} == {
        "Seat",
        "Back",
    }
    assert (bpy.context.scene.partwise.category, bpy.context.scene.partwise.count) == ("SOFA", 3)


def test_its_sliders_still_change_all_twins(bpy, objects):
    before = np.ptp(world_points(bpy, objects["Leg.003"])[:, 2])
    objects["Leg"].data.partwise_shape.size[2] *= 2
    assert np.ptp(world_points(bpy, objects["Leg.003"])[:, 2]) == pytest.approx(2 * before, rel=0.05)


def test_a_completion_still_flips_between_its_alternatives(objects):
    root = objects["Scan Completed"]
    for alternative, shown in ((2, {"Points.001", "Surface.001"}), (1, {"Points", "Surface"})):
        root.partwise_view.alternative = alternative
        assert {item.name for item in root.children if not item.hide_render} == shown


def test_an_assembly_is_imported(bpy):
    assert bpy.ops.partwise.import_assembly(filepath=str(STORED / "chair-1.json")) == {"FINISHED"}
    root = bpy.context.active_object
    assert child(root, "Leg").data.users == 4
    assert np.ptp(world_points(bpy, *root.children), axis=0) == pytest.approx(
        (0.682, 0.546, 0.698), abs=0.002
    )
