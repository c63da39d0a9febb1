"""A user's folder of shapes. ShapeNetCore's, ShapeNet-Part's and ModelNet's layouts are recognised."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.errors import PartwiseError
from ...core.mesh import Mesh
from ...core.options import SCAN_SUFFIXES
from ...core.transforms import Z, rotation, scaling, upright
from ...geometry.points import diagonal, grounding
from ...io.read import read_shape, up_axis
from ...scans.clean import usable_shape
from ...scans.specks import without_specks

MAX_SHAPES = 100_000
_HELD_OUT = 10  # one shape in this many, unless the library has its own test split
_TYPICAL = 1.5  # metres across
_UNITS = (1, 0.01, 0.001)
_SYNSETS = {
    "airplane": "02691156", "bed": "02818832", "bench": "02828884", "shelf": "02871439",
    "cabinet": "02933112", "chair": "03001627", "lamp": "03636649", "sofa": "04256520", "table": "04379243",
}  # fmt: skip


@dataclass(frozen=True)
class Library:
    training: list[Path]
    held_out: list[Path]
    up: str | None
    height: float  # of every shape, in metres; 0 keeps their own sizes
    sized: bool = True  # whether the files' sizes mean anything
    heading: float = 0  # of their fronts, once they are upright

    def read(self, path: Path) -> Mesh:
        """In metres, facing -Y, standing at the origin."""
        mesh = without_specks(usable_shape(read_shape(path))[0])
        mesh = mesh.moved(rotation(Z, -self.heading) @ upright(up_axis(path, self.up) or "z"))
        tall, across = np.ptp(mesh.vertices[:, 2]), diagonal(mesh.vertices)
        if tall <= 1e-3 * across:
            raise PartwiseError("It is flat.")
        unit = min(_UNITS, key=lambda unit: abs(np.log(across * unit / _TYPICAL)))
        scale = self.height / tall or (unit if self.sized else _TYPICAL / across)
        return mesh.moved(scaling(scale) @ grounding(mesh.vertices))


def open_library(folder: Path, category: str, up: str | None = None, height: float = 0) -> Library:
    """`folder` may be one category's, or a whole dataset's."""
    if not folder.is_dir():
        raise PartwiseError(f"There is no folder {folder}.")
    folder = _own_folder(folder.resolve(), category)
    if (folder / "train").is_dir() and (folder / "test").is_dir():
        training, held_out = _shapes(folder / "train"), _shapes(folder / "test")
        sized = not training or training[0].suffix.lower() != ".off"  # ModelNet's are in any unit
        return Library(training, held_out, up, height, sized)
    files = _shapes(folder)
    training, held_out = (
        [f for n, f in enumerate(files, 1) if n % _HELD_OUT],
        files[_HELD_OUT - 1 :: _HELD_OUT],
    )
    if not _is_synset(folder):
        return Library(training, held_out, up, height)
    second_version = bool(files) and files[0].name == "model_normalized.obj"
    return Library(training, held_out, up or "y", height, False, np.pi if second_version else np.pi / 2)


def _is_synset(folder: Path) -> bool:
    return len(folder.name) == 8 and folder.name.isdigit() and folder.name.startswith("0")


def _own_folder(folder: Path, category: str) -> Path:
    inside = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    name = category if category in inside else _synsets(folder).get(category, "")
    if name in inside:
        return inside[name]
    if any(_is_synset(path) or (path / "train").is_dir() for path in inside.values()):
        raise PartwiseError(f"The dataset in {folder} has no {category}. Name one category's own folder.")
    return folder


def _synsets(folder: Path) -> dict[str, str]:
    """ShapeNet's folder for each name, from the list that the dataset brings."""
    listed, taxonomy = folder / "synsetoffset2category.txt", folder / "taxonomy.json"
    if listed.exists():
        words = listed.read_text("utf-8").lower().split()
        return dict(zip(words[::2], words[1::2], strict=False))
    entries = json.loads(taxonomy.read_bytes()) if taxonomy.exists() else []
    present = [entry for entry in entries if (folder / entry["synsetId"]).is_dir()]
    return _SYNSETS | {n.replace(" ", "_"): e["synsetId"] for e in present for n in e["name"].split(",")}


def _shapes(folder: Path) -> list[Path]:
    files = []
    for path in folder.rglob("*"):
        hidden = any(name.startswith(".") for name in path.relative_to(folder).parts)
        if path.suffix.lower() in SCAN_SUFFIXES and not hidden and path.is_file():
            files.append(path)
        if len(files) > MAX_SHAPES:
            raise PartwiseError(f"{folder} holds more than {MAX_SHAPES:,} shapes. Name a smaller folder.")
    return sorted(files)
