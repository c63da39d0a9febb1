"""The last pass over a generated piece: what a joiner would check before letting it go."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.assembly import Assembly
from ..core.superquadric import EXPONENTS, SIZE, TAPER, tessellate, undeform
from . import contacts
from .cushions import laid
from .fronts import fronts_clash, hung, leave_a_slot
from .rows import evened
from .tenons import tenoned
from .tidying import tidied

_SQUARE = np.radians(1.2)  # axes this close to the piece's own are meant to lie along them
_PLAIN = 0.012  # tapers and bends below this are noise
_EVEN, _ROUND = 1.08, 0.7  # sides nearer than this ratio are meant to be equal, and outlines past this round
_CENTRED, _OFF_CENTRE = 0.003, 0.03  # metres from the mirror plane: for any part, and for one without a twin
_ASKEW = np.radians(14)  # a part turned further lies between two designs
_FOOT = 0.022  # a part that ends this close to the floor is meant to stand on it
_RIM = 0.015  # of a seat, where a leg may rise past it
_WIDEST_GAP = 0.02  # that is closed by growing a part
_COMPASS = np.array([turn(np.radians(np.arange(360))) for turn in (np.cos, np.sin)])


def finish(piece: Assembly, by_roles: bool = False) -> Assembly:
    """`by_roles` trusts each role to mean what it does in the furniture programs."""
    piece = square_up(piece)
    if by_roles:
        piece = hung(laid(evened(_trued(_balanced(piece)))), filling=True)
        piece = hung(tenoned(piece))  # tenons move the boards that fronts close against
    piece = _level_feet(piece)
    return tidied(piece if contacts.holds_together(piece) else _level_feet(_close_joints(piece)))


def rejoined(piece: Assembly, before: Assembly) -> Assembly:
    """With the joints closed that an edit of `before` has opened."""
    opened = not contacts.holds_together(piece) and contacts.holds_together(before)
    return _close_joints(piece) if opened else piece


def is_sound(piece: Assembly) -> bool:
    """Whether the piece holds together, its fronts, back and seat fit, and it stands firmly."""
    if fronts_clash(piece) or leave_a_slot(piece) or not contacts.holds_together(piece):
        return False
    points = contacts.outline(piece)
    if _has_crooked_back(piece) or _has_pierced_seat(piece, points):
        return False
    size = piece.shapes[piece.assignment, SIZE]
    areas = (size * np.roll(size, 1, axis=1)).sum(axis=1)
    centre = np.average(points.mean(axis=1), axis=0, weights=areas)
    reach = np.linalg.norm(np.ptp(points, axis=(0, 1)))
    feet = points[points[..., 2] < 0.009 * reach][:, :2]
    return len(feet) > 2 and bool(((feet - centre[:2]) @ _COMPASS).max(axis=0).min() > 0.04 * reach)


class FirstSound:
    """Chooses the first sound piece of those that it is shown, or else simply the first."""

    piece: Assembly

    def __init__(self, in_metres: Callable[[Assembly], Assembly] = copy) -> None:
        self._in_metres, self.found = in_metres, False

    def among(self, pieces: Iterator[Assembly]) -> Self:
        for piece in pieces:
            self.found = is_sound(self._in_metres(piece))
            if self.found or not hasattr(self, "piece"):
                self.piece = piece
            if self.found:
                break
        return self


def square_up(piece: Assembly) -> Assembly:
    """Makes exact what is nearly straight, square or centred."""
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    deformations = shapes[:, TAPER.start :]
    deformations[np.abs(deformations) < _PLAIN] = 0
    linear = poses[:, :3, :3]
    aligned = np.abs(linear) > np.cos(_SQUARE)
    beside = aligned.any(axis=1, keepdims=True) | aligned.any(axis=2, keepdims=True)
    left, _, right = np.linalg.svd(np.where(beside, np.sign(linear) * aligned, linear))
    poses[:, :3, :3] = left @ right
    poses[np.abs(poses[:, 0, 3]) < _CENTRED, 0, 3] = 0
    return replace(piece, shapes=shapes, poses=poses)


def _lone_middles(piece: Assembly) -> Mask:
    """The parts on the mirror plane that have no twin."""
    twinned = np.linalg.det(piece.poses) < 0
    return ~twinned & ~np.roll(twinned, -1) & (np.abs(piece.poses[:, 0, 3]) < _OFF_CENTRE)


def _balanced(piece: Assembly) -> Assembly:
    """Makes each lone part in the middle its own mirror image, unless it is far askew."""
    poses, across = piece.poses.copy(), np.abs(piece.poses[:, 0, :3])
    for part in np.flatnonzero(_lone_middles(piece) & (across.max(axis=1) > np.cos(_ASKEW))):
        linear, axis = poses[part, :3, :3], across[part].argmax()
        sign = np.sign(linear[0, axis])
        linear[0], linear[:, axis] = 0, (sign, 0, 0)
        left, _, right = np.linalg.svd(linear)
        poses[part, :3, :3], poses[part, 0, 3] = left @ right, 0
    return replace(piece, poses=poses)


def _has_crooked_back(piece: Assembly) -> bool:
    backs = _lone_middles(piece) & np.equal(piece.roles, "Back")
    return bool((np.abs(piece.poses[backs, 0, :3]).max(axis=1) < np.cos(_ASKEW)).any())


def _has_pierced_seat(piece: Assembly, points: Floats) -> bool:
    """Whether the end of a leg shows through it. `points` are the piece's outline."""
    if piece.roles.count("Seat") != 1:
        return False
    seat, legs = piece.roles.index("Seat"), points[np.equal(piece.roles, "Leg")].reshape(-1, 3)
    shape, pose = piece.shapes[piece.assignment[seat]], piece.poses[seat]
    local = np.column_stack(undeform(shape, *((legs - pose[:3, 3]) @ pose[:3, :3]).T))
    up = np.abs(pose[2, :3]).argmax()
    within = np.delete(np.abs(local) < shape[SIZE] - _RIM, up, axis=1).all(axis=1)
    return bool((within & (local[:, up] * np.sign(pose[2, up]) > shape[up])).any())


