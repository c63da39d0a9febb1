"""Meshes with their colours and textures: OBJ, PLY, glTF and USD."""

import base64
import io
import json

import DracoPy
import numpy as np
import OpenEXR
import pytest
from partwise.core.capture import to_linear
from partwise.core.errors import Notice, PartwiseError
from partwise.io.read import read_scan, up_axis
from PIL import Image
from pxr import UsdUtils

RED, BLUE = (200, 70, 40), (40, 100, 190)
PICTURE = np.uint8([[RED], [BLUE]]).repeat(4, 0).repeat(8, 1)
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], float)  # upright, red above and blue below
UVS = SQUARE[:, [0, 2]] * 0.8 + 0.1
COLOURS = np.uint8([BLUE, BLUE, RED, RED])
FACES = np.uint16([(0, 1, 2), (0, 2, 3)])
Y_UP = SQUARE[:, [0, 2, 1]]


def assert_is_square(path, shift=0):
    scan = read_scan(path)
    points = scan.mesh.vertices - shift
    nearest = np.linalg.norm(points[:, None] - SQUARE, axis=2).argmin(axis=1)
    np.testing.assert_allclose(points, SQUARE[nearest], atol=1e-3)
    np.testing.assert_allclose(scan.mesh.area_vectors().sum(axis=0), (0, -1, 0), atol=1e-3)
    np.testing.assert_allclose(scan.vertex_colours(), COLOURS[nearest], atol=1)
    return scan


def save_picture(path):
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".exr":
        OpenEXR.File({}, {"RGB": to_linear(PICTURE).astype(np.float16)}).write(str(path))
    else:
        Image.fromarray(PICTURE).save(path)


def lines(start, *columns):
    return "".join(f"{start}{' '.join(f'{v:g}' for v in row)}\n" for row in np.column_stack(columns))


def write_obj(folder, statement, uvs=UVS):
    (folder / "a b.mtl").write_text(f"newmtl other\nKd 1 0 0\nnewmtl my scan\n\t{statement}\n", "utf-8")
    body = f"{lines('v ', SQUARE)}{lines('vt ', uvs)}usemtl my scan\nf 1/1 2/2 3/3 4/4\n"
    (folder / "a.obj").write_text(f"mtllib a b.mtl\n{body}")
    return folder / "a.obj"


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("my wood.png", "-s 1 1 1 -bm 1 -clamp on -mm 0 1 my wood.png"),
        ("2.png", "-s 1 1 2.png"),
        ("maps/é.png", ".\\maps\\é.png"),
        ("maps/a.png", "C:\\Users\\me\\scan\\Maps\\A.PNG"),
        ("textures/a.png", '"/home/me/a.png"'),
        ("../textures/a.png", "../textures/a.png"),
        ("a.exr", "a.exr"),
    ],
)
def test_a_texture_is_found_however_it_is_named(tmp_path, name, spelling):
    (folder := tmp_path / "source").mkdir()
    save_picture(folder / name)
    assert_is_square(write_obj(folder, f"map_Kd {spelling}"))


def test_a_map_scales_and_shifts_the_uvs(tmp_path):
    save_picture(tmp_path / "a.png")
    assert_is_square(write_obj(tmp_path, "map_Kd -o 0 0.5 -s 2 2 1 a.png", (UVS - (0, 0.5)) / 2))


def test_a_missing_or_broken_texture_is_named(tmp_path):
    (folder := tmp_path / "a" / "b").mkdir(parents=True)
    save_picture(tmp_path / "far.png")
    with pytest.warns(Notice, match="far.png was not found"):
        assert not read_scan(write_obj(folder, "map_Kd ../../far.png")).textures
    (folder / "far.png").write_bytes(b"no picture")
    with pytest.raises(PartwiseError, match=r"far\.png cannot be read"):
        read_scan(folder / "a.obj")


def test_textures_are_read_up_to_16k(tmp_path):
    Image.new("1", (16_384, 11_000), 1).save(tmp_path / "a.tif", compression="group4")
    assert read_scan(write_obj(tmp_path, "map_Kd a.tif")).textures[0].image.shape == (11_000, 16_384, 3)
    (tmp_path / "a.ppm").write_bytes(b"P6 32768 32768 255 ")
    with pytest.raises(PartwiseError, match="Scale it down"):
        read_scan(write_obj(tmp_path, "map_Kd a.ppm"))


