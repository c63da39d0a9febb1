"""Scans with known truth, and scores that do not use Partwise's own code. Needs no torch."""

import os
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from partwise.core.mesh import Mesh, join
from partwise.core.superquadric import tessellate
from partwise.core.transforms import Z, rotation, translation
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


def slab_on_legs(random):
    width, height = random.uniform(1.1, 1.3), random.uniform(0.5, 0.6)
    legs = [box((side * 0.35 * width, 0, height / 2), (0.08, 0.35, height)) for side in (-1, 1)]
    return join([box((0, 0, height + 0.04), (width, 0.55, 0.08)), *legs])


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


def plain_table():
    legs = [box((x, y, 0.36), (0.06, 0.06, 0.72)) for x in (-0.72, 0.72) for y in (-0.38, 0.38)]
    return join([*legs, box((0, 0, 0.735), (1.6, 0.9, 0.035))])


def seen_from_above(mesh, random):
    """As a hand-held scanner has it: no undersides, about 2 cm apart, and noisy."""
    vectors = mesh.area_vectors()
    shown = mesh.only(vectors[:, 2] > -0.5 * np.linalg.norm(vectors, axis=1))[0]
    points = shown.sample(int(2500 * shown.area()), random)
    return points + random.normal(0, 0.003, points.shape)


DINING_CHAIRS = [
    (-0.35, 0.5, 0.05),
    (0.38, 0.75, -0.2),
    (-0.35, -0.6, 3.1),
    (0.4, -0.85, 3.4),
]  # x, y, heading


def bare_room(random):
    floor = random.uniform((-2.3, -2, 0), (2.3, 2, 0), (30000, 3))
    walls = [random.uniform((-2.3, 2, 0), (2.3, 2, 2.3), (16000, 3))]
    walls += [random.uniform((x, -2, 0), (x, 2, 2.3), (14000, 3)) for x in (-2.3, 2.3)]
    return np.vstack([floor, *walls]) + random.normal(0, 0.003, (74000, 3))


def dining_room():
    """Points, and for each what it is on: -1 the room, 0 the table, 1 to 4 a chair, 5 a vase on the table."""
    random = np.random.default_rng(0)
    chairs = [plain_chair().moved(translation((x, y, 0)) @ rotation(Z, turn)) for x, y, turn in DINING_CHAIRS]
    things = [plain_table(), *chairs, box((0.1, 0, 0.88), (0.14, 0.14, 0.26))]
    clouds = [bare_room(random), *(seen_from_above(thing, random) for thing in things)]
    return np.vstack(clouds), np.repeat(np.arange(-1, len(things)), [len(cloud) for cloud in clouds])


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()