def _trued(piece: Assembly) -> Assembly:
    """Makes a circle of a top, a seat or a base that nearly is one, and a square of a top."""
    shapes, lies = piece.shapes.copy(), np.abs(piece.poses[:, 2, 2]) > 0.999
    for shape in np.unique(piece.assignment[lies & np.isin(piece.roles, ("Top", "Seat", "Base"))]):
        sides, outline = shapes[shape, :2], shapes[shape, EXPONENTS][1:]
        outline[outline > _ROUND] = 1
        if sides.max() < _EVEN * sides.min() and (outline == 1 or piece.shape_roles()[shape] == "Top"):
            sides[:] = sides.mean()
    return replace(piece, shapes=shapes)


def _level_feet(piece: Assembly) -> Assembly:
    """Stands the piece on z = 0, lengthening short legs so that their joints stay closed."""
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    lowest = _lowest(piece.shapes, piece.assignment, piece.poses)
    poses[:, 2, 3] -= lowest.min()
    lowest -= lowest.min()
    feet = lowest < _FOOT
    stands_upright = feet & (np.abs(poses[:, 2, 2]) > 0.7)
    if stands_upright.any():  # parts lying beside the legs, such as a low shelf, are no feet
        feet &= stands_upright | (lowest < _FOOT / 3)
    growth = np.zeros(len(shapes))
    np.maximum.at(growth, piece.assignment[stands_upright], lowest[stands_upright] / 2)
    shapes[:, 2] += growth
    poses[feet, 2, 3] -= _lowest(shapes, piece.assignment[feet], poses[feet])
    return replace(piece, shapes=shapes, poses=poses)


def _lowest(shapes: Floats, assignment: Indices, poses: Floats) -> Floats:
    meshes = {shape: tessellate(shapes[shape]) for shape in set(assignment)}
    rows = zip(assignment, poses[:, 2], strict=True)
    return np.array([(meshes[shape].vertices @ row[:3]).min() + row[3] for shape, row in rows])


def _close_joints(piece: Assembly) -> Assembly:
    """Grows each loose part, along whichever of its axes needs least, until it meets the body."""
    gaps = contacts.gaps(piece)
    groups = contacts.groups(gaps)
    body = groups == np.bincount(groups).argmax()
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    for group in set(groups[~body]):
        members = np.flatnonzero(groups == group)
        reach = gaps[members][:, groups != group]
        nearest, other = np.unravel_index(reach.argmin(), reach.shape)
        part, gap = members[nearest], reach.min()
        if gap < _WIDEST_GAP:
            shape, target = piece.assignment[part], np.flatnonzero(groups != group)[other]
            axis = _axis_towards(piece, int(part), int(target))
            growth, twins = 1.3 * gap + contacts.TOUCH, piece.assignment == shape
            if abs(piece.poses[part, 2, axis]) > 0.7:  # its other end is a foot, or sets a height
                growth, towards = growth / 2, piece.poses[target, 2, 3] - piece.poses[part, 2, 3]
                ways = piece.poses[twins, :3, axis] * np.sign(towards * piece.poses[twins, 2, axis, None])
                poses[twins, :3, 3] = piece.poses[twins, :3, 3] + growth * ways
            shapes[shape, axis] = piece.shapes[shape, axis] + growth
    return replace(piece, shapes=shapes, poses=poses)


def _axis_towards(piece: Assembly, part: int, target: int) -> int:
    """The axis of `part` whose growth brings it nearest to `target`."""
    shapes = piece.shapes[piece.assignment[[part, part, part, target]]]
    shapes[:3, SIZE] += 0.003 * np.eye(3)
    trial = replace(
        piece, shapes=shapes, poses=piece.poses[[part, part, part, target]], assignment=np.arange(4)
    )
    return int(contacts.gaps(trial)[3, :3].argmin())