@pytest.mark.parametrize("full", [1, 255])
@pytest.mark.parametrize(
    "face", ["f 1 2 3 4", "usemtl grey\nf 1/1 2/2 3/3 4/4 # a quad", "f\t-4/-4 -3/-3 -2/-2 -1/-1"]
)
def test_obj_vertex_colours(tmp_path, full, face):
    text = f"{lines('v ', SQUARE, COLOURS / 255 * full)}{lines('vt ', UVS)}{face}\nv 9 9 9 0 0 0\nvt 0 0\n"
    (tmp_path / "a.obj").write_text(text, "utf-8-sig")
    assert_is_square(tmp_path / "a.obj")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_ply_with_accents_and_a_texture_in_a_folder(tmp_path, encoding):
    name = "é.png" if encoding == "utf-8" else "e.png"
    save_picture(tmp_path / "my maps" / name)
    header = (
        f"ply\nformat ascii 1.0\ncomment Bürostuhl\ncomment TextureFile my maps\\{name}\nelement vertex 4\n"
    )
    header += "".join(f"property float {axis}\n" for axis in "xyz") + "element face 1\n"
    header += "property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
    (tmp_path / "a.ply").write_text(
        header + lines("", SQUARE) + lines("4 0 1 2 3 8 ", UVS.reshape(1, -1)), encoding
    )
    assert_is_square(tmp_path / "a.ply")


class Gltf(dict):
    def __init__(self):
        self.primitive, self.node = {"attributes": {}}, {"mesh": 0}
        self.update(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[self.node])
        self.update(meshes=[{"primitives": [self.primitive]}])

    def add(self, kind, **entry):
        self.setdefault(kind, []).append(entry)
        return len(self[kind]) - 1

    def view(self, data, **more):
        buffer = self.add("buffers", uri=f"data:;base64,{base64.b64encode(data).decode()}")
        return self.add("bufferViews", buffer=buffer, byteLength=len(data), **more)

    def attribute(self, name, values, **more):
        kind = {"int16": 5122, "uint16": 5123, "float32": 5126}[values.dtype.name]
        shape = f"VEC{values.shape[1]}" if values.ndim == 2 else "SCALAR"
        more = {"bufferView": self.view(values.tobytes())} | more
        entry = {key: value for key, value in more.items() if value is not None}
        owner = self.primitive if name == "indices" else self.primitive["attributes"]
        owner[name] = self.add("accessors", componentType=kind, count=len(values), type=shape, **entry)

    def save(self, folder):
        (folder / "a.gltf").write_text(json.dumps(self))
        return folder / "a.gltf"


@pytest.fixture
def gltf(tmp_path):
    gltf = Gltf()
    gltf.attribute("POSITION", np.float32(Y_UP))
    gltf.attribute("indices", FACES.ravel())
    gltf.attribute("TEXCOORD_0", np.float32(UVS * (1, -1) + (0, 1)))
    save_picture(tmp_path / "my maps" / "a.png")
    gltf.use = {"index": gltf.add("textures", source=gltf.add("images", uri="my%20maps/a.png"))}
    gltf.primitive["material"] = gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": gltf.use})
    return gltf


def test_quantized_gltf(tmp_path, gltf):
    shorts = np.int16(np.c_[Y_UP * 32767, np.zeros(4)])
    gltf.attribute(
        "POSITION", shorts[:, :3], normalized=True, bufferView=gltf.view(shorts.tobytes(), byteStride=8)
    )
    gltf.attribute("TEXCOORD_1", np.uint16(UVS * 4095), normalized=True)
    change = {"texCoord": 1, "scale": [16, -16], "offset": [0, 1]}
    gltf.use["extensions"], gltf.node["translation"] = {"KHR_texture_transform": change}, [1, 2, 3]
    gltf["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_transform"]
    assert_is_square(gltf.save(tmp_path), shift=(1, -3, 2))


def test_draco_gltf(tmp_path, gltf):
    data = DracoPy.encode(Y_UP, FACES, tex_coord=UVS * (1, -1) + (0, 1))
    ids = {
        "POSITION" if a["num_components"] == 3 else "TEXCOORD_0": a["unique_id"]
        for a in DracoPy.decode(data).attributes
    }
    for accessor in gltf["accessors"]:
        del accessor["bufferView"]
    gltf.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": gltf.view(data), "attributes": ids}
    }
    assert_is_square(gltf.save(tmp_path))


def test_a_sparse_strip_with_deep_colours(tmp_path, gltf):
    values = {"bufferView": gltf.view(np.float32(Y_UP[1:]).tobytes())}
    places = {"bufferView": gltf.view(bytes([1, 2, 3])), "componentType": 5121}
    gltf.attribute(
        "POSITION",
        np.float32(Y_UP),
        bufferView=None,
        sparse={"count": 3, "indices": places, "values": values},
    )
    gltf.attribute("COLOR_0", np.uint16(to_linear(COLOURS) * 65535), normalized=True)
    gltf.attribute("indices", np.uint16([0, 1, 3, 2]))
    gltf.primitive["mode"], gltf["materials"] = 5, [{}]
    assert_is_square(gltf.save(tmp_path))


