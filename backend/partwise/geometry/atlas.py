"""UVs without overlap: a mesh is cut into charts that face along an axis, which are packed in a square."""

from typing import NamedTuple

import numpy as np
import scipy

from ..core.arrays import Floats, Indices, Mask
from ..core.mesh import Mesh, unit

MARGIN = 2  # texels around each chart
_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3)])
_PLANES = np.array([[1, 2], [2, 0], [0, 1], [2, 1], [0, 2], [1, 0]])  # seen from each, unmirrored
_LEAST_FACING = 0.3  # a cosine: a face may follow its neighbours into a chart that it is so oblique to
_ROUNDS = 6  # of peeling layers off the charts that wind over themselves
_CHECKED_ROWS = 256


class Texels(NamedTuple):
    """Those of an image that a mesh covers."""

    pixels: Indices  # (k,): row * side + column, from the top
    faces: Indices  # (k,)
    weights: Floats  # (k, 2): of each face's second and third corners

    def positions(self, mesh: Mesh) -> Floats:
        a, b, c = mesh.vertices.astype(np.float32).take(mesh.faces.T, axis=0)
        a, b, c = (corner.take(self.faces, axis=0) for corner in (a, b - a, c - a))
        return a + self.weights[:, :1] * b + self.weights[:, 1:] * c


