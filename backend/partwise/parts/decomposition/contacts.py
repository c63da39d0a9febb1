"""Makes fitted parts hold together and stand. Parts of one group keep one shape."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, QhullError

from ...core.arrays import Floats, Indices, Mask
from ...core.superquadric import SIZE
from .superquadrics import Superquadrics

HAIRLINE = 0.002  # a gap that does not show
_SEATED = 0.003  # how deep a lengthened end goes into its neighbour
_TRAVEL = np.float32([*np.arange(0.003, 0.03, 0.003), *np.arange(0.03, 0.15, 0.008)])
_WIDENING = 0.016  # the most that a side moves, unless it is the end of a bar
_SPOTS = np.float32([[0, 1, 1, -1, -1], [0, 1, -1, 1, -1]])
# (3, 6 * spots): on each of a cube's faces, in the order of `Superquadrics.extended`.
_ENDS = np.hstack([np.insert(_SPOTS, axis, end, axis=0) for axis in range(3) for end in (-1, 1)])
_ACROSS = np.arange(3)[:, None] != np.arange(3).repeat(2 * len(_SPOTS.T))
_SPINES = np.hstack([np.outer(axis, np.linspace(-0.95, 0.95, 14)) for axis in np.eye(3)]).astype(np.float32)
_PASSES = 6
_ROD = 0.003, 0.008  # the radius of one that joins what nothing else can
_FOOT = 0.025  # an upright that ends this near the floor is meant to stand on it
_HANGING = 0.06, 0.12, 0.2, 0.33  # of the height: if the piece would fall over, so is one that ends this near
_STEADY = 0.035  # how far within its feet the weight should fall


def join[Parts: Superquadrics](
    parts: Parts, groups: Indices, bodies: Indices | None = None, gap: float = -1e-4
) -> tuple[Parts, Indices]:
    """Joins the parts of each of the `bodies`: by lengthening one where that will do, or else by a rod.

    Parts that come nearer than the `gap` are joined already.
    """
    bodies = np.zeros(len(groups), int) if bodies is None else bodies
    for attempt in range(_PASSES):
        probes = _probes(parts)
        gaps = cross_distances(parts, probes)  # (to, from, probes)
        clusters = connected_components(gaps.min(axis=2) < gap, directed=False)[1]
        apart = np.not_equal.outer(clusters, clusters) & np.equal.outer(bodies, bodies)
        if not apart.any():
            break
        sizes = np.bincount(clusters, parts.areas())[clusters]
        loose = np.unique(clusters[(apart & (sizes[:, None] <= sizes)).any(axis=1)])
        reaches, costs = _reaches(parts, apart)
        travel, rods = np.zeros((len(groups), 6), np.float32), list[tuple[int, int]]()
        for cluster in loose:
            links = apart & (sizes[:, None] >= sizes) & (clusters == cluster)
            links |= links.T
            nearest = np.where(links, gaps.min(axis=2), np.inf)
            options = np.where(links[..., None], costs, np.inf)
            to, part, end = np.unravel_index(options.argmin(), options.shape)
            if (
                attempt < _PASSES // 2
                and reaches[to, part, end] < 3 * nearest.min() + 0.03
                and options.min() < 9
            ):
                twins = groups == groups[part]
                travel[twins, end] = np.maximum(travel[twins, end], reaches[to, part, end])
            else:
                rods.append(divmod(int(nearest.argmin()), len(groups)))
        if not travel.any():  # lengthening may have done their work
            rods = list(dict.fromkeys(rods))
            new = [_rod(parts, to, part, probes[part, :, gaps[to, part].argmin()]) for to, part in rods]
            parts, bodies = parts.join([parts, *new]), np.append(bodies, [bodies[to] for to, _ in rods])
            groups = np.append(groups, groups.max() + 1 + np.arange(len(new)))
        else:
            parts = parts.extended(travel.reshape(-1, 3, 2))
    return parts, groups


def holds_together(parts: Superquadrics) -> bool:
    """But for gaps that widening a part would close."""
    return connected_components(cross_distances(parts, _probes(parts)).min(axis=2) < _WIDENING, False)[0] == 1


def _probes(parts: Superquadrics) -> Floats:
    return np.concatenate([parts.surface(), parts.place(_SPINES * parts.shapes[:, SIZE, None])], axis=2)


def cross_distances(parts: Superquadrics, probes: Floats) -> Floats:
    """(parts, sets, n) for (sets, 3, n) probes."""
    return parts.distances(probes.swapaxes(1, 2).reshape(-1, 3)).reshape(-1, *probes.shape[::2])


def beyond_ends(parts: Superquadrics, travel: Floats, spread: float) -> Floats:
    """(parts, 3, 6, spots, steps): where the spots on each end would be after each of (steps,) travel."""
    starts = parts.surface(_ENDS * np.where(_ACROSS, np.float32(spread), 1)).reshape(
        -1, 3, 6, len(_SPOTS.T), 1
    )
    inner = parts.place(0.98 * _ENDS[:, :: len(_SPOTS.T)] * parts.shapes[:, SIZE, None])
    outward = starts[:, :, :, 0, 0] - inner
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    return starts + outward[..., None, None] * travel


def _reaches(parts: Superquadrics, apart: Mask) -> tuple[Floats, Floats]:
    """(to, from, 6): how far each end must move to enter another part, and how much that shows."""
    half, places = parts.shapes[:, SIZE], beyond_ends(parts, _TRAVEL, 0.6)
    reaches = np.full((*apart.shape, 6), np.inf)
    for part in np.flatnonzero(apart.any(axis=1)):
        near = parts.pick(apart[part]).distances(places[part].reshape(3, -1).T)
        inside = near.reshape(-1, *places.shape[2:]).min(axis=2) < 0
        reaches[apart[part], part] = np.where(inside, _TRAVEL + _SEATED / 2, np.inf).min(axis=2)
    girth = np.sqrt(half.prod(axis=1, keepdims=True) / half)
    limits = np.where(half > 2 * girth, 1, np.minimum(_WIDENING, 0.004 + half)).repeat(2, axis=1)
    return reaches, np.where(reaches <= limits, reaches * girth.repeat(2, axis=1), np.inf)


def _rod[Parts: Superquadrics](parts: Parts, to: int, part: int, start: Floats) -> Parts:
    """From a place on one part into the other."""
    radius = np.clip(parts.shapes[[to, part], SIZE].min(), *_ROD)
    start, end = _sunk(parts.pick([part]), start), _sunk(parts.pick([to]), start)
    length = np.linalg.norm(end - start)
    pose = np.eye(4, dtype=np.float32)
    pose[:3, :3] = np.roll(np.linalg.qr(np.column_stack([end - start, np.eye(3)]))[0], -1, axis=1)
    pose[:3, 3] = (start + end) / 2
    return type(parts)(np.float32([[radius, radius, length / 2 + 0.001, 0.05, 1, 0, 0, 0]]), pose[None])


def _sunk(part: Superquadrics, place: Floats) -> Floats:
    """The nearest point that lies a little within the part."""
    half = part.shapes[0, SIZE]
    depth, plain = min(2 * _SEATED, 0.7 * half.min()), part.local(place[:, None])[0, :, 0].clip(-half, half)
    inward = np.linspace(plain.clip(depth - half, half - depth), 0, 40, dtype=np.float32)
    places = part.place(inward.T[None])[0].T
    return places[(part.distances(places)[0] < -0.4 * depth).argmax()]


def stands(parts: Superquadrics) -> bool:
    points = parts.surface().swapaxes(1, 2)
    centre = np.average(points.mean(axis=1), axis=0, weights=parts.areas())
    try:
        feet = ConvexHull(points[points[..., 2] < points[..., 2].min() + 0.008, :2])
    except QhullError:
        return False
    return bool((feet.equations @ [*centre[:2], 1] < -_STEADY).all())


def _carried(parts: Superquadrics, feet: Mask) -> Mask:
    """Which have one of the feet under them, as a sofa's body has."""
    low, high = parts.boxes()
    overlaps = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    under = (overlaps > 0.4 * (high - low))[..., :2].all(axis=2) & (low[:, 2] < low[:, None, 2] - _SEATED)
    return (under & feet).any(axis=1)


