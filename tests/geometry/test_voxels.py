"""The sparse grid and its convolution, against dense ones; and squaring a scan up."""

import numpy as np
import pytest
import torch
from helpers import dining_room
from hypothesis import given, settings
from hypothesis import strategies as st
from partwise.core.transforms import apply
from partwise.geometry.squaring import squaring
from partwise.geometry.voxels import voxelize
from partwise.models.sparse_unet import SparseUNet, padded
from partwise.models.tensors import to_tensors
from scipy.spatial.transform import Rotation
from torch.nn import functional

SEEDS = st.integers(0, 2**31)
ROOM = dining_room()[0][::5]


@given(SEEDS, st.integers(1, 3))
def test_each_point_lies_in_its_cell_and_clouds_stay_apart(seed, count):
    random = np.random.default_rng(seed)
    clouds = [random.normal(random.uniform(-3, 3, 3), 0.2, (200, 3)) for _ in range(count)]
    voxels = voxelize(clouds, 0.08, 3)
    cells = voxels.slots // 8
    assert np.abs(np.vstack(clouds) - voxels.centres[cells]).max() <= 0.04 + 1e-6
    owners = np.searchsorted(voxels.starts, np.arange(len(voxels.centres)), "right") - 1
    np.testing.assert_array_equal(owners[cells], np.repeat(np.arange(count), 200))
    touching = (np.abs(voxels.centres[:, None] - voxels.centres) < 0.1).all(axis=2) & (
        owners[:, None] == owners
    )
    np.testing.assert_array_equal(
        (voxels.levels[0].neighbours < len(owners)).sum(axis=1), touching.sum(axis=1)
    )


def test_the_sparse_convolution_and_its_gradients_are_the_dense_ones():
    torch.manual_seed(0)
    voxels = voxelize([np.random.default_rng(0).uniform(0, 6, (150, 3))], 1, 1)
    network, features = SparseUNet([4], [1], []), torch.randn(len(voxels.centres), 4, requires_grad=True)
    (block,), places = network.down[0], tuple(torch.tensor(voxels.centres.astype(int)).T)
    grid = torch.zeros(6, 6, 6, 4).index_put(places, block.norm(features))
    kernel = block.weight.view(3, 3, 3, 4, 4).permute(4, 3, 0, 1, 2)
    dense = functional.conv3d(grid.movedim(-1, 0), kernel, padding=1).movedim(0, -1)[places]
    tables = to_tensors(padded(features.detach().numpy(), voxels.levels), network)
    blank = len(tables["features"]) - len(features)
    wanted, found = (
        features + block.mix(dense.relu()),
        network(functional.pad(features, (0, 0, 0, blank)), tables)[0][: len(features)],
    )
    torch.testing.assert_close(found, wanted)
    gradients = (torch.autograd.grad(out.square().sum(), [features, block.weight]) for out in (found, wanted))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


@settings(max_examples=10)
@given(SEEDS)
def test_a_room_in_any_pose_is_turned_square(seed):
    turn = Rotation.random(rng=seed).as_matrix()
    square = squaring(ROOM @ turn.T)
    assert np.linalg.det(square) == pytest.approx(1)
    assert np.abs(apply(square, turn.T)).max(axis=1).min() > np.cos(np.radians(1.5))
    assert square[2, 2] == np.abs(square[:3, 2]).max()
