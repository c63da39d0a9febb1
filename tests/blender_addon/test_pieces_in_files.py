"""Pieces as they live in ordinary files: in several collections, hidden, linked, parented, animated."""

import numpy as np
import pytest
from scene_helpers import add_collection, child, legs, reopen, select, size, world_points


@pytest.fixture
def chair(bpy):
    bpy.ops.partwise.generate(category="CHAIR", seed=0)
    return bpy.context.active_object


def assert_all_edits_show(bpy, chair, holder):
    """`holder` is a collection that must go on holding the whole piece, and gain no other."""
    select(bpy, child(chair, "Seat"))
    bpy.ops.partwise.regenerate()
    assert len(chair.children) > 3
    assert all(part.visible_get() for part in chair.children)
    assert set(chair.children) <= set(holder.objects)
    held = set(holder.objects)
    bpy.ops.partwise.vary(copies=1)
    variation = bpy.context.active_object
    assert all(item.visible_get() and item.select_get() for item in (variation, *variation.children))
    child(chair, "Seat").select_set(True)
    bpy.ops.partwise.blend()
    assert all(item.visible_get() for item in bpy.context.active_object.children)
    assert set(holder.objects) == held
    select(bpy, child(chair, "Seat"))
    bpy.ops.partwise.join()
    joined = bpy.context.active_object
    assert joined.visible_get()
    assert len(joined.data.vertices) == len(world_points(bpy, *chair.children))
    assert [item for item in holder.objects if item.type == "MESH" and not item.hide_render] == [joined]


def test_a_piece_that_is_an_asset(bpy, chair):
    bpy.ops.partwise.mark_asset()
    assert_all_edits_show(bpy, chair, bpy.data.collections[chair.name])


@pytest.mark.parametrize("way", ["excluded", "hidden", "disabled", "another scene"])
def test_a_piece_that_is_also_in_a_collection_out_of_sight(bpy, chair, way):
    other = add_collection(bpy, chair, *chair.children, excluded=way == "excluded")
    bpy.context.view_layer.layer_collection.children[0].hide_viewport = way == "hidden"
    other.hide_viewport = way == "disabled"
    if way == "another scene":
        bpy.context.scene.collection.children.unlink(other)
        bpy.data.scenes.new("Other").collection.children.link(other)
    assert_all_edits_show(bpy, chair, other)


def test_a_piece_whose_parent_is_excluded(bpy, chair):
    other = add_collection(bpy, chair, excluded=True, only=True)
    for part in chair.children:
        other.objects.link(part)
    assert_all_edits_show(bpy, chair, other)


def test_join_leaves_out_a_part_that_is_excluded_but_not_one_that_still_renders(bpy, table):
    away, hidden, *_ = legs(table)
    add_collection(bpy, away, excluded=True, only=True)
    hidden.hide_set(True)
    expected = world_points(bpy, *(part for part in table.children if part != away))
    bpy.ops.partwise.join()
    joined = world_points(bpy, bpy.context.active_object)
    assert np.sort(joined, axis=0) == pytest.approx(np.sort(expected, axis=0), abs=1e-5)
    assert not away.hide_render


def test_join_takes_shape_keys_and_an_objects_own_material(bpy, table):
    top = child(table, "Top")
    top.shape_key_add()
    raised = top.shape_key_add()
    for point in raised.data:
        point.co.z += 1
    raised.value = 0.5
    top.material_slots[0].link = "OBJECT"
    top.material_slots[0].material = bpy.data.materials.new("Mine")
    height = size(bpy, *table.children)[2]
    bpy.ops.partwise.join()
    name = bpy.context.active_object.name
    assert size(bpy, bpy.data.objects[name])[2] == pytest.approx(height + 0.5, abs=0.01)
    assert bpy.data.materials["Mine"] in list(bpy.data.objects[name].data.materials)


def test_new_objects_show_when_the_active_collection_is_hidden(bpy):
    add_collection(bpy)
    layer = bpy.context.view_layer.layer_collection.children[0]
    bpy.context.view_layer.active_layer_collection, layer.hide_viewport = layer, True
    bpy.ops.partwise.generate()
    assert all(item.visible_get() for item in bpy.data.objects)


@pytest.fixture(params=["linked", "overridden", "meshes linked"])
def linked(bpy, table, request, tmp_path):
    name, path = table.name, str(tmp_path / "library.blend")
    child(table, "Top").data.vertices[5].co.x += 0.02
    bpy.data.libraries.write(path, {add_collection(bpy, table, *table.children, only=True)})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (stored, loaded):
        loaded.collections = stored.collections
    (collection,), scene = loaded.collections, bpy.context.scene
    scene.collection.children.link(collection)
    if request.param == "overridden":
        library = collection
        collection = library.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
        if library in list(scene.collection.children):
            scene.collection.children.unlink(library)
    elif request.param == "meshes linked":
        collection = collection.make_local()
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.make_local(type="SELECT_OBJECT")
    select(bpy, legs(collection.objects[name])[0])
    return collection.objects[name]


