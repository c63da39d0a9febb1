import numpy as np
import pytest
from helpers import chair_without_a_leg, gaps, plain_chair, points_on, snowman, three_legged_chair
from partwise.core.mesh import Mesh
from scene_helpers import add_object, attribute, child, world_points
from scratch_blender import addon_module

SCAN, LEG = chair_without_a_leg()


def assert_leg_is_back(bpy, leg):
    root = bpy.context.active_object
    assert np.median(gaps(leg, world_points(bpy, child(root, "Points")))) < 0.02
    surface = child(root, "Surface")
    triangles = np.array([triangle.vertices for triangle in surface.data.loop_triangles])
    assert np.median(gaps(leg, points_on(Mesh(world_points(bpy, surface), triangles)))) < 0.02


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
    if bpy.app.version < (4, 5):
        pytest.skip("this Blender cannot convert a mesh to a point cloud")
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
    assert len(bpy.data.objects) >= 4
    bpy.ops.ed.undo()
    assert [item.name for item in bpy.data.objects] == ["Scan"]


def test_nothing_selected_or_too_few_points_says_what_to_do(bpy):
    with pytest.raises(RuntimeError, match="Select a mesh or a point cloud first"):
        bpy.ops.partwise.complete()
    add_object(bpy, SCAN[:20])
    with pytest.raises(RuntimeError, match=r"^Error: .* only 20 usable points. Select or scan more"):
        bpy.ops.partwise.complete()
    assert len(bpy.data.objects) == 1


def visible(root):
    return sorted(item.name.split(".")[0] for item in root.children if item.visible_get())


def test_alternatives_are_flipped_through_kept_and_turned_into_parts(bpy):
    add_object(bpy, SCAN[SCAN[:, 2] < 0.5])
    bpy.ops.partwise.complete(samples=3)
    root, shown = bpy.context.active_object, []
    for number in (1, 2, 3, 9):
        root.partwise_view.alternative = number
        assert visible(root) == ["Points", "Surface"]
        shown.append({item.name for item in root.children if not item.hide_render})
    assert shown[0] != shown[1] != shown[2] == shown[3]
    root.partwise_view.alternative = 2
    bpy.ops.partwise.keep_alternative()
    assert {item.name for item in root.children if not item.name.startswith("Left")} == shown[1]
    bpy.ops.partwise.make_parts()
    assert visible(root) == []
    assert sum(part.name.startswith("Leg") for part in bpy.context.active_object.children) >= 3


def test_colours_come_back_and_the_floor_can_be_shown(bpy):
    floor = np.column_stack([np.random.default_rng(0).uniform(-0.9, 0.9, (15000, 2)), np.zeros(15000)])
    points = np.vstack([SCAN, floor])
    red_legs = np.where(points[:, 2:] < 0.4, (1, 0, 0, 1), (0, 0, 1, 1))
    layer = add_object(bpy, points).data.color_attributes.new("Col", "BYTE_COLOR", "POINT")
    layer.data.foreach_set("color", red_legs.astype(np.float32).ravel())
    bpy.ops.partwise.complete()
    root = bpy.context.active_object
    for item in (child(root, "Points"), child(root, "Surface")):
        if item.data.polygons:
            (texture,) = (node for node in item.active_material.node_tree.nodes if node.type == "TEX_IMAGE")
            side, loops = texture.image.size[0], item.data.loops
            u, v = (np.array([uv.vector for uv in item.data.uv_layers[0].uv]) * side).astype(int).T
            colours = np.reshape(texture.image.pixels[:], (side, side, 4))[v, u]
            heights = world_points(bpy, item)[[loop.vertex_index for loop in loops], 2]
        else:
            heights = world_points(bpy, item)[:, 2]
            colours = np.array([value.color for value in item.data.color_attributes.active_color.data])
        assert np.median(colours[heights < 0.35], axis=0) == pytest.approx((1, 0, 0, 1), abs=0.05)
        assert (colours[heights > 0.5, 2] > 0.9).mean() > 0.99
    assert "Left Out" not in visible(root)
    root.partwise_view.left_out = True
    assert "Left Out" in visible(root)
    assert np.median(world_points(bpy, child(root, "Left Out"))[:, 2]) == pytest.approx(0, abs=1e-4)


