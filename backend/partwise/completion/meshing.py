"""One closed mesh of blocks and free-form surface."""

import fast_simplification
import numpy as np
from manifold3d import Manifold, Mesh64, OpType

from ..core.arrays import Floats
from ..core.mesh import Mesh
from ..core.superquadric import BEND, SIZE, deform
from ..geometry.denoising import denoised
from ..geometry.points import tree
from ..parts.decomposition.blocks.shapes import CORNER, RIM, Blocks
from ..parts.decomposition.labels import islands

_QUADRANTS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
_PRECISION = 3e-5  # thinner steps are rounding errors
_FACES, _FEWEST, _MOST = 4500, 300, 5000  # of free-form surface: for each unit of area, and in all
_CRUMB = 0.015  # of the area: a smaller piece that touches nothing is dropped, and a larger one is joined
_ROD = 0.005


def block_mesh(shape: Floats) -> Mesh:
    """A stack of rings. A sharp, straight block has twelve faces."""
    shape = shape.astype(float)
    half = shape[SIZE]
    rim, corner = 0.98 * shape[RIM] * half.min(), 0.98 * shape[CORNER] * half[:2].min()
    rim_angles, angles = _arc(rim, 4), _arc(corner, 4 + int(40 * corner))
    heights, insets = half[2] - rim * (1 - np.sin(rim_angles)), rim * (1 - np.cos(rim_angles))
    between = np.linspace(-1, 1, 14)[1:-1] * heights[0] if shape[BEND] else np.empty(0)
    heights, insets = np.r_[-heights[::-1], between, heights], np.r_[insets[::-1], 0 * between, insets]
    radii = np.maximum(corner - insets, 0.15 * corner)[:, None, None, None]
    turns = angles + np.pi / 2 * np.arange(4)[:, None]
    centres = _QUADRANTS[:, None] * ((half[:2] - insets[:, None])[:, None, None] - radii)
    rings = (centres + radii * np.stack([np.cos(turns), np.sin(turns)], axis=-1)).reshape(-1, 2)
    here = np.arange(len(rings)).reshape(len(heights), -1)
    ahead, fan = np.roll(here, -1, axis=1), np.ones(here.shape[1] - 2, int)
    strips = [
        (here[:-1], ahead[:-1], ahead[1:]),
        (here[:-1], ahead[1:], here[1:]),
        (here[0, 0] * fan, here[0, 2:], here[0, 1:-1]),
        (here[-1, 0] * fan, here[-1, 1:-1], here[-1, 2:]),
    ]
    vertices = np.column_stack(deform(shape, rings[:, 0], rings[:, 1], heights.repeat(here.shape[1])))
    return Mesh(vertices, np.concatenate([np.stack(strip, axis=-1).reshape(-1, 3) for strip in strips]))


def _arc(radius: float, steps: int) -> Floats:
    return np.linspace(0, np.pi / 2, steps + 1 if radius else 1)


def solid(mesh: Mesh) -> Manifold:
    """Empty, if the mesh is not closed."""
    return Manifold(
        Mesh64(np.array(mesh.vertices, float, order="C"), np.array(mesh.faces, np.uint64, order="C"))
    )


def _mesh(body: Manifold) -> Mesh:
    arrays = body.to_mesh64()
    return Mesh(np.array(arrays.vert_properties[:, :3]), np.array(arrays.tri_verts, int))


def _lightened(mesh: Mesh) -> Manifold:
    count = int(np.clip(_FACES * mesh.area(), _FEWEST, _MOST))
    if count < len(mesh.faces):
        vertices, faces = denoised(Mesh(*fast_simplification.simplify(*mesh, target_count=count)))
        # The two sides of a thin flap may meet in a vertex, which other programs would weld.
        vertices += np.random.default_rng(0).normal(0, _PRECISION / 3, vertices.shape)
        if not (body := solid(Mesh(vertices, faces))).is_empty():
            return body
    return solid(mesh)


def united(blocks: Blocks, free: Mesh | None, limits: Floats, offcuts: dict[int, Manifold]) -> Mesh:
    """In one piece, without hollows, and cut off at the (2, 3) limits."""
    shapes, numbers = np.unique(blocks.shapes, axis=0, return_inverse=True)
    distinct = [solid(block_mesh(shape)) for shape in shapes]
    bodies = [distinct[number] for number in numbers]
    for number, waste in offcuts.items():
        bodies[number] = bodies[number] - waste
    placed = [body.transform(pose[:3]) for body, pose in zip(bodies, blocks.poses.astype(float), strict=True)]
    body = Manifold.batch_boolean(placed, OpType.Add)
    if free:
        body += _lightened(free)
    box = np.reshape(body.bounding_box(), (2, 3))
    if (box[0] < limits[0] - _PRECISION).any() or (box[1] > limits[1] + _PRECISION).any():
        body ^= Manifold.cube(limits[1] - limits[0]).translate(limits[0])
    body, *rest = sorted(body.decompose(), key=Manifold.volume, reverse=True)
    for piece in rest:
        if piece.volume() > 0 and piece.surface_area() > _CRUMB * body.surface_area():
            body = Manifold.batch_boolean([body, piece, _rod(body, piece)], OpType.Add)
    return _largest(_mesh(body.as_original().with_precision(_PRECISION).remove_degenerates()))


def _largest(mesh: Mesh) -> Mesh:
    """Collapsing slivers can cut loose a flake without volume."""
    pieces = islands(mesh.faces)
    return mesh.only(pieces == np.bincount(pieces, np.linalg.norm(mesh.area_vectors(), axis=1)).argmax())[0]


def _rod(first: Manifold, second: Manifold) -> Manifold:
    """Between two pieces, where they come nearest."""
    random = np.random.default_rng(0)
    starts, ends = _mesh(first).sample(4000, random), _mesh(second).sample(500, random)
    gaps, nearest = tree(starts).query(ends)
    knob = Manifold.sphere(_ROD, 8)
    return Manifold.batch_hull(
        [knob.translate(starts[nearest[gaps.argmin()]]), knob.translate(ends[gaps.argmin()])]
    )
