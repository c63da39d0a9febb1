"""The formats of laser scanners. Each library is imported only when its format is read."""

from pathlib import Path

import numpy as np

from ..core.capture import Capture, as_colours, combine
from ..core.errors import PartwiseError
from ..core.options import require_few_enough


def _require_all(read: int, claimed: int) -> None:
    if read < claimed:
        raise PartwiseError(f"The file is cut short: it claims {claimed:,} points, and holds {read:,}.")


def read_las(path: Path) -> Capture:
    import laspy

    with laspy.open(path) as file:
        header = file.header
        require_few_enough(header.point_count)
        if not header.are_points_compressed:
            room = path.stat().st_size - header.offset_to_point_data
            _require_all(room // header.point_format.size, header.point_count)
        cloud = file.read()
    _require_all(len(cloud.points), header.point_count)
    names = [name for name in ("red", "green", "blue") if name in cloud.point_format.dimension_names]
    channels = np.array([cloud[name] for name in names]).T
    return Capture.cloud(cloud.xyz, as_colours(channels) if channels.any() else None)


def read_pcd(path: Path) -> Capture:
    from pypcd4 import PointCloud

    cloud = PointCloud.from_path(path)
    rows = np.atleast_1d(cloud.pc_data)
    _require_all(len(rows), cloud.metadata.points)
    points = np.column_stack([rows[axis] for axis in "xyz"])
    for name in {"rgb", "rgba"} & set(cloud.fields):
        packed = np.ascontiguousarray(rows[name])
        # PCL packs three bytes into a float's bits, but writes them to text as the number they spell.
        spelled = packed.dtype.kind == "f" and np.isfinite(packed).all() and (packed >= 1).all()
        packed = packed.astype("<u4") if spelled and (packed < 2**32).all() else packed
        return Capture.cloud(points, packed.view(np.uint8).reshape(len(rows), -1)[:, 2::-1].copy())
    return Capture.cloud(points)


def read_e57(path: Path) -> Capture:
    from pye57 import E57

    with E57(str(path)) as file:
        counts = [file.get_header(number).point_count for number in range(file.scan_count)]
        require_few_enough(sum(counts))
        scans = [
            file.read_scan(int(n), colors=True, ignore_missing_fields=True) for n in np.flatnonzero(counts)
        ]
    stations = [
        Capture.cloud(
            np.column_stack([scan[f"cartesian{axis}"] for axis in "XYZ"]),
            as_colours(np.column_stack([scan[f"color{name}"] for name in ("Red", "Green", "Blue")]))
            if "colorRed" in scan
            else None,
        )
        for scan in scans
    ]
    return combine(stations or [Capture.cloud(np.empty((0, 3)))])
