"""Doors and drawers: even grids of slabs, each with its handle."""

from dataclasses import dataclass

from .sketch import ROUND, Sketch, Span

GAP, SLAB = 0.004, 0.02  # between fronts, and their thickness


@dataclass(frozen=True)
class Face:
    """The plane that fronts close against, and the handles that they all share."""

    y: float
    handle: str
    grip: float  # the length of a bar, or three times the width of a knob

    @classmethod
    def drawn(cls, s: Sketch, y: float) -> "Face":
        return cls(y, s.pick({"bar": 5, "knob": 4, "none": 0.8}), s.between(0.08, 0.15))


def cells(span: Span, count: int) -> list[Span]:
    """Equal stretches that fill the span, with a gap between neighbours."""
    pitch = (span[1] - span[0] + GAP) / count
    return [(span[0] + index * pitch, span[0] + (index + 1) * pitch - GAP) for index in range(count)]


def drawers(s: Sketch, face: Face, x: Span, z: Span, columns: int, rows: int, single: bool = False) -> None:
    """Unless they are `single`, those on the left come from mirroring."""
    for level in reversed(cells(z, rows)):
        for across in cells(x, columns):
            if single or sum(across) > -GAP:
                _slab(s, "Front", face, across, level, single)
                _handle(s, face, sum(across) / 2, sum(level) / 2, upright=False, single=single)


def doors(s: Sketch, face: Face, x: Span, z: Span, count: int) -> None:
    """In pairs that open from the middle; a door that is left over opens from its left."""
    level = min(max(1.05, z[0] + 0.2), z[1] - 0.06 - face.grip / 2) if z[1] - z[0] > 0.4 else sum(z) / 2
    for index, across in enumerate(cells(x, count)):
        if sum(across) > -GAP:
            _slab(s, "Door", face, across, z, False)
            paired_to_right = count % 2 == 0 and index % 2 == 0
            edge = across[1] - 0.04 if paired_to_right else across[0] + 0.04
            _handle(s, face, edge, level, upright=True, single=False)


def _slab(s: Sketch, role: str, face: Face, x: Span, z: Span, single: bool) -> None:
    s.block(role, x, (face.y - SLAB + 0.003, face.y + 0.003), z, single=single)


def _handle(s: Sketch, face: Face, x: float, z: float, upright: bool, single: bool) -> None:
    centre = x, face.y - SLAB - 0.006, z
    if face.handle == "knob":
        width = 0.016 + face.grip / 9
        s.box("Handle", centre, (width, 0.028, width), axis="y", edges=0.6, outline=ROUND, single=single)
    elif face.handle == "bar":
        size = (0.012, 0.028, face.grip) if upright else (face.grip, 0.028, 0.012)
        s.box("Handle", centre, size, axis="y", edges=0.2, outline=0.2, single=single)
