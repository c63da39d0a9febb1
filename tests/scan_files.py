"""One small cloud, for the tests of scan formats to write in many ways."""

import numpy as np
from partwise.io.read import read_scan

RANDOM = np.random.default_rng(0)
NEAR = RANDOM.uniform(-1, 1, (40, 3)).round(3)
FAR = NEAR + np.array([665_187, 5_648_349, 241])
COLOURS = RANDOM.integers(256, size=(40, 3), dtype=np.uint8)


def assert_holds(path, points=FAR, colours=COLOURS, within=1e-6):
    scan = read_scan(path)
    np.testing.assert_allclose(scan.mesh.vertices, points, rtol=0, atol=within)
    np.testing.assert_array_equal(scan.colours, colours)
