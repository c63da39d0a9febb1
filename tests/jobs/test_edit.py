"""Edits, with the bundled weights."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import gaps, plain_chair, points_on
from hypothesis import given
from hypothesis import strategies as st
from partwise.core.assembly import Assembly, Latent
from partwise.core.errors import PartwiseError
from partwise.core.transforms import scaling
from partwise.jobs.decompose import decompose
from partwise.jobs.edit import blend, resize, variations
from partwise.jobs.generate import generate
from partwise.parts import joinery
from partwise.training.data.programs import draw


def apart(a, b):
    first, second = points_on(a.mesh(), 3000), points_on(b.mesh(), 3000)
    return (gaps(first, second).mean() + gaps(second, first).mean()) / 2


def parts_called(piece, role):
    return [part for part, name in enumerate(piece.roles) if name == role]


@pytest.fixture(scope="module")
def chair():
    chairs = (generate("chair", seed) for seed in range(100))
    return next(
        piece
        for piece in chairs
        if {"Post", "Stretcher"} <= set(piece.roles) and piece.roles.count("Leg") == 4
    )


@given(
    st.sampled_from(["chair", "table", "sofa", "shelf"]),
    st.integers(0, 99),
    st.tuples(*[st.floats(0.7, 1.8)] * 3),
)
def test_resizing_reaches_the_size_and_keeps_legs_as_thin(category, seed, ratios):
    piece = draw(category, seed)
    size = np.ptp(piece.bounds(), axis=0) * ratios
    result = resize(piece, size)
    assert np.ptp(result.bounds(), axis=0) == pytest.approx(size, rel=0.005)
    assert result.bounds()[0, 2] == pytest.approx(piece.bounds()[0, 2], abs=1e-6)
    for leg in parts_called(piece, "Leg"):
        before, after = piece.shapes[piece.assignment[leg]], result.shapes[result.assignment[leg]]
        if before[2] > 4 * before[:2].max():
            assert after[:2] == pytest.approx(before[:2], rel=0.005)


def test_resized_pieces_hold_together():
    pieces = [generate(category, seed) for category in ("chair", "table") for seed in range(20)]
    results = [resize(piece, np.ptp(piece.bounds(), axis=0) * (1.4, 1.2, 1.1)) for piece in pieces]
    assert np.mean(list(map(joinery.is_sound, results))) >= 0.95


def test_variations_stray_further_with_strength_and_keep_a_resized_width(chair):
    none, weak, strong = (
        np.mean([apart(chair, piece) for piece in variations(chair, range(6), strength)])
        for strength in (0, 0.2, 1)
    )
    assert none < 1e-4 < weak < strong
    (wide,) = variations(resize(chair, (1.2, 0, 0)), [0], 0.2)
    assert np.ptp(wide.bounds(), axis=0)[0] == pytest.approx(1.2, rel=0.15)


def test_kept_parts_come_back_exactly_and_the_rest_is_new_and_fits_them(chair):
    legs = parts_called(chair, "Leg")
    for piece in variations(chair, range(3), 1, legs):
        np.testing.assert_array_equal(piece.poses[:4], chair.poses[legs])
        np.testing.assert_array_equal(
            piece.shapes[piece.assignment[:4]], chair.shapes[chair.assignment[legs]]
        )
        assert piece.roles.count("Leg") == 4
        assert joinery.is_sound(piece)
        assert apart(piece, chair) > 0.01


def without(piece, *roles):
    return piece.only([part for part, role in enumerate(piece.roles) if role not in roles])


def first_with(category, role):
    return next(piece for seed in range(100) if role in (piece := generate(category, seed)).roles)


def test_deleted_parts_stay_deleted(chair):
    assert all(
        "Stretcher" not in piece.roles for piece in variations(without(chair, "Stretcher"), range(3), 0.15)
    )


@pytest.mark.parametrize(
    ("category", "deleted", "absent"),
    [
        ("chair", {"Arm", "Arm post"}, {"Arm", "Arm post"}),
        ("chair", {"Back", "Post"}, {"Back", "Post", "Slat", "Rail"}),
        ("cabinet", {"Front", "Handle"}, {"Front", "Handle"}),
    ],
)
def test_a_deleted_feature_comes_back_in_no_form_and_no_generation(category, deleted, absent):
    piece = without(first_with(category, min(deleted)), *deleted)
    for seed in range(4):
        (piece,) = variations(Assembly.from_json(piece.to_json()), [seed], 1)
        assert not absent & set(piece.roles)


def test_a_chair_whose_slats_were_deleted_keeps_a_back_frame():
    for piece in variations(without(first_with("chair", "Slat"), "Slat"), range(2), 1):
        assert {"Post", "Rail"} & set(piece.roles)
        assert not {"Slat", "Back"} & set(piece.roles)


def test_one_deleted_leg_stays_deleted_in_a_resized_piece(chair):
    wide = resize(chair, (1.2, 0, 0))
    leg = parts_called(wide, "Leg")[0]
    piece = wide.only([part for part in range(len(wide.roles)) if part != leg])
    for seed in range(2):
        (piece,) = variations(piece, [seed], 0.05)
        assert np.ptp(piece.bounds(), axis=0)[0] == pytest.approx(1.2, rel=0.1)
        assert gaps(wide.poses[leg, :3, 3], piece.poses[parts_called(piece, "Leg"), :3, 3]) > 0.2


def test_what_an_edit_leaves_out_does_not_count_as_deleted(chair):
    piece = chair
    for seed in range(2):
        (piece,) = variations(piece, [seed], 1, parts_called(piece, "Seat"))
        assert sorted(part.role for part in piece.latent.given) == sorted(piece.roles)


def test_a_blend_runs_from_one_piece_to_the_other(chair):
    others = [generate("chair", seed) for seed in range(100, 105)]
    assert apart(blend(chair, others[0], 0), chair) < 1e-4
    assert apart(blend(chair, others[0], 1), others[0]) < 1e-4
    away = [
        np.mean([apart(blend(chair, other, share), chair) for other in others]) for share in (0.2, 0.5, 0.9)
    ]
    assert away == sorted(away)


def test_a_piece_from_another_pack_is_encoded_again(chair):
    (again,) = variations(replace(chair, latent=Latent("another pack", np.zeros(7))), [0], 1e-4)
    assert apart(again, chair) < 0.025
    assert again.latent.pack == chair.latent.pack


def test_a_decomposed_piece_varies_in_its_own_units():
    result = decompose(plain_chair().moved(scaling(100)))
    piece = result.assembly.moved(np.linalg.inv(result.base))
    (relative,) = variations(piece, [0], 0.1)
    assert relative.category == "chair"
    assert apart(relative, piece) < 3.5
    for same in (*variations(piece, [0], 0), blend(piece, relative, 0)):
        np.testing.assert_array_equal(same.mesh().vertices, piece.mesh().vertices)


def test_impossible_requests_say_what_is_allowed(chair):
    for edit in (lambda: resize(chair, (-1, 0, 0)), lambda: resize(chair, (450, 0, 0))):
        with pytest.raises(PartwiseError, match="within 20 times"):
            edit()
    with pytest.raises(PartwiseError, match="between 0 and 1"):
        variations(chair, [0], 1.5)
