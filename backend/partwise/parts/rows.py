"""Rows of like parts keep their pitch when a piece is resized: it gains or loses a cushion, board or slat."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly, Footprint
from .contacts import boxes

_TILES = ("Seat", "Cushion")  # cushions and planks, which fill their row
_MOST = 60  # parts in a row
_PLANK_GAP = 0.006  # metres
_IN_ROW = 0.06  # metres by which a part of a row may stand out of line


def recounted(before: Assembly, after: Assembly) -> Assembly:
    """`after` is `before`, resized. Its rows get as many parts as restore their pitch."""
    gone, new, groups = [], [], []
    for role, axis, row in _rows(before):
        old, now = (_stations(piece, role, axis, row) for piece in (before, after))
        places = _respaced(role, now, np.ptp(now) / np.ptp(old))
        places = places[: len(places) - (len(now) - len(row))]  # the top is no shelf
        if len(places) != len(row):
            gone += list(row)
            new.append(_placed(after, row, axis, places, tiles=role in _TILES))
            groups += [after.assignment[row[0]]] * len(places)
    if not new:
        return after
    rest = np.setdiff1d(np.arange(len(after.roles)), gone)
    shapes, poses = (np.concatenate(arrays) for arrays in zip(*new, strict=True))
    piece = after.with_parts(
        np.vstack([after.shapes[after.assignment[rest]], shapes]),
        np.vstack([after.poses[rest], poses]),
        (*(after.roles[part] for part in rest), *(after.shape_roles()[group] for group in groups)),
        np.append(after.assignment[rest], groups),
    )
    if piece.latent and len(piece.roles) < len(after.roles):  # or Vary would take the lost parts for deleted
        stretch = np.tile(np.ptp(after.bounds(), axis=0) / np.ptp(before.bounds(), axis=0), 2)
        given = tuple(map(Footprint, piece.roles, boxes(piece) / stretch))
        return replace(piece, latent=replace(piece.latent, given=given))
    return piece


def evened(piece: Assembly) -> Assembly:
    """With the parts of each row at equal distances, and a gap between a bench's planks."""
    shapes, poses = piece.shapes.copy(), piece.poses.copy()
    for role, axis, row in _rows(piece):
        stations = _stations(piece, role, axis, row)
        places = np.linspace(stations[0], stations[-1], len(stations))[: len(row)]
        if role in _TILES:
            poses[row, :3, 3] = poses[row, :3, 3].mean(axis=0)
        if role == "Seat" and piece.category == "bench":
            width = piece.assignment[row[0]], np.abs(poses[row[0], axis, :3]).argmax()
            shapes[width] = min(shapes[width], (places[1] - places[0] - _PLANK_GAP) / 2)
        poses[row, axis, 3] = places
    return replace(piece, shapes=shapes, poses=poses)


def _rows(piece: Assembly) -> list[tuple[str, int, Indices]]:
    """Each row's role, its axis, and its parts in order."""
    roles, centres = np.array(piece.roles), piece.poses[:, :3, 3]
    found = [("Shelf", 2, np.flatnonzero(roles == "Shelf"))] if piece.category == "shelf" else []
    for shape, role in enumerate(piece.shape_roles()):
        row = np.flatnonzero(piece.assignment == shape)
        spread = np.ptp(centres[row], axis=0)
        tiles = role in _TILES and piece.category in ("sofa", "bench")
        bars = (role == "Slat" and len(row) > 2) or (role == "Divider" and piece.category == "shelf")
        if (tiles or bars) and np.sort(spread)[1] < _IN_ROW:
            found.append((role, int(spread.argmax()), row))
    rows = [(role, axis, row[centres[row, axis].argsort()]) for role, axis, row in found if len(row)]
    return [row for row in rows if len(at := _stations(piece, *row)) > 1 and np.diff(at).min() > 0.01]


def _stations(piece: Assembly, role: str, axis: int, row: Indices) -> Floats:
    """Where its parts stand. The top of a case ends its row of shelves."""
    ends = [piece.roles.index("Top")] if role == "Shelf" and "Top" in piece.roles else []
    return piece.poses[[*row, *ends], axis, 3]


def _respaced(role: str, stations: Floats, stretch: float) -> Floats:
    # A row reaches past its outer parts: by half a pitch for cushions, and by a whole one to the posts.
    margin, fewest = {"Shelf": (0, 2), "Slat": (1, 2), "Divider": (1, 1)}.get(role, (0.5, 1))
    pitches = len(stations) - 1 + 2 * margin
    count = min(max(round(pitches * stretch + 1 - 2 * margin), fewest), _MOST)
    pitch = np.ptp(stations) / (len(stations) - 1) * pitches / (count - 1 + 2 * margin)
    return (stations[0] + stations[-1]) / 2 + pitch * (np.arange(count) - (count - 1) / 2)


def _placed(piece: Assembly, row: Indices, axis: int, places: Floats, tiles: bool) -> tuple[Floats, Floats]:
    """Shapes and poses at these places, on the curve that the row follows. `tiles` fill the row."""
    shapes, poses = piece.shapes[piece.assignment[row]], piece.poses[row].copy()
    poses[:, :3, 1] *= np.sign(np.linalg.det(poses))[:, None]  # a shape is symmetric in its own y
    turned = (poses[:, :3, 0] @ poses[0, :3, 0]) < 0
    poses[turned, :3, :2] *= -1
    stations, degree = poses[:, axis, 3], min(len(row) - 1, 2)
    curve = np.polyfit(stations, np.hstack([shapes, poses.reshape(-1, 16)]), degree)
    shapes, flat = np.split(np.vander(places, degree + 1) @ curve, [shapes.shape[1]], axis=1)
    poses = flat.reshape(-1, 4, 4)
    left, _, right = np.linalg.svd(poses[:, :3, :3])
    poses[:, :3, :3], poses[:, axis, 3], poses[:, 3] = left @ right, places, (0, 0, 0, 1)
    old = piece.shapes[piece.assignment[row]]
    if len(set(piece.assignment[row])) == 1 or piece.roles[row[0]] != "Shelf":
        shapes[:] = old.mean(axis=0)
    if tiles:
        shapes[:, np.abs(poses[0, axis, :3]).argmax()] = boxes(piece)[row, 3 + axis].sum() / len(places)
    return shapes.clip(old.min(axis=0) - np.abs(old).min(axis=0) * 0.9), poses
