"""Laser scanners' stations, and Gaussian splats."""

import gzip
import struct

import numpy as np
import pye57
import pytest
from compression import zstd
from partwise.core.errors import PartwiseError
from partwise.io.read import read_scan
from plyfile import PlyData, PlyElement
from pye57 import libe57
from scan_files import COLOURS, FAR, NEAR, assert_holds
from scipy.spatial.transform import Rotation

STATIONS = [
    (FAR[n] + 3, Rotation.from_euler("zx", (n + 0.7, 0.1)), slice(20 * n, 20 * n + 20)) for n in (0, 1)
]
HARMONIC = 0.5 / np.sqrt(np.pi)


def write_e57(path, full, spherical):
    with pye57.E57(str(path), "w") as file:
        image = file.image_file

        def structure(**children):
            node = libe57.StructureNode(image)
            for name, child in children.items():
                leaf = {int: libe57.IntegerNode, float: libe57.FloatNode}.get(type(child))
                node.set(name, leaf(image, child) if leaf else child)
            return node

        for place, turn, rows in STATIONS:
            x, y, z = turn.inv().apply(np.vstack([FAR[rows], FAR[0]]) - place).T
            fields = {"cartesianX": x, "cartesianY": y, "cartesianZ": z}
            if spherical:
                fields = {
                    "sphericalRange": np.sqrt(x * x + y * y + z * z),
                    "sphericalAzimuth": np.arctan2(y, x),
                }
                fields["sphericalElevation"] = np.arctan2(z, np.hypot(x, y))
            fields[f"{'spherical' if spherical else 'cartesian'}InvalidState"] = 2.0 * (np.arange(21) == 20)
            channels = np.vstack([COLOURS[rows], (0, 0, 0)]).T * full / 255
            fields |= zip(("colorRed", "colorGreen", "colorBlue"), channels.copy(), strict=True)
            fields = {name: np.ascontiguousarray(values) for name, values in fields.items()}
            prototype = structure(**dict.fromkeys(fields, 0.0))
            cloud = libe57.CompressedVectorNode(image, prototype, libe57.VectorNode(image, True))
            rotation = structure(**dict(zip("xyzw", turn.as_quat().tolist(), strict=True)))
            shift = structure(**dict(zip("xyz", place.tolist(), strict=True)))
            limits, pose = structure(colorRedMaximum=full), structure(rotation=rotation, translation=shift)
            file.data3d.append(structure(pose=pose, colorLimits=limits, points=cloud))
            buffers = libe57.VectorSourceDestBuffer()
            for name, values in fields.items():
                buffers.append(libe57.SourceDestBuffer(image, name, values, 21, True, True))
            writer = cloud.writer(buffers)
            writer.write(21)
            writer.close()


@pytest.mark.parametrize(("full", "spherical"), [(255, True), (4095, False), (65535, False), (1.0, False)])
def test_e57_stations_in_their_poses_with_colours_of_any_depth(tmp_path, full, spherical):
    write_e57(tmp_path / "a.e57", full, spherical)
    assert_holds(tmp_path / "a.e57")


def lines(*columns, end="\n"):
    return "".join(" ".join(f"{value:.15g}" for value in row) + end for row in np.column_stack(columns))


def ptx():
    text = ""
    for place, turn, rows in STATIONS:
        axes, local = turn.as_matrix().T, turn.inv().apply(FAR[rows] - place)
        text += "2\n11\n" + lines(np.vstack([place, axes])) + lines(np.vstack([axes, place]), (0, 0, 0, 1))
        text += "0 0 0 0.5\n" + lines(local, np.full(20, 0.3), COLOURS[rows]) + "0.0 0.0 0.0 0.5 0 0 0\n"
    return text.encode()


def test_ptx_stations_without_their_empty_directions(tmp_path):
    (tmp_path / "a.ptx").write_bytes(ptx())
    assert_holds(tmp_path / "a.ptx")
    (tmp_path / "a.ptx").write_bytes(ptx()[:-200])
    with pytest.raises(PartwiseError, match="cut short"):
        read_scan(tmp_path / "a.ptx")


