"""Hashes of what files hold, by which a resumed job notices that its inputs have changed."""

import hashlib
import warnings
from pathlib import Path

import numpy as np

from ..core.errors import Notice, PartwiseError

_SHAPE_ELSEWHERE = (".gltf", ".usd", ".usda", ".usdc")  # may keep even their geometry in other files
_NAMES_A_FILE = {".obj": b"mtllib", ".ply": b"texturefile", ".glb": b'"uri"'}
_SEARCHED = 2**22  # bytes


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # whatever reads it will say what is wrong


def shape_digest(path: Path) -> str:
    return linked_digest(path) if path.suffix.lower() in _SHAPE_ELSEWHERE else file_digest(path)


def linked_digest(path: Path) -> str:
    """Empty unless the scan draws on other files. Only its reader knows which, so what is read is hashed."""
    try:
        if not _may_name_files(path):
            return ""
        from .read import read_scan

        with warnings.catch_warnings(action="ignore", category=Notice):
            scan = read_scan(path)
    except (PartwiseError, OSError):
        return ""
    digest = hashlib.sha256()
    for array in (*scan.mesh, scan.colours, *(a for t in scan.textures for a in (t.image, t.faces, t.uvs))):
        digest.update(b"" if array is None else np.ravel(array).data)
    return digest.hexdigest()


def _may_name_files(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in _NAMES_A_FILE:
        return suffix in _SHAPE_ELSEWHERE
    with path.open("rb") as file:
        return _NAMES_A_FILE[suffix] in file.read(_SEARCHED).lower()
