"""SPA-VAE on clouds alone, where the twins are known: a slab on two equal legs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import gaps, points_on, slab_on_legs
from partwise.completion import twins
from partwise.core.transforms import apply
from partwise.geometry.points import normalising
from partwise.models.spa_vae.config import PAPER
from partwise.models.spa_vae.model import ENCODED_POINTS, SpaVae
from partwise.models.spa_vae.primitives import rotation_matrices
from partwise.training import first_parts, unlabelled
from partwise.training.loop import train, validate
from partwise.training.paper_fit import Weights

WEIGHTS = Weights(overlap=1e-3, overlap_threshold=1, diversity=1e-5)


@pytest.fixture
def model():
    torch.manual_seed(0)
    return SpaVae(replace(PAPER, roles=(("Part", 2, 3),))).eval()


@pytest.fixture(scope="module")
def clouds():
    random = np.random.default_rng(0)
    clouds = [random.permutation(points_on(slab_on_legs(random), 1024)) for _ in range(12)]
    return torch.tensor(np.array([apply(normalising(cloud), cloud) for cloud in clouds])).float()


def test_the_twins_start_as_the_legs_and_one_completes_the_other(model, clouds, monkeypatch):
    monkeypatch.setattr(first_parts, "LAYOUTS", 16)
    first_parts.start_parts(model, clouds, WEIGHTS, np.random.default_rng(0))
    cloud = clouds[0].double().numpy()
    piece, placing = twins.infer_parts(model, cloud)
    is_twin = np.bincount(piece.assignment)[piece.assignment] == 2
    (left, _, left_height), (right, _, right_height) = sorted(piece.poses[is_twin, :3, 3].tolist())
    assert left < -0.15 < 0.15 < right
    assert max(left_height, right_height) < piece.poses[~is_twin, 2, 3].item() - 0.1
    lost = (cloud[:, 0] > 0) & (cloud[:, 2] < 0)
    copies, _ = twins.similarity(piece, placing, cloud[~lost], np.inf)
    assert gaps(cloud[lost], copies).mean() < gaps(cloud[lost], cloud[~lost]).mean() / 3


def test_the_next_start_has_its_twins_elsewhere(model, clouds, monkeypatch):
    monkeypatch.setattr(first_parts, "LAYOUTS", 16)
    first_parts.start_parts(model, clouds, WEIGHTS, np.random.default_rng(0), rank=1)
    piece, _ = twins.infer_parts(model, clouds[0].double().numpy())
    is_twin = np.bincount(piece.assignment)[piece.assignment] == 2
    assert piece.poses[is_twin, 2, 3].max() > piece.poses[~is_twin, 2, 3].item() - 0.1


def test_both_stages_learn(model, clouds, tmp_path):
    stages = unlabelled.unlabelled_stages(model, clouds, clouds, WEIGHTS, 3, (25, 25))
    for stage, term in zip(stages, ("primitives", "points"), strict=True):
        before = validate(stage)[term]
        train(replace(stage, optimiser=None), tmp_path)
        assert validate(stage)[term] < 0.8 * before


def test_standardised_latents_decode_as_before(model, clouds):
    def encoded():
        return model.encoder(clouds[:, :ENCODED_POINTS]).mean

    model.encoder.head[-1].bias.data[PAPER.latent :] = -14
    model.encoder.head[-1].weight.data[: PAPER.latent] *= 50  # so that the clouds differ, as after training
    before = model.decoder(encoded())
    unlabelled.standardise_latents(model, clouds)
    torch.testing.assert_close(model.decoder(encoded()).shape_codes, before.shape_codes, atol=1e-3, rtol=0)
    assert encoded().mean(dim=0).abs().max() < 1e-2
    assert encoded().var(dim=0, correction=0).max().item() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("turn", range(4))
def test_a_half_turn_of_a_code_is_that_of_the_parts_own_axes(turn):
    codes, one = torch.randn(5, 4, generator=torch.manual_seed(0)), torch.eye(4)[0]
    expected = rotation_matrices(codes + one) * torch.tensor(first_parts._HALF_TURNS[turn])
    torch.testing.assert_close(rotation_matrices(first_parts._half_turned(codes, turn) + one), expected)
