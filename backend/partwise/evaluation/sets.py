"""How like a set of samples is to a set of references. Matrices are (samples, references)."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import jensenshannon

from ..core.arrays import Floats
from ..geometry.points import chamfers
from .clouds import earth_movers

_NODES = 28
PAPERS_SHRINK = 2 * np.sqrt(3)  # SPA-VAE's authors divide by this first, which coarsens the grid


def compare(samples: list[Floats], references: list[Floats], emd_points: int) -> dict[str, float]:
    """Of equally many shuffled clouds, centred and with diagonal 1. EMD reads so many of their points."""
    size, both = len(samples), samples + references
    distances = chamfers(both, both)
    scores = {
        "shapes": size,
        "jsd": jsd(samples, references),
        "jsd_coarse": jsd(samples, references, PAPERS_SHRINK),
    }
    matrices = {"cd": distances[:size, size:]}
    for name, squared in {"emd": False, "emd_squared": True}.items() if emd_points else ():
        matrices[name] = np.array(
            [[earth_movers(a[:emd_points], b[:emd_points], squared) for b in references] for a in samples]
        )
    for name, matrix in matrices.items():
        scores |= {f"mmd_{name}": mmd(matrix), f"cov_{name}": coverage(matrix)}
    return scores | {"one_nna": one_nna(distances, size)}


def jsd(samples: Sequence[Floats], references: Sequence[Floats], shrink: float = 1) -> float:
    """In bits, between the shares of all points at each node of a grid over [-0.5, 0.5]^3."""

    def counts(clouds: Sequence[Floats]) -> Floats:
        nodes = ((np.vstack(clouds) / shrink + 0.5) * (_NODES - 1)).round().astype(int)
        return np.bincount(np.ravel_multi_index(tuple(nodes.T), [_NODES] * 3, "clip"), minlength=_NODES**3)

    return float(jensenshannon(counts(samples), counts(references), base=2) ** 2)


def mmd(distances: Floats) -> float:
    """The mean distance from a reference to its nearest sample."""
    return float(distances.min(axis=0).mean())


def coverage(distances: Floats) -> float:
    """The share of references that are some sample's nearest."""
    return len(set(distances.argmin(axis=1))) / distances.shape[1]


def one_nna(distances: Floats, samples: int) -> float:
    """The share of shapes whose nearest is of their own set. `distances` is square, samples first."""
    is_sample = np.arange(len(distances)) < samples
    nearest = (distances + np.diag(np.full(len(distances), np.inf))).argmin(axis=1)
    return float((is_sample[nearest] == is_sample).mean())
