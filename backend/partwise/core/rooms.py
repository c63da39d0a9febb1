"""What Room returns."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Colours, Floats, Indices
from .assembly import Assembly
from .wire import Message

FORMAT, VERSION = "partwise-room", 1


@dataclass(frozen=True)
class RoomPiece:
    assembly: Assembly  # in the scan's unit, standing at the origin with its front to -Y
    pose: Floats  # (4, 4), rigid: to its place in the scan
    design: int  # pieces of one design have one assembly
    confidence: float
    colours: Colours | None  # (shapes, 3), if the scan has any

    @property
    def category(self) -> str:
        return self.assembly.category

    def to_json(self) -> dict[str, Any]:
        return {
            "category": self.category,
            "place": self.pose[:3, 3].tolist(),
            "heading": float(np.degrees(np.arctan2(self.pose[1, 0], self.pose[0, 0]))),
            "size": np.ptp(self.assembly.bounds(), axis=0).tolist(),
            "confidence": round(float(self.confidence), 3),
            "design": self.design,
            "pose": self.pose.tolist(),
            "colours": None if self.colours is None else self.colours.tolist(),
            "assembly": self.assembly.to_json(),
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "RoomPiece":
        colours = record["colours"] and np.array(record["colours"], np.uint8)
        assembly, pose = Assembly.from_json(record["assembly"]), np.array(record["pose"])
        return cls(assembly, pose, record["design"], record["confidence"], colours)


@dataclass(frozen=True)
class Room:
    """In the scan's own coordinates."""

    pieces: list[RoomPiece]  # the surest first
    labels: Indices  # the piece of each of the scan's vertices, or -1
    unit: float  # what one of the scan's units was taken to be, in metres

    def summary(self) -> str:
        counts = Counter(piece.category for piece in self.pieces).most_common()
        plurals = {"bench": "benches", "shelf": "shelves"}
        names = [f"{n} {kind if n == 1 else plurals.get(kind, f'{kind}s')}" for kind, n in counts]
        return f"Found {', '.join(names) or 'no furniture'}."

    def to_json(self) -> dict[str, Any]:
        pieces = [{"piece": number} | piece.to_json() for number, piece in enumerate(self.pieces)]
        return {"format": FORMAT, "version": VERSION, "unit": self.unit, "pieces": pieces}

    def to_message(self) -> Message:
        return self.to_json() | {"labels": self.labels}

    @classmethod
    def from_message(cls, message: Message) -> "Room":
        labels = message.get("labels", np.empty(0, int))  # which the JSON leaves to the PLY
        return cls(list(map(RoomPiece.from_json, message["pieces"])), labels, message["unit"])
