"""The part of the closed mesh that a mesh scan lacks."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.capture import Capture
from ..core.mesh import Mesh
from ..scans.scan import Scan
from .fill import SURFACE_GAP

_STEP = 0.015  # of the diagonal: faces are probed so densely, and cut so small along the scan's edge


def patch(surface: Capture, scan: Scan) -> Capture:
    """Upright. One face may span a whole board, so those that the scan partly covers are cut."""
    uvs = surface.textures[0].uvs if surface.textures else surface.uvs
    assert uvs is not None
    faces, kept = np.dstack([surface.mesh.vertices[surface.mesh.faces], uvs]), []
    while len(faces):
        lengths = np.linalg.norm(faces[:, [1, 2, 0], :3] - faces[..., :3], axis=2)
        some, whole = _lacked(faces[..., :3], lengths.max(axis=1), scan)
        done = whole | (lengths.max(axis=1) < 2 * _STEP)
        kept.append(faces[some & done])
        faces = _halved(faces[some & ~done], lengths[some & ~done])
    corners = np.vstack(kept)
    vertices, numbers = np.unique(corners[..., :3].reshape(-1, 3), axis=0, return_inverse=True)
    mesh, uvs = Mesh(vertices, numbers.reshape(-1, 3)), corners[..., 3:]
    if not surface.textures or not len(uvs):
        return Capture(mesh, uvs=uvs)
    return Capture(mesh, None, [replace(surface.textures[0], faces=np.arange(len(uvs)), uvs=uvs)])


def _lacked(corners: Floats, lengths: Floats, scan: Scan) -> tuple[Mask, Mask]:
    """Which faces the scan lacks somewhere, and which it lacks everywhere."""
    a, b, c = corners.swapaxes(0, 1)
    counts = (lengths / _STEP + np.linalg.norm(np.cross(b - a, c - a), axis=1) / _STEP**2).astype(int)
    inner = np.repeat(np.arange(len(corners)), counts)
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), len(inner))
    probes = np.vstack([a, b, c, np.einsum("nk,nkc->nc", weights, corners[inner])])
    owners = np.append(np.tile(np.arange(len(corners)), 3), inner)
    clear = np.bincount(owners, scan.is_clear_of(probes, SURFACE_GAP))
    return clear > 0, clear == counts + 3


def _halved(faces: Floats, lengths: Floats) -> Floats:
    """Each at the middle of its longest edge."""
    turned = (lengths.argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(faces, turned[..., None], axis=1).swapaxes(0, 1)
    return np.vstack([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