class Atlas(NamedTuple):
    uvs: Floats  # (m, 3, 2), within the unit square
    side: int  # in texels
    rims: Mask  # (m, 3): the edges, each from its corner to the next, at which a chart ends

    def texels(self) -> Texels:
        """With those that a rim only touches, so that the thinnest chart has some."""
        corners = ((self.uvs * (1, -1) + (0, 1)) * self.side).astype(np.float32)
        inner, outer = _interior(corners, self.side), _along(corners, self.rims, self.side)
        taken = np.full(self.side**2, -1, np.int32)
        taken[outer.pixels] = np.arange(len(outer.pixels))
        taken[inner.pixels] = -1
        extra = taken[taken >= 0]
        return Texels(*(np.concatenate([a, b[extra]]) for a, b in zip(inner, outer, strict=True)))

    def image(self, texels: Texels, values: np.ndarray) -> np.ndarray:
        """(side, side, channels). Charts spread into their margins, so that filtering shows no seams."""
        nearest = np.full((self.side, self.side), -1, np.int32)
        nearest.ravel()[texels.pixels] = np.arange(len(values))
        for _ in range(MARGIN):
            for view in (nearest, nearest[::-1], nearest.T, nearest.T[::-1]):
                np.copyto(view[1:], view[:-1].copy(), where=view[1:] < 0)
        background = values[:: len(values) // 1000 + 1].mean(axis=0).astype(values.dtype)
        return np.vstack([values, background]).take(nearest, axis=0)


def unwrap(mesh: Mesh, texel: float) -> Atlas:
    """`texel` is a length. A mesh that is square to the axes has fewest charts."""
    neighbours, facing = _neighbours(mesh), _facing(mesh)
    flat = mesh.vertices[:, _PLANES].reshape(-1, 2).take(6 * mesh.faces + facing[:, None], axis=0) / texel
    layers, own = facing.copy(), np.arange(len(facing))
    for attempt in range(_ROUNDS + 1):
        joined = (neighbours >= 0) & (layers[neighbours] == layers[:, None])
        charts = _components(np.where(joined, neighbours, own[:, None]))
        uvs, side = _laid_out(flat, charts)
        hidden = overlapping(uvs, mesh.vertices[mesh.faces[:, 0], facing % 3])
        if not hidden.any():
            break
        # In the end they go one by one, which always helps.
        layers[hidden] = layers.max() + 1 + (facing if attempt < _ROUNDS - 2 else own)[hidden]
    return Atlas(uvs, side, ~joined)


def pack(sizes: Floats) -> tuple[Indices, int]:
    """Where each of the (n, 2) rectangles starts, in texels, and the side of the square that holds them."""
    cells = np.ceil(sizes).astype(int) + 2 * MARGIN
    order = np.argsort(-cells[:, 1], kind="stable")
    widths, heights = cells[order].T
    ends, side = np.cumsum(widths), int(max(np.sqrt(widths @ heights), cells.max()))
    places = np.empty_like(cells)
    while True:
        side, first, top = side + -side % 4, 0, 0
        while first < len(order) and top + heights[first] <= side:  # a shelf, as high as its first
            start = ends[first] - widths[first]
            row = slice(first, int(np.searchsorted(ends, start + side, "right")))
            places[order[row], 0], places[order[row], 1] = ends[row] - widths[row] - start, top
            first, top = row.stop, top + heights[first]
        if first == len(order):
            return places + MARGIN, side
        side += side // 40 + 1


def overlapping(uvs: Floats, depths: Floats) -> Mask:
    """The faces that lie behind another, on any of many rows across the square."""
    faces, rows, left, right = _spans(uvs * _CHECKED_ROWS)
    wide = np.flatnonzero(right - left > 2e-3)
    starts, ends = (rows[wide] * 2.0 * _CHECKED_ROWS + edge[wide] for edge in (left, right))
    order = starts.argsort()
    faces, starts, ends = faces[wide[order]], starts[order], ends[order]
    reached = np.maximum.accumulate(ends)
    later = np.flatnonzero(starts[1:] < reached[:-1] - 1e-3) + 1
    one, other = faces[later], faces[np.searchsorted(reached, reached[later - 1])]
    hidden = np.zeros(len(uvs), bool)
    hidden[np.where(depths[one] < depths[other], one, other)] = True
    return hidden


def _facing(mesh: Mesh) -> Indices:
    """The direction of each face. Bumps follow the surface around them, which spares many small charts."""
    own = unit(mesh.area_vectors()) @ _DIRECTIONS.T
    around = mesh.normals().take(mesh.faces.T, axis=0).mean(axis=0) @ _DIRECTIONS.T
    is_square = own > 0.97
    return np.where(own > _LEAST_FACING, around + 0.2 * own + 2 * is_square, -9).argmax(axis=1)


def _neighbours(mesh: Mesh) -> Indices:
    """(m, 3): the face across each edge, or -1."""
    starts, ends = mesh.faces.ravel().astype(np.int64), np.roll(mesh.faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * len(mesh.vertices) + np.maximum(starts, ends)
    order = keys.argsort()
    pairs = np.flatnonzero(np.diff(keys[order]) == 0)
    across = np.full(len(keys), -1)
    across[order[pairs]], across[order[pairs + 1]] = order[pairs + 1] // 3, order[pairs] // 3
    return across.reshape(-1, 3)


def _components(links: Indices) -> Indices:
    graph = scipy.sparse.csr_array(
        (np.ones(links.size), links.ravel(), np.arange(0, links.size + 1, 3)), (len(links),) * 2
    )
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def _laid_out(flat: Floats, charts: Indices) -> tuple[Floats, int]:
    """Each chart lies on its longer side."""
    order = charts.argsort(kind="stable")
    firsts = 3 * np.searchsorted(charts[order], np.arange(charts.max() + 1))
    points = flat.take(order, axis=0).reshape(-1, 2)
    low = np.minimum.reduceat(points, firsts)
    sizes = np.maximum.reduceat(points, firsts) - low
    local, tall = flat - low[charts, None], (sizes[:, 1] > sizes[:, 0])[charts]
    local[tall] = np.stack([local[tall, :, 1], sizes[charts[tall], :1] - local[tall, :, 0]], axis=2)
    places, side = pack(-np.sort(-sizes))
    return (local + places[charts, None]) / side, side


def _ranges(starts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """Which range each number is of, and the numbers."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + np.repeat(starts - np.cumsum(counts) + counts, counts)


def _spans(corners: Floats) -> tuple[Indices, Indices, Floats, Floats]:
    """Where the middle of each row crosses each triangle: the face, the row, and from where to where."""
    by_height = corners[..., 1].argsort(axis=1) + 3 * np.arange(len(corners))[:, None]
    (x0, y0), (x1, y1), (x2, y2) = corners.reshape(-1, 2).take(by_height.T, axis=0).transpose(0, 2, 1)
    first, last = np.ceil(y0 - 0.5).astype(int), np.ceil(y2 - 0.5).astype(int)
    faces, rows = _ranges(first, last - first)
    long, upper, lower = (
        (xb - xa) / np.maximum(yb - ya, 1e-9)
        for xa, ya, xb, yb in ((x0, y0, x2, y2), (x0, y0, x1, y1), (x1, y1, x2, y2))
    )
    past = rows + 0.5 - y1[faces]
    one = x0[faces] + (rows + 0.5 - y0[faces]) * long[faces]
    other = x1[faces] + past * np.where(past < 0, upper[faces], lower[faces])
    return faces, rows, np.minimum(one, other), np.maximum(one, other)


def _interior(corners: Floats, side: int) -> Texels:
    faces, rows, left, right = _spans(corners)
    first, last = np.ceil(left - 0.5).astype(int), np.ceil(right - 0.5).astype(int)
    spans, columns = _ranges(first, last - first)
    faces, rows = faces[spans], rows[spans]
    (ax, ay), (bx, by), (cx, cy) = (
        c.T for c in (corners[:, 0], *(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1))
    )
    area = bx * cy - by * cx
    area[np.abs(area) < 1e-12] = 1
    x, y = columns.astype(np.float32) + 0.5 - ax[faces], rows.astype(np.float32) + 0.5 - ay[faces]
    second = x * (cy / area)[faces] - y * (cx / area)[faces]
    third = y * (bx / area)[faces] - x * (by / area)[faces]
    return Texels(rows * side + columns, faces, np.column_stack([second, third]).clip(0, 1))


def _along(corners: Floats, rims: Mask, side: int) -> Texels:
    faces, edges = np.nonzero(rims)
    starts, ends = corners[faces, edges], corners[faces, (edges + 1) % 3]
    counts = np.abs(ends - starts).max(axis=1).astype(int) + 1
    owners, steps = _ranges(np.zeros_like(counts), counts)
    shares = ((steps + 0.5) / counts[owners]).astype(np.float32)[:, None]
    columns, rows = (starts[owners] + shares * (ends - starts)[owners]).astype(int).T
    at_corner = np.array([[0, 0], [1, 0], [0, 1], [0, 0]], np.float32)
    weights = at_corner[edges[owners]] * (1 - shares) + at_corner[edges[owners] + 1] * shares
    return Texels(rows * side + columns, faces[owners], weights)
