"""Render jobs of prompts, colourways, the user's own files and furnished rooms."""

import json
import re
import subprocess

import numpy as np
import partwise
import pytest
from helpers import STORED
from partwise.core.errors import Notice, PartwiseError
from partwise.core.transforms import apply, translation
from partwise.geometry.points import bounds
from partwise.jobs.render import render
from partwise.rendering import interiors
from partwise.rendering.blenders import blender_command
from partwise.rendering.exhibits import Exhibit
from partwise.rendering.items import list_items
from partwise.rendering.spec import read_spec
from PIL import Image
from pycocotools.coco import COCO

JOB = """
[[piece]]
files = ["chair.json"]
colourways = ["red paint", "blue paint"]
[[piece]]
files = ["own.glb", "library.blend"]
objects = "Block"
[[interior]]
kind = "office"
files = "own.glb"
prompt = "bench, 90 cm wide"
[render]
size = [96, 64]
samples = 1
denoise = false
outputs = ["colour", "depth", "mask", "instances", "camera", "coco"]
"""
LIBRARY = """if 1:
    import bpy, sys
    bpy.context.scene.unit_settings.scale_length = 0.25
    block = bpy.data.objects["Cube"]
    block.name, block.location, block.rotation_euler, block.scale = "Block", (9, 9, 9), (0, 0, 1), (2, 1, 1)
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])"""


def job(folder, text):
    (folder / "job.toml").write_text(text, "utf-8")
    return folder / "job.toml"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder, chair = tmp_path_factory.mktemp("own"), partwise.read_assembly(STORED / "chair-1.json")
    partwise.write_assembly(folder / "chair.json", chair.moved(translation((5, 0, 1))))
    partwise.write_assembly(folder / "own.glb", chair)
    subprocess.run([blender_command(None)[0], "-c", LIBRARY, folder / "library.blend"], check=True)
    assert render(job(folder, JOB), folder / "out").failures == {}
    return folder / "out"


def picture(folder, name):
    return np.asarray(Image.open(folder / f"000_{name}.png"))


def boxes(folder):
    return json.loads((folder / "000_boxes.json").read_bytes())["pieces"]


def test_colourways_are_one_piece_in_other_colours(out):
    red, blue = (out / f"piece_chair_{colour}-paint" for colour in ("red", "blue"))
    assert (picture(red, "mask") == picture(blue, "mask")).all()
    seen = picture(red, "mask") > 0
    assert (picture(red, "colour")[seen].mean(axis=0) > picture(blue, "colour")[seen].mean(axis=0))[
        ::2
    ].tolist() == [True, False]


def test_own_files_keep_their_size_in_metres(out):
    assert boxes(out / "piece_own")[0]["size"] == pytest.approx((0.682, 0.546, 0.698), abs=0.02)
    assert boxes(out / "piece_library_block")[0]["size"] == pytest.approx((1, 0.5, 0.5), abs=1e-4)
    assert boxes(out / "piece_chair_red-paint")[0]["centre"] == pytest.approx((5, 0, 1.35), abs=0.05)


@pytest.mark.parametrize("item", ["interior_office_0", "piece_chair_red-paint", "piece_library_block"])
def test_every_pixel_of_a_piece_lies_in_its_3d_box(out, item):
    camera, depth = (
        json.loads((out / item / "000_camera.json").read_bytes()),
        np.load(out / item / "000_depth.npy"),
    )
    for piece in filter(lambda piece: piece["pixels"], boxes(out / item)):
        rows, columns = np.nonzero(picture(out / item, "instances") == piece["instance"])
        rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(camera["intrinsics"]).T
        points = apply(np.linalg.inv(camera["world_to_camera"]), rays * depth[rows, columns, None])
        inside = np.abs((points - piece["centre"]) @ np.transpose(piece["axes"]))
        assert (inside < np.array(piece["size"]) / 2 + 0.02).all()


def test_pycocotools_reads_the_masks_and_the_boxes(out):
    coco = COCO(out / "coco.json")
    assert len(coco.imgs) == 5
    room = coco.loadAnns(coco.getAnnIds(imgIds=5))
    assert {"table", "bench"} <= {coco.cats[each["category_id"]]["name"] for each in room}
    for each in coco.anns.values():
        mask, folder = coco.annToMask(each) > 0, (out / coco.imgs[each["image_id"]]["file_name"]).parent
        (number,) = np.unique(picture(folder, "instances")[mask])
        assert mask.sum() == each["area"] == (picture(folder, "instances") == number).sum()
        low, high = bounds(np.argwhere(mask)[:, ::-1])
        assert each["bbox"] == [*low, *high - low + 1]


@pytest.mark.parametrize("kind", interiors.KINDS)
def test_no_two_pieces_of_a_room_overlap(kind):
    random, corners = np.random.default_rng(0), np.argwhere(np.ones((2, 2, 2)))

    def block(_):
        return Exhibit({}, "block", corners * random.uniform(0.45, 1.6, 3), np.eye(4))

    for _ in range(10):
        placed, _ = interiors.arrange(kind, interiors.Showroom([block("").grounded()] * 3, block, random))
        low, high = np.array([bounds(piece.outline) for piece in placed]).transpose(1, 0, 2)
        assert (np.minimum(high[:, None], high) - np.maximum(low[:, None], low) > 0.05).all(
            axis=2
        ).sum() == len(placed)
        assert high[:, 1].max() < 0


def test_prompts_and_lists_of_seeds_name_their_items(tmp_path):
    text = "[[generate]]\ncategory = 'bed'\nprompt = 'A wonky/oak chair'\nseeds = [7, 3]"
    with pytest.warns(Notice, match="Ignored: wonky"):
        items = list_items(read_spec(job(tmp_path, text)))
    assert [item.name for item in items] == ["bed_7", "bed_3", "a-wonky-oak-chair_7", "a-wonky-oak-chair_3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[generate]]\nseed = 1", "generate[1].category: give a category or a prompt"),
        ("[[generate]]\nprompt = 'a lamp'", "generate[1].prompt: 'a lamp': Partwise cannot make"),
        ("[[generate]]\nprompt = 'table with arms'", "No table has arms"),
        ("[[generate]]\ncategory = 'bed'\nseeds = [1]\ncount = 2", "generate[1].seeds"),
        ("[[generate]]\ncategory = 'bed'\ncolourways = 'jolly'", "names no material or colour"),
        ("[[piece]]\nfiles = 'job.toml'", "piece[1].files: job.toml should end in"),
        ("[[interior]]\nkind = 'attic'", "interior[1].kind: should be one of lounge"),
        ("[[interior]]\nkind = 'lounge'\n[render]\noutputs = 'coco'", "coco needs colour"),
    ],
)
def test_mistakes_are_reported_before_any_work(tmp_path, text, message):
    with pytest.raises(PartwiseError, match=re.escape(message)):
        render(job(tmp_path, text), tmp_path / "out")
