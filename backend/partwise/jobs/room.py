"""Room: a scan of a room becomes whole, editable furniture, each piece in its place."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats, Indices
from ..core.capture import Capture
from ..core.errors import PartwiseError
from ..core.mesh import Mesh
from ..core.options import FURNITURE, require_choice, require_place
from ..core.progress import Progress, quietly, stretch_of
from ..core.rooms import Room, RoomPiece
from ..core.transforms import scaling
from ..models.pack import Pack, bundled_pack, uses_models
from ..rooms.building import build
from ..rooms.sightings import sighting
from ..scans.blobs import blob_at
from ..scans.clean import usable_shape
from ..scans.finding import SPACING
from ..scans.found import Found
from ..scans.glance import glance
from ..scans.scenery import SURE, Scenery, sort_out
from ..scans.survey import study, valid_colours, with_face_points
from .blas import one_blas_thread

_MOST_SAMPLES = 8_000_000  # on a mesh's faces


@uses_models
@one_blas_thread
def room(
    scan: Capture | Mesh | Floats,
    up: str | None = None,
    *,
    at: ArrayLike | None = None,
    category: str = "",
    pack: Pack | None = None,
    progress: Progress = quietly,
) -> Room:
    """Every piece of furniture in a scan of any position, heading and unit.

    With `at`, only the piece at that point, however unsure; and that one may be given a `category`.
    """
    pack, capture = pack or bundled_pack(), Capture.of(scan)
    place = _check(at, category)
    progress(0, "Levelling")
    mesh, valid = usable_shape(capture.mesh)
    studied = study(with_face_points(mesh, None).mesh.vertices)
    first = glance(studied, up, pack.glancer)
    samples = int(min(mesh.area() * (next(iter(first.units())) / SPACING) ** 2, _MOST_SAMPLES))
    cloud = with_face_points(mesh, valid_colours(capture, valid), samples)
    scenery = sort_out(
        cloud.mesh.vertices, studied, first, pack.piece_finder, place, stretch_of(progress, 0.1, 0.5)
    )
    found = _wanted(scenery, place, pack)
    seen = [sighting(each, category or each.kind, scenery, cloud.colours) for each in found]
    pieces = [_placed(piece, scenery) for piece in build(seen, pack, stretch_of(progress, 0.5, 1))]
    labels = np.full(len(valid), -1, np.int32)
    labels[valid] = _labels(found, scenery)[: len(mesh.vertices)]
    return Room(pieces, labels, scenery.unit)


def _check(at: ArrayLike | None, category: str) -> Floats | None:
    if category:
        require_choice("category", category, FURNITURE)
        if at is None:
            raise PartwiseError("A category is one piece's. Also say at which point that piece is.")
    return None if at is None else require_place(at)


def _wanted(scenery: Scenery, place: Floats | None, pack: Pack) -> list[Found]:
    if place is None:
        return [piece for piece in scenery.pieces if piece.confidence > SURE]
    return [scenery.at(place) or blob_at(place, scenery, pack.glancer)]


def _placed(piece: RoomPiece, scenery: Scenery) -> RoomPiece:
    """In the user's coordinates."""
    pose = np.linalg.inv(scenery.to_metres) @ piece.pose @ scaling(scenery.unit)
    return replace(piece, assembly=piece.assembly.scaled(1 / scenery.unit), pose=pose)


def _labels(found: list[Found], scenery: Scenery) -> Indices:
    labels = np.full(len(scenery.points) + 1, -1, np.int32)  # the last is for points that nothing stands for
    for number, piece in enumerate(found):
        labels[piece.points] = number
    return labels[scenery.members]
