"""Two surfaces in one plane flicker. As a joiner leaves a reveal, the smaller one is set back a little."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.assembly import Assembly
from ..core.palettes import zones_of
from ..core.superquadric import SIZE, deform, undeform
from ..core.upholstery import is_roll
from .contacts import corners

# In metres:
_REVEAL = 0.0012
_SOFT_REVEAL = 0.016  # padded edges are round, and two that are nearly flush cross in a ragged sliver
_FLUSH = 0.7  # of its reveal: a face that is nearer to another gives way
_INSIDE = 0.001  # faces that overlap by less merely meet
_PARALLEL, _SOFT_PARALLEL = np.cos(np.radians((1.5, 7)))
_ROUNDS, _SLIDING = 4, 2  # a part that is still flush after so many is sliding to and fro
_PROUD = ("Top", "Front", "Door")  # which never give way to another role
_FRAME = ("Arm", "Back", "Side", "Base", "Panel", "Headboard")  # loose cushions may lie flush
_AXES = np.arange(6) % 3
_SIGNS = np.repeat((1.0, -1.0), 3)
_ACROSS = np.array([(u, v) for u in np.linspace(-0.96, 0.96, 5) for v in np.linspace(-0.96, 0.96, 5)])
# (6, 25, 3): points on each face of the cube [-1, 1]^3.
_PROBES = np.array([np.insert(_ACROSS, axis, sign, axis=1) for axis, sign in zip(_AXES, _SIGNS, strict=True)])


class _Faces(NamedTuple):
    """Of each part's box, tapered and bent: (parts, 6, ...)."""

    probes: Floats
    normals: Floats
    ranks: Floats  # the lower gives way


def stepped(piece: Assembly) -> Assembly:
    """In metres. Only upholstery moves by more than a few millimetres."""
    padded = np.isin(piece.roles, _FRAME) & (np.array(zones_of(piece))[piece.assignment] == "upholstery")
    piece = _ended_in_rolls(piece, padded)
    for done in range(_ROUNDS):
        setbacks = _setbacks(piece, padded)
        if not setbacks.any():
            break
        piece = _set_back(piece, setbacks, padded | (done >= _SLIDING))
    return piece


def _ended_in_rolls(piece: Assembly, padded: Mask) -> Assembly:
    """The slab under a rolled arm or back ends at the roll's axis, so that its corners do not show."""
    shapes, ups, (low, high) = piece.shapes[piece.assignment], piece.poses[:, 2, :3], corners(piece)
    rolls, axes = padded & is_roll(shapes) & (np.abs(ups[:, 2]) < 0.1), piece.poses[:, :3, 3]
    setbacks = np.zeros((len(shapes), 6))
    for roll in np.flatnonzero(rolls):
        below = ((low[roll] < axes) & (axes < high[roll]))[:, :2].all(axis=1) & (low[:, 2] < low[roll, 2])
        below &= padded & np.equal(piece.roles, piece.roles[roll]) & (high[:, 2] < high[roll, 2])
        setbacks[below, np.hstack([ups, -ups])[below].argmax(axis=1)] = high[below, 2] - axes[roll, 2]
    return _set_back(piece, setbacks.clip(0), padded) if setbacks.any() else piece


def _faces(piece: Assembly) -> _Faces:
    shapes, count = piece.shapes[piece.assignment], len(piece.poses)
    boxed = _PROBES.reshape(-1, 3).T[:, None] * shapes[:, SIZE].T[..., None]
    local = np.stack(deform(shapes, *boxed), axis=2)
    probes = (local @ piece.poses[:, :3, :3].mT + piece.poses[:, None, :3, 3]).reshape(count, 6, -1, 3)
    vectors = np.cross(probes[:, :, -1] - probes[:, :, 0], probes[:, :, 4] - probes[:, :, -5])
    areas = np.linalg.norm(vectors, axis=2)
    outward = np.sign(np.einsum("pfc,pcf->pf", vectors, piece.poses[:, :3, _AXES]) * _SIGNS)
    ranks = areas + 100 * np.isin(piece.roles, _PROUD)[:, None] + 1e-6 * np.arange(count)[:, None]
    return _Faces(probes, vectors * (outward / areas)[..., None], ranks)


