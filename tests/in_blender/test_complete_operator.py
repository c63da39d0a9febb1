import numpy as np
import pytest
from helpers import chair_without_a_leg, gaps, plain_chair
from scene_helpers import add_object, attribute, child, world_points

SCAN, LEG = chair_without_a_leg()


def assert_leg_is_back(bpy, leg):
    root = bpy.context.active_object
    for name in ("Points", "Surface"):
        assert np.median(gaps(leg, world_points(bpy, child(root, name)))) < 0.02


def test_the_completion_lies_on_the_moved_scan_which_is_untouched(bpy):
    scan = add_object(bpy, SCAN * 100)
    scan.location, scan.rotation_euler.z, scan.scale = (5, 2, 1), 1.0, (0.01,) * 3
    before = world_points(bpy, scan)
    assert bpy.ops.partwise.complete() == {"FINISHED"}
    matrix = np.array(scan.matrix_world)
    assert_leg_is_back(bpy, 100 * LEG @ matrix[:3, :3].T + matrix[:3, 3])
    cloud = child(bpy.context.active_object, "Points")
    assert world_points(bpy, cloud)[~attribute(cloud, "added")] == pytest.approx(before, abs=1e-5)
    np.testing.assert_array_equal(world_points(bpy, scan), before)
    assert scan.parent is None
    assert scan.visible_get()


def test_in_edit_mode_only_the_selected_vertices_count(bpy):
    scan = add_object(bpy, np.vstack([SCAN, SCAN + np.array([1, 0, 0])]))
    scan.data.vertices.foreach_set("select", np.arange(2 * len(SCAN)) < len(SCAN))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.partwise.complete()
    assert_leg_is_back(bpy, LEG)
    assert world_points(bpy, *bpy.context.active_object.children)[:, 0].max() < 0.3
    assert len(scan.data.vertices) == 2 * len(SCAN)


def test_a_point_cloud_object_is_completed(bpy):
    add_object(bpy, SCAN)
    bpy.ops.object.convert(target="POINTCLOUD")
    assert bpy.context.active_object.type == "POINTCLOUD"
    bpy.ops.partwise.complete()
    assert_leg_is_back(bpy, LEG)


def test_modifiers_count(bpy):
    add_object(bpy, *plain_chair()).modifiers.new("Move", "DISPLACE").direction = "Z"
    bpy.ops.partwise.complete()
    lowest = world_points(bpy, child(bpy.context.active_object, "Surface"))[:, 2].min()
    assert lowest == pytest.approx(0.5, abs=0.03)


def test_it_is_one_undo_step(bpy):
    add_object(bpy, SCAN)
    bpy.ops.ed.undo_push(message="Scan")
    bpy.ops.partwise.complete("EXEC_DEFAULT", True)
    assert len(bpy.data.objects) == 4
    bpy.ops.ed.undo()
    assert [item.name for item in bpy.data.objects] == ["Scan"]


def test_nothing_selected_or_too_few_points_says_what_to_do(bpy):
    with pytest.raises(RuntimeError, match=r"^Error: Select a mesh or a point cloud first"):
        bpy.ops.partwise.complete()
    add_object(bpy, SCAN[:20])
    with pytest.raises(RuntimeError, match=r"^Error: .* only 20 usable points. Select or scan more"):
        bpy.ops.partwise.complete()
    assert len(bpy.data.objects) == 1
