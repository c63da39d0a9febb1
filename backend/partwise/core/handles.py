"""Knobs and pulls, each within its part's box. Z leads out of the door."""

import math

import numpy as np

from . import rings
from .arrays import Floats
from .mesh import Mesh
from .superquadric import ring_faces

# Shares of the half width and of the half length: a foot, a neck and a domed head.
_KNOB = np.array([
    (0.6, -1), (0.56, -0.6), (0.38, -0.4), (0.36, 0), (0.55, 0.25),
    (0.92, 0.42), (1, 0.6), (0.92, 0.8), (0.55, 0.95),
])  # fmt: skip


def knob(halves: Floats, section: float, resolution: float) -> Mesh:
    outline = rings.outline(halves[:2], rings.corner(halves[:2], section, 0.002, resolution))
    return rings.stacked(outline, halves, np.empty((0, 3)), _KNOB[:, [0, 0, 1]] * halves)


def pull(halves: Floats, resolution: float) -> Mesh:
    """A rod along the longer of X and Y, whose ends are bent down to the door."""
    (width, length), reach = np.sort(halves[:2]), halves[2]
    section = np.array([min(0.8 * width, 0.4 * reach, 0.3 * length), width])
    outline = rings.outline(section, rings.corner(section, 1, 0.002, resolution))
    bend, angles = 1.5 * section[0], np.linspace(0, np.pi / 2, math.ceil(2 * resolution) + 1)
    outward = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    path = np.array([length, 0, reach]) - (section[0] + bend) * np.array([1, 0, 1]) + bend * outward
    path, outward = np.vstack([(path[0, 0], 0, -reach), path]), np.vstack([outward[0], outward])
    path, outward = (np.vstack([half, half[::-1] * (-1, 1, 1)]) for half in (path, outward))
    points = path[:, None] + outward[:, None] * outline[:, :1] + outline[:, 1:] * (0, 1, 0)
    vertices = np.vstack([points.reshape(-1, 3), path[[0, -1]]])
    if halves[1] > halves[0]:
        vertices = vertices[:, [1, 0, 2]] * (-1, 1, 1)
    return Mesh(vertices, ring_faces(len(path), len(outline)).copy())
