"""Bakes the scan's colours into one texture for the completed mesh. What was hidden borrows its look."""

from collections.abc import Iterator

import numpy as np
import scipy

from ..core.arrays import Colours, Floats, Indices
from ..core.assembly import Assembly
from ..core.capture import Capture, Texture
from ..core.mesh import Mesh, unit
from ..core.superquadric import SIZE, undeform
from ..geometry.atlas import unwrap
from ..geometry.points import bounds, spacing, tree

# Lengths are shares of the piece's diagonal.
_BARE_TEXEL = 0.002  # which sets the margins of UVs that have no texture yet
_TEXELS = 16_000, 300_000  # the fewest and the most on the surface; between them, about one for each point
_REACH = 0.022  # so far the mesh may lie from the scan that colours it
_CELL = 0.016  # of the grids that hold what changes slowly
_FADE = 1.5, 3.5  # spacings beside the last scanned point, over which its colour gives way
_FLUSH = 0.003
_BLOCK = 4096  # texels that are held against all parts at once
_SPARSE = 8000  # points
_SURE = 0.9  # a texel that is so well seen borrows nothing
_LEAST_SEEN = 12  # texels that tell a shape's colour
_PATTERN, _NOISE = (
    0.75,
    10,
)  # this share of a shape's colours is its own, and so are those so many levels beyond


def unwrapped(mesh: Mesh) -> Capture:
    return Capture(mesh, uvs=unwrap(mesh, _BARE_TEXEL).uvs)


def textured(mesh: Mesh, points: Floats, colours: Colours, parts: Assembly | None) -> tuple[Capture, Capture]:
    """The mesh with its texture, and its texels as a cloud.

    All are square to the axes, of size 1, and symmetric about x = 0 if at all.
    """
    source = _Source(points, colours, bounds(mesh.vertices))
    coarsest, finest = np.sqrt(mesh.area() / np.array(_TEXELS))
    atlas = unwrap(mesh, float(np.clip(1.2 * source.spacing, finest, coarsest)))
    texels = atlas.texels()
    normals = unit(mesh.area_vectors()).astype(np.float32)
    places = texels.positions(mesh)
    owners = np.concatenate(
        [_owners(places[start : start + _BLOCK], parts) for start in range(0, len(places), _BLOCK)]
    )
    painted = _paint(places, normals[texels.faces], owners, source, parts)
    texture = Texture(atlas.image(texels, painted), np.arange(len(mesh.faces)), atlas.uvs)
    return Capture(mesh, None, [texture]), Capture(Mesh.cloud(places), painted)


class _Grid:
    def __init__(self, box: Floats) -> None:
        self._low = (box[0] - 3 * _CELL).astype(np.float32)
        self.shape = tuple(((box[1] - box[0]) / _CELL).astype(int) + 7)

    def cells(self, points: Floats) -> Indices:
        return np.ravel_multi_index(tuple(((points - self._low) / _CELL).astype(int).T), self.shape, "clip")

    def sums(self, points: Floats, values: Floats) -> Floats:
        """(channels, x, y, z)"""
        cells, size = self.cells(points), int(np.prod(self.shape))
        return np.array([np.bincount(cells, v, size) for v in values.T], np.float32).reshape(-1, *self.shape)

    def at(self, field: Floats, points: Floats) -> Floats:
        """(points, channels), trilinear."""
        places = ((points - self._low) / _CELL - 0.5).clip(0, np.array(self.shape, np.float32) - 1.001)
        cells = places.astype(np.int32)
        strides = np.array([self.shape[1] * self.shape[2], self.shape[2], 1])
        rows, shares = (
            np.ascontiguousarray(field.reshape(len(field), -1).T),
            (places - cells).astype(np.float32),
        )

        def between(first: Indices, axis: int) -> Floats:
            if axis == 3:
                return rows.take(first, axis=0)
            near = between(first, axis + 1)
            return near + shares[:, axis, None] * (between(first + strides[axis], axis + 1) - near)

        return between(cells @ strides, 0)


