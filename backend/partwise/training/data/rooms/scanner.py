"""Scans a simulated room: with a depth camera that is carried around it, or with one depth image."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import ndimage

from ....core.arrays import Floats, Indices, Mask
from ....core.mesh import Mesh, join
from ....core.options import FURNITURE
from ....core.transforms import X, Z, rotation
from ....geometry.points import bounds, thin
from ....models.piece_finder import LABELS
from ..camera import RayCaster
from ..corpus import Corpus
from ..solids import box, waves
from .layout import Room, furnished
from .pieces import Showroom, Thing

POINTS, THINGS = 56_000, 255
_SHARES = 0.54, 0.32, 0.14  # of scans by hand, single depth images, and flawless scans
_SPACING = 0.022
_THIN_AIR = Thing(box((0.01, 0.01, 0.01), (0, 0, -1)), "other")  # owns the points that are on nothing
_FLYING = 0.1  # metres

RECORD = np.dtype(
    [
        ("count", np.int32),  # of the points, which are shuffled
        ("points", np.float16, (POINTS, 3)),
        ("things", np.uint8, (POINTS,)),  # of each point
        ("labels", np.uint8, (THINGS,)),
        ("centres", np.float32, (THINGS, 3)),
        ("headings", np.float32, (THINGS,)),
    ]
)


def scanned_room(
    real: Mapping[str, Sequence[Mesh]], random: np.random.Generator
) -> tuple[list[Thing], Floats, Indices]:
    """Its things, shuffled points, and the thing of each. `real` holds meshes by their category."""
    room = furnished(Showroom(real, random))
    scanner = _Scanner(room._replace(things=[*room.things[1 - THINGS :], _THIN_AIR]), random)
    points, faces = [scanner.walk_around, scanner.one_image, scanner.flawless][random.choice(3, p=_SHARES)]()
    kept = random.permutation(thin(points, _SPACING))[:POINTS]
    if len(kept) < 2000:
        return scanned_room(real, random)
    return scanner.room.things, points[kept], scanner.owners[faces[kept]]


def record(real: Mapping[str, Sequence[Mesh]], random: np.random.Generator) -> Corpus:
    things, points, owners = scanned_room(real, random)
    made = np.zeros((), RECORD)
    made["count"], made["points"][: len(points)], made["things"][: len(points)] = len(points), points, owners
    made["labels"][: len(things)] = [LABELS.index(thing.label) for thing in things]
    made["centres"][: len(things)] = [bounds(thing.mesh.vertices).mean(axis=0) for thing in things]
    made["headings"][: len(things)] = [thing.heading for thing in things]
    return made


class _Scanner:
    def __init__(self, room: Room, random: np.random.Generator) -> None:
        self.room, self._random, things = room, random, room.things
        self._mesh = join([thing.mesh for thing in things])
        self._caster = RayCaster(self._mesh)
        self.owners = np.repeat(np.arange(len(things)), [len(thing.mesh.faces) for thing in things])
        self.boxes = np.array([bounds(thing.mesh.vertices) for thing in things])
        self._is_piece = np.array([thing.label in FURNITURE for thing in things])
        self._thin = np.concatenate(
            [np.zeros(len(t.mesh.faces), bool) if t.thin is None else t.thin for t in things]
        )

    def walk_around(self) -> tuple[Floats, Indices]:
        random = self._random
        drift, reach = random.choice([0.002, 0.006, 0.014]), random.uniform(2.8, 4.5)
        count = round(random.uniform(2.4, 6.5) * np.clip(self.room.half.prod(), 5, 9))
        views = [self._view(self._eye(), 84, 0.62, reach) for _ in range(count)]
        swelling = 1 - random.uniform(0, 0.007)  # fusion makes things thicker
        points = np.vstack([eye + swelling * rays + random.normal(0, drift, 3) for eye, rays, _ in views])
        faces = np.concatenate([faces for *_, faces in views])
        kept = thin(points, _SPACING)
        points, faces = points[kept], faces[kept]
        kept = self._returns(points, faces, lost_rods=random.choice([0.1, 0.6, 0.9]))
        points = points[kept] + random.uniform(0.002, 0.011) * waves(points[kept], 0.3, random, 3)
        return points, faces[kept]

    def one_image(self) -> tuple[Floats, Indices]:
        random = self._random
        eye, rays, faces = self._view(
            self._eye(), 240, random.uniform(0.5, 0.72), random.uniform(4, 8), random.choice([0, 0, 0.7, 1.5])
        )
        depths = np.linalg.norm(rays, axis=1, keepdims=True)
        errors = random.normal(0, 0.6, depths.shape) + waves(rays / depths, 0.06, random)
        errors *= random.choice([0.0005, 0.001, 0.002, 0.005]) * depths**2
        edges = np.abs(np.diff(depths, axis=0, append=0))  # where pixels fly, between near and far
        errors += (edges > 0.15) * random.normal(0, random.choice([0, 0.08]), depths.shape)
        points = eye + rays * (1 + errors / depths)
        kept = self._returns(points, faces, lost_rods=0.3)
        return points[kept], faces[kept]

    def flawless(self) -> tuple[Floats, Indices]:
        """As a model of the room gives it, or a laser from many stations: with what no camera sees."""
        random, corners = self._random, self._mesh.vertices[self._mesh.faces]
        areas = np.linalg.norm(self._mesh.area_vectors(), axis=1)
        faces = np.repeat(np.arange(len(areas)), random.poisson(1100 * areas))
        points = (random.dirichlet((1, 1, 1), len(faces))[..., None] * corners[faces]).sum(axis=1)
        inside = (np.abs(points[:, :2]) < self.room.half + 0.01).all(axis=1) & (points[:, 2] > -0.001)
        inside &= points[:, 2] < random.uniform(2, 3)
        return points[inside], faces[inside]

    def _eye(self) -> Floats:
        """Where someone can stand."""
        places = self._random.uniform(
            (*-self.room.half + 0.15, 0.85), (*self.room.half - 0.15, 1.85), (12, 3)
        )
        standing = self.boxes[(self.boxes[:, 1, 2] > 0.3) & (self.boxes[:, 0, 2] < 1.9), :, :2]
        inside = (places[:, None, :2] > standing[:, 0] - 0.1) & (places[:, None, :2] < standing[:, 1] + 0.1)
        return places[inside.all(axis=2).any(axis=1).argmin()]

    def _view(
        self, eye: Floats, width: int, spread: float, reach: float, blur: float = 0
    ) -> tuple[Floats, Floats, Indices]:
        """The eye, the way from it to each point that it sees, and the faces that those are on.

        A depth image that was smoothed, by `blur` pixels, hangs veils from near things to far ones.
        """
        random, target = self._random, self._random.uniform((*-self.room.half, 0), (*self.room.half, 1.5))
        centres = self.boxes[self._is_piece].mean(axis=1)
        centres = centres[np.linalg.norm((centres - eye)[:, :2], axis=1) > (1.2 if width > 100 else 0.6)]
        if len(centres) and (width > 100 or random.random() < 0.65):
            target = random.choice(centres) + random.normal(0, 0.2, 3)
        x, y, z = target - eye
        axes = rotation(Z, np.arctan2(-x, y)) @ rotation(X, np.arctan2(z, np.hypot(x, y)))
        right, up = np.mgrid[-1 : 1 : width * 1j, -0.75 : 0.75 : 0.75j * width].reshape(2, -1) * spread
        rays = np.column_stack([right, np.ones_like(up), up])
        rays[:, ::2] += random.uniform(-spread, spread, (len(rays), 2)) / width  # or far floors are striped
        rays = rays @ axes[:3, :3].T
        depths, faces = self._caster.cast(eye, rays)
        seen = (faces >= 0) & (depths > 0.35) & (depths < reach)
        if blur:
            sums, weights = (
                ndimage.gaussian_filter(v.reshape(width, -1), blur)
                for v in (np.where(seen, depths, 0), 1.0 * seen)
            )
            true, depths = depths, (sums / weights.clip(1e-6)).ravel()
            faces = np.where(np.abs(depths - true) > _FLYING, len(self.owners) - 1, faces)
        return eye, rays[seen] * depths[seen, None], faces[seen]

    def _returns(self, points: Floats, faces: Indices, lost_rods: float) -> Mask:
        """Dark, shiny and thin things give none, and nor do some patches of anything."""
        random, owners, count = self._random, self.owners[faces], len(self.boxes)
        coarse, fine = waves(points, 1.3, random)[:, 0], waves(points, 0.45, random)[:, 0]
        patchy = random.choice([2.6, 1.6, 0.9, 0.2], count, p=[0.5, 0.28, 0.16, 0.06])
        kept = 0.8 * coarse + 0.6 * fine < patchy[owners]
        kept &= ~(self._thin[faces] & (fine < np.where(random.random(count) < lost_rods, 1.2, -9)[owners]))
        # What is low and in shadow is often missed.
        lowest = random.uniform(0.1, 0.4, count) * (random.random(count) < 0.2 * self._is_piece)
        return kept & (points[:, 2] > np.where(lowest, lowest, -1)[owners] + 0.06 * fine)
