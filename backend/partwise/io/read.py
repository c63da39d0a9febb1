"""Reads meshes and point clouds. A format that says which way is up comes back Z up."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture
from ..core.errors import Notice, PartwiseError
from ..core.mesh import Mesh
from ..core.options import MAX_FILE_BYTES, SCAN_SUFFIXES, require_few_enough
from ..core.transforms import upright
from . import claims, clouds, columns, gltf, meshes, ply, splats, tables, usd

_USD = (".usdz", ".usdc", ".usda", ".usd")
_Y_UP = (".glb", ".gltf", ".spz")
_READERS: dict[str, Callable[[Path], Capture]] = {
    ".ply": ply.read_ply,
    ".obj": meshes.read_obj,
    ".stl": meshes.read_bare_mesh,
    ".off": meshes.read_off,
    ".pcd": clouds.read_pcd,
    ".e57": clouds.read_e57,
    ".ptx": clouds.read_ptx,
    ".npy": tables.read_npy,
    ".splat": splats.read_splat,
    ".spz": splats.read_spz,
    **dict.fromkeys((".glb", ".gltf"), gltf.read_gltf),
    **dict.fromkeys(_USD, usd.read_usd),
    **dict.fromkeys((".las", ".laz"), clouds.read_las),
    **dict.fromkeys((".xyz", ".xyzrgb", ".xyzn", ".pts", ".csv", ".tsv", ".txt", ".asc"), tables.read_text),
}
_INSTEAD = {  # for formats that are not read
    ".fbx .dae .abc .blend .3ds .max .x3d .wrl .3mf .skp .3dm .drc .reality": "Export it as GLB or OBJ.",
    ".step .stp .iges .igs .ifc .dwg .dxf .rvt": "Export it as a mesh, in GLB, OBJ or STL.",
    ".rcp .rcs .fls .fws .lsproj .lgs .lgsx .ptg .imp .zfs .rxp .rdbx .tzf .pod": "Export it as E57 or LAZ.",
    ".bin .sbf .vtk .vtp .bag .mcap .psx .psz .r3d": "Export it as PLY.",
    ".ksplat .sog .sogs .lcc": "Export the splats as PLY or SPZ.",
    ".xlsx .xls .ods .numbers .parquet": "Save the table as CSV.",
    ".npz .mat .h5 .pkl .pt .pth": "Save the points as one array, in NPY.",
    ".zip .7z .rar .gz .tar .xz": "Unpack it first, and choose the scan inside.",
    ".mtl": "Choose the OBJ file that goes with it.",
}
_NEEDLE = 1000  # a scan this many times taller than wide has degrees for its width


def read_scan(path: Path | str) -> Capture:
    """Everything in the file as one mesh, which has no faces if the file holds only points."""
    path = Path(path)
    suffix = path.suffix.lower()
    if not path.is_file():
        raise PartwiseError("There is no such file.")
    if suffix not in SCAN_SUFFIXES:
        raise _unread(suffix)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PartwiseError(f"The file is larger than {MAX_FILE_BYTES / 1e9:g} GB. Crop or thin it first.")
    try:
        claims.require_plausible(path)
        with np.errstate(all="ignore"):  # a scan may hold NaN and infinities
            capture = _READERS[suffix](path)
            _require_sound(capture.mesh)
            return capture if (up := own_up_axis(path)) == "z" else capture.moved(upright(up))
    except PartwiseError:
        raise
    except MemoryError as error:
        raise PartwiseError("The file claims more points than fit in memory. It may be damaged.") from error
    except Exception as error:  # each library fails in its own way
        cause = str(error).strip().partition("\n")[0]
        raise PartwiseError(f"This is not a readable {suffix} file ({cause}).") from error


def read_shape(path: Path) -> Mesh:
    with warnings.catch_warnings(action="ignore", category=Notice):  # of missing textures
        return read_scan(path).mesh


def own_up_axis(path: Path) -> str:
    """The file's axis that `read_scan` turns to Z."""
    suffix = path.suffix.lower()
    return usd.up_axis(path) if suffix in _USD else "y" if suffix in _Y_UP else "z"


def up_axis(path: Path, stated: str | None) -> str | None:
    """The up axis of what `read_scan` returns, from the one stated for the file itself."""
    if stated and own_up_axis(path) == "y":
        return {"y": "z", "-y": "-z", "z": "-y", "-z": "y"}.get(stated, stated)
    return stated


def _unread(suffix: str) -> PartwiseError:
    for suffixes, advice in _INSTEAD.items():
        if suffix in suffixes.split():
            return PartwiseError(f"Partwise does not read {suffix} files. {advice}")
    return PartwiseError(f"Partwise reads {', '.join(SCAN_SUFFIXES)} files. Convert it to one of these.")


def _require_sound(mesh: Mesh) -> None:
    vertices, faces = mesh
    if not len(vertices):
        raise PartwiseError("The file holds no points.")
    require_few_enough(len(vertices))
    if vertices.shape[1:] != (3,):
        raise PartwiseError("The file is damaged: its points do not have three coordinates.")
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise PartwiseError("The file is damaged: its faces name vertices that it does not have.")
    if _is_in_degrees(vertices[:: len(vertices) // 10_000 + 1]):
        raise PartwiseError(columns.IN_DEGREES)


def _is_in_degrees(points: Floats) -> bool:
    """A metre is a hundred-thousandth of a degree, so such a scan is a needle, far from the origin."""
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]
    if not len(points):
        return False
    *across, height = np.ptp(points, axis=0)
    place = np.abs(points[:, :2]).max()
    return bool(min(across) > 0 and _NEEDLE * max(across) < height and 10 * max(across) < place <= 360)
