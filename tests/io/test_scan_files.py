"""Scans as scanners, spreadsheets and other programs write them."""

import laspy
import numpy as np
import pye57
import pypcd4
import pytest
import trimesh
from helpers import plain_chair, public_data
from hypothesis import given
from hypothesis import strategies as st
from partwise.core.capture import Capture, Texture
from partwise.core.errors import PartwiseError
from partwise.core.options import SCAN_SUFFIXES
from partwise.io.read import read_scan
from partwise.io.write import write_meshes, write_points
from plyfile import PlyData, PlyElement

RANDOM = np.random.default_rng(0)
NEAR = RANDOM.uniform(-1, 1, (40, 3)).round(3)
FAR = NEAR + np.array([665_187, 5_648_349, 241])
COLOURS = RANDOM.integers(256, size=(40, 3), dtype=np.uint8)


def assert_holds(path, points=FAR, colours=COLOURS):
    scan = read_scan(path)
    np.testing.assert_allclose(scan.mesh.vertices, points, rtol=0, atol=1e-6)
    np.testing.assert_array_equal(scan.colours, colours)


@given(
    st.sampled_from([(" ", "."), ("\t", "."), (",", "."), (", ", "."), (";", ","), ("\t", ","), ("  ", ".")]),
    st.sampled_from([[], ["X", "Y", "Z", "R", "G", "B"], ["//x", "y", "z", "Red", "Green", "Blue"], ["40"]]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from(["", '"']),
)
def test_text_in_any_dialect(tmp_path_factory, marks, header, newline, encoding, quote):
    separator, decimal = marks
    rows = [
        [f"{v:.3f}".replace(".", decimal) for v in p] + list(map(str, c))
        for p, c in zip(FAR, COLOURS, strict=True)
    ]
    text = newline.join(separator.join(quote + cell + quote for cell in row) for row in [header, *rows])
    path = tmp_path_factory.getbasetemp() / "scan.CSV"
    path.write_bytes(text.encode(encoding))
    assert_holds(path)


@pytest.mark.parametrize(
    ("name", "text", "colour"),
    [
        ("a.csv", "Scan 1 of 2\nname,Z (m),Easting,Northing\nP1,3,1,2\nP2,6,4,5", None),
        ("a.csv", '"1,0","2,0","3,0"\n"4,0","5,0","6,0"', None),
        ("a.pts", "1\n1 2 3 -800 9 8 7\n1\n4 5 6 20 9 8 7", [9, 8, 7]),
        ("a.xyz", "1 2 3 0 0 1\n4 5 6 0 1 0", None),
        ("a.xyz", "1 2 3 1.0 0.2 0.6\n4 5 6 1.0 0.2 0.6", [255, 51, 153]),
    ],
)
def test_columns_are_found_by_name_or_by_content(tmp_path, name, text, colour):
    (tmp_path / name).write_text(text)
    assert_holds(tmp_path / name, [[1, 2, 3], [4, 5, 6]], colour and [colour] * 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n4 five 6\n", "Line 2"),
        ("1.5,2,3\n1,234.5,2,3\n", "Line 2"),
        ('"1,234.5",2,3\n', "thousands"),
        ("1,05,2,5,3,25\n", "both decimal marks and separators"),
        ("1 2\n3 4\n", "three or more"),
    ],
)
def test_doubtful_text_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.xyz").write_text(text)
    with pytest.raises(PartwiseError, match=cause):
        read_scan(tmp_path / "a.xyz")


