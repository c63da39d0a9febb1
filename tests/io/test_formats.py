"""What is stored or sent comes back whole; what is damaged is named as such."""

import io
import json
import shutil

import numpy as np
import pytest
import trimesh
from helpers import STORED, plain_chair
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from partwise.core import wire
from partwise.core.assembly import Assembly
from partwise.core.capture import Capture
from partwise.core.card import BUNDLED
from partwise.core.details import part_meshes
from partwise.core.errors import PartwiseError
from partwise.core.mesh import join
from partwise.core.transforms import translation
from partwise.io.read import read_shape
from partwise.io.write import write_assembly, write_meshes, write_points
from partwise.models.pack import Pack
from partwise.training.data.programs import draw

arrays = npst.arrays(st.sampled_from(["<f4", ">f8", "<i8", "?"]), npst.array_shapes(min_side=0))


@given(st.lists(arrays, max_size=3), st.text())
def test_messages_carry_arrays_and_text_exactly(sent, text):
    stream = io.BytesIO()
    for _ in range(2):
        wire.send(stream, {"text": text, "nested": [{"array": array.T} for array in sent]})
    stream.seek(0)
    for _ in range(2):
        message = wire.receive(stream)
        assert message["text"] == text
        for item, array in zip(message["nested"], sent, strict=True):
            np.testing.assert_array_equal(item["array"], array.T, strict=True)


@given(st.integers(0, 100))
def test_a_message_cut_short_is_the_end_of_the_stream(length):
    stream = io.BytesIO()
    wire.send(stream, {"array": np.arange(20.0)})
    with pytest.raises(EOFError):
        wire.receive(io.BytesIO(stream.getvalue()[:length]))


def test_printed_text_is_not_taken_for_a_message():
    with pytest.raises(ValueError, match="does not hold a message"):
        wire.receive(io.BytesIO(b"Welcome to Python\n"))


def test_a_version_1_assembly_opens_whole():
    record = json.loads((STORED / "assembly-1.json").read_bytes())
    piece = Assembly.from_json(record)
    assert piece.roles == ("Top", "Leg", "Leg")
    assert np.ptp(piece.mesh().vertices, axis=0) == pytest.approx((1.2, 0.6, 0.75))
    assert piece.to_json() == record | {"version": 2}
    with pytest.raises(PartwiseError, match="newer"):
        Assembly.from_json(record | {"version": 3})


def test_glb_is_y_up_with_a_node_for_each_part_and_a_mesh_for_each_shape(tmp_path):
    piece = draw("chair", 3)
    write_assembly(tmp_path / "chair.glb", piece)
    scene = trimesh.load(tmp_path / "chair.glb")
    assert (len(scene.graph.nodes_geometry), len(scene.geometry)) == (len(piece.poses), len(piece.shapes))
    width, depth, height = np.ptp(join(part_meshes(piece)).vertices, axis=0)
    assert scene.extents == pytest.approx((width, height, depth), abs=1e-5)
    assert np.ptp(read_shape(tmp_path / "chair.glb").vertices, axis=0) == pytest.approx(
        (width, depth, height), abs=1e-5
    )


def test_survey_coordinates_keep_their_millimetres(tmp_path):
    far = plain_chair().moved(translation((4_500_000.123, 600_000.456, 210)))
    write_meshes(tmp_path / "far.glb", {"Far": Capture(far)})
    write_points(tmp_path / "far.ply", far.vertices, added=np.ones(len(far.vertices), bool))
    for name in ("far.glb", "far.ply"):
        assert np.abs(read_shape(tmp_path / name).vertices - far.vertices).max() < 1e-5


@pytest.mark.parametrize("name", ["a.PLY", "b.obj", "c.STL", "d.off"])
def test_meshes_are_read_in_any_letter_case(tmp_path, name):
    trimesh.Trimesh(*plain_chair()).export(tmp_path / name, name[2:].lower())
    assert read_shape(tmp_path / name).area() == pytest.approx(plain_chair().area(), rel=1e-4)


def test_a_damaged_pack_is_named(tmp_path):
    shutil.copy(BUNDLED / "card.json", tmp_path)
    (tmp_path / "generator.safetensors").write_bytes(b"\0" * 100)
    with pytest.raises(PartwiseError, match="missing or damaged"):
        _ = Pack(tmp_path).generator
    with pytest.raises(PartwiseError, match="not a model pack"):
        Pack(tmp_path / "nowhere")


def test_the_bundled_pack_is_small_and_credits_its_data():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 32e6
    assert {credit["licence"] for credit in Pack().card["credits"]} == {"CC0", "CC-BY-3.0"}
