"""densify.py SCAN COUNT OUT: a scan with its points repeated and jittered, for timing large inputs."""

import sys
from pathlib import Path

import numpy as np
from partwise.geometry.points import diagonal, resample
from partwise.io.read import read_shape
from partwise.io.write import write_points

if __name__ == "__main__":
    scan, count, out = sys.argv[1:]
    random, points = np.random.default_rng(0), read_shape(Path(scan)).vertices
    noise = random.normal(0, 0.001 * diagonal(points), (int(count), 3))
    write_points(Path(out), resample(points, int(count), random) + noise)
