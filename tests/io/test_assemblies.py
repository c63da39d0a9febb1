"""Assembly JSON, read back in."""

import json

import numpy as np
import partwise
import pytest
from helpers import STORED, program_pieces


@pytest.fixture
def record():
    return json.loads((STORED / "assembly-1.json").read_bytes())


def read(record, folder):
    (folder / "piece.json").write_text(json.dumps(record))
    return partwise.read_assembly(folder / "piece.json")


def test_what_is_written_comes_back(tmp_path):
    for piece in program_pieces("chair", 5):
        partwise.write_assembly(tmp_path / "chair.json", piece)
        again = partwise.read_assembly(str(tmp_path / "chair.json"))
        assert (again.category, again.roles) == (piece.category, piece.roles)
        np.testing.assert_allclose(again.mesh().vertices, piece.mesh().vertices, atol=1e-6)


def test_a_shape_that_no_part_uses_is_dropped(record, tmp_path):
    del record["parts"][0]
    legs = read(record, tmp_path)
    assert legs.shape_names() == ["Leg"]
    assert legs.shapes.tolist() == [[0.02, 0.2, 0.36, 0.05, 0.3, 0.1, 0.2, 0.05]]
    assert legs.latent.code.tolist() == [0.5, -1.25]


@pytest.mark.parametrize(
    ("keys", "value", "cause"),
    [
        (["format"], "gltf", "not a Partwise assembly"),
        (["version"], 99, "newer Partwise"),
        (["category"], 7, "must be text"),
        (["parts"], [], "from 1 to"),
        (["parts", 0], {}, "lacks"),
        (["parts", 1, "shape"], 2, "not there"),
        (["parts", 1, "shape"], -1, "not there"),
        (["parts", 1, "shape"], 0.5, "not there"),
        (["parts", 0, "pose", 0, 0], 2, "rigid or mirrored"),
        (["parts", 0, "pose", 0, 3], float("nan"), "4 rows"),
        (["parts", 0, "pose"], [1, 2], "not a readable"),
        (["shapes", 0, "size", 0], 0, "above zero"),
        (["shapes", 0, "size", 0], "wide", "not a readable"),
        (["shapes", 0, "taper", 0], float("inf"), "3 sizes"),
        (["latent", "code"], [[1]], "latent"),
    ],
)
def test_a_mistake_is_named(record, tmp_path, keys, value, cause):
    holder = record
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    with pytest.raises(partwise.PartwiseError, match=cause):
        read(record, tmp_path)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\xfe\x00", b'{"format": ', b"[" * 200_000], ids=lambda text: repr(text[:12])
)
def test_other_content_is_refused_by_the_files_name(tmp_path, content):
    (tmp_path / "other.json").write_bytes(content)
    with pytest.raises(partwise.PartwiseError, match=r"other\.json"):
        partwise.read_assembly(tmp_path / "other.json")


def test_a_missing_file_and_a_huge_one_are_refused(tmp_path):
    with pytest.raises(partwise.PartwiseError, match="Cannot read"):
        partwise.read_assembly(tmp_path / "huge.json")
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(10**8)
    with pytest.raises(partwise.PartwiseError, match="larger than"):
        partwise.read_assembly(tmp_path / "huge.json")


def test_finishes_are_read_whole_and_checked(tmp_path):
    record = json.loads((STORED / "assembly-2.json").read_bytes())
    assert read(record, tmp_path).to_json() == record
    for finish in ({"material": "cheese", "colour": "#ffcc00"}, {"material": "oak", "colour": "#fc"}, 7, {}):
        record["shapes"][1]["finish"] = finish
        with pytest.raises(partwise.PartwiseError, match=r"piece\.json"):
            read(record, tmp_path)
