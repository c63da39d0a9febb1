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
from scan_files import COLOURS, FAR, NEAR, assert_holds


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


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_text_ply_whole_and_cut_short(files, newline):
    ply, path = PlyData.read(files / "a.ply"), files / "text.ply"
    ply.text = True
    ply.write(path)
    lines = path.read_bytes().splitlines()
    path.write_bytes(newline.join(lines))
    assert_holds(path)
    path.write_bytes(newline.join(lines[:-1]))
    with pytest.raises(PartwiseError, match="cut short"):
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
