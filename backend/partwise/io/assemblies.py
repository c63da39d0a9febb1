"""Reads back the Assembly JSON that Partwise writes."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import superquadric
from ..core.assembly import Assembly
from ..core.errors import PartwiseError

_MAX_BYTES, _MAX_PARTS = 10_000_000, 2000


def read_assembly(path: Path | str) -> Assembly:
    path = Path(path)
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise PartwiseError(f"{path.name} is larger than {_MAX_BYTES // 10**6} MB, so it is no assembly.")
        piece = Assembly.from_json(json.loads(path.read_bytes()))
        _check(piece)
    except OSError as error:
        raise PartwiseError(f"Cannot read {path} ({error.strerror}).") from error
    except KeyError as error:
        raise PartwiseError(f"{path.name} is not a whole assembly: it lacks {error}.") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise PartwiseError(f"{path.name} is not a readable assembly ({error}).") from error
    used, assignment = np.unique(piece.assignment, return_inverse=True)
    finishes = tuple(piece.finishes[shape] for shape in used) if piece.finishes else ()
    return replace(piece, shapes=piece.shapes[used], assignment=assignment, finishes=finishes)


def _check(piece: Assembly) -> None:
    shapes, poses, assignment = piece.shapes, piece.poses, piece.assignment
    if not 0 < len(poses) <= _MAX_PARTS:
        raise ValueError(f"it must have from 1 to {_MAX_PARTS} parts")
    if not all(isinstance(name, str) for name in (piece.category, *piece.roles)):
        raise ValueError("the category and the roles must be text")
    if shapes.shape[1:] != (superquadric.SHAPE_LENGTH,) or not np.isfinite(shapes).all():
        raise ValueError("a shape has 3 sizes, 2 exponents, 2 tapers and a bend")
    if (shapes[:, superquadric.SIZE] <= 0).any() or (shapes[:, superquadric.EXPONENTS] <= 0).any():
        raise ValueError("sizes and exponents must be above zero")
    if poses.shape[1:] != (4, 4) or not np.isfinite(poses).all():
        raise ValueError("a pose is 4 rows of 4 numbers")
    linear = poses[:, :3, :3]
    if np.abs(linear @ linear.mT - np.eye(3)).max() > 0.01 or (poses[:, 3] != (0, 0, 0, 1)).any():
        raise ValueError("a pose must be rigid or mirrored")
    if (
        assignment.dtype.kind != "i"
        or assignment.ndim != 1
        or not np.isin(assignment, range(len(shapes))).all()
    ):
        raise ValueError("a part names a shape that is not there")
    if piece.latent and (piece.latent.code.ndim != 1 or not np.isfinite(piece.latent.code).all()):
        raise ValueError("the latent must be a list of numbers")
