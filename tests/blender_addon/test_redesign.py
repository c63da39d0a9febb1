import numpy as np
import pytest
from scene_helpers import world_points


def extent(bpy, root):
    points = world_points(bpy, *root.children)
    return np.array([points.min(axis=0), points.max(axis=0)])


def named(root, role):
    return [part for part in root.children if part.data["partwise"]["role"] == role]


def made(bpy, prompt, seed=0):
    bpy.ops.partwise.generate(prompt=prompt, seed=seed)
    return bpy.context.active_object


def test_a_taller_bookcase_gains_boards_only_when_asked_and_keeps_the_artists_work(bpy):
    root = made(bpy, "bookcase with five shelves, 1.5 m high")
    before, own = named(root, "Shelf"), bpy.data.materials.new("Mine")
    for board in before:
        board.active_material = own
        board.modifiers.new("Mine", "WELD")
    bpy.ops.partwise.resize(height=1.6)
    assert named(root, "Shelf") == before
    bpy.ops.partwise.resize(height=2.7, rebuild=True)
    after = named(root, "Shelf")
    assert set(after) > set(before)
    assert {board.active_material for board in after} == {own}
    assert np.ptp(extent(bpy, root)[:, 2]) == pytest.approx(2.7, abs=0.02)
    bpy.ops.partwise.resize(height=0.8, rebuild=True)
    assert len(named(root, "Shelf")) < len(before)
    assert all(data.users for data in bpy.data.meshes)


def test_seat_height_in_a_scene_of_centimetres(bpy):
    bpy.context.scene.unit_settings.scale_length = 0.01
    root = made(bpy, "wooden dining chair")
    bpy.ops.partwise.resize(seat_height=52)
    assert world_points(bpy, *named(root, "Seat"))[:, 2].max() == pytest.approx(52, abs=2)
    bpy.ops.partwise.change(prompt="seat 6 cm lower")
    assert world_points(bpy, *named(root, "Seat"))[:, 2].max() == pytest.approx(46, abs=2)


def test_a_change_from_the_panel_keeps_the_objects_and_reroll_remembers_it(bpy):
    root, changes = made(bpy, "oak table, 120 cm wide"), bpy.context.scene.partwise.changes
    parts = set(root.children)
    with pytest.raises(RuntimeError, match="Say what is to change"):
        bpy.ops.partwise.change(**changes.arguments())
    changes.prompt = "30 cm wider, in walnut"
    assert (changes.width, changes.material) == (pytest.approx(1.5, abs=0.01), "WALNUT")
    bpy.ops.partwise.change(**changes.arguments())
    assert (set(root.children), changes.prompt) == (parts, "")
    for _ in range(2):
        assert np.ptp(extent(bpy, root)[:, 0]) == pytest.approx(1.5, abs=0.02)
        assert named(root, "Top")[0].active_material.name == "Partwise Walnut"
        bpy.ops.partwise.reroll(seed=3)
    with pytest.raises(RuntimeError, match="prompt asks for: bench"):
        bpy.ops.partwise.change(prompt="a bench")


def test_vary_holds_the_size_and_lets_the_materials_go(bpy):
    root = made(bpy, "pink painted stool")
    size, looks = np.ptp(extent(bpy, root), axis=0), {part.active_material for part in root.children}
    bpy.ops.partwise.vary(strength=0.9, copies=3, hold={"SIZE"})
    relatives = [item for item in bpy.context.selected_objects if not item.parent]
    for relative in relatives:
        assert np.ptp(extent(bpy, relative), axis=0) == pytest.approx(size, abs=0.02)
    assert {part.active_material for relative in relatives for part in relative.children} - looks


def test_a_matching_piece_stands_beside_its_model_in_its_wood(bpy):
    chair = made(bpy, "cherry dining chair")
    bpy.ops.partwise.match(prompt="a bench, 1.2 m long")
    bench = bpy.context.active_object
    assert (bench.name, np.ptp(extent(bpy, bench)[:, 0])) == ("Matching Bench", pytest.approx(1.2, abs=0.03))
    assert extent(bpy, bench)[0, 0] > extent(bpy, chair)[1, 0]
    assert "Partwise Cherry" in {part.active_material.name for part in bench.children}


def test_a_dining_sets_chairs_share_meshes_and_face_the_table_wherever_it_stands(bpy):
    table = made(bpy, "rectangular dining table, 190 x 90 cm")
    table.location, table.rotation_euler.z = (3, 1, 0), 0.7
    bpy.context.view_layer.update()
    bpy.ops.partwise.dining_set(seats=6)
    chairs = [item for item in bpy.context.selected_objects if not item.parent]
    assert len(chairs) == 6
    assert len({frozenset(part.data for part in chair.children) for chair in chairs}) == 1
    bpy.context.view_layer.update()
    for chair in chairs:
        towards_the_table = chair.matrix_world.inverted() @ table.location
        assert -1.4 < towards_the_table.y < -0.4


def test_legs_follow_the_span_of_a_top(bpy):
    root = made(bpy, "rectangular dining table on four legs")
    (top,), legs = named(root, "Top"), named(root, "Leg")
    reach, thickness = np.ptp(world_points(bpy, *legs), axis=0), legs[0].data.partwise_shape.size[:2]
    width, depth = top.partwise_span
    top.partwise_span[0] = 1.4 * width
    assert top.partwise_span[:] == pytest.approx((1.4 * width, depth), abs=0.002)
    assert np.ptp(world_points(bpy, *legs), axis=0) == pytest.approx(reach * (1.4, 1, 1), rel=0.04)
    assert legs[0].data.partwise_shape.size[:2] == pytest.approx(thickness)
    assert legs[0].partwise_span[:] == (0, 0)
