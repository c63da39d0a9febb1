import json
import shutil

import numpy as np
import pytest
from helpers import STORED
from partwise.core.assembly import Assembly
from partwise.core.details import part_meshes
from partwise.core.mesh import join
from partwise.core.transforms import translation
from scene_helpers import size, world_points
from scratch_blender import addon_module

PIECE = Assembly.from_json(json.loads((STORED / "assembly-1.json").read_text("utf-8")))


@pytest.mark.parametrize(("place", "unit"), [((0, 0, 0), 1), ((30, -4, 2), 0.01)])
def test_an_imported_assembly_stands_where_its_file_says_and_can_be_edited(bpy, tmp_path, place, unit):
    piece = PIECE.moved(translation(place))
    (tmp_path / "Mine.json").write_text(json.dumps(piece.to_json()))
    bpy.context.scene.unit_settings.scale_length = unit
    bpy.ops.partwise.import_assembly(filepath=str(tmp_path / "Mine.json"))
    root = bpy.context.active_object
    assert (root.name, len({part.data for part in root.children})) == ("Mine", len(piece.shapes))
    points = np.sort(world_points(bpy, *root.children), axis=0) * unit
    assert points == pytest.approx(np.sort(join(part_meshes(piece)).vertices, axis=0), abs=1e-4)
    bpy.ops.partwise.resize(width=1.5 / unit)
    assert size(bpy, *root.children)[0] * unit == pytest.approx(1.5, abs=0.01)
    bpy.ops.partwise.vary(copies=1)
    variation = world_points(bpy, *bpy.context.active_object.children) * unit
    assert variation[:, 2].min() == pytest.approx(place[2], abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"), [(None, "Cannot read"), ("{", "not a readable assembly"), ("{}", "not a Partwise")]
)
def test_what_is_no_assembly_is_refused(bpy, tmp_path, text, message):
    if text:
        (tmp_path / "bad.json").write_text(text)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.partwise.import_assembly(filepath=str(tmp_path / "bad.json"))
    assert not bpy.data.objects


@pytest.fixture
def preferences(bpy):
    preferences = addon_module("backend.link").preferences()
    yield preferences
    preferences.pack, preferences.device = "", "AUTO"


def render(bpy, folder, head=""):
    (folder / "job.toml").write_text(
        head + "generate = {category = 'bed'}\nrender = {size = 8, samples = 1, denoise = false}"
    )
    return bpy.ops.partwise.render(job=str(folder / "job.toml"), out=str(folder / "out"))


def test_render_uses_the_pack_of_the_preferences_unless_the_job_names_one(bpy, preferences, tmp_path):
    bundled = addon_module("shared").card.BUNDLED
    (tmp_path / "pack").mkdir()
    shutil.copy(bundled / "card.json", tmp_path / "pack")
    preferences.pack = str(tmp_path / "pack")
    with pytest.raises(RuntimeError, match=r"model pack .*pack is missing or damaged"):
        render(bpy, tmp_path)
    assert render(bpy, tmp_path, f"pack = {json.dumps(str(bundled))}\n") == {"FINISHED"}


def test_render_uses_the_device_of_the_preferences(bpy, preferences, tmp_path):
    link = addon_module("backend.link")
    preferences.device = absent = "MPS" if link.examine().result()["CUDA"] == "works" else "CUDA"
    render(bpy, tmp_path)
    assert link.latest_job.notices[0].startswith(f"{absent} failed")