def test_copies_of_a_mesh_share_one_webp(tmp_path, gltf):
    Image.fromarray(PICTURE).save(webp := io.BytesIO(), "WEBP", lossless=True)
    source = gltf.add("images", bufferView=gltf.view(webp.getvalue()))
    gltf["textures"] = [{"extensions": {"EXT_texture_webp": {"source": source}}}]
    gltf.attribute("shifts", np.float32([(0, 0, 0), (0, 5, 0)]))
    shifts = {"TRANSLATION": gltf.primitive["attributes"].pop("shifts")}
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": shifts}}
    scan = read_scan(gltf.save(tmp_path))
    assert (scan.mesh.vertices[:, 2].max(), len(scan.textures)) == (6, 1)
    np.testing.assert_array_equal(scan.vertex_colours(), np.tile(COLOURS, (2, 1)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "without meshopt"),
        ({"extensionsRequired": ["KHR_texture_basisu"]}, "instead of KTX2"),
        ({"buffers": [{"uri": "gone.bin"}]}, "gone.bin"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "damaged"),
    ],
)
def test_gltf_that_cannot_be_read_says_why(tmp_path, gltf, change, cause):
    gltf.update(change)
    with pytest.raises(PartwiseError, match=cause):
        read_scan(gltf.save(tmp_path))


USD = """#usda 1.0
(upAxis = "{up}"; metersPerUnit = 0.01)
def Xform "Scan" {{
    double3 xformOp:scale = (100, 100, 100)
    uniform token[] xformOpOrder = ["xformOp:scale"]
    def Cube "Hidden" {{
        token visibility = "invisible"
    }}
    def Mesh "Mesh" (apiSchemas = ["MaterialBindingAPI"]) {{
        point3f[] points = {points}
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        {look}
    }}
    def Material "Look" {{
        token outputs:surface.connect = </Scan/Look/Surface.outputs:surface>
        string inputs:uvs = "atlas"
        def Shader "Surface" {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </Scan/Look/Picture.outputs:rgb>
            token outputs:surface
        }}
        def Shader "Picture" {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @0/a.png@
            float2 inputs:st.connect = </Scan/Look/Reader.outputs:result>
            float3 outputs:rgb
        }}
        def Shader "Reader" {{
            uniform token info:id = "UsdPrimvarReader_float2"
            string inputs:varname.connect = </Scan/Look.inputs:uvs>
            float2 outputs:result
        }}
    }}
}}
"""


def tuples(values):
    return str(list(map(tuple, values.tolist())))


ATLAS = f'texCoord2f[] primvars:atlas = {tuples(UVS)} (interpolation = "faceVarying")\n'
BINDING = "rel material:binding = </Scan/Look>\n"
LOOKS = {
    "texture": ATLAS + BINDING,
    "subset": ATLAS + 'def GeomSubset "Part" (apiSchemas = ["MaterialBindingAPI"]) {\nint[] indices = [0]\n'
    'uniform token familyName = "materialBind"\n' + BINDING + "}",
    "attribute": f'color3f[] primvars:Col = {tuples(to_linear(COLOURS))} (interpolation = "faceVarying")',
    "colours": f'color3f[] primvars:displayColor = {tuples(to_linear(COLOURS))} (interpolation = "vertex")',
}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("up", "YZ")
def test_usd_comes_back_upright_and_in_metres(tmp_path, up, look):
    save_picture(tmp_path / "0" / "a.png")
    (tmp_path / "a.usda").write_text(
        USD.format(up=up, points=tuples(Y_UP if up == "Y" else SQUARE), look=LOOKS[look])
    )
    assert_is_square(tmp_path / "a.usda")
    UsdUtils.CreateNewUsdzPackage(str(tmp_path / "a.usda"), str(tmp_path / "a.usdz"))
    (tmp_path / "0" / "a.png").unlink()
    assert_is_square(tmp_path / "a.usdz")
    assert up_axis(tmp_path / "a.usdz", up.lower()) == "z"


@pytest.mark.parametrize(
    ("name", "advice"), [("a.FBX", "GLB"), ("a.rcp", "E57"), ("a.ksplat", "PLY"), ("a.xlsx", "CSV")]
)
def test_other_formats_are_refused_with_what_to_export(tmp_path, name, advice):
    (tmp_path / name).touch()
    with pytest.raises(PartwiseError, match=f"does not read .* as {advice}"):
        read_scan(tmp_path / name)
