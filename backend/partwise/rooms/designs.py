"""Recognises pieces of one design, so that each lends the others what it shows."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.transforms import Z, apply, rotation, translation
from ..geometry.points import tree
from .sightings import Sighting

_POINTS, _STEPS = 250, 7
_REACH, _ON = 0.12, 0.04  # within which a point pulls while aligning, and then lies on the other
_SHARED = 0.8  # the least share of a piece that lies on the best seen of its design
_SIZE_SLACK = 0.09
_OFTEN_HIDDEN = ("chair", "stool")  # these may show far less than their design has
_TELLING, _HIDDEN_SLACK = (0.35, 0.6), (0.2, _SIZE_SLACK)  # with this much seen, no more than that is missing


def designs(sightings: list[Sighting]) -> list[dict[int, Sighting]]:
    """For each design, its sightings by their number: aligned with each other, and the best seen first."""
    found: list[dict[int, Sighting]] = []
    for number in sorted(range(len(sightings)), key=lambda n: -sightings[n].area):
        matches = [(_match(sightings[number], next(iter(design.values()))), design) for design in found]
        (shared, aligned), design = max(matches, key=lambda m: m[0][0], default=((0, sightings[number]), {}))
        if shared >= _SHARED:
            design[number] = aligned
        else:
            found.append({number: sightings[number]})
    return found


def pooled(design: dict[int, Sighting]) -> Sighting:
    """As one sighting. What stands in the way of one of them may stand where another was scanned."""
    members = list(design.values())
    if len(members) == 1:
        return members[0]
    points = np.vstack([member.points for member in members])
    order = np.random.default_rng(0).permutation(len(points))
    colours = (
        None
        if members[0].colours is None
        else np.vstack([m.colours for m in members if m.colours is not None])[order]
    )
    return replace(members[0], points=points[order], colours=colours)


def _match(other: Sighting, model: Sighting) -> tuple[float, Sighting]:
    """The share of the other that lies on the model, or on its mirror image; and the other, aligned."""
    if other.kind != model.kind or not _is_as_large(other, model):
        return 0, other
    mirrored = model.points * (-1, 1, 1) + (model.seen_box[:, 0].sum(), 0, 0)
    targets = tree(np.vstack([model.points, mirrored]))
    best = 0.0, np.eye(4)
    for quarters in range(1 if min(other.facing, model.facing) > 0.75 else 4):
        change = rotation(Z, quarters * np.pi / 2)
        for _ in range(_STEPS):
            points = apply(change, other.points[:_POINTS])
            gaps, nearest = targets.query(points, distance_upper_bound=_REACH)
            if (near := gaps < _REACH).sum() < len(points) / 2:
                break
            change = _aligning(points[near], targets.data[nearest[near]]) @ change
        best = max(best, (float((gaps < _ON).mean()), change), key=lambda pair: pair[0])
    return best[0], other.reposed(best[1])


def _is_as_large(other: Sighting, model: Sighting) -> bool:
    """By the longer side and the height. A slender chair lies on an armchair, and yet is not one."""
    seen, full = (
        np.array([np.ptp(each.seen_box, axis=0)[:2].max(), each.seen_box[1, 2]]) for each in (other, model)
    )
    slack = np.where(seen > _TELLING, _HIDDEN_SLACK, np.inf) if model.kind in _OFTEN_HIDDEN else _SIZE_SLACK
    return bool((seen - full <= 1.5 * _SIZE_SLACK).all() and (full - seen <= slack).all())


def _aligning(points: Floats, targets: Floats) -> Floats:
    """The turn about Z and the shift along the floor that best carry each point to its target."""
    start, end = (each[:, :2].mean(axis=0) for each in (points, targets))
    turn = np.angle(np.vdot((points[:, :2] - start) @ (1, 1j), (targets[:, :2] - end) @ (1, 1j)))
    return translation((*end, 0)) @ rotation(Z, turn) @ translation((*-start, 0))
