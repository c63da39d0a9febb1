"""Keep This One deletes the other alternatives, and nothing of the user's."""

import numpy as np
import pytest
from helpers import chair_without_a_leg
from scene_helpers import add_collection, add_object, select, world_points
from scratch_blender import addon_module, clear

KEY = "partwise_completion"


@pytest.fixture(scope="module")
def saved(installed, tmp_path_factory):
    import bpy

    clear()
    add_object(bpy, chair_without_a_leg()[0][::4])
    bpy.ops.partwise.complete(samples=2)
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path_factory.mktemp("completion") / "two.blend")))
    return path


@pytest.fixture
def root(bpy, saved):
    bpy.ops.wm.open_mainfile(filepath=saved)
    return bpy.context.active_object


def surface(root, alternative):
    return addon_module("scene.completions").members(root, "surface", alternative)[0]


def keep_the_second(bpy, root):
    root.partwise_view.alternative = 2
    select(bpy, root)
    bpy.ops.partwise.keep_alternative()


@pytest.mark.parametrize("case", ["copy", "linked copy", "copy with an earlier name", "older file"])
def test_a_duplicate_stays(bpy, root, case):
    if case == "older file":
        for item in root.children:
            del item[KEY]["name"]
    original = surface(root, 1)
    uid = original.session_uid
    select(bpy, original)
    bpy.ops.object.duplicate(linked=case == "linked copy")
    duplicate = bpy.context.active_object
    if case == "copy with an earlier name":
        duplicate.name = "Surface.000"
    before = world_points(bpy, duplicate)
    keep_the_second(bpy, root)
    assert uid not in {item.session_uid for item in bpy.data.objects}
    assert duplicate.visible_get()
    np.testing.assert_array_equal(world_points(bpy, duplicate), before)


@pytest.mark.parametrize("kind", ["OBJECT", "VERTEX"])
def test_what_was_parented_to_a_discarded_one_stays_where_it_is(bpy, root, kind):
    root.location.x, root.rotation_euler.z, surface(root, 1).location.y = 2, 1, 0.5
    cushion = add_object(bpy, np.eye(3))
    cushion.parent, cushion.parent_type = surface(root, 1), kind
    before = world_points(bpy, cushion)
    keep_the_second(bpy, root)
    assert world_points(bpy, cushion) == pytest.approx(before, abs=1e-5)
    assert cushion.parent == root


def test_alternatives_in_an_excluded_collection_are_flipped_and_discarded(bpy, root):
    away = add_collection(bpy, surface(root, 1), excluded=True, only=True)
    keep_the_second(bpy, root)
    assert not away.objects
    assert surface(root, 1).visible_get()


def test_a_linked_completion_keeps_its_alternatives(bpy, saved):
    with bpy.data.libraries.load(saved, link=True) as (stored, linked):
        linked.objects = stored.objects
    add_collection(bpy, *linked.objects)
    select(bpy, bpy.data.objects["Scan Completed"])
    with pytest.raises(RuntimeError, match="linked from another file"):
        bpy.ops.partwise.keep_alternative()
