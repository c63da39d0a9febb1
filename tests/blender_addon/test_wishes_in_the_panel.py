import json
import tomllib

import numpy as np
import pytest
import scratch_blender
from helpers import gaps
from scene_helpers import world_points


def extent(bpy, root):
    points = world_points(bpy, *root.children)
    return np.array([points.min(axis=0), points.max(axis=0)])


def test_a_prompt_in_a_script(bpy):
    bpy.ops.partwise.generate(prompt="a couch, 2.1 m wide", seed=4)
    assert np.ptp(extent(bpy, bpy.data.objects["Sofa 4"])[:, 0]) == pytest.approx(2.1, abs=0.02)
    for options, message in (
        ({"prompt": "a lamp"}, "cannot make"),
        ({"prompt": "a bed", "category": "SOFA"}, "The category is sofa"),
        ({"wishes": "[1]"}, "JSON object"),
    ):
        with pytest.raises(RuntimeError, match=message):
            bpy.ops.partwise.generate(**options)


def test_the_sentence_fills_the_menus_and_the_menus_prevail(bpy, tmp_path):
    wanted = bpy.context.scene.partwise.wanted
    wanted.prompt = "wonky round oak table with black legs, 90 cm across"
    assert bpy.context.scene.partwise.category == "TABLE"
    assert (wanted.top, wanted.material, wanted.leg_colour, wanted.family) == ("ROUND", "OAK", "BLACK", "ANY")
    assert wanted.stored()["notices"] == ["Ignored: wonky."]
    wanted.family, wanted.material = "CONSOLE", "ANY"  # no console is round
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    wanted = bpy.context.scene.partwise.wanted
    assert json.loads(wanted.arguments()["wishes"]) == {
        "category": "table", "family": "console", "base": "legs", "width": 0.9, "colours": ["", "black"],
    }  # fmt: skip
    bpy.context.scene.partwise.category = "BED"
    assert (wanted.prompt, wanted.width) == ("", 0)


def test_clicks_stand_apart_and_a_scripts_piece_at_the_cursor(bpy):
    for seed in range(3):
        bpy.ops.partwise.generate(category="TABLE", seed=seed, make_room=True)
    spans = np.array([extent(bpy, bpy.data.objects[f"Table {seed}"])[:, 0] for seed in range(3)])
    assert (np.diff(spans.ravel()) > 0.1).all()
    bpy.ops.partwise.generate(category="STOOL")
    assert not bpy.context.active_object.location.length


def test_a_candidate_is_the_piece_of_its_seed_and_its_relatives_fill_the_grid(bpy):
    picker = scratch_blender.addon_module("ui.picker")
    bpy.ops.partwise.browse(prompt="bench, 1.3 m long", seed=5)
    bpy.ops.partwise.more_like_this(candidate=2)
    assert len({json.dumps(each.assembly) for each in picker.grid.candidates}) == 12
    bpy.ops.partwise.place(candidate=0)
    placed = world_points(bpy, *bpy.data.objects["Bench 7"].children)
    bpy.ops.partwise.generate(prompt="bench, 1.3 m long", seed=7)
    assert gaps(world_points(bpy, *bpy.context.active_object.children), placed).max() < 1e-3
    bpy.ops.partwise.place(candidate=5)
    assert np.ptp(extent(bpy, bpy.context.active_object)[:, 0]) == pytest.approx(1.3, abs=0.02)
    with pytest.raises(RuntimeError, match="no such candidate"):
        bpy.ops.partwise.place(candidate=12)


def test_reroll_keeps_the_place_the_wishes_and_the_artists_things(bpy):
    bpy.ops.partwise.generate(prompt="table 120 cm wide")
    root, before = (
        bpy.context.active_object,
        {part.data.name_full: len(part.data.vertices) for part in bpy.context.active_object.children},
    )
    root.location.x = 3
    vase = bpy.data.objects.new("Vase", None)
    vase.parent = root
    bpy.ops.partwise.reroll(seed=9)
    assert (root.name, vase.parent) == ("Table 9", root)
    parts = [part for part in root.children if part.data]
    assert {part.data.name_full: len(part.data.vertices) for part in parts} != before
    assert world_points(bpy, *parts)[:, 0].min() == pytest.approx(2.4, abs=0.02)


def test_one_pieces_material_changes_and_not_its_twins(bpy):
    for _ in range(2):
        bpy.ops.partwise.generate(prompt="oak bookcase")
    bpy.ops.partwise.set_material(material="WALNUT")
    first, second = (
        {part.active_material.name for part in bpy.data.objects[name].children}
        for name in ("Shelf 0", "Shelf 0.001")
    )
    assert "Partwise Walnut" in second - first


def test_the_selected_pieces_are_rendered_and_their_job_is_saved(bpy, tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.partwise.generate(prompt="stool 50 cm high")
    bpy.context.active_object.name = 'Zoë\'s "stool"'
    objects, scenes = len(bpy.data.objects), len(bpy.data.scenes)
    (tmp_path / "render").mkdir()
    options = {"picture_size": (48, 48), "render_samples": 1, "ground_truth": True}
    bpy.ops.partwise.render_selected(out=str(tmp_path), **options)
    (boxes,) = (tmp_path / "render_2").glob("*/000_boxes.json")
    (piece,) = json.loads(boxes.read_bytes())["pieces"]
    assert (piece["category"], piece["size"][2]) == ("stool", pytest.approx(0.5, abs=0.01))
    assert piece["pixels"] > 50

    (tmp_path / "shop_pieces.blend").write_text("mine")
    bpy.ops.partwise.save_job(filepath=str(tmp_path / "shop"), setting="LOUNGE")
    (interior,) = tomllib.loads((tmp_path / "shop.toml").read_text("utf-8"))["interior"]
    assert interior == {"kind": "lounge", "files": "shop_pieces_2.blend", "objects": ['Zoë\'s "stool"']}
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == (objects, scenes)


def test_a_cabinet_opens_on_a_slider_and_is_exported_closed(bpy, tmp_path):
    bpy.ops.partwise.generate(prompt="chest of drawers, 40 cm deep")
    root = bpy.context.active_object
    root.partwise_open = 0.8
    assert root.partwise_open == pytest.approx(0.8)
    assert np.ptp(extent(bpy, root)[:, 1]) > 0.5
    bpy.ops.partwise.export_game(filepath=str(tmp_path / "chest"), texture="256", levels=1)
    scratch_blender.clear()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "chest.glb"))
    assert bpy.data.objects["chest_LOD0"].dimensions.y == pytest.approx(0.4, abs=0.02)
