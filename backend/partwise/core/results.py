"""What Complete and Decompose return."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .arrays import Colours, Floats, Indices, Mask
from .assembly import Assembly
from .capture import Capture
from .mesh import Mesh
from .wire import Message


@dataclass(frozen=True)
class Decomposition:
    """In the input's own coordinates."""

    assembly: Assembly
    labels: Indices  # the part of each input vertex; -1 for floor, strays and invalid points
    base: Floats  # (4, 4), rigid: the middle of the shape's underside, and the way it is turned


@dataclass(frozen=True)
class Observation:
    """What Complete made of the scan. All alternatives share it."""

    points: Floats  # (n, 3): the object's scanned points, exactly
    colours: Colours | None  # (n, 3)
    faces: Mask  # which of a mesh scan's faces are the object's
    left_out: Floats  # (k, 3): floor, walls, clutter and strays
    up: Floats  # (3,)
    summary: str = ""  # one line: what it was taken for, how large it is, and how much of it was scanned


@dataclass(frozen=True)
class Completion:
    """In the scan's own coordinates."""

    observed: Observation
    new: Capture  # the added points
    surface: Capture  # the closed mesh of the whole object
    patch: Capture | None  # what a mesh scan lacks of it, with the same texture
    parts: Assembly | None = None  # what the mesh is built of, in the scan's colours
    base: Floats = field(default_factory=lambda: np.eye(4))  # of the parts, as in a Decomposition

    @property
    def mesh(self) -> Mesh:
        return self.surface.mesh

    @cached_property
    def points(self) -> Floats:
        """The scanned points, and then the added ones."""
        return np.vstack([self.observed.points, self.new.mesh.vertices])

    @property
    def added(self) -> Mask:
        return np.arange(len(self.points)) >= len(self.observed.points)

    @property
    def colours(self) -> Colours | None:
        scanned, new = self.observed.colours, self.new.colours
        return None if scanned is None or new is None else np.vstack([scanned, new])

    def own_message(self) -> Message:
        """Without what all alternatives share."""
        captures = [capture and capture.to_message() for capture in (self.new, self.surface, self.patch)]
        return {"captures": captures, "parts": self.parts and self.parts.to_json(), "base": self.base}


def to_message(alternatives: list[Completion]) -> Message:
    return {
        "observed": vars(alternatives[0].observed),
        "alternatives": [a.own_message() for a in alternatives],
    }


def from_message(message: Message) -> list[Completion]:
    observed, alternatives = Observation(**message["observed"]), []
    for own in message["alternatives"]:
        new, surface, patch = (capture and Capture.from_message(capture) for capture in own["captures"])
        parts = own["parts"] and Assembly.from_json(own["parts"])
        alternatives.append(Completion(observed, new, surface, patch, parts, own["base"]))
    return alternatives
