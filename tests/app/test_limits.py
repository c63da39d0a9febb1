"""What passes a stated limit is refused in a sentence, by a process that has too little memory to try."""

import os
import struct
import subprocess
import sys

import laspy
import numpy as np
import pytest
import trimesh
from partwise.core.options import MAX_FILE_BYTES, MAX_POINTS
from partwise.io.text import LONGEST_HEADER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

CAP = 400 * 2**20
TOO_MANY, HUGE = MAX_POINTS + 1000, 2_000_000_000
CAPPED = (
    f"import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}));"
    "from partwise.app.cli import main; sys.exit(main())"
)


def refusals(*arguments):
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each has buffers, which count
    command = [sys.executable, "-c", CAPPED, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=one_thread, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()


def ply(layout, points, faces=0):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    lists = f"element face {faces}\nproperty list uchar int vertex_indices\n"
    return f"ply\nformat {layout} 1.0\nelement vertex {points}\n{axes}{lists}end_header\n".encode()


def pcd(layout, points):
    fields = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
    return f"{fields}WIDTH {points}\nHEIGHT 1\nPOINTS {points}\nDATA {layout}\n".encode()


def npy(points):
    header = repr({"descr": "<f4", "fortran_order": False, "shape": (points, 3)}).encode().ljust(118)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header


def las(folder, points):
    cloud = laspy.create(point_format=0, file_version="1.2")
    cloud.x = cloud.y = cloud.z = np.arange(3.0)
    cloud.write(folder / "few.las")
    content = bytearray((folder / "few.las").read_bytes())
    content[107:111] = struct.pack("<I", points)
    return bytes(content)


def instanced_glb():
    scene, ball = trimesh.Scene(), trimesh.creation.icosphere(6)
    scene.geometry["ball"] = ball
    for number in range(TOO_MANY // len(ball.vertices) + 1):
        scene.graph.update(str(number), geometry="ball")
    return scene.export(file_type="glb")


def test_files(tmp_path):
    rows, triangles = b"0 0 0\n" * 3, TOO_MANY // 3
    files = {  # the content, the size that zeros fill it up to, and the cause
        "many.ply": (ply("binary_little_endian", TOO_MANY), 12 * TOO_MANY + 999, "limit"),
        "many.pcd": (pcd("binary", TOO_MANY), 12 * TOO_MANY + 999, "limit"),
        "many.npy": (npy(TOO_MANY), 12 * TOO_MANY + 999, "limit"),
        "many.stl": (bytes(80) + struct.pack("<I", triangles), 84 + 50 * triangles, "limit"),
        "many.las": (las(tmp_path, HUGE), 0, "limit"),
        "many.glb": (instanced_glb(), 0, "limit"),
        "many.xyz": (b"0 0 0\n" * (TOO_MANY + LONGEST_HEADER), 0, "limit"),
        "many.obj": (b"v \n" * TOO_MANY, 0, "limit"),
        "large.ply": (b"", MAX_FILE_BYTES + 1, "larger than 4 GB"),
        "binary.ply": (ply("binary_little_endian", HUGE) + rows, 0, "cut short"),
        "text.ply": (ply("ascii", MAX_POINTS) + rows, 0, "cut short"),
        "faces.ply": (ply("ascii", 3, HUGE) + rows, 0, "cut short"),
        "short.pcd": (pcd("binary", MAX_POINTS) + rows, 0, "cut short"),
        "short.off": (f"OFF\n3 {HUGE} 0\n".encode() + rows, 0, "cut short"),
        "short.las": (las(tmp_path, MAX_POINTS), 0, "cut short"),
        "short.npy": (npy(HUGE) + rows, 0, "greater than file size"),
        "short.stl": (bytes(80) + struct.pack("<I", HUGE) + bytes(50), 0, ".stl"),
    }
    paths = [tmp_path / f"{number}-{name}" for number, name in enumerate(files)]
    for path, (content, size, _) in zip(paths, files.values(), strict=True):
        path.write_bytes(content)
        os.truncate(path, size or len(content))
    said = refusals("decompose", *paths, "--out", tmp_path / "out")
    for path in paths:
        path.unlink()
    assert [line for line, (*_, cause) in zip(said, files.values(), strict=True) if cause not in line] == []


@pytest.mark.parametrize(
    "arguments",
    [
        ("generate", "chair", "--count", 100_001),
        ("generate", "chair", "--seed", 2**31),
        ("complete", "scan.ply", "--samples", 51),
        ("decompose", "scan.ply", "--detail", 11),
    ],
)
def test_options(arguments, tmp_path):
    (said,) = refusals(*arguments, "--out", tmp_path)
    assert "must be between" in said


@pytest.mark.parametrize(
    ("setting", "limit"),
    [
        ("count = 100001", "100000"),
        ("[render]\nsize = [9000, 9000]", "8192"),
        ("[camera]\nviews = 1001", "1000"),
    ],
)
def test_job_files(setting, limit, tmp_path):
    (tmp_path / "job.toml").write_text(f'[generate]\ncategory = "chair"\n{setting}\n')
    assert limit in " ".join(refusals("render", tmp_path / "job.toml", "--out", tmp_path / "out"))
