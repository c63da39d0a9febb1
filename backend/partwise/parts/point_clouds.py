"""A generated piece as points, from the generator's point decoders."""

import numpy as np

from ..core import superquadric
from ..core.arrays import Floats, Indices
from ..core.assembly import Assembly
from ..core.transforms import apply
from ..geometry.points import thin
from ..models.pack import Pack, uses_models
from ..models.tensors import to_array, to_tensor

Cloud = tuple[Floats, Indices]  # points, and the part that each is on

_POINTS = 8000  # about, on one piece


@uses_models
def decode_points(pieces: list[Assembly], pack: Pack) -> list[Cloud]:
    model = pack.for_category(pieces[0].category).generator
    decoded = model.decoder(to_tensor([piece.latent.code for piece in pieces if piece.latent], model))
    slots, clouds, layout = decoded.slots.cpu(), to_array(model.shape_points(decoded)), model.layout
    return [
        _fitted(
            clouds[row, layout.used_shapes(slots, row)],
            layout.to_assembly(slots, row, "", None),
            piece,
            model.config.furniture,
        )
        for row, piece in enumerate(pieces)
    ]


def _fitted(clouds: Floats, plain: Assembly, piece: Assembly, onto_surface: bool) -> Cloud:
    """Carries the clouds of the shapes as they were decoded onto the finished parts.

    The paper's points stay off the surface, as they hold the detail that its primitives lack.
    """
    spacing, placed = np.sqrt(piece.mesh().area() / _POINTS), []
    for before, now, pose in zip(plain.assignment, piece.assignment, piece.poses, strict=True):
        cloud = superquadric.reshape(plain.shapes[before], piece.shapes[now], clouds[before])
        cloud = superquadric.project(piece.shapes[now], cloud) if onto_surface else cloud
        placed.append(apply(pose, cloud[thin(cloud, spacing)]))
    return np.vstack(placed), np.repeat(np.arange(len(placed)), list(map(len, placed)))
