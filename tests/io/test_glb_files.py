"""The game asset, and every kind of GLB before the Khronos validator."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import partwise
import pytest
import trimesh
from helpers import chair_without_a_leg, plain_chair, program_pieces, three_legged_chair
from partwise.core.capture import Capture, Texture
from partwise.core.finishes import MATERIALS, Finish
from partwise.core.openings import opened
from partwise.core.palettes import dress
from partwise.core.rooms import Room, RoomPiece
from partwise.core.transforms import Z, rotation, translation
from partwise.io.game import write_game_asset
from partwise.io.marks import copy_marked
from partwise.io.write import write_meshes, write_parts, write_room_glb
from uv_checks import overlap_share

TOOLS = Path(__file__).parents[2] / ".ci"


def piece_of(category, seed=0, *materials):
    return dress(program_pieces(category, seed + 1)[seed], seed, materials)


def tree_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


@pytest.mark.parametrize(
    ("category", "budget"), [("chair", 900), ("sofa", 3000), ("bed", 9000), ("cabinet", 5000)]
)
def test_a_game_asset_is_one_light_mesh_on_the_floor(tmp_path, category, budget):
    piece = piece_of(category, 1)
    write_game_asset(tmp_path / "it.glb", piece.moved(translation((3, 2, 1))), budget, 256)
    scene, tree = trimesh.load(tmp_path / "it.glb", process=False), tree_of(tmp_path / "it.glb")
    assert scene.graph.nodes_geometry == ["it_LOD0"]
    assert not any({"matrix", "scale"} & node.keys() for node in tree["nodes"])
    *levels, hull = scene.geometry.values()
    counts = [len(level.faces) for level in levels]
    assert budget >= counts[0] > counts[-1]
    assert levels[0].bounds[0, 1] == pytest.approx(0, abs=1e-6)
    assert levels[0].bounds.mean(axis=0)[[0, 2]] == pytest.approx((0, 0), abs=1e-6)
    assert levels[0].extents[[0, 2, 1]] == pytest.approx(np.ptp(piece.bounds(), axis=0), abs=0.04)
    for level in levels:
        uvs = level.visual.uv[level.faces]
        assert 0 < uvs.min() < uvs.max() < 1
        assert overlap_share(uvs, 600) == 0
        assert level.volume > 0
    assert levels[0].visual.material.baseColorTexture.size == (256, 256)
    assert len(hull.faces) < 100
    assert hull.volume == pytest.approx(hull.convex_hull.volume)
    assert hull.volume >= levels[0].convex_hull.volume


def test_a_game_asset_shows_each_parts_colour(tmp_path):
    table = dress(program_pieces("table", 2)[1], 0, ["paint", "paint"], ["red", "navy"])
    write_game_asset(tmp_path / "table.glb", table, texture=256)
    mesh = trimesh.load(tmp_path / "table.glb", process=False).geometry["table_LOD0"]
    heights, colours = mesh.vertices[:, 1], mesh.visual.to_color().vertex_colors[:, :3]
    assert np.median(colours[heights > heights.max() - 0.001], axis=0) == pytest.approx((158, 38, 36), abs=6)
    assert np.median(colours[heights < 0.05], axis=0) == pytest.approx((38, 52, 88), abs=6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"triangles": 20}, "needs at least"), ({"texture": 1000}, "texture size"), ({"levels": 0}, "levels")],
)
def test_an_impossible_game_asset_is_refused(tmp_path, options, cause):
    with pytest.raises(partwise.PartwiseError, match=cause):
        write_game_asset(tmp_path / "chair.glb", piece_of("chair"), **options)
    assert not list(tmp_path.iterdir())


def test_every_kind_of_glb_passes_the_khronos_validator(tmp_path):
    if not shutil.which("node") or not (TOOLS / "node_modules").exists():
        pytest.skip("Needs Node.js, and npm ci --prefix .ci")
    for category in ("chair", "sofa", "bed", "cabinet", "airplane"):
        partwise.write_assembly(tmp_path / f"{category}.glb", opened(piece_of(category, 1)))
    sofa = piece_of("sofa", 2).moved(rotation(Z, 1).round(3))
    for material in MATERIALS:
        partwise.write_assembly(
            tmp_path / f"{material}.glb",
            replace(sofa, finishes=(Finish.of(material),) * len(sofa.shapes)).only([0]),
        )
    write_game_asset(tmp_path / "game.glb", piece_of("table", 1, "glass"), texture=256)
    copy_marked(tmp_path / "game.glb", tmp_path / "marked.glb", "test")
    chair, scan = program_pieces("chair", 1)[0], three_legged_chair()
    greys = np.full((len(chair.shapes), 3), 99, np.uint8)
    pieces = [
        RoomPiece(chair, translation((x, 0, 0)), 0, 1, colours) for x, colours in enumerate((None, greys))
    ]
    write_room_glb(tmp_path / "room.glb", Room(pieces, np.empty(0, int), 0.01))
    texture = Texture(np.full((4, 4, 3), 90, np.uint8), np.arange(99), scan.box_uvs()[:99])
    painted = Capture(scan, np.full(scan.vertices.shape, 200, np.uint8), [texture])
    for name, given in {"mesh": painted, "points": Capture.cloud(chair_without_a_leg()[0])}.items():
        (result,) = partwise.complete(given)
        partwise.write_completion(tmp_path, name, result, given)
    write_parts(tmp_path, "parts", result)
    write_meshes(tmp_path / "scan.glb", {"Chair": Capture(plain_chair())})
    files = sorted(tmp_path.glob("*.glb"))
    run = subprocess.run(["node", TOOLS / "validate-glb.mjs", *files], capture_output=True, check=True)
    assert json.loads(run.stdout) == {str(file): [] for file in files}