class _Source:
    def __init__(self, points: Floats, colours: Colours, box: Floats) -> None:
        self.points, self.colours = points.astype(np.float32), colours.astype(np.float32)
        self._tree, self.grid = tree(points), _Grid(box)
        self.spacing = max(spacing(self._tree, np.random.default_rng(0)), 1e-4) if len(points) > 9 else _CELL
        if 9 < len(points) <= _SPARSE:  # where one point in the floor's or the wall's colour makes a blotch
            self.colours = np.median(self.colours[self._tree.query(points, 9)[1]], axis=1)
        held = self.grid.sums(points, np.ones((len(points), 1)))[0] > 0
        self._near = scipy.ndimage.maximum_filter(held, 3).ravel()

    def look(self, points: Floats, normals: Floats) -> tuple[Floats, Floats]:
        """The colours at these points of a surface, and how well each was seen, from 0 to 1."""
        colours, seen = np.zeros((len(points), 3), np.float32), np.zeros(len(points), np.float32)
        asked = np.flatnonzero(self._near[self.grid.cells(points)])
        # Few points, each by itself, would show as a mosaic.
        ranks = range(1, 2 if len(self.points) > _SPARSE else 7)
        gaps, nearest = self._tree.query(points[asked], ranks, eps=0.8, distance_upper_bound=_REACH * 1.5)
        asked, gaps, nearest = (values[np.isfinite(gaps[:, 0])] for values in (asked, gaps, nearest))
        weights = np.exp((gaps[:, :1] ** 2 - gaps**2) / (2 * self.spacing**2)).astype(np.float32)
        mixed = np.einsum("nk,nkc->nc", weights, self.colours.take(nearest, axis=0, mode="clip"))
        colours[asked] = mixed / weights.sum(axis=1, keepdims=True)
        offsets = self.points[nearest[:, 0]] - points[asked]
        above = np.abs(np.einsum("ij,ij->i", offsets, normals[asked]))
        beside = np.sqrt(np.maximum(np.einsum("ij,ij->i", offsets, offsets) - above**2, 0))
        fading = np.interp((beside - 0.5 * above) / self.spacing, _FADE, (1, 0))
        seen[asked] = fading * np.interp(above, (0.6 * _REACH, _REACH), (1, 0))
        return colours, seen


