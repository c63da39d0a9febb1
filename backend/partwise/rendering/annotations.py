"""Boxes around what a picture shows, and a whole job's as one COCO file."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.options import FURNITURE
from ..core.transforms import apply

ENDING, VERSION = "boxes.json", 1


class Instance(NamedTuple):
    category: str
    bounds: Floats  # (2, 3), in its own coordinates
    pose: Floats  # (4, 4), rigid: from those to the coordinates of the item's files


def describe(instances: list[Instance], pieces: Indices, parts: Indices, names: list[list[str]]) -> bytes:
    """`pieces` and `parts` are the two masks, and `names` those of each piece's parts."""
    records = []
    for number, ((category, bounds, pose), own_names) in enumerate(zip(instances, names, strict=True), 1):
        seen = pieces == number
        shown = [(part, name, seen & (parts == part)) for part, name in enumerate(own_names, 1)]
        records.append({
            "instance": number, "category": category, "pixels": int(seen.sum()), "box": _box(seen),
            "centre": apply(pose, bounds.mean(axis=0)).tolist(), "size": np.ptp(bounds, axis=0).tolist(),
            "axes": pose[:3, :3].T.tolist(), "runs": _runs(seen),
            "parts": [{"part": part, "name": name, "box": _box(mask)} for part, name, mask in shown],
        })  # fmt: skip
    height, width = pieces.shape
    return json.dumps({"version": VERSION, "width": width, "height": height, "pieces": records}).encode()


def _box(mask: Mask) -> list[int] | None:
    """Left, top, width and height."""
    if not mask.any():
        return None
    (left, right), (top, bottom) = (np.flatnonzero(mask.any(axis=axis))[[0, -1]].tolist() for axis in (0, 1))
    return [left, top, right - left + 1, bottom - top + 1]


def _runs(mask: Mask) -> list[int]:
    """COCO's run lengths: down the columns, starting with the background."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return np.diff([0, *changes, mask.size]).tolist()


def write_coco(file: IO[bytes], folder: Path, names: list[str]) -> None:
    """Of the views whose boxes are in the files `names`. A large job's masks never are in memory at once."""
    images: list[dict[str, Any]] = []
    categories = {category: number for number, category in enumerate(FURNITURE, 1)}

    def annotations() -> Iterator[dict[str, Any]]:
        for name in names:
            view, picture = json.loads((folder / name).read_bytes()), name.removesuffix(ENDING) + "colour.png"
            height, width = view["height"], view["width"]
            images.append({"id": len(images) + 1, "file_name": picture, "width": width, "height": height})
            for piece in filter(lambda piece: piece["pixels"], view["pieces"]):
                yield {
                    "image_id": len(images), "bbox": piece["box"], "area": piece["pixels"], "iscrowd": 0,
                    "category_id": categories.setdefault(piece["category"], len(categories) + 1),
                    "segmentation": {"size": [height, width], "counts": piece["runs"]},
                }  # fmt: skip

    file.write(b'{"info": {"description": "Rendered by Partwise"}, "licenses": []')
    _write_list(file, "annotations", ({"id": n} | each for n, each in enumerate(annotations(), 1)))
    _write_list(file, "images", images)
    _write_list(file, "categories", ({"id": n, "name": name} for name, n in categories.items()))
    file.write(b"}\n")


def _write_list(file: IO[bytes], key: str, records: Iterable[dict[str, Any]]) -> None:
    file.write(f',\n"{key}": ['.encode())
    file.writelines(b"," * bool(n) + b"\n" + json.dumps(each).encode() for n, each in enumerate(records))
    file.write(b"]")
