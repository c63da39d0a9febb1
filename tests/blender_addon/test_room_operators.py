import numpy as np
import pytest
from helpers import box, dining_room, plain_chair
from partwise.core.mesh import join
from scene_helpers import add_object, child, reopen, select, world_points

POINTS, THINGS = dining_room()


def named(root, start):
    return [item for item in root.children if item.name.startswith(start)]


def shown_points(bpy, item):
    graph = bpy.context.evaluated_depsgraph_get()
    clouds = [
        len(i.object.data.points)
        for i in graph.object_instances
        if i.is_instance and i.parent.original == item
    ]
    return sum(clouds) or len(item.evaluated_get(graph).data.vertices)


@pytest.fixture
def scan(bpy):
    scan = add_object(bpy, POINTS)
    scan.location = 5, 2, 1
    return scan


@pytest.fixture
def room(bpy, scan):
    assert bpy.ops.partwise.room() == {"FINISHED"}
    return bpy.context.active_object


def test_pieces_stand_in_the_scan_share_their_meshes_and_can_be_edited(bpy, scan, room):
    chairs, (table,) = named(room, "Chair"), named(room, "Table")
    assert len(chairs) == 4
    assert len({frozenset(part.data for part in chair.children) for chair in chairs}) == 1
    made, scanned = world_points(bpy, *table.children), POINTS[THINGS == 0] + (5, 2, 1)
    assert [*made.min(axis=0), *made.max(axis=0)] == pytest.approx(
        [*scanned.min(axis=0), *scanned.max(axis=0)], abs=0.05
    )
    assert len(scan.data.vertices) == len(POINTS)
    assert scan.visible_get()
    assert not scan.modifiers
    select(bpy, table)
    assert bpy.ops.partwise.resize(width=2) == {"FINISHED"}
    assert np.ptp(world_points(bpy, *table.children), axis=0)[0] == pytest.approx(2, abs=0.05)


def test_the_scan_is_shown_without_its_furniture_and_comes_back(bpy, scan, room, tmp_path):
    room.partwise_view.empty_room = True
    assert not scan.visible_get()
    assert shown_points(bpy, child(room, "Empty Room")) == pytest.approx(
        np.isin(THINGS, (-1, 5)).sum(), rel=0.01
    )
    name = room.name
    reopen(bpy, tmp_path / "room.blend")
    bpy.data.objects[name].partwise_view.empty_room = False
    assert bpy.data.objects["Scan"].visible_get()
    assert not bpy.data.objects["Scan"].hide_render


def test_a_piece_is_dropped_added_again_and_given_another_kind(bpy, room):
    room.partwise_view.empty_room, room.location.x = True, room.location.x + 10
    rest, (table,) = child(room, "Empty Room"), named(room, "Table")
    vase = bpy.data.objects.new("Vase", None)
    bpy.context.collection.objects.link(vase)
    vase.parent, before = table, shown_points(bpy, rest)
    select(bpy, table.children[0])
    bpy.ops.partwise.room_drop()
    assert not named(room, "Table")
    assert vase.parent == room
    assert shown_points(bpy, rest) - before == pytest.approx((THINGS == 0).sum(), rel=0.1)
    bpy.ops.partwise.room_add(at=(15.5, 2.1, 1.75))
    assert world_points(bpy, *named(room, "Table")[0].children).mean(axis=0)[:2] == pytest.approx(
        (15, 2), abs=0.2
    )
    assert shown_points(bpy, rest) == pytest.approx(before, rel=0.01)
    with pytest.raises(RuntimeError, match="has already"):
        bpy.ops.partwise.room_add(at=(15.5, 2.1, 1.75))
    bpy.ops.partwise.room_set_kind(kind="BENCH")
    assert [len(named(room, kind)) for kind in ("Table", "Bench", "Chair")] == [0, 1, 4]


def test_a_mesh_scan_keeps_its_faces_and_a_bare_room_adds_nothing(bpy):
    shell = [box((0, 0, -0.01), (4, 4, 0.02)), box((0, 2, 1.2), (4, 0.02, 2.4))]
    add_object(bpy, *join(shell))
    bpy.ops.partwise.room()
    assert len(bpy.data.objects) == 1
    select(bpy, add_object(bpy, *join([plain_chair(), *shell])))
    bpy.ops.partwise.room()
    room = bpy.context.active_object
    room.partwise_view.empty_room = True
    assert len(named(room, "Chair")) == 1
    assert child(room, "Empty Room").evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons


def test_complete_takes_the_piece_at_a_point(bpy, scan):
    bpy.ops.partwise.complete(at=(5.38, 2.75, 1.47))
    root = bpy.context.active_object
    assert root["partwise_completion"]["summary"].startswith("Taken for a chair")
    assert root.location[:] == pytest.approx((5.38, 2.75, 1), abs=0.06)
