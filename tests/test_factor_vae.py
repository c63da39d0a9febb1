"""The factor VAE's equations, each against a value worked out another way."""

from dataclasses import replace

import pytest
import torch
from partwise.models import factor_vae, volumes
from partwise.models.factor_vae import FactorVae, Field, GridField
from partwise.models.layers import Gaussian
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
    field, ticks = Field(torch.randn(1, 3, 8, 2, 4), torch.randn(1, 4, 4, 4, 5)), torch.linspace(-1, 1, 11)
    nodes = torch.randint(11, (200, 3))
    torch.testing.assert_close(GridField(field, ticks).at(nodes.T), field.at(ticks[nodes][None])[0])
