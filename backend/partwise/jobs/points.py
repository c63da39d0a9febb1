"""Generate with all its options: a size, and the point decoders' cloud."""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat

import numpy as np

from ..arrays import Floats, Indices
from ..assembly import Assembly
from ..geometry import superquadric
from ..geometry.points import thin
from ..geometry.transforms import apply
from ..models.tensors import to_array, to_tensor
from ..pack import Pack, uses_models
from .edit import resize
from .generate import generate_many

Cloud = tuple[Floats, Indices]  # points, and the part that each is on

_POINTS = 8000  # about, on one piece
_BATCH = 8


def generate_sized(
    category: str, seeds: Sequence[int], size: Sequence[float], points: bool, pack: Pack
) -> Iterator[tuple[Assembly, Cloud | None]]:
    pieces = (resize(piece, size) for piece in generate_many(category, seeds, pack))
    while batch := list(islice(pieces, _BATCH)):
        yield from zip(batch, _decode_points(batch, pack) if points else repeat(None), strict=False)


@uses_models
def _decode_points(pieces: list[Assembly], pack: Pack) -> list[Cloud]:
    model = pack.for_category(pieces[0].category).generator
    decoded = model.decoder(to_tensor([piece.latent.code for piece in pieces if piece.latent], model))
    slots, clouds, layout = decoded.slots.cpu(), to_array(model.shape_points(decoded)), model.layout
    return [
        _fitted(clouds[row, layout.used_shapes(slots, row)], layout.to_assembly(slots, row, "", None), piece)
        for row, piece in enumerate(pieces)
    ]


def _fitted(clouds: Floats, plain: Assembly, piece: Assembly) -> Cloud:
    """Carries the clouds of the shapes as they were decoded onto the finished parts."""
    spacing, placed = np.sqrt(piece.mesh().area() / _POINTS), []
    for before, now, pose in zip(plain.assignment, piece.assignment, piece.poses, strict=True):
        cloud = superquadric.reshape(plain.shapes[before], piece.shapes[now], clouds[before])
        cloud = superquadric.project(piece.shapes[now], cloud)
        placed.append(apply(pose, cloud[thin(cloud, spacing)]))
    return np.vstack(placed), np.repeat(np.arange(len(placed)), list(map(len, placed)))
