"""Our own parsers, fed sound files with random damage: each gives a sound scan or a sentence."""

import gzip
import json
import struct

import numpy as np
import pytest
from helpers import plain_chair
from hypothesis import given
from hypothesis import strategies as st
from partwise.core.capture import Capture, Texture
from partwise.core.errors import PartwiseError
from partwise.io.read import read_scan
from partwise.io.write import write_meshes
from scan_files import COLOURS, FAR, assert_holds

pytestmark = pytest.mark.filterwarnings("ignore")

ROWS = b"".join(b"%.3f %.3f %.3f 0.5 %d %d %d\n" % (*p, *c) for p, c in zip(FAR, COLOURS, strict=True))
POSE = b"0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
SPLAT = struct.pack("<6f8B", 1, 2, 3, 0.1, 0.1, 0.1, 9, 9, 9, 200, 255, 128, 128, 128)
SOUND = {
    "a.xyz": ROWS,
    "a.csv": b'"X (m)";Y;Z;i;R;G;B\n' + ROWS.replace(b" ", b";").replace(b".", b","),
    "a.ptx": b"4\n10\n" + POSE + ROWS,
    "a.obj": b"mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nvt 0 0\nf -3/1 -2/1 -1/1\n",
    "a.splat": SPLAT * 3,
    "a.spz": struct.pack("<4sII4B", b"NGSP", 2, 3, 0, 12, 0, 0) + bytes(range(100, 157)),
}
SCRAPS = st.sampled_from([b"", b"\n", b'"', b",", b" ", b"-", b"nan", b"1e999", b"99999999999", b"\xff" * 4])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), SCRAPS | st.binary(max_size=4)), max_size=3)


def assert_sound_or_refused(path):
    try:
        scan = read_scan(path)
    except PartwiseError:
        return
    vertices, faces = scan.mesh
    assert (vertices.shape[1:], vertices.dtype, faces.shape[1:]) == ((3,), float, (3,))
    colours = scan.vertex_colours()
    assert colours is None or (colours.shape, colours.dtype) == (vertices.shape, np.uint8)


@pytest.mark.parametrize("name", SOUND)
@given(edits=EDITS)
def test_damaged_bytes(tmp_path_factory, name, edits):
    data, path = bytearray(SOUND[name]), tmp_path_factory.getbasetemp() / name
    for place, length, scrap in edits:
        start = int(place * len(data))
        data[start : start + length] = scrap
    path.write_bytes(gzip.compress(data) if name == "a.spz" else data)
    if not edits:
        assert len(read_scan(path).mesh.vertices) in (3, 40)
    assert_sound_or_refused(path)


@given(st.integers(1, 39), st.integers(0, 2), st.sampled_from([b"", b"x", b"1 2", b'"', b"1.2.3", b"--1"]))
def test_a_damaged_coordinate_is_named_by_its_line(tmp_path_factory, row, column, scrap):
    rows, path = [line.split() for line in ROWS.splitlines()], tmp_path_factory.getbasetemp() / "a.txt"
    path.write_bytes(ROWS)
    assert_holds(path)
    rows[row][column] = scrap
    path.write_bytes(b"\n".join(map(b" ".join, rows)))
    with pytest.raises(PartwiseError, match=f"Line {row + 1} "):
        read_scan(path)


@pytest.fixture(scope="module")
def glb(tmp_path_factory):
    chair, path = plain_chair(), tmp_path_factory.mktemp("glb") / "a.glb"
    texture = Texture(COLOURS.reshape(5, 8, 3), np.arange(9), chair.box_uvs()[:9])
    write_meshes(path, {"Chair": Capture(chair, np.resize(COLOURS, chair.vertices.shape), [texture])})
    return path.read_bytes()


def leaves(branch):
    for key, value in branch.items() if isinstance(branch, dict) else enumerate(branch):
        yield from leaves(value) if isinstance(value, dict | list) else [(branch, key)]


@given(data=st.data())
def test_a_damaged_gltf_tree(tmp_path_factory, glb, data):
    end = 20 + int.from_bytes(glb[12:16], "little")
    tree, path = json.loads(glb[20:end]), tmp_path_factory.getbasetemp() / "a.glb"
    places = list(leaves(tree))
    branch, key = places[data.draw(st.integers(0, len(places) - 1))]
    branch[key] = data.draw(st.sampled_from([-1, 0, 1, 2, 3, 10**12, None, 5121, "VEC2", "VEC4", "SCALAR"]))
    text = json.dumps(tree).encode()
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(glb) - end, len(text), b"JSON")
    path.write_bytes(header + text + glb[end:])
    assert_sound_or_refused(path)
