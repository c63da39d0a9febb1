"""The factor VAE's equations, each against a value worked out another way."""

from dataclasses import replace

import pytest
import torch
from partwise.models import factor_vae, volumes
from partwise.models.factor_vae import FactorVae, Field, GridField
from partwise.models.layers import Gaussian
from partwise.models.pointnet import PointNet
from partwise.models.sparse_volume import LocalPointNet
from partwise.models.volumes import DenseVolume
from torch.distributions import Normal, kl_divergence


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_factors_equal_the_interpolated_dense_outer_product():
    factors, queries = torch.randn(2, 3, 6, 4, 5), 2.2 * torch.rand(2, 200, 3) - 1.1
    dense = torch.einsum("birc,bjrc,bkrc->bijkc", *factors.unbind(1))
    expected = volumes.interpolate(dense, queries)
    torch.testing.assert_close(factor_vae.factor_features(factors, queries), expected, atol=1e-4, rtol=0)


def test_a_volume_is_indexed_by_x_y_z_at_cell_centres():
    volume = torch.randn(1, 4, 4, 4, 2)
    found = volumes.interpolate(volume, torch.tensor([[[-0.75, 0.25, 0.75]]]))
    torch.testing.assert_close(found[0, 0], volume[0, 0, 2, 3])


def test_divergence_is_torchs_own():
    q, p = Gaussian.split(torch.randn(7, 10)), Gaussian.split(torch.randn(7, 10))
    normal_q, normal_p = (Normal(g.mean, (g.log_variance / 2).exp()) for g in (q, p))
    torch.testing.assert_close(q.divergence(p), kl_divergence(normal_q, normal_p))
    torch.testing.assert_close(q.divergence(), kl_divergence(normal_q, Normal(0, 1)))


def test_patches_hold_the_occupancy_grid_and_its_mirror_image():
    points = 2 * torch.rand(2, 60, 3) - 1
    counts = [torch.histogramdd(cloud, 8, range=[-1, 1] * 3).hist for cloud in points]
    grid = (torch.stack(counts) > 0).float()[..., None]
    expected = torch.cat([volumes.fold(grid, 4), volumes.fold(grid.flip(1), 4)], dim=-1)
    torch.testing.assert_close(volumes.patch_occupancy(points, 2), expected)
    torch.testing.assert_close(volumes.unfold(volumes.fold(grid, 4), 4), grid)


def test_reconstruction_loss_leaves_out_queries_beyond_the_cube():
    queries = torch.tensor([[[0.0, 0, 0], [0.5, 0, 0], [0, 1.5, 0]]])
    loss = factor_vae.reconstruction_loss(torch.tensor([[0.0, 2, -9]]), torch.tensor([[1.0, 0, 1]]), queries)
    assert loss.item() == pytest.approx((0.693147 + 2.126928) / 2)


@pytest.mark.parametrize("config", [replace(factor_vae.PAPER, width=32), factor_vae.PRODUCT])
def test_every_weight_learns_and_only_the_posterior_sees_the_whole(config):
    model, extent = FactorVae(config), torch.full((2, 4 + len(config.categories)), 0.5)
    scan, whole, queries = 2 * torch.rand(3, 2, 300, 3) - 1
    observed = model.observe(scan, extent)

    def noise(scale):
        return [scale * torch.randn(2, *shape) for shape in model.noise_shapes()]

    likeliest, no_divergence = model.field(observed, noise(0))
    assert no_divergence == 0
    torch.testing.assert_close(model.field(observed, noise(0))[0].factors, likeliest.factors)
    assert not torch.allclose(model.field(observed, noise(1))[0].factors, likeliest.factors)

    guided, divergence = model.field(observed, noise(0), model.encode(whole[:1], extent[:1]))
    assert divergence > 0
    assert not torch.allclose(guided.factors[0], likeliest.factors[0])
    torch.testing.assert_close(guided.factors[1], likeliest.factors[1])
    (model.occupancy(guided, queries).sum() + divergence).backward()
    assert [name for name, weight in model.named_parameters() if weight.grad is None] == []


def test_a_grids_features_are_those_at_its_nodes():
    torch.manual_seed(0)
    fields = [Field(torch.randn(1, 3, 8, 2, 4), DenseVolume(torch.randn(1, 4, 4, 4, 5))) for _ in range(2)]
    ticks, nodes = torch.linspace(-1, 1, 11), torch.randint(11, (200, 3))
    for number, field in enumerate(fields):
        found = GridField(fields, ticks).at(torch.full((200,), number), nodes.T)
        torch.testing.assert_close(found, field.at(ticks[nodes][None])[0])


def test_a_sparse_volume_answers_as_its_dense_form_does():
    points, queries = 2.2 * torch.rand(2, 2, 200, 3) - 1.1
    sparse = LocalPointNet(side=6, channels=4)(points, None)
    dense = DenseVolume(sparse.dense())
    counts = torch.stack([torch.histogramdd(p.clamp(-0.99, 0.99), 6, range=[-1, 1] * 3).hist for p in points])
    assert torch.equal(dense.cells.any(dim=-1), counts > 0)
    torch.testing.assert_close(sparse.at(queries), dense.at(queries))
    torch.testing.assert_close(sparse.profiles(torch.cos), dense.profiles(torch.cos))


@pytest.mark.parametrize("batch_norm", [False, True])
def test_pointnet_learns_from_its_winners_what_it_would_from_all_points(batch_norm):
    net, points = PointNet((8, 16), batch_norm).double(), torch.randn(3, 64, 3).double()
    fast, plain = net(points), net.pointwise(points.flatten(0, 1)).view(3, 64, -1).amax(dim=1)
    torch.testing.assert_close(fast, plain, atol=1e-5, rtol=0)
    slopes = [torch.autograd.grad(pooled.square().sum(), net.parameters()) for pooled in (fast, plain)]
    torch.testing.assert_close(*slopes, atol=1e-3, rtol=0)
