import numpy as np
import pytest
from helpers import plain_chair
from scene_helpers import add_object, child, legs, reopen, select, size, world_points


def sculpt(part):
    part.data.vertices[5].co.x += 0.02
    return len(part.data.vertices)


def test_generate_takes_a_size_and_a_resolution(bpy):
    faces = []
    for resolution in (1, 3):
        bpy.ops.partwise.generate(category="TABLE", width=2, height=0.9, resolution=resolution, output="BOTH")
        root = bpy.context.active_object
        assert size(bpy, *root.children)[::2] == pytest.approx((2, 0.9), abs=0.01)
        assert len(child(root, "Top").data.uv_layers) == 1
        faces.append(len(child(root, "Top").data.polygons))
    assert faces[1] > 2 * faces[0]


def test_sliders_change_a_part_and_its_twins_until_it_is_unique(bpy, table):
    first, second, *_ = legs(table)
    sliders = first.data.partwise_shape
    sliders.taper, sliders.bend, sliders.roundness = (0, 0), 0, (0.05, 1)
    sliders.size = (0.2, 0.2, sliders.size[2])
    assert size(bpy, second)[:2] == pytest.approx((0.2, 0.2), abs=0.03)
    select(bpy, first)
    bpy.ops.partwise.make_unique()
    first.data.partwise_shape.size[0] = 0.4
    assert (first.data.partwise_shape.size[0], second.data.partwise_shape.size[0]) == pytest.approx(
        (0.4, 0.2)
    )


def test_sliders_keep_sculpting_and_paint(bpy, table):
    top, leg = child(table, "Top"), legs(table)[0]
    top.data.vertices[5].co.z += 0.1
    leg.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    bump = top.data.vertices[5].co.z
    top.data.partwise_shape.size[0] *= 2
    leg.data.partwise_shape.bend = 0.3
    assert top.data.vertices[5].co.z == pytest.approx(bump, abs=1e-4)
    assert "Paint" in leg.data.attributes


def test_resize_after_reopening_keeps_thickness_materials_and_deletions(bpy, table, tmp_path):
    name, paint = table.name, bpy.data.materials.new("Mine")
    child(table, "Top").active_material = paint
    thickness = size(bpy, legs(table)[0])[:2]
    bpy.data.objects.remove(legs(table)[3])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "table.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "table.blend"))
    table = bpy.data.objects[name]
    select(bpy, child(table, "Top"))
    bpy.ops.partwise.resize(width=2.5, depth=1.2)
    assert size(bpy, *table.children)[:2] == pytest.approx((2.5, 1.2), abs=0.005)
    assert size(bpy, legs(table)[0])[:2] == pytest.approx(thickness, abs=0.01)
    assert (len(legs(table)), child(table, "Top").active_material.name) == (3, "Mine")


def test_a_duplicate_or_an_appended_piece_is_edited_on_its_own(bpy, table, tmp_path):
    before, name = world_points(bpy, *table.children), table.name
    bpy.ops.object.duplicate(linked=True)
    bpy.ops.partwise.resize(width=3)
    np.testing.assert_array_equal(world_points(bpy, *table.children), before)

    bpy.data.libraries.write(str(tmp_path / "library.blend"), {table, *table.children})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend")) as (stored, appended):
        appended.objects = stored.objects
    for item in appended.objects:
        bpy.context.collection.objects.link(item)
    select(bpy, bpy.data.objects[name])
    assert bpy.ops.partwise.vary(copies=1) == {"FINISHED"}


def test_variations_stand_apart_and_carry_hand_work_over(bpy, table):
    top = child(table, "Top")
    sculpt(top)
    legs(table)[0].active_material = bpy.data.materials.new("Mine")
    before = world_points(bpy, *table.children)
    bpy.ops.partwise.vary(copies=3, strength=0.15)
    roots = [item for item in bpy.context.selected_objects if not item.parent]
    assert len({tuple(root.location) for root in (table, *roots)}) == 4
    for root in roots:
        assert child(root, "Top").data.vertices[5].co == top.data.vertices[5].co
        assert child(root, "Top").data != top.data
        assert {leg.active_material.name for leg in legs(root)} <= {"Mine"}
    np.testing.assert_array_equal(world_points(bpy, *table.children), before)


