"""The Assembly: a piece of furniture as a few shapes in many poses."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from . import superquadric
from .arrays import Floats, Indices
from .errors import PartwiseError
from .finishes import Finish
from .mesh import Mesh, join

FORMAT, VERSION = "partwise-assembly", 2


class Footprint(NamedTuple):
    role: str
    box: Floats  # (6,): a part's centre and half extent, in the generator's coordinates


@dataclass(frozen=True)
class Latent:
    """The code a piece was decoded from. It means something only to the pack that made it."""

    pack: str
    code: Floats
    # After an edit: the parts that it gave the piece, and those deleted before it. Else the code tells them.
    given: tuple[Footprint, ...] = ()

    def to_json(self) -> dict[str, Any]:
        given = [{"role": role, "box": box.tolist()} for role, box in self.given]
        return {"pack": self.pack, "code": self.code.tolist()} | ({"given": given} if given else {})

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Latent":
        given = (
            Footprint(str(part["role"]), np.array(part["box"], float).reshape(6))
            for part in record.get("given", ())
        )
        return cls(record["pack"], np.array(record["code"]), tuple(given))


@dataclass(frozen=True)
class Assembly:
    category: str
    shapes: Floats  # (shapes, 8), see core.superquadric
    poses: Floats  # (parts, 4, 4), rigid or mirrored
    assignment: Indices  # (parts,), the shape of each part
    roles: tuple[str, ...]  # (parts,), such as "Leg"
    latent: Latent | None = None
    finishes: tuple[Finish, ...] = ()  # (shapes,), or none: see core.palettes

    def shape_roles(self) -> list[str]:
        return [self.roles[part] for part in np.unique(self.assignment, return_index=True)[1]]

    def shape_names(self) -> list[str]:
        """Each shape's role, numbered from the second shape of that role on."""
        roles = self.shape_roles()
        repeats = [roles[:index].count(role) for index, role in enumerate(roles)]
        return [f"{role} {n + 1}" if n else role for role, n in zip(roles, repeats, strict=True)]

    def shape_meshes(self, resolution: int = 2) -> list[Mesh]:
        return [superquadric.tessellate(shape, resolution) for shape in self.shapes]

    def part_meshes(self, resolution: int = 2) -> list[Mesh]:
        meshes = self.shape_meshes(resolution)
        return [meshes[s].moved(pose) for s, pose in zip(self.assignment, self.poses, strict=True)]

    def mesh(self, resolution: int = 2) -> Mesh:
        return join(self.part_meshes(resolution))

    def bounds(self) -> Floats:
        """(2, 3): the lowest and the highest corner."""
        corners = []
        for shape in set(self.assignment.tolist()):
            poses = self.poses[self.assignment == shape, :3]
            placed = poses[..., :3] @ superquadric.tessellate(self.shapes[shape]).vertices.T
            corners += [placed.min(axis=2) + poses[..., 3], placed.max(axis=2) + poses[..., 3]]
        return np.array([np.vstack(corners[::2]).min(axis=0), np.vstack(corners[1::2]).max(axis=0)])

    def moved(self, rigid: Floats) -> "Assembly":
        return replace(self, poses=rigid @ self.poses)

    def scaled(self, factor: float) -> "Assembly":
        """About the origin. Sizes and positions change, so that poses stay rigid."""
        shapes, poses = self.shapes.copy(), self.poses.copy()
        shapes[:, superquadric.SIZE] *= factor
        poses[:, :3, 3] *= factor
        return replace(self, shapes=shapes, poses=poses)

    def only(self, parts: Indices | list[int]) -> "Assembly":
        groups, roles = self.assignment[parts], tuple(self.roles[part] for part in parts)
        return self.with_parts(self.shapes[groups], self.poses[parts], roles, groups)

    def plus(self, other: "Assembly") -> "Assembly":
        """If only this piece has finishes, the other's parts take those of their roles."""
        theirs = other.finishes or tuple(map(self._finish_of, other.shape_roles() if self.finishes else ()))
        return replace(
            self,
            finishes=self.finishes + theirs if len(self.finishes) == len(self.shapes) else (),
            shapes=np.vstack([self.shapes, other.shapes]),
            poses=np.vstack([self.poses, other.poses]),
            assignment=np.append(self.assignment, other.assignment + len(self.shapes)),
            roles=self.roles + other.roles,
        )

    def _finish_of(self, role: str) -> Finish:
        return self.finishes[self.assignment[self.roles.index(role) if role in self.roles else 0]]

    def with_parts(
        self, shapes: Floats, poses: Floats, roles: tuple[str, ...], groups: Indices
    ) -> "Assembly":
        """From a shape for each part. Parts of one group share theirs while it is all but equal.

        A group that is the number of a shape of this piece keeps its finish. Others take their role's.
        """
        tolerance = 0.004 * np.abs(shapes[:, None]) + 1e-9
        alike = (np.abs(shapes[:, None] - shapes) <= tolerance).all(axis=2) & np.equal.outer(groups, groups)
        firsts, assignment = np.unique([row.argmax() for row in alike], return_inverse=True)
        finishes = tuple(
            self.finishes[groups[part]] if groups[part] < len(self.shapes) else self._finish_of(roles[part])
            for part in (firsts if self.finishes else ())
        )
        return Assembly(
            self.category, shapes[firsts.astype(int)], poses, assignment, roles, self.latent, finishes
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "category": self.category,
            "shapes": [
                {
                    "size": shape[superquadric.SIZE].tolist(),
                    "exponents": shape[superquadric.EXPONENTS].tolist(),
                    "taper": shape[superquadric.TAPER].tolist(),
                    "bend": float(shape[superquadric.BEND]),
                }
                | ({"finish": self.finishes[number].to_json()} if self.finishes else {})
                for number, shape in enumerate(self.shapes)
            ],
            "parts": [
                {"role": role, "shape": int(shape), "pose": pose.tolist()}
                for role, shape, pose in zip(self.roles, self.assignment, self.poses, strict=True)
            ],
            "latent": self.latent and self.latent.to_json(),
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Assembly":
        if record.get("format") != FORMAT:
            raise PartwiseError("This is not a Partwise assembly.")
        if record["version"] > VERSION:
            raise PartwiseError("A newer Partwise wrote this assembly. Upgrade to open it.")
        shapes, parts, latent = record["shapes"], record["parts"], record["latent"]
        is_dressed = any("finish" in shape for shape in shapes)  # version 1 has no finishes
        return cls(
            record["category"],
            np.array([[*s["size"], *s["exponents"], *s["taper"], s["bend"]] for s in shapes]),
            np.array([part["pose"] for part in parts]),
            np.array([part["shape"] for part in parts]),
            tuple(part["role"] for part in parts),
            latent and Latent.from_json(latent),
            tuple(Finish.from_json(s["finish"]) for s in shapes) if is_dressed else (),
        )
