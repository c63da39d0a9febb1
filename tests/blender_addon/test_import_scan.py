"""Import Scan stands each format upright, and shows its colours."""

import base64
import json

import numpy as np
import pytest

POINTS = np.array([(0, 0, 0), (1, 0, 0), (1, 2, 3)], float)  # as the files hold them
TURNED = POINTS[:, [0, 2, 1]] * (1, -1, 1)  # with Y turned to Z
ORANGE, LINEAR_ORANGE = (255, 128, 0), (1, 0.216, 0)


def usda(up):
    mesh = f'def Points "Scan" {{\npoint3f[] points = {list(map(tuple, POINTS.tolist()))}\n}}'
    return f'#usda 1.0\n(upAxis = "{up}"; metersPerUnit = 1)\n{mesh}\n'


GLTF = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": f"data:;base64,{base64.b64encode(np.float32(POINTS).tobytes()).decode()}"}],
}


def imported(bpy, path, **options):
    bpy.ops.partwise.import_scan(filepath=str(path), **options)
    return bpy.context.active_object.data


@pytest.mark.parametrize(
    ("name", "text", "unless_told"),
    [
        ("a.gltf", json.dumps(GLTF), TURNED),
        ("y.usda", usda("Y"), TURNED),
        ("z.usda", usda("Z"), POINTS),
        ("a.csv", "x,y,z\n0,0,0\n1,0,0\n1,2,3\n", POINTS),
    ],
    ids=["gltf", "usd-y", "usd-z", "csv"],
)
def test_up_is_the_formats_own_axis_or_the_one_that_is_named(bpy, tmp_path, name, text, unless_told):
    (tmp_path / name).write_text(text)
    for up, expected in (("AUTO", unless_told), ("Y", TURNED), ("Z", POINTS)):
        points = [vertex.co for vertex in imported(bpy, tmp_path / name, up=up).vertices]
        np.testing.assert_allclose(points, expected, atol=1e-6)


def test_splats_have_their_colours_and_no_floaters(bpy, tmp_path):
    floats = np.float32(np.c_[POINTS, np.full((3, 3), 0.01)]).view(np.uint8)
    rows = np.c_[floats, [(*ORANGE, opacity, 255, 128, 128, 128) for opacity in (250, 200, 5)]]
    np.uint8(rows).tofile(tmp_path / "a.splat")
    colours = [
        value.color[:3] for value in imported(bpy, tmp_path / "a.splat").color_attributes.active_color.data
    ]
    np.testing.assert_allclose(colours, [LINEAR_ORANGE] * 2, atol=0.01)


def test_a_texture_in_a_subfolder_becomes_a_material(bpy, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "a.ppm").write_bytes(b"P6 1 2 255 " + bytes((9, 200, 90, *ORANGE)))
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd -bm 1 maps\\a.ppm\n")
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
    )
    mesh = imported(bpy, tmp_path / "a.obj")
    nodes = mesh.materials[mesh.polygons[0].material_index].node_tree.nodes
    (image,) = (node.image for node in nodes if node.type == "TEX_IMAGE")
    np.testing.assert_allclose(np.array(image.pixels) * 255, (*ORANGE, 255, 9, 200, 90, 255), atol=1)


def test_a_format_that_is_not_read_says_what_to_export(bpy, tmp_path):
    (tmp_path / "a.rcp").touch()
    with pytest.raises(RuntimeError, match="Export it as E57"):
        imported(bpy, tmp_path / "a.rcp")
