"""The shapes of the experiments, prepared once. All are centred and have diagonal 1."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from partwise.core.arrays import Floats
from partwise.core.mesh import Mesh
from partwise.core.transforms import apply
from partwise.evaluation.clouds import POINTS
from partwise.geometry.points import normalising, resample
from partwise.geometry.solid import Solid
from partwise.io.read import read_shape
from partwise.training.data.corpus import Corpus, cached

MODELNET = ("bed", "chair", "desk", "dresser", "night_stand", "sofa", "table")
LEG = 2  # among PartNet's labels

_SURFACE, _QUERIES = 8192, 16384
_SOLID = np.dtype(
    [
        ("surface", np.float16, (_SURFACE, 3)),
        ("queries", np.float16, (_QUERIES, 3)),
        ("distances", np.float16, (_QUERIES,)),
        ("side", np.float32),  # the longest of its box
    ]
)
_LABELLED = np.dtype([("surface", np.float16, (POINTS, 3)), ("labels", np.int8, (POINTS,))])
_VALIDATED = 10  # one training shape in this many
_PARTNET_TESTED = 360


@dataclass(frozen=True)
class Data:
    """A split is "train", "validation" or "test"."""

    source: Path
    prepared: Path

    def meshes(self, category: str, split: str) -> list[Path]:
        return list(_of_split(np.array(self._files(category, split)), split))

    def solids(self, category: str, split: str) -> Corpus:
        files = self._files(category, split)
        path = self.prepared / f"{category}-{files[0].parent.name}.npy"
        return _of_split(cached(path, _SOLID, len(files), lambda n, random: _solid(files[n], random)), split)

    def _files(self, category: str, split: str) -> list[Path]:
        return sorted(
            (self.source / "modelnet" / category / ("test" if split == "test" else "train")).glob("*.ply")
        )

    def partnet(self, split: str) -> Corpus:
        boxes = dict(np.load(self.source / "partnet-chair-boxes.npz"))
        chairs = np.random.default_rng(0).permutation(np.unique(boxes["chair"]))

        def chair(number: int, random: np.random.Generator) -> Corpus:
            own = boxes["chair"] == chairs[number]
            return _labelled({name: values[own].astype(float) for name, values in boxes.items()}, random)

        records = cached(self.prepared / "partnet.npy", _LABELLED, len(chairs), chair)
        return records[:_PARTNET_TESTED] if split == "test" else _of_split(records[_PARTNET_TESTED:], split)

    def clouds(self, name: str, split: str) -> Floats:
        """(shapes, n, 3), shuffled. Airplanes have only 1,024 points."""
        if name == "airplane":
            both = np.load(self.source / "modelnet-airplane-points.npz")
            clouds = _of_split(both["test" if split == "test" else "train"], split)
            return np.random.default_rng(0).permutation(clouds, axis=1).astype(np.float32)
        records = self.partnet(split) if name == "partnet" else self.solids(name, split)
        return records["surface"][:, :POINTS].astype(np.float32)


def read_mesh(path: Path) -> Mesh:
    mesh = read_shape(path)
    return mesh.moved(normalising(mesh.vertices))


def _of_split(shapes: Corpus, split: str) -> Corpus:
    validated = np.arange(len(shapes)) % _VALIDATED == 0
    return shapes if split == "test" else shapes[validated == (split == "validation")]


def _solid(path: Path, random: np.random.Generator) -> Corpus:
    """Half of the queries lie anywhere in the cube, as in the paper. The others lie near the surface."""
    mesh = read_mesh(path)
    solid, side = Solid.of_mesh(mesh, random), np.ptp(mesh.vertices, axis=0).max()
    surface = resample(solid.surface, _SURFACE, random)
    near = surface + random.choice([0.01, 0.03], (_SURFACE, 1)) * random.normal(size=surface.shape)
    queries = random.permutation(np.vstack([near, side * random.uniform(-0.6, 0.6, near.shape)]))
    return np.array((surface, queries, solid.signed_distance(queries), side), _SOLID)


def _labelled(boxes: dict[str, Floats], random: np.random.Generator) -> Corpus:
    """Points on the boxes' faces, except where another box buries them."""
    sizes, axes, centres = boxes["size"], boxes["axes"], boxes["centre"]
    areas = (np.roll(sizes, 1, axis=1) * np.roll(sizes, 2, axis=1)).ravel()
    box, axis = np.divmod(random.choice(len(areas), 2 * POINTS, p=areas / areas.sum()), 3)
    inside = random.uniform(-0.5, 0.5, (len(box), 3))
    local = np.where(np.arange(3) == axis[:, None], np.sign(inside) / 2, inside) * sizes[box]
    points = centres[box] + np.einsum("na,nac->nc", local, axes[box])
    within = np.abs((points - centres[:, None]) @ axes.transpose(0, 2, 1)) < 0.49 * sizes[:, None] - 1e-3
    kept = resample(np.flatnonzero(~within.all(axis=2).any(axis=0)), POINTS, random)
    return np.array((apply(normalising(points), points[kept]), boxes["label"][box[kept]]), _LABELLED)
