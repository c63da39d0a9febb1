"""The formats of laser scanners. Each library is imported only when its format is read."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.capture import Capture, as_colours, combine, from_packed
from ..core.errors import PartwiseError
from ..core.options import require_few_enough
from ..core.transforms import affine, apply

_BLOCK = 2**18  # points
_CHANNELS = ("red", "green", "blue")
_CARTESIAN = ["cartesianX", "cartesianY", "cartesianZ"]
_SPHERICAL = ["sphericalRange", "sphericalAzimuth", "sphericalElevation"]
_E57_CHANNELS = ["colorRed", "colorGreen", "colorBlue"]


def require_all(read: int, claimed: int) -> None:
    if read < claimed:
        raise PartwiseError(f"The file is cut short: it claims {claimed:,} points, and holds {read:,}.")


def stacked(rows: Any, names: list[str] | tuple[str, ...], kind: type | None = None) -> np.ndarray:
    """(n, names) from the fields of records, without a copy on the way."""
    return np.stack([rows[name] for name in names], axis=1, dtype=kind)


def read_las(path: Path) -> Capture:
    import laspy

    with laspy.open(path) as file:
        header, count = file.header, 0
        require_few_enough(header.point_count)
        if not header.are_points_compressed:
            room = path.stat().st_size - header.offset_to_point_data
            require_all(room // header.point_format.size, header.point_count)
        points, colours = np.empty((header.point_count, 3)), np.zeros((header.point_count, 3), np.uint16)
        for block in file.chunk_iterator(4 * _BLOCK):
            rows = slice(count, count := count + len(block))
            points[rows] = stacked(block.array, ("X", "Y", "Z")) * header.scales + header.offsets
            if "red" in header.point_format.dimension_names:
                colours[rows] = stacked(block.array, _CHANNELS)
    require_all(count, header.point_count)
    return Capture.cloud(points, as_colours(colours) if colours.any() else None)


def read_pcd(path: Path) -> Capture:
    from pypcd4 import MetaData, PointCloud

    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines: list[str] = []
        while (line := file.readline(2**12)) and len(lines) < 100:
            lines.append(line.strip())
            if line.startswith("DATA"):
                break
        header = MetaData.parse_header(lines)
        if header.data == "ascii":  # pypcd4 wants single blanks, and rounds packed colours to floats
            rows = np.loadtxt(file, [(name, float) for name in header.build_dtype().names], ndmin=1)
        else:
            rows = np.atleast_1d(PointCloud.from_path(path).pc_data)
    require_all(len(rows), header.points)
    points, fields = stacked(rows, ("x", "y", "z"), float), set(header.fields)
    for name in {"rgb", "rgba"} & fields:
        return Capture.cloud(points, from_packed(rows[name]))
    for names in (_CHANNELS, ("r", "g", "b")):
        if set(names) <= fields:
            return Capture.cloud(points, as_colours(stacked(rows, names)))
    return Capture.cloud(points)


def read_e57(path: Path) -> Capture:
    from pye57 import E57

    with E57(str(path)) as file:
        headers = [file.get_header(number) for number in range(file.scan_count)]
        require_few_enough(sum(header.point_count for header in headers))
        return combine([_e57_station(file.image_file, header) for header in headers if header.point_count])


def _e57_station(image: Any, header: Any) -> Capture:
    """pye57's own reading takes every colour for a byte, and a pose's numbers in the file's order."""
    from pye57 import libe57

    axes = _CARTESIAN if set(_CARTESIAN) <= set(header.point_fields) else _SPHERICAL
    channels = _E57_CHANNELS if set(_E57_CHANNELS) <= set(header.point_fields) else []
    state = "cartesianInvalidState" if axes is _CARTESIAN else "sphericalInvalidState"
    fields = {name: np.zeros(_BLOCK) for name in (*axes, *channels, state)}
    buffers = libe57.VectorSourceDestBuffer()
    for name in fields.keys() & set(header.point_fields):
        buffers.append(libe57.SourceDestBuffer(image, name, fields[name], _BLOCK, True, True))
    points, colours = (
        np.empty((header.point_count, 3)),
        np.empty((header.point_count, len(channels)), np.float32),
    )
    pose, reader, count = _e57_pose(header.node), header.points.reader(buffers), 0
    try:
        while size := reader.read():
            block = stacked(fields, axes + channels)[:size][fields[state][:size] == 0]
            rows = slice(count, count := count + len(block))
            points[rows] = apply(pose, block[:, :3] if axes is _CARTESIAN else _from_spherical(*block.T[:3]))
            colours[rows] = block[:, 3:]
    finally:
        reader.close()
    if not colours[:count].any():
        return Capture.cloud(points[:count])
    full = _e57_number(header.node, "colorLimits/colorRedMaximum", 0)
    return Capture.cloud(points[:count], as_colours(colours[:count], full * (colours[:count].max() <= full)))


def _e57_number(node: Any, path: str, default: float) -> float:
    for name in path.split("/"):
        if not node.isDefined(name):
            return default
        node = node[name]
    return float(node.scaledValue() if hasattr(node, "scaledValue") else node.value())


def _e57_pose(node: Any) -> Floats:
    from scipy.spatial.transform import Rotation

    turn = [_e57_number(node, f"pose/rotation/{name}", 0) for name in "xyzw"]
    shift = [_e57_number(node, f"pose/translation/{name}", 0) for name in "xyz"]
    return affine(Rotation.from_quat(turn).as_matrix() if any(turn) else np.eye(3), shift)


def _from_spherical(reach: Floats, azimuth: Floats, elevation: Floats) -> Floats:
    level = reach * np.cos(elevation)
    return np.column_stack([level * np.cos(azimuth), level * np.sin(azimuth), reach * np.sin(elevation)])


def read_ptx(path: Path) -> Capture:
    stations: list[Capture] = []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = filter(str.strip, file)
        while header := list(islice(lines, 10)):
            stations.append(_ptx_station(header, lines, sum(len(s.mesh.vertices) for s in stations)))
    return combine(stations)


def _ptx_station(header: list[str], lines: Iterator[str], earlier_points: int) -> Capture:
    """The grid's size, the scanner's place and axes, a pose by columns, and a line for each direction."""
    if [len(line.split()) for line in header] != [1, 1, 3, 3, 3, 3, 4, 4, 4, 4]:
        raise PartwiseError("A station does not start with the ten lines of a PTX header.")
    cells, pose = int(header[0]) * int(header[1]), np.loadtxt(header[6:]).T
    points, colours = [np.empty((0, 3))], []
    for start in range(0, cells, _BLOCK):
        wanted = min(_BLOCK, cells - start)
        text = list(islice(lines, wanted))
        require_all(start + len(text) if len(text) < wanted else cells, cells)
        # Zeros stand where nothing came back, and some writers give those no colour.
        rows = [line for line in text if line.split(maxsplit=3)[:3] != ["0", "0", "0"]]
        block = np.loadtxt(rows, ndmin=2) if rows else np.empty((0, 3))
        if len(block := block[block[:, :3].any(axis=1)]):
            points.append(apply(pose, block[:, :3]))
            colours.append(
                block[:, -3:].astype(np.float32) if block.shape[1] in (6, 7) else np.empty((len(block), 0))
            )
        require_few_enough(earlier_points + sum(map(len, points)))
    channels = np.vstack(colours or [np.empty((0, 0))])
    return Capture.cloud(np.vstack(points), as_colours(channels) if channels.any() else None)
