import json
import os
import subprocess

import numpy as np
import pytest
from helpers import gaps
from partwise.core.assembly import Assembly
from partwise.core.details import part_meshes
from partwise.core.mesh import join
from scene_helpers import attribute, child, world_points


def test_a_piece_stands_at_the_cursor_and_is_the_one_the_shell_gives(bpy, tmp_path):
    command = ["generate", "chair", "--seed", "2", "--count", "2", "--out", tmp_path]
    subprocess.run([os.environ["PARTWISE_PYTHON"], "-m", "partwise", *command], check=True)
    piece = Assembly.from_json(json.loads((tmp_path / "chair_3.json").read_bytes()))

    bpy.context.scene.cursor.location = (2, -1, 0.5)
    assert bpy.ops.partwise.generate(category="CHAIR", seed=3) == {"FINISHED"}
    parts = bpy.context.active_object.children
    assert len(parts) == len(piece.poses)
    assert len({part.data for part in parts}) == len(piece.shapes) < len(parts)
    assert (
        gaps(world_points(bpy, *parts), join(part_meshes(piece)).vertices + np.array([2, -1, 0.5])).max()
        < 1e-5
    )


def test_points_come_alone_or_with_parts_and_can_be_rendered(bpy):
    bpy.ops.partwise.generate(category="TABLE", output="POINTS")
    (cloud,) = bpy.context.active_object.children
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    counts = [len(item.object.data.points) for item in shown if item.object.type == "POINTCLOUD"]
    assert counts == [len(cloud.data.vertices)]

    bpy.ops.partwise.generate(category="TABLE", output="BOTH")
    root = bpy.context.active_object
    assert len(set(attribute(child(root, "Points"), "part"))) == len(root.children) - 1


def test_several_pieces_do_not_overlap(bpy):
    bpy.ops.partwise.generate(category="SOFA", count=4)
    clouds = [world_points(bpy, *root.children) for root in bpy.context.selected_objects if not root.parent]
    assert len(clouds) == 4
    assert min(gaps(a, b).min() for i, a in enumerate(clouds) for b in clouds[:i]) > 0.2


def test_metres_are_metres_in_a_centimetre_scene(bpy):
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.partwise.generate(category="CHAIR")
    assert 55 < world_points(bpy, *bpy.context.active_object.children)[:, 2].max() < 150


def test_it_is_one_undo_step(bpy):
    bpy.ops.ed.undo_push(message="Empty")
    bpy.ops.partwise.generate("EXEC_DEFAULT", True, count=2)
    made = len(bpy.data.objects)
    bpy.ops.ed.undo()
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (0, 0)
    bpy.ops.ed.redo()
    assert len(bpy.data.objects) == made > 4


def test_a_saved_piece_reopens_with_its_shapes(bpy, tmp_path):
    bpy.ops.partwise.generate(category="STOOL", seed=1)
    before = world_points(bpy, *bpy.context.active_object.children)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "stool.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "stool.blend"))
    root = bpy.data.objects["Stool 1"]
    assert world_points(bpy, *root.children) == pytest.approx(before)
    assert (root["partwise"]["version"], len(child(root, "Seat").data["partwise"]["shape"])) == (2, 8)


def test_a_render_job_runs_in_this_version_of_blender(bpy, tmp_path):
    (tmp_path / "job.toml").write_text(
        "generate = {category = 'bed'}\nrender = {size = 32, outputs = ['colour', 'depth', 'mask']}"
    )
    bpy.ops.partwise.render(job=str(tmp_path / "job.toml"), out=str(tmp_path / "out"))
    assert 1 < np.load(tmp_path / "out" / "bed_0" / "000_depth.npy")[16, 16] < 10
    assert len(list((tmp_path / "out" / "bed_0").glob("*.png"))) == 2
