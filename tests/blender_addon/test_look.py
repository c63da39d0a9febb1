"""Materials, and doors and drawers that open."""

import numpy as np
import pytest
from scene_helpers import child, reopen, select, world_points
from scratch_blender import addon_module


def add_cabinet(bpy, material="oak"):
    """A drawer above a door, built here so that it does not depend on the weights."""
    shared, pieces = addon_module("shared"), addon_module("scene.pieces")
    boards = [
        ("Side", (0.009, 0.2, 0.4), (-0.29, 0, 0.4)), ("Side", (0.009, 0.2, 0.4), (0.29, 0, 0.4)),
        ("Top", (0.3, 0.2, 0.009), (0, 0, 0.809)), ("Back", (0.28, 0.004, 0.4), (0, 0.19, 0.4)),
        ("Front", (0.298, 0.009, 0.09), (0, -0.209, 0.7)), ("Door", (0.298, 0.009, 0.3), (0, -0.209, 0.305)),
        ("Handle", (0.01, 0.012, 0.01), (0, -0.228, 0.7)),
        ("Handle", (0.01, 0.012, 0.01), (0.25, -0.228, 0.5)),
    ]  # fmt: skip
    roles, halves, places = zip(*boards, strict=True)
    shapes = np.array([(*half, 0.05, 0.05, 0, 0, 0) for half in halves])
    poses = np.array(list(map(shared.transforms.translation, places)))
    piece = shared.palettes.dress(
        shared.assembly.Assembly("cabinet", shapes, poses, np.arange(8), roles), 0, [material]
    )
    root = pieces.add_root(bpy.context.collection, "Cabinet", piece)
    pieces.add_parts(bpy.context.collection, root, piece)
    return root


def test_pieces_share_their_images_and_one_changes_alone(bpy, tmp_path):
    pieces, palettes = addon_module("scene.pieces"), addon_module("shared").palettes
    first = add_cabinet(bpy)
    images = len(bpy.data.images)
    others = [add_cabinet(bpy, material) for material in ("oak", "ash", "oak")]
    assert 3 <= len(bpy.data.images) == images
    pieces.dress(first, palettes.refinish(pieces.read(first), "walnut"))
    names = [root.name for root in (first, *others)]
    reopen(bpy, tmp_path / "four.blend")
    tops = [child(bpy.data.objects[name], "Top").active_material.name for name in names]
    assert tops == ["Partwise Walnut", "Partwise Oak", "Partwise Ash", "Partwise Oak"]
    assert pieces.read(bpy.data.objects[names[0]]).finishes[0].material == "walnut"
    assert all(image.packed_file and min(image.size) >= 128 for image in bpy.data.images)


def test_a_door_swings_and_a_drawer_slides_while_edits_see_them_closed(bpy):
    pieces, openings = addon_module("scene.pieces"), addon_module("scene.openings")
    root = add_cabinet(bpy)
    closed, (*_, front, door, knob, handle) = pieces.read(root), pieces.parts_of(root)
    before = world_points(bpy, *root.children)
    for share in (0.3, 1):
        openings.set_all(root, share)
    assert openings.amount(door) == 1
    assert world_points(bpy, handle).mean(axis=0) == pytest.approx((-0.308, -0.766, 0.5), abs=0.01)
    assert (front.location.y, knob.location.y) == pytest.approx((-0.478, -0.497), abs=0.01)
    box = world_points(bpy, *front.children)
    assert box[:, 1].min() == pytest.approx(front.location.y + 0.009, abs=1e-3)
    assert np.abs(box[:, 0]).max() < 0.281
    assert pieces.read(root).poses == pytest.approx(closed.poses, abs=1e-5)
    assert not any(map(pieces.edited_by_hand, (front, door, knob, handle)))
    openings.set_all(root, 0)
    assert world_points(bpy, *root.children) == pytest.approx(before, abs=1e-5)
    assert "Drawer" not in {*bpy.data.objects.keys(), *bpy.data.meshes.keys()}


def test_resizing_closes_an_open_drawer(bpy):
    openings, root = addon_module("scene.openings"), add_cabinet(bpy)
    openings.set_amount(child(root, "Front"), 1)
    select(bpy, root)
    bpy.ops.partwise.resize(width=0.7)
    assert (openings.amount(child(root, "Front")), child(root, "Front").children) == (0, ())
    assert child(root, "Front").location.y == pytest.approx(-0.209, abs=0.005)


def test_a_scans_picture_is_read_whole_with_its_tint_and_its_mapping(bpy):
    top, shared = child(add_cabinet(bpy, "walnut"), "Top"), addon_module("shared")
    source = addon_module("scene.shown").of(top, top.data, top.matrix_world)
    (texture,) = addon_module("scene.colours").textures_of(source, {})
    assert texture.image.mean(axis=(0, 1)) == pytest.approx(shared.finishes.MATERIALS["walnut"].colour, abs=3)
    in_metres = np.reshape([uv.vector for uv in top.data.uv_layers[0].uv], (-1, 3, 2))
    assert texture.uvs * shared.shading.maps("walnut").size == pytest.approx(in_metres, abs=1e-5)
