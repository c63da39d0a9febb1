"""turn_cases.py CASES OUT: copies partial/ and truth/ clouds, each pair turned, scaled and moved."""

import sys
from pathlib import Path

import numpy as np
from partwise.core.transforms import Z, apply, rotation, scaling, translation
from partwise.io.read import read_shape
from partwise.io.write import write_points

if __name__ == "__main__":
    cases, out = map(Path, sys.argv[1:])
    random = np.random.default_rng(0)
    for path in sorted((cases / "truth").glob("*.ply")):
        scale, turn = 10 ** random.uniform(-2, 3), rotation(Z, random.uniform(0, 2 * np.pi))
        placing = scaling(scale) @ translation(random.uniform(-10, 10, 3)) @ turn
        for role in ("partial", "truth"):
            write_points(
                out / role / path.name, apply(placing, read_shape(cases / role / path.name).vertices)
            )
