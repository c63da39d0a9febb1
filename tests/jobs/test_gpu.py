"""Wherever a GPU works, it must give what the CPU gives."""

import numpy as np
import pytest
from helpers import chair_without_a_leg, gaps
from partwise.jobs.complete import complete
from partwise.jobs.edit import variations
from partwise.jobs.generate import generate, generate_many, generate_sized
from partwise.models.devices import why_unusable
from partwise.models.pack import Pack

pytestmark = pytest.mark.filterwarnings("error::partwise.Notice")  # of a fall back to the CPU


@pytest.fixture(params=["cuda", "mps"])
def packs(request):
    if why := why_unusable(request.param):
        pytest.skip(why)
    return Pack(device=request.param), Pack(device="cpu")


def alike(first, second):
    return first.roles == second.roles and np.allclose(first.poses, second.poses, atol=2e-3)


def test_generate(packs):
    pieces = (generate_many("chair", range(40), pack) for pack in packs)
    assert sum(map(alike, *pieces)) >= 38


def test_points(packs):
    first, second = (next(generate_sized("chair", [0], (0, 0, 0), True, pack))[1][0] for pack in packs)
    assert gaps(first, second).mean() < 0.003


def test_vary(packs):
    chair = generate("chair", 0, packs[1])
    assert sum(map(alike, *(variations(chair, range(5), pack=pack) for pack in packs))) >= 4


@pytest.mark.parametrize("method", ["auto", "sample", "reconstruction"])
def test_complete(packs, method):
    first, second = (complete(chair_without_a_leg()[0], method, pack=pack)[0].mesh.vertices for pack in packs)
    assert max(gaps(first, second).mean(), gaps(second, first).mean()) < 0.003


def test_alternatives(packs):
    ours, cpus = (complete(chair_without_a_leg()[0], samples=5, pack=pack) for pack in packs)
    for result in ours:  # near ties may rank them otherwise
        assert min(gaps(result.mesh.vertices, other.mesh.vertices).mean() for other in cpus) < 0.003
