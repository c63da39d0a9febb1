"""The shapes of the experiments, prepared once. All are centred and have diagonal 1."""

from collections.abc import Callable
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
LABELLED = ("partnet", "toy")
SEAT, LEG, ARM = 1, 2, 3  # among PartNet's labels

_SURFACE, _QUERIES = 8192, 16384
_SOLID = np.dtype(
    [
        ("surface", np.float16, (_SURFACE, 3)),
        ("queries", np.float16, (_QUERIES, 3)),
        ("distances", np.float16, (_QUERIES,)),
        ("side", np.float32),  # the longest of its box
    ]
)
_CLOUD = np.dtype([("surface", np.float16, (POINTS, 3))])
_LABELLED = np.dtype([("surface", np.float16, (POINTS, 3)), ("labels", np.int8, (POINTS,))])
_VALIDATED = 10  # one training shape in this many
_TOYS = 200
_PARTNET_USED, _PARTNET_TESTED = 2000, 360  # chairs


@dataclass(frozen=True)
class Data:
    """A split is "train", "validation" or "test"."""

    source: Path
    prepared: Path

    def meshes(self, category: str, split: str) -> list[Path]:
        return list(_of_split(np.array(self._files(category, split)), split))

    def solids(self, category: str, split: str) -> Corpus:
        return self._of_meshes(category, split, _SOLID, _solid)

    def _of_meshes(
        self, category: str, split: str, layout: np.dtype, make: Callable[[Mesh, np.random.Generator], Corpus]
    ) -> Corpus:
        files = self._files(category, split)
        path = self.prepared / f"{category}-{files[0].parent.name}{make.__name__}.npy"
        records = cached(path, layout, len(files), lambda n, random: make(read_mesh(files[n]), random))
        return _of_split(records, split)

    def _files(self, category: str, split: str) -> list[Path]:
        return sorted(
            (self.source / "modelnet" / category / ("test" if split == "test" else "train")).glob("*.ply")
        )

    def _partnet(self, split: str) -> Corpus:
        boxes = dict(np.load(self.source / "partnet-chair-boxes.npz"))
        chairs = np.random.default_rng(0).permutation(np.unique(boxes["chair"]))[:_PARTNET_USED]

        def chair(number: int, random: np.random.Generator) -> Corpus:
            own = boxes["chair"] == chairs[number]
            return _labelled({name: values[own].astype(float) for name, values in boxes.items()}, random)

        records = cached(self.prepared / "partnet.npy", _LABELLED, len(chairs), chair)
        return records[:_PARTNET_TESTED] if split == "test" else _of_split(records[_PARTNET_TESTED:], split)

    def labelled(self, name: str, split: str) -> Corpus:
        """Of "partnet" or of "toy"."""
        if name == "partnet":
            return self._partnet(split)
        records = cached(self.prepared / "toy.npy", _LABELLED, _TOYS, lambda _, random: _toy(random))
        return records[: _TOYS // 4] if split == "test" else _of_split(records[_TOYS // 4 :], split)

    def clouds(self, name: str, split: str) -> Floats:
        """(shapes, n, 3), shuffled. Airplanes have only 1,024 points."""
        if name == "airplane":
            both = np.load(self.source / "modelnet-airplane-points.npz")
            clouds = _of_split(both["test" if split == "test" else "train"], split)
            return np.random.default_rng(0).permutation(clouds, axis=1).astype(np.float32)
        is_boxes = name in LABELLED
        records = self.labelled(name, split) if is_boxes else self._of_meshes(name, split, _CLOUD, _cloud)
        return records["surface"].astype(np.float32)


def read_mesh(path: Path) -> Mesh:
    mesh = read_shape(path)
    return mesh.moved(normalising(mesh.vertices))


def _of_split(shapes: Corpus, split: str) -> Corpus:
    validated = np.arange(len(shapes)) % _VALIDATED == 0
    return shapes if split == "test" else shapes[validated == (split == "validation")]


def _cloud(mesh: Mesh, random: np.random.Generator) -> Corpus:
    return np.array((resample(Solid.of_mesh(mesh, random).surface, POINTS, random),), _CLOUD)


def _solid(mesh: Mesh, random: np.random.Generator) -> Corpus:
    """Half of the queries lie anywhere in the cube, as in the paper. The others lie near the surface."""
    solid, side = Solid.of_mesh(mesh, random), np.ptp(mesh.vertices, axis=0).max()
    surface = resample(solid.surface, _SURFACE, random)
    near = surface + random.choice([0.01, 0.03], (_SURFACE, 1)) * random.normal(size=surface.shape)
    queries = random.permutation(np.vstack([near, side * random.uniform(-0.6, 0.6, near.shape)]))
    return np.array((surface, queries, solid.signed_distance(queries), side), _SOLID)


def _toy(random: np.random.Generator) -> Corpus:
    """A slab on two equal legs."""
    top, leg = random.uniform([[0.8, 0.3, 0.06], [0.06, 0.15, 0.3]], [[1.3, 0.7, 0.1], [0.15, 0.3, 0.7]])
    x, z = random.uniform(0.25, 0.42) * top[0], -(top[2] + leg[2]) / 2
    boxes = {"size": [top, leg, leg], "centre": [(0, 0, 0), (-x, 0, z), (x, 0, z)], "axes": [np.eye(3)] * 3}
    return _labelled(
        {name: np.array(rows) for name, rows in (boxes | {"label": [SEAT, LEG, LEG]}).items()}, random
    )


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
