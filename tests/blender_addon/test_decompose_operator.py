import numpy as np
from helpers import box, gaps, plain_chair, points_on
from scene_helpers import add_object, attribute, child, world_points


def parts_of(root):
    return [item for item in root.children if "partwise" in item]


def test_several_objects_with_modifiers_and_transforms_become_one_piece(bpy):
    top = add_object(bpy, *box((0, 0, 0), (1, 1, 1)))
    top.location, top.scale = (3, 0, 0.72), (1.2, 0.7, 0.04)
    leg = add_object(bpy, *box((0.5, 0.28, 0.35), (0.05, 0.05, 0.7)))
    leg.location.x = 3
    leg.modifiers.new("Mirror", "MIRROR").use_axis = (True, True, False)
    assert bpy.ops.partwise.decompose() == {"FINISHED"}

    parts = parts_of(bpy.context.active_object)
    legs = [part for part in parts if part.name.startswith("Leg")]
    assert (len(parts), len(legs), len({part.data for part in legs})) == (5, 4, 1)
    points = world_points(bpy, *parts)
    assert np.abs([points.min(0) - (2.4, -0.35, 0), points.max(0) - (3.6, 0.35, 0.74)]).max() < 0.01
    assert len(leg.modifiers) == 1
    assert "part" not in leg.data.attributes


def test_a_hidden_copy_of_the_points_is_labelled_with_the_parts(bpy):
    scan = add_object(bpy, points_on(plain_chair()))
    scan.rotation_euler.z = 0.7
    bpy.ops.partwise.decompose(detail=4)
    root = bpy.context.active_object
    cloud = child(root, "Labelled Points")
    points, labels = world_points(bpy, cloud), attribute(cloud, "part")
    assert not cloud.visible_get()
    assert np.abs(points - world_points(bpy, scan)).max() < 1e-5
    for part in parts_of(root):
        own, corners = points[labels == part["partwise"]["part"]], world_points(bpy, part)
        assert len(own) > 100
        assert ((own > corners.min(axis=0) - 0.02) & (own < corners.max(axis=0) + 0.02)).all(
            axis=1
        ).mean() > 0.97


def test_a_generated_piece_comes_back_as_itself(bpy):
    bpy.ops.partwise.generate(category="TABLE", seed=1)
    before = world_points(bpy, *bpy.context.active_object.children)
    bpy.ops.partwise.decompose()
    assert np.median(gaps(before, world_points(bpy, *parts_of(bpy.context.active_object)))) < 0.02


def test_cutting_keeps_the_meshs_own_faces_uvs_and_materials(bpy):
    chair = add_object(bpy, *plain_chair())
    chair.location.x = 2
    chair.data.uv_layers.new().uv.foreach_set("vector", np.full(2 * len(chair.data.loops), 0.25))
    chair.data.materials.append(paint := bpy.data.materials.new("Paint"))
    assert bpy.ops.partwise.decompose(cut=True) == {"FINISHED"}
    parts = bpy.context.active_object.children
    assert sorted(part.name.split(".")[0] for part in parts) == ["Back", "Leg", "Leg", "Leg", "Leg", "Seat"]
    assert sum(len(part.data.polygons) for part in parts) == len(chair.data.polygons)
    assert all(
        part.active_material == paint and part.data.uv_layers[0].uv[0].vector.x == 0.25 for part in parts
    )
    assert gaps(world_points(bpy, *parts), world_points(bpy, chair)).max() < 1e-5