def _paint(
    points: Floats, normals: Floats, owners: Indices, source: _Source, parts: Assembly | None
) -> Colours:
    colours, seen = source.look(points, normals)
    shapes = parts.assignment[owners] if parts else owners
    usual, tolerances = (v[shapes] for v in _usual_colours(colours, seen, shapes, source, parts))
    telling = seen * _typical(colours - usual, tolerances)
    departures = np.column_stack([(colours - usual) * telling[:, None], telling])
    colours *= seen[:, None]
    for matrices in _likenesses(parts, np.bincount(owners, seen, len(parts.poses) if parts else 1)):
        wanting = np.flatnonzero((seen < _SURE) & (matrices != np.eye(4)).any(axis=(1, 2))[owners])
        own = matrices[:, :3].astype(np.float32)[owners[wanting]]
        there = np.einsum("nij,nj->ni", own[..., :3], points[wanting]) + own[..., 3]
        borrowed, trust = source.look(there, np.einsum("nij,nj->ni", own[..., :3], normals[wanting]))
        trust *= (1 - seen[wanting]) * _typical(borrowed - usual[wanting], tolerances[wanting])
        departures[wanting] += trust[:, None] * np.pad(
            borrowed - usual[wanting], ((0, 0), (0, 1)), constant_values=1
        )
        colours[wanting] += trust[:, None] * borrowed
        seen[wanting] += trust
    wanting = np.flatnonzero(seen < 1)
    # Near what was seen, the usual colour takes on its tint, so that the two meet without a seam.
    some = slice(None, None, len(points) // 15_000 + 1)
    tints = source.grid.at(_spread(source.grid.sums(points[some], departures[some])), points[wanting])
    colours[wanting] += (1 - seen[wanting, None]) * (usual[wanting] + tints)
    return colours.clip(0, 255).round().astype(np.uint8)


def _typical(departures: Floats, tolerances: Floats) -> Floats:
    """1 for a shape's own pattern, and 0 for a highlight, a shadow or clutter, which must not be repeated."""
    return (2 - np.einsum("ij,ij->i", departures, departures) ** 0.5 / tolerances).clip(0, 1)


def _spread(sums: Floats) -> Floats:
    """From weighted sums and their weights to means, which fade to nothing over several cells."""
    spread = np.zeros_like(sums)
    for width, weight in ((0.8, 1), (3.0, 0.1)):
        blurred = sums
        for _ in range(3):  # each product blurs the first axis and makes it the last
            steps = np.arange(blurred.shape[1], dtype=np.float32)
            kernel = np.exp(-np.minimum(((steps[:, None] - steps) / width) ** 2 / 2, 20)) / (2.5 * width)
            blurred = np.tensordot(blurred, kernel, (1, 0))
        spread += weight * blurred
    return spread[:3] / (spread[3] + 0.006 * spread[3].max() + 1e-9)


def _owners(points: Floats, parts: Assembly | None) -> Indices:
    """The part on whose box each point lies."""
    if parts is None:
        return np.zeros(len(points), int)
    shapes, poses = parts.shapes[parts.assignment].astype(np.float32), parts.poses.astype(np.float32)
    local = poses[:, :3, :3].mT @ (points.T.astype(np.float32) - poses[:, :3, 3:])
    x, y, z = np.abs(undeform(shapes, *local.swapaxes(0, 1))) - shapes[:, SIZE].T[..., None]
    gaps = np.abs(np.maximum(np.maximum(x, y), z)).clip(_FLUSH)
    # Where several are flush, the smallest has it.
    return (gaps + 0.1 * _FLUSH * shapes[:, SIZE].sum(axis=1, keepdims=True)).argmin(axis=0)


def _likenesses(parts: Assembly | None, seen: Floats) -> Iterator[Floats]:
    """(parts, 4, 4) each: to the mirror image, to the best seen twin, and to that one's other face."""
    yield np.tile(np.diag([-1.0, 1, 1, 1]), (len(seen), 1, 1))
    if parts is None:
        return
    best = np.where(np.equal.outer(parts.assignment, parts.assignment), seen, -1).argmax(axis=1)
    inward, is_best = np.linalg.inv(parts.poses), best == np.arange(len(best))
    yield np.where(is_best[:, None, None], np.eye(4), parts.poses[best] @ inward)
    thinnest = parts.shapes[parts.assignment, SIZE].argmin(axis=1)
    yield parts.poses[best] * (1 - 2 * np.eye(4)[thinnest, None]) @ inward


def _usual_colours(
    colours: Floats, seen: Floats, shapes: Indices, source: _Source, parts: Assembly | None
) -> tuple[Floats, Floats]:
    """(shapes, 3), and how far from that each one's own colours go.

    One that was not seen takes after its role, or else after what was seen nearest to it.
    """
    sure = np.flatnonzero(seen > _SURE)
    sure = sure[:: len(sure) // 6000 + 1]
    colours, some = colours[sure], slice(None, None, len(source.points) // 2000 + 1)
    roles, usual, deviations = np.array(parts.shape_roles() if parts else [""]), [], []
    for shape, role in enumerate(roles):
        own = colours[shapes[sure] == shape]
        if len(own) < _LEAST_SEEN:
            own = colours[roles[shapes[sure]] == role]
        if len(own) < _LEAST_SEEN:
            middle = parts.poses[parts.assignment == shape][0, :3, 3] if parts else np.zeros(3)
            gaps = np.linalg.norm(source.points[some] - middle, axis=1)
            own = source.colours[some][gaps <= np.quantile(gaps, 0.15)]
        usual.append(np.median(own, axis=0))
        deviations.append(np.quantile(np.linalg.norm(own - usual[-1], axis=1), _PATTERN))
    return np.array(usual, np.float32), np.array(deviations, np.float32) + _NOISE