def test_a_linked_piece_is_changed_only_where_the_change_is_saved(bpy, linked, tmp_path):
    name, before, ops = linked.name, world_points(bpy, *linked.children), bpy.ops.partwise
    is_local = not (linked.library or linked.override_library)
    for edit in (ops.make_unique, lambda: ops.resize(width=2.5), lambda: ops.set_finish(finish="METAL")):
        if is_local:
            edit()
        else:
            with pytest.raises(RuntimeError, match=r"linked from another file.* Make Local"):
                edit()
    if is_local:
        reopen(bpy, tmp_path / "scene.blend")
        assert size(bpy, *bpy.data.objects[name].children)[0] == pytest.approx(2.5, abs=0.03)
        assert {part.active_material.name for part in bpy.data.objects[name].children} == {"Partwise Steel"}
        return
    with pytest.raises(RuntimeError, match="linked from another file"):
        ops.regenerate()
    legs(linked)[0].data.partwise_shape.bend = 0.5
    np.testing.assert_array_equal(world_points(bpy, *linked.children), before)


def test_a_linked_piece_gives_local_variations_and_joins(bpy, linked, tmp_path):
    bpy.ops.partwise.vary(copies=1, strength=0.1)
    bpy.ops.partwise.resize(width=2.5)
    variation = bpy.context.active_object.name
    select(bpy, linked)
    bpy.ops.partwise.join()
    joined, count = bpy.context.active_object.name, len(world_points(bpy, *linked.children))
    reopen(bpy, tmp_path / "scene.blend")
    assert size(bpy, *bpy.data.objects[variation].children)[0] == pytest.approx(2.5, abs=0.03)
    assert len(bpy.data.objects[joined].data.vertices) == count


def shown_size(bpy, item):
    return size(bpy, item.evaluated_get(bpy.context.evaluated_depsgraph_get()))


def test_resize_and_sliders_carry_shape_keys_along(bpy, table):
    top = child(table, "Top")
    top.shape_key_add()
    bump = top.shape_key_add()
    bump.data[5].co.z -= 0.05
    bump.value = 1
    thickness = shown_size(bpy, top)[2]
    bpy.ops.partwise.resize(width=2.5)
    assert shown_size(bpy, top)[::2] == pytest.approx((2.5, thickness), abs=0.01)
    top.data.partwise_shape.size = [1, 1, top.data.partwise_shape.size[2]]
    assert shown_size(bpy, top)[:2] == pytest.approx((1, 1), abs=0.02)


def parent_in_place(bpy, item, parent):
    select(bpy, parent, item)
    bpy.ops.object.parent_set(keep_transform=True)


def test_resize_reaches_parts_that_are_nested_animated_or_excluded(bpy, table):
    parts, (first, second, third, fourth) = table.children, legs(table)
    bpy.ops.object.duplicate()
    twin = bpy.context.active_object
    bpy.ops.partwise.resize(width=2.5, height=1)
    bpy.ops.object.empty_add(location=(1, 2, 3), rotation=(0, 0, 1))
    group = bpy.context.active_object
    for item, parent in ((group, table), (first, group), (second, child(table, "Top"))):
        parent_in_place(bpy, item, parent)
    third.keyframe_insert("location")
    away = add_collection(bpy, fourth, excluded=True, only=True)
    select(bpy, table)
    bpy.ops.partwise.resize(width=2.5, height=1)
    bpy.context.view_layer.layer_collection.children[away.name].exclude = False
    bpy.context.scene.frame_set(5)
    resized, expected = (np.sort(world_points(bpy, *items), axis=0) for items in (parts, twin.children))
    assert resized == pytest.approx(expected, abs=1e-3)


def test_nested_parts_and_the_users_children_survive_vary_and_regenerate(bpy, table):
    top, leg = child(table, "Top"), legs(table)[0]
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0, 0, 1))
    vase = bpy.context.active_object
    leg.modifiers.new("Mirror", "MIRROR").mirror_object = table
    for item in (leg, vase):
        parent_in_place(bpy, item, top)
    before = world_points(bpy, top, leg, vase)
    bpy.ops.partwise.vary(copies=1, strength=0.1)
    variation = bpy.context.active_object
    (copy,) = (part for part in variation.children if part.modifiers)
    assert copy.modifiers[0].mirror_object == variation
    assert world_points(bpy, copy) - variation.location == pytest.approx(world_points(bpy, leg), abs=1e-5)
    select(bpy, table)
    bpy.ops.partwise.regenerate()
    np.testing.assert_array_equal(world_points(bpy, top, leg, vase), before)


def test_a_finish_leaves_a_linked_duplicate_alone(bpy, table):
    bpy.ops.object.duplicate(linked=True)
    bpy.ops.partwise.set_finish(finish="FABRIC")
    assert len({leg.data for leg in legs(bpy.context.active_object)}) == 1
    assert "Partwise Fabric" not in {part.active_material.name for part in table.children}