def test_a_mesh_scan_keeps_its_faces_uvs_and_texture_beside_the_added_surface(bpy):
    vertices, faces = three_legged_chair()
    scan = add_object(bpy, vertices, faces)
    uvs = np.random.default_rng(0).random(2 * faces.size, np.float32)
    scan.data.uv_layers.new().uv.foreach_set("vector", uvs)
    green = np.full((4, 4, 3), (0, 255, 0), np.uint8)
    scan.active_material = addon_module("scene.materials").textured("Green", green)
    scan.location = (1, 2, 3)
    bpy.ops.partwise.complete()
    root = bpy.context.active_object
    assert visible(root) == ["Added", "Scanned"]
    scanned, added = child(root, "Scanned"), child(root, "Added")
    assert world_points(bpy, scanned) == pytest.approx(world_points(bpy, scan), abs=1e-5)
    assert [tuple(uv.vector) for uv in scanned.data.uv_layers[0].uv] == list(map(tuple, uvs.reshape(-1, 2)))
    assert scanned.active_material == scan.active_material
    assert np.quantile(gaps(world_points(bpy, added) - scan.location, LEG), 0.8) < 0.04
    assert added.active_material == child(root, "Surface").active_material
    assert added.active_material.node_tree.nodes["Image Texture"].image.pixels[:4] == (0, 1, 0, 1)


def test_stripes_between_a_scans_vertices_reach_the_baked_texture(bpy):
    vertices, faces = three_legged_chair()
    scan = add_object(bpy, vertices, faces)
    scan.data.uv_layers.new().uv.foreach_set("vector", (vertices[faces][..., ::2] + 0.5).ravel() % 1)
    picture = np.zeros((4, 10, 3), np.uint8)
    picture[:, 4:6] = 255  # a stripe down the middle, where the chair has no vertex
    scan.active_material = addon_module("scene.materials").textured("Striped", picture)
    bpy.ops.partwise.complete()
    baked = child(bpy.context.active_object, "Surface").active_material.node_tree.nodes["Image Texture"].image
    assert 0.1 < (np.array(baked.pixels[::4]) > 0.9).mean() < 0.6


def test_what_is_not_furniture_is_completed_only_if_the_user_insists(bpy):
    add_object(bpy, snowman())
    with pytest.raises(RuntimeError, match=r"not look like .* Complete Anyway"):
        bpy.ops.partwise.complete()
    assert len(bpy.data.objects) == 1
    assert bpy.ops.partwise.complete(force=True) == {"FINISHED"}


def test_the_result_fills_the_box_that_is_named(bpy):
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 0.55), scale=(0.23, 0.23, 0.55))
    add_object(bpy, SCAN[SCAN[:, 2] < 0.6])
    bpy.ops.partwise.complete(box="Cube", kind="CHAIR")
    top = world_points(bpy, child(bpy.context.active_object, "Surface"))[:, 2].max()
    assert top == pytest.approx(1.1, abs=0.08)


def test_an_imported_survey_scan_keeps_its_millimetres_through_complete(bpy, tmp_path):
    far = SCAN + np.array([665_187.5221, 5_648_349.895, 241.7677])
    np.savetxt(tmp_path / "site.XYZ", np.column_stack([far, np.tile((255, 0, 0), (len(far), 1))]), "%.6f")
    bpy.ops.partwise.import_scan(filepath=str(tmp_path / "site.XYZ"))
    scan = bpy.context.active_object
    bpy.ops.partwise.complete()
    root = bpy.context.active_object
    for owner, item in ((scan, scan), (root, child(root, "Points"))):
        local = np.array([vertex.co for vertex in item.data.vertices])[: len(far)]
        assert np.abs(local + np.array(owner.location, float) - far).max() < 1e-5
        assert tuple(item.data.color_attributes.active_color.data[0].color) == (1, 0, 0, 1)
    with pytest.raises(RuntimeError, match="no such file"):
        bpy.ops.partwise.import_scan(filepath=str(tmp_path / "gone.ply"))


def test_what_is_added_to_an_imported_scan_without_colours_stands_out(bpy, tmp_path):
    np.savetxt(tmp_path / "plain.xyz", SCAN)
    bpy.ops.partwise.import_scan(filepath=str(tmp_path / "plain.xyz"))
    bpy.ops.partwise.complete()
    cloud = child(bpy.context.active_object, "Points")
    reds = np.array([value.color[0] for value in cloud.data.color_attributes.active_color.data])
    assert ((reds > 0.5) == attribute(cloud, "added")).all()