def test_regenerate_keeps_selected_and_moved_parts(bpy, table):
    with pytest.raises(RuntimeError, match="Select only the parts to keep"):
        bpy.ops.partwise.regenerate()
    top, moved = child(table, "Top"), legs(table)[0]
    moved.location.x += 0.03
    others = {item.session_uid for item in table.children if item not in (top, moved)}
    before = world_points(bpy, top, moved)
    select(bpy, top)
    bpy.ops.partwise.regenerate(seed=1)
    np.testing.assert_array_equal(world_points(bpy, top, moved), before)
    assert len(table.children) > 2
    assert not others & {item.session_uid for item in bpy.data.objects}


def test_a_generated_piece_blends_with_a_decomposed_one(bpy):
    add_object(bpy, *plain_chair())
    bpy.ops.partwise.decompose()
    decomposed = bpy.context.active_object
    bpy.ops.partwise.generate(category="CHAIR")
    with pytest.raises(RuntimeError, match="exactly two"):
        bpy.ops.partwise.blend()
    decomposed.select_set(True)
    bpy.ops.partwise.blend(share=0.5)
    assert 0.6 < size(bpy, *bpy.context.active_object.children)[2] < 1.4


def test_finishes(bpy, table):
    bpy.ops.partwise.set_finish(finish="METAL")
    assert {part.active_material.name for part in table.children} == {"Partwise Steel"}
    bpy.ops.partwise.set_finish(finish="COLOURS")
    assert len({part.active_material for part in table.children}) == len(
        {part.data for part in table.children}
    )


def test_join_gives_one_outward_mesh_in_place(bpy, table):
    import bmesh

    def volume(*items):
        solid = bmesh.new()
        for item in items:
            solid.from_mesh(item.data)
        return solid.calc_volume(signed=True)

    table.location.x = 2
    bpy.context.view_layer.update()
    bpy.ops.partwise.join()
    joined = bpy.context.active_object
    assert world_points(bpy, joined).mean(axis=0) == pytest.approx(
        world_points(bpy, *table.children).mean(axis=0), abs=1e-4
    )
    assert volume(joined) == pytest.approx(volume(*table.children), rel=1e-3)
    assert not any(part.visible_get() for part in table.children)
    assert set(joined.data.materials) >= {part.active_material for part in table.children}


def test_an_asset_has_a_preview_of_the_piece(bpy, table):
    bpy.ops.partwise.mark_asset()
    asset = bpy.data.collections[table.name]
    assert asset.asset_data is not None
    assert len(bpy.data.scenes) == 1
    red, _, blue, _ = np.reshape(asset.preview.image_pixels_float[:], (-1, 4)).T
    assert (red > blue + 0.1).mean() > 0.03  # the wood


def test_deleted_arms_stay_deleted_through_edits_and_saving(bpy, tmp_path):
    for seed in range(39, 100):
        bpy.ops.partwise.generate(category="CHAIR", seed=seed)
        name = bpy.context.active_object.name
        if arms := [part for part in bpy.data.objects[name].children if part.name.startswith("Arm")]:
            break
    select(bpy, *arms)
    bpy.ops.object.delete()
    for seed in range(3):
        select(bpy, child(bpy.data.objects[name], "Seat"))
        bpy.ops.partwise.regenerate(seed=seed) if seed else bpy.ops.partwise.vary()
        reopen(bpy, tmp_path / "chair.blend")
    select(bpy, bpy.data.objects[name])
    bpy.ops.partwise.vary(strength=1)
    assert not [item.name for item in bpy.data.objects if item.name.startswith("Arm")]


def test_vary_at_strength_zero_copies_a_decomposed_piece(bpy):
    add_object(bpy, *plain_chair())
    bpy.ops.partwise.decompose(detail=3)
    piece = bpy.context.active_object
    bpy.ops.partwise.vary(strength=0, copies=1)
    copy = bpy.context.active_object
    before, after = (
        np.sort(world_points(bpy, *filter(lambda item: "partwise" in item, root.children)) - root.location, 0)
        for root in (piece, copy)
    )
    assert after == pytest.approx(before, abs=1e-5)
