"""Reads meshes and point clouds. GLB, which is Y up, comes back Z up."""

from collections.abc import Callable
from pathlib import Path

from ..core.capture import Capture
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import MAX_FILE_BYTES, SCAN_SUFFIXES, require_few_enough
from . import claims, clouds, meshes, tables

_READERS: dict[str, Callable[[Path], Capture]] = {
    ".ply": meshes.read_ply,
    ".off": meshes.read_off,
    ".glb": meshes.read_glb,
    ".pcd": clouds.read_pcd,
    ".e57": clouds.read_e57,
    ".npy": tables.read_npy,
    **dict.fromkeys((".las", ".laz"), clouds.read_las),
    **dict.fromkeys((".obj", ".stl"), meshes.read_scene),
    **dict.fromkeys((".xyz", ".pts", ".csv", ".tsv", ".txt", ".asc"), tables.read_text),
}


def read_scan(path: Path | str) -> Capture:
    """Everything in the file as one mesh, which has no faces if the file holds only points."""
    path = Path(path)
    suffix = path.suffix.lower()
    if not path.is_file():
        raise PartwiseError("There is no such file.")
    if suffix not in SCAN_SUFFIXES:
        raise PartwiseError(f"Partwise reads {', '.join(SCAN_SUFFIXES)} files. Convert it to one of these.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PartwiseError(f"The file is larger than {MAX_FILE_BYTES / 1e9:g} GB. Crop or thin it first.")
    try:
        claims.require_plausible(path)
        capture = _READERS[suffix](path)
    except PartwiseError:
        raise
    except MemoryError as error:
        raise PartwiseError("The file claims more points than fit in memory. It may be damaged.") from error
    except Exception as error:  # each library fails in its own way
        cause = str(error).strip().partition("\n")[0]
        raise PartwiseError(f"This is not a readable {suffix} file ({cause}).") from error
    vertices, faces = capture.mesh
    if not len(vertices):
        raise PartwiseError("The file holds no points.")
    require_few_enough(len(vertices))
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise PartwiseError("The file is damaged: its faces name vertices that it does not have.")
    return capture


def read_shape(path: Path) -> Mesh:
    return read_scan(path).mesh


def up_axis(path: Path, stated: str | None) -> str | None:
    """The up axis of what `read_scan` returns, from the one stated for the file itself."""
    if stated and path.suffix.lower() == ".glb":
        return {"y": "z", "-y": "-z", "z": "-y", "-z": "y"}.get(stated, stated)
    return stated
