"""Scores UVs without Partwise's own code."""

import numpy as np


def overlap_share(uvs, count=1500):
    """Of random places in the unit square that a face covers, those that several do."""
    places = np.random.default_rng(0).random((count, 1, 2)).astype(np.float32)
    a, b, c = np.asarray(uvs, np.float32).swapaxes(0, 1)
    sides = [
        (q - p)[:, 0] * (places - p)[..., 1] - (q - p)[:, 1] * (places - p)[..., 0]
        for p, q in ((a, b), (b, c), (c, a))
    ]
    covers = ((np.min(sides, axis=0) > 0) | (np.max(sides, axis=0) < 0)).sum(axis=1)
    return (covers > 1).sum() / (covers > 0).sum()