def _setbacks(piece: Assembly, padded: Mask) -> Floats:
    """(parts, 6): how far each face must go in. Upholstery that already stands proud comes out instead."""
    probes, normals, ranks = (values.reshape(-1, *values.shape[2:]) for values in _faces(piece))
    low, high, parts = probes.min(axis=1), probes.max(axis=1), np.arange(len(ranks)) // 6
    near, shows = (low[:, None] < high + 0.05).all(axis=2), normals[:, 2] > -0.5
    soft = padded[parts, None] & padded[parts]
    parallel = normals @ normals.T > np.where(soft, _SOFT_PARALLEL, _PARALLEL)
    ones, others = np.nonzero(near & near.T & shows & parallel & (parts[:, None] != parts))
    heights, within = _over_faces(piece, probes[ones], others)
    gives = ranks[ones] < ranks[others]
    faces, is_soft = np.where(gives, ones, others), soft[ones, others]
    reveals = np.where(is_soft, _SOFT_REVEAL, _REVEAL)
    flush = (within & (np.abs(heights) < _FLUSH * reveals[:, None])).any(axis=1)
    proud = np.where(gives[:, None], heights, -heights)
    least, most = proud.min(axis=1, where=within, initial=1), proud.max(axis=1, where=within, initial=-1)
    wanted = np.where(is_soft & (least > 0), least - reveals, np.minimum(most + reveals, 4 * reveals))
    return _largest(wanted[flush], faces[flush], len(ranks)).reshape(-1, 6)


def _largest(values: Floats, groups: Indices, count: int) -> Floats:
    """For each group, its value that is furthest from zero."""
    most, least = np.zeros((2, count, *values.shape[1:]))
    np.maximum.at(most, groups, values)
    np.minimum.at(least, groups, values)
    return np.where(most >= -least, most, least)


def _over_faces(piece: Assembly, points: Floats, faces: Indices) -> tuple[Floats, Mask]:
    """How high each row of points stands over its face, and which of them are within its outline."""
    poses, shapes = piece.poses[faces // 6], piece.shapes[piece.assignment[faces // 6]]
    local = (points - poses[:, None, :3, 3]) @ poses[:, :3, :3]
    beyond = np.abs(np.stack(undeform(shapes, *local.transpose(2, 0, 1)), axis=1)) - shapes[:, SIZE, None]
    own = (_AXES[faces % 6, None] == np.arange(3))[..., None]
    return (beyond * own).sum(axis=1), ((beyond < -_INSIDE) | own).all(axis=1)


def _set_back(piece: Assembly, setbacks: Floats, held: Mask) -> Assembly:
    """A part slides, unless it is `held`, gives way on both sides or stands. Then its shape shrinks."""
    ahead, behind = setbacks[:, :3], setbacks[:, 3:]
    halves, linear = piece.shapes[piece.assignment, SIZE], piece.poses[:, :3, :3]
    stands = piece.poses[:, 2, 3] - (np.abs(linear[:, 2]) * halves).sum(axis=1) < _REVEAL
    on_floor = stands[:, None] & (np.abs(linear[:, 2]) > 0.7)
    shrinks = (ahead * behind > 0) | on_floor | held[:, None]
    cuts = _largest(shrinks * (ahead + behind) / 2, piece.assignment, len(piece.shapes))
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    cuts = np.minimum(cuts, 0.2 * shapes[:, SIZE])
    shapes[:, SIZE] -= cuts
    slides = np.where(shrinks, (behind - ahead) / 2, behind - ahead)
    slides = np.where(on_floor, -np.sign(linear[:, 2]) * cuts[piece.assignment], slides)
    poses[:, :3, 3] += np.einsum("pij,pj->pi", linear, slides)
    return replace(piece, shapes=shapes, poses=poses)
