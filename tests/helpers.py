"""Scans with known truth, and scores that do not use Partwise's own code. Needs no torch."""

import os
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from partwise.core.mesh import Mesh, join
from partwise.core.superquadric import tessellate
from partwise.core.transforms import translation
from scipy.spatial import KDTree

STORED = Path(__file__).parent / "stored"
SCRIPTS = Path(__file__).parents[1] / "scripts"


def public_data(name):
    """Real scans and test files, which are not in the repository."""
    if not (folder := os.environ.get("PARTWISE_TEST_DATA")):
        pytest.skip("PARTWISE_TEST_DATA is not set")
    return Path(folder, name)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return met


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def box(centre, size):
    return tessellate(np.array([*np.divide(size, 2), 0.05, 0.05, 0, 0, 0])).moved(translation(centre))


def plain_chair():
    """Built here rather than by a furniture program, so the models have not seen it."""
    legs = [box((x, y, 0.22), (0.04, 0.04, 0.44)) for x in (-0.2, 0.2) for y in (-0.2, 0.2)]
    return join([*legs, box((0, 0, 0.45), (0.46, 0.46, 0.04)), box((0, 0.21, 0.69), (0.46, 0.04, 0.46))])


def points_on(mesh: Mesh, count=20000):
    return mesh.sample(count, np.random.default_rng(0))


def chair_without_a_leg():
    """The scan, and the points of the leg that it lacks."""
    points = points_on(plain_chair())
    lost = (points[:, 0] > 0.1) & (points[:, 1] > 0.1) & (points[:, 2] < 0.4)
    return points[~lost], points[lost]


def three_legged_chair():
    chair = plain_chair()
    x, y, z = chair.vertices[chair.faces].mean(axis=1).T
    return chair.only(~((x > 0.1) & (y > 0.1) & (z < 0.425)))[0]


def snowman():
    directions = np.random.default_rng(0).normal(size=(2, 8000, 3))
    body, head = directions / np.linalg.norm(directions, axis=2, keepdims=True)
    return np.vstack([body, 0.6 * head + (0, 0, 1.4)])


def gaps(points, targets):
    return KDTree(targets).query(points)[0]


def program_pieces(category, count):
    from partwise.training.data.programs import draw  # which Blender's Python cannot load

    return [draw(category, seed) for seed in range(count)]
