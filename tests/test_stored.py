"""Files that an earlier Partwise made. tests/stored/README.md says how."""

import json

import numpy as np
import partwise
import pytest
from helpers import STORED


def stored(name):
    return json.loads((STORED / name).read_bytes())


def test_an_assembly_is_read_whole_and_can_be_edited():
    chair = partwise.read_assembly(STORED / "chair-1.json")
    assert chair.shape_names() == ["Seat", "Back", "Leg", "Arm", "Arm post"]
    assert np.ptp(chair.bounds(), axis=0) == pytest.approx((0.682, 0.546, 0.698), abs=0.002)
    assert chair.latent.code.tolist() == stored("chair-1.json")["latent"]["code"]
    assert np.ptp(partwise.resize(chair, (0.9, 0, 0)).bounds()[:, 0]) == pytest.approx(0.9, abs=0.01)


def test_a_trained_pack_gives_the_piece_that_it_gave():
    pack = partwise.Pack(STORED / "pack-1", "cpu")
    desk, before = partwise.generate("desk", 3, pack=pack), partwise.read_assembly(STORED / "desk-1.json")
    assert (desk.roles, desk.latent.pack) == (before.roles, before.latent.pack)
    # This seed now takes an earlier draw, which 0.1.0 wrongly took for loose. The latent decodes as it did.
    desk = partwise.blend(before, before, 0, pack)
    np.testing.assert_allclose(desk.shapes[desk.assignment], before.shapes[before.assignment], atol=2e-3)
    np.testing.assert_allclose(desk.poses, before.poses, atol=2e-3)
    loaded = {name: pack.model(name) for name in pack.card["models"]}
    assert loaded.keys() == {"generator", "generator-desk", "completer", "frame_finder"}


def test_a_job_file_gives_the_files_and_the_views_that_it_gave(tmp_path):
    assert partwise.render(STORED / "job-1.toml", tmp_path).rendered == 1
    item, before = json.loads((tmp_path / "manifest.jsonl").read_bytes()), stored("job-1-manifest.jsonl")
    assert (item["name"], item["size"]) == (before["name"], before["size"])
    assert set(before["files"]) <= set(item["files"])
    camera = json.loads((tmp_path / "desk_3" / "001_camera.json").read_bytes())
    for key, value in stored("job-1-camera.json").items():
        np.testing.assert_allclose(camera[key], value, atol=0.03)


def test_a_stored_pack_meets_sizes_and_names_the_wishes_that_it_cannot_follow():
    pack = partwise.Pack(STORED / "pack-1", "cpu")
    with pytest.warns(partwise.Notice, match="cannot follow these wishes for a desk: 2 drawers"):
        desk = partwise.generate("desk", 3, pack, partwise.Wishes(drawers=2, width=1.5))
    assert np.ptp(desk.bounds(), axis=0)[0] == pytest.approx(1.5, rel=0.01)