@pytest.fixture
def files(tmp_path):
    """Each format, written by its own library."""
    write_points(tmp_path / "a.ply", FAR, COLOURS)
    np.save(tmp_path / "a.npy", np.hstack([FAR, COLOURS]))
    header = laspy.LasHeader(point_format=2)
    header.offsets, header.scales = FAR[0].round(), [0.001] * 3
    las = laspy.LasData(header)
    las.xyz, (las.red, las.green, las.blue) = FAR, COLOURS.T.astype(np.uint16) * 257
    las.write(tmp_path / "a.las")
    las.write(tmp_path / "a.laz")
    cloud = pypcd4.PointCloud.from_xyzrgb_points(
        np.column_stack([NEAR, pypcd4.PointCloud.encode_rgb(COLOURS)])
    )
    cloud.save(tmp_path / "a.pcd", pypcd4.Encoding.BINARY)
    with pye57.E57(str(tmp_path / "a.e57"), "w") as file:
        names = ["cartesianX", "cartesianY", "cartesianZ", "colorRed", "colorGreen", "colorBlue"]
        file.write_scan_raw(
            dict(zip(names, [*NEAR.T, *COLOURS.T], strict=True)), translation=FAR[0] - NEAR[0]
        )
    return tmp_path


@pytest.mark.parametrize("suffix", ["ply", "npy", "las", "laz", "pcd", "e57"])
def test_binary_formats_whole_and_cut_short(files, suffix):
    path = files / f"a.{suffix}"
    assert_holds(path, NEAR if suffix == "pcd" else FAR)
    path.write_bytes(path.read_bytes()[:-160])
    with pytest.raises(PartwiseError):
        read_scan(path)


def test_big_endian_polygons_and_splats(tmp_path):
    names = ["x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2"]
    square = [(x, y, 0, 9, 0, -9) for x, y in [(0, 0), (1, 0), (1, 1), (0, 1), (0, 2)]]
    faces = np.array([([0, 1, 2, 3],), ([3, 2, 4],)], [("vertex_indices", object)])
    vertices = np.array(square, [(name, "f4") for name in names])
    elements = [PlyElement.describe(vertices, "vertex"), PlyElement.describe(faces, "face")]
    PlyData(elements, byte_order=">").write(tmp_path / "a.ply")
    scan = read_scan(tmp_path / "a.ply")
    assert (scan.mesh.area(), scan.colours[0].tolist()) == (1.5, [255, 128, 0])


def test_textures_survive_reading_and_writing(tmp_path):
    chair = plain_chair()
    image = np.array([[(255, 0, 0)] * 4] * 2 + [[(0, 0, 255)] * 4] * 2, np.uint8)
    uvs = chair.vertices[chair.faces][..., [0, 2]] * (1, 0.9) + (0.5, 0.05)
    write_meshes(
        tmp_path / "a.glb", {"Chair": Capture(chair, None, [Texture(image, np.arange(len(uvs)), uvs)])}
    )
    trimesh.load(tmp_path / "a.glb").export(tmp_path / "a.obj")
    for name, height in (("a.glb", 2), ("a.obj", 1)):
        scan = read_scan(tmp_path / name)
        heights, colours = scan.mesh.vertices[:, height], scan.vertex_colours()
        assert (colours[heights > 0.8] == (255, 0, 0)).all()
        assert (colours[heights < 0.1] == (0, 0, 255)).all()


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"x": 1}], object))
    with pytest.raises(PartwiseError):
        read_scan(tmp_path / "a.npy")


@given(st.sampled_from(SCAN_SUFFIXES), st.binary(max_size=200))
def test_rubbish_is_refused_with_a_sentence(tmp_path_factory, suffix, content):
    path = tmp_path_factory.getbasetemp() / f"rubbish{suffix}"
    path.write_bytes(content)
    with pytest.raises(PartwiseError):
        read_scan(path)


def test_public_test_files_are_read_and_twins_agree():
    folder = public_data("formats")
    scans = {path.name: read_scan(path) for path in folder.iterdir() if path.name != "ZeroPoints.e57"}
    for first, second in [
        ("ascii.pcd", "binary_compressed.pcd"),
        ("simple.las", "simple.laz"),
        ("platonic_shelf_ascii.ply", "platonic_shelf_big_endian.ply"),
        ("diamond_color.obj", "diamond_color.off"),
    ]:
        assert_holds(folder / first, scans[second].mesh.vertices, scans[second].colours)
    with pytest.raises(PartwiseError, match="no points"):
        read_scan(folder / "ZeroPoints.e57")