@pytest.mark.parametrize("spelling", ["whole", "opaque", "bits"])
def test_pcd_text_with_loose_blanks(tmp_path, spelling):
    words = np.uint32(COLOURS @ (65536, 256, 1))
    packed = {"whole": words, "opaque": words + 0xFF000000, "bits": words.view(np.float32)}[spelling]
    header = "# Büro\nVERSION .7 \nFIELDS x y z rgb \nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 40\n"
    body = lines(NEAR, packed, end=" \r\n").replace(" ", " \t")
    (tmp_path / "a.pcd").write_text(f"{header}HEIGHT 1\nPOINTS 40\nDATA ascii \n{body}", "cp1252")
    assert_holds(tmp_path / "a.pcd", NEAR)


# The scan, then faint floaters among it, then a sky around it.
CENTRES = np.vstack([NEAR, NEAR[:20] * 0.9, 30 * NEAR / np.linalg.norm(NEAR, axis=1, keepdims=True)])
RADII = np.repeat([0.01, 0.02, 2], [40, 20, 40])[:, None].repeat(3, axis=1)
OPACITIES = np.repeat([0.8, 0.03, 0.9], [40, 20, 40])
SHADES = np.resize(COLOURS, (100, 3)) / 255


def write_ply(path, **elements):
    tables = {name: np.rec.fromarrays(list(c.values()), names=list(c)) for name, c in elements.items()}
    PlyData([PlyElement.describe(table, name) for name, table in tables.items()]).write(path)


def splat_ply(path):
    names = ["x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2", "opacity", "scale_0", "scale_1", "scale_2"]
    table = np.c_[CENTRES, (SHADES - 0.5) / HARMONIC, np.log(OPACITIES / (1 - OPACITIES)), np.log(RADII)]
    write_ply(path, vertex=dict(zip(names, np.float32(table).T, strict=True)))


def compressed_ply(path):
    def word(shares, *widths):
        shifts = 32 - np.cumsum(widths)
        return np.uint32((shares * (2 ** np.array(widths) - 1)).round() @ 2**shifts)

    ranges = dict.fromkeys("xyz", (-30, 30)) | {f"scale_{axis}": (-5, 1) for axis in "xyz"}
    chunk = {
        f"{end}_{name}": np.float32([ranges[name][end == "max"]]) for name in ranges for end in ("min", "max")
    }
    vertex = {
        "packed_position": word((CENTRES + 30) / 60, 11, 10, 11),
        "packed_scale": word((np.log(RADII) + 5) / 6, 11, 10, 11),
        "packed_color": word(np.c_[SHADES, OPACITIES], 8, 8, 8, 8),
    }
    write_ply(path, chunk=chunk, vertex=vertex)


def dot_splat(path):
    floats, rgba = np.float32(np.c_[CENTRES, RADII]).view(np.uint8), (np.c_[SHADES, OPACITIES] * 255).round()
    path.write_bytes(np.uint8(np.c_[floats, rgba, np.tile((255, 128, 128, 128), (100, 1))]).tobytes())


def spz_streams():
    fixed = (CENTRES[:, [0, 2, 1]] * (1, 1, -1) * 4096).round().astype("<i4").reshape(-1, 1).view(np.uint8)
    colours = (0.5 + 0.15 * (SHADES - 0.5) / HARMONIC) * 255
    blocks = fixed[:, :3], OPACITIES * 255, colours, (np.log(RADII) + 10) * 16, np.zeros(400)
    return [np.uint8(block.round()).tobytes() for block in blocks]


def spz_3(path):
    path.write_bytes(
        gzip.compress(struct.pack("<4sII4B", b"NGSP", 3, 100, 0, 12, 0, 0) + b"".join(spz_streams()))
    )


def spz_4(path):
    streams = [(zstd.compress(stream), len(stream)) for stream in spz_streams()]
    header = struct.pack("<4sII4BI12x", b"NGSP", 4, 100, 0, 12, 0, 5, 32)
    sizes = b"".join(struct.pack("<QQ", len(data), size) for data, size in streams)
    path.write_bytes(header + sizes + b"".join(data for data, _ in streams))


SPLATS = [
    (splat_ply, ".ply"),
    (compressed_ply, ".ply"),
    (dot_splat, ".splat"),
    (spz_3, ".spz"),
    (spz_4, ".spz"),
]


@pytest.mark.parametrize(("write", "suffix"), SPLATS)
def test_splats_come_without_haze_and_sky(tmp_path, write, suffix):
    write(path := tmp_path / f"a{suffix}")
    scan = read_scan(path)
    np.testing.assert_allclose(scan.mesh.vertices, NEAR, atol=0.03 if write is compressed_ply else 2e-4)
    np.testing.assert_allclose(scan.colours, COLOURS, atol=1)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(PartwiseError):
        read_scan(path)
