"""An Assembly as the network sees it: a fixed row of pose slots and of shape slots, by role."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...core.arrays import Indices, Mask
from ...core.assembly import Assembly, Latent
from ...core.superquadric import SHAPE_LENGTH, SIZE
from ...core.transforms import MIRROR, affine
from ...core.wishes import NO_WISHES, Wishes
from ..tensors import to_array
from .conditions import Vocabulary
from .config import SpaVaeConfig


class Slots(NamedTuple):
    """A batch of pieces. Known pieces have hard values where the decoder has probabilities."""

    shapes: Tensor  # (batch, shapes, 8)
    rotations: Tensor  # (batch, poses, 3, 3)
    translations: Tensor  # (batch, poses, 3)
    assignment: Tensor  # (batch, poses, shapes), one-hot: the transpose of A in Eq. 4
    presence: Tensor  # (batch, poses, 2): of the part, and of its mirrored twin

    def cpu(self) -> "Slots":
        return Slots(*(tensor.cpu() for tensor in self))

    def posed_shapes(self) -> Tensor:
        """Eq. 15: (batch, poses, 8)."""
        return self.assignment @ self.shapes


class Layout:
    def __init__(self, config: SpaVaeConfig) -> None:
        self.pose_roles = [name for name, _, poses in config.roles for _ in range(poses)]
        self.shape_roles = [name for name, shapes, _ in config.roles for _ in range(shapes)]
        self.allowed: Mask = np.equal.outer(self.pose_roles, self.shape_roles)
        self.categories, self.vocabulary = config.categories, Vocabulary(config.wishes)
        poses, shapes = self.allowed.shape
        self.record = np.dtype(
            [
                ("category", np.uint8),
                ("labels", np.uint8, (len(config.wishes),)),
                ("shapes", np.float32, (shapes, SHAPE_LENGTH)),
                ("rotations", np.float32, (poses, 3, 3)),
                ("translations", np.float32, (poses, 3)),
                ("assignment", np.uint8, (poses,)),
                ("presence", bool, (poses, 2)),
            ],
            align=True,
        )

    def to_record(self, piece: Assembly, labels: Wishes = NO_WISHES) -> np.ndarray:
        """Fills each role's slots in order. A mirrored part must follow the part it mirrors."""
        record = np.zeros((), self.record)
        record["category"] = self.categories.index(piece.category)
        record["labels"] = self.vocabulary.labels(labels)
        record["shapes"][:, :5] = 0.1  # unused shapes stay valid
        mirrored = np.linalg.det(piece.poses) < 0
        taken: Counter[str] = Counter()
        shapes_of: dict[str, list[int]] = {}
        slot = 0
        for role, shape, pose, twin in zip(piece.roles, piece.assignment, piece.poses, mirrored, strict=True):
            if not twin:
                shapes = shapes_of.setdefault(role, [])
                if shape not in shapes:
                    shapes.append(shape)
                slot = _nth(self.pose_roles, role, taken[role])
                shape_slot = _nth(self.shape_roles, role, shapes.index(shape))
                taken[role] += 1
                record["shapes"][shape_slot], record["assignment"][slot] = (piece.shapes[shape], shape_slot)
                record["rotations"][slot], record["translations"][slot] = pose[:3, :3], pose[:3, 3]
            record["presence"][slot, int(twin)] = True
        return record

    def lengths(self, slots: Slots) -> Tensor:
        """(batch, LENGTH_COUNT), measured on the parts' boxes. Those of a missing seat or mattress are 0."""
        present, centres = slots.presence > 0.5, slots.translations
        sizes = slots.posed_shapes()[..., SIZE]
        reach = (slots.rotations.abs() @ sizes[..., None])[..., 0]
        high = torch.where(present[..., :1], centres + reach, 0).amax(dim=1)
        low = torch.where(present[..., :1], centres - reach, 0).amin(dim=1)
        mirrored = torch.where(present.all(dim=-1), centres[..., 0] + reach[..., 0], 0).amax(dim=1)
        (seat, seated), (mattress, bedded) = (self._first(role, present) for role in ("Seat", "Mattress"))
        upright = slots.rotations[:, seat, 2].abs().round()  # which of a tilted seat's axes is its thickness
        seat_height = (centres[:, seat, 2] + (upright * sizes[:, seat]).sum(dim=1)) * seated
        overall = [high[:, 0] + torch.maximum(-low[:, 0], mirrored), high[:, 1] - low[:, 1], high[:, 2]]
        bed = 2 * sizes[:, mattress, :2].sort(dim=1).values * bedded[:, None]
        return torch.column_stack([*overall, seat_height, bed])

    def _first(self, role: str, present: Tensor) -> tuple[int, Tensor]:
        """A role's first slot, and which pieces fill it. A user's own pack may have no such role."""
        slot = self.pose_roles.index(role) if role in self.pose_roles else 0
        return slot, present[:, slot, 0] & (role in self.pose_roles)

    def used_shapes(self, slots: Slots, row: int) -> Indices:
        """The shape slots that `to_assembly` keeps, in its order."""
        present = slots.presence[row, :, 0] > 0.5
        return np.unique(to_array(slots.assignment[row, present]).argmax(axis=1))

    def to_assembly(self, slots: Slots, row: int, category: str, latent: Latent | None) -> Assembly:
        shapes, rotations, translations, assignment, presence = (to_array(t[row]) for t in slots)
        present = (presence > 0.5) & (presence[:, :1] > 0.5)
        chosen, twins = np.nonzero(present)
        used, renumbered = np.unique(assignment[chosen].argmax(axis=1), return_inverse=True)
        poses = np.array([affine(rotations[slot], translations[slot]) for slot in chosen]).reshape(-1, 4, 4)
        poses[twins == 1] = MIRROR @ poses[twins == 1]
        roles = tuple(self.pose_roles[slot] for slot in chosen)
        return Assembly(category, shapes[used], poses, renumbered, roles, latent)


def _nth(roles: list[str], role: str, number: int) -> int:
    if number >= roles.count(role):
        raise ValueError(f"The configuration has too few slots for the role {role!r}.")
    return roles.index(role) + number
