"""The scripts, which nothing else imports."""

import importlib

import headline_figures
import numpy as np
import pytest
from helpers import SCRIPTS, gaps, plain_chair, points_on
from partwise.io.read import read_shape
from trimesh import Trimesh


@pytest.mark.parametrize("name", sorted(path.stem for path in SCRIPTS.glob("*.py")))
def test_a_script_loads_and_says_what_it_does(name):
    assert importlib.import_module(name).__doc__


def test_recovery_counts_only_what_the_scan_hides(tmp_path):
    Trimesh(*plain_chair()).export(tmp_path / "chair.ply")
    headline_figures.write_scans([tmp_path / "chair.ply"], tmp_path)
    scan, truth = (tmp_path / folder / "chair.ply" for folder in ("partial", "truth"))
    surface = points_on(headline_figures.normalised(plain_chair()), 100_000)
    assert np.quantile(gaps(read_shape(scan).vertices, surface), 0.99) < 0.01
    assert gaps(surface, read_shape(scan).vertices).max() > 0.03
    (share,) = headline_figures.recovered_shares([scan], truth.parent)
    assert share > 0.5
    assert not list(headline_figures.recovered_shares([truth], truth.parent))
