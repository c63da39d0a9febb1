"""What phones and laser scanners get wrong: they lose thin parts, and see things that are not there.

Every function takes a shuffled scan of a centred piece with diagonal 1.
"""

import numpy as np

from ...core.arrays import Floats
from ...core.transforms import Z, rotation
from ...geometry.points import bounds, cell_members


def roughen(scan: Floats, whole: Floats, random: np.random.Generator) -> Floats:
    floor = whole[:, 2].min()
    meshed = random.random() < 0.55
    if meshed:
        scan = _wobbled(_without_thin_parts(scan, random), random)
    chances = {
        _skirts: 0.65 * meshed,
        _heaps: 0.6,
        _veils: 0.1 if meshed else 0.75,
        _neighbour: 0.15 if meshed else 0.5,
    }
    junk = [make(scan, whole, random) for make, chance in chances.items() if random.random() < chance]
    points = np.vstack([scan, *(points[points[:, 2] > floor] for points in junk)], dtype=np.float32)
    return points[random.permutation(len(points))]


def _waves(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """(n, count) smooth noise, of about unit size."""
    rates = random.normal(0, random.uniform(6, 16), (3, 4 * count)).astype(np.float32)
    phases = random.uniform(0, 7, 4 * count).astype(np.float32)
    return np.sin(points @ rates + phases) @ np.repeat(np.eye(count, dtype=np.float32), 4, axis=0) * 0.7


def _bulk(points: Floats) -> Floats:
    """Larger on boards than on rods."""
    members = [cell_members(points, cell)[1] for cell in (0.06, 0.085)]
    return np.mean([np.log(np.bincount(cells)[cells]) for cells in members], axis=0)


def _without_thin_parts(scan: Floats, random: np.random.Generator) -> Floats:
    seen = _bulk(scan) + random.uniform(0.15, 0.6) * _waves(scan, 1, random)[:, 0]
    return scan[seen >= np.quantile(seen[:512], random.uniform(0.08, 0.5))]


def _wobbled(scan: Floats, random: np.random.Generator) -> Floats:
    return scan + np.float32(random.uniform(0.002, 0.011)) * _waves(scan, 3, random)


def _share(points: Floats, scan: Floats, low: float, high: float, random: np.random.Generator) -> Floats:
    return np.resize(points, (int(random.uniform(low, high) * len(scan)) + 1, 3))


def _skirts(scan: Floats, whole: Floats, random: np.random.Generator) -> Floats:
    """A phone's mesh drapes from the edges of a seat or a top."""
    level = np.median(scan[:512, 2]) + random.normal(0, 0.03)
    outward = np.abs(scan[:, :2] / bounds(whole)[1, :2].clip(0.01)).max(axis=1)
    edge = scan[np.argsort(4 * np.abs(scan[:, 2] - level) - outward)[: len(scan) // 12 + 1]]
    hem = _share(edge, scan, 0.08, 0.4, random)
    drop = random.random(len(hem)) * random.uniform(0.04, 0.15) * (1 + _waves(hem, 1, random)[:, 0]).clip(0)
    return hem + drop[:, None] * np.column_stack([-random.uniform(0, 3) * hem[:, :2], -np.ones(len(hem))])


def _heaps(scan: Floats, whole: Floats, random: np.random.Generator) -> Floats:
    """The floor rises to meet the feet, and things lie on it."""
    feet = whole[whole[:, 2] < whole[:, 2].min() + 0.03]
    count = random.integers(1, 6)
    places = random.choice(feet, count) + random.normal(0, random.choice([0.003, 0.06]), (count, 3)) * (
        1,
        1,
        0,
    )
    sizes = random.uniform((0.02, 0.02, 0.01), (0.1, 0.1, 0.15), (count, 3))
    heap = random.integers(count, size=int(random.uniform(0.02, 0.15) * len(scan)) + 1)
    reach, angle = np.sqrt(random.random(len(heap))), random.uniform(0, 2 * np.pi, len(heap))
    cone = np.column_stack(
        [reach * np.cos(angle), reach * np.sin(angle), (1 - reach) ** random.uniform(0.6, 2)]
    )
    return places[heap] + sizes[heap] * cone


def _veils(scan: Floats, whole: Floats, random: np.random.Generator) -> Floats:
    """A beam that grazes an edge returns a point somewhere behind it."""
    edges = scan[np.argsort(_bulk(scan) + 0.4 * _waves(scan, 1, random)[:, 0])[: len(scan) // 15 + 1]]
    starts = _share(edges, scan, 0.02, 0.14, random)
    azimuth, distance = random.uniform(0, 2 * np.pi), random.uniform(0.6, 2)
    rays = starts - distance * np.array([np.cos(azimuth), np.sin(azimuth), random.uniform(0.2, 0.9)])
    lengths = random.exponential(random.uniform(0.02, 0.09), (len(rays), 1)).clip(max=0.25)
    return starts + lengths * rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _neighbour(scan: Floats, whole: Floats, random: np.random.Generator) -> Floats:
    """Scraps of the piece that stands beside it."""
    noise = _waves(scan, 1, random)[:, 0]
    scraps = scan[noise >= np.quantile(noise[:512], random.uniform(0.6, 0.93))]
    floor, size = whole[:, 2].min() * np.array([0, 0, 1]), random.uniform((0.2, 0.2, 0.5), (0.6, 0.6, 1.25))
    scraps = ((scraps - floor) * size) @ rotation(Z, random.uniform(0, 7))[:3, :3] + floor
    axis, side = random.integers(2), random.choice([-1, 1])
    scraps[:, axis] += side * (
        (side * whole[:, axis]).max() - (side * scraps[:, axis]).min() + random.uniform(0, 0.12)
    )
    scraps[:, 1 - axis] += random.uniform(-0.2, 0.2)
    return scraps[: len(scan) // 5 + 1]