def level[Parts: Superquadrics](parts: Parts, floor: float, reach: float = _FOOT) -> Parts:
    """Lengthens or shortens what ends within reach of the floor, so that it ends on it."""
    everyone, rising = np.arange(len(parts.shapes)), parts.poses[:, 2, :3]
    axes = np.abs(rising).argmax(axis=1)
    steepness, lowest = rising[everyone, axes], parts.surface()[:, 2].min(axis=1) - floor
    half = parts.shapes[:, SIZE]
    upright = half[everyone, axes] > 0.5 * half.max(axis=1)
    feet = lowest < np.where(upright, reach, np.divide(reach, 3))
    feet &= ~_carried(parts, feet)
    for _ in range(2):  # the second makes up for bends
        thin = parts.shapes[everyone, axes] < np.abs(lowest)
        travel = np.zeros((len(half), 3, 2), np.float32)
        travel[everyone, axes, (steepness < 0).astype(int)] = (
            (feet & (upright | ~thin)) * lowest / np.abs(steepness)
        )
        parts = parts.extended(travel)
        parts.poses[:, 2, 3] -= (feet & thin & ~upright) * lowest
        lowest = parts.surface()[:, 2].min(axis=1) - floor
    return parts


def stand[Parts: Superquadrics](parts: Parts, floor: float) -> Parts:
    """If the piece would fall over, what hangs above the floor is brought down to it, where that helps."""
    height = np.ptp(parts.surface()[:, 2])
    trials = (level(parts, floor, share * height) for share in _HANGING)
    return parts if stands(parts) else next(filter(stands, trials), parts)
