"""Parts given by their two ends along each axis, as a cabinet maker measures them."""

from ..sketch import SHARP, Sketch

Span = tuple[float, float]


def block(s: Sketch, role: str, x: Span, y: Span, z: Span, edges: float = SHARP, twin: bool = False) -> None:
    spans = x, y, z
    size = [max(abs(last - first), 0.004) for first, last in spans]
    s.box(role, [sum(span) / 2 for span in spans], size, edges=edges, single=not twin)


def rim(s: Sketch, x: float, y: float, z: Span, board: float) -> None:
    """Four boards around a hollow."""
    block(s, "Apron", (x - board, x), (-y, y), z, twin=True)
    for side in (-1, 1):
        block(s, "Apron", (-x, x), (side * y, side * (y - board)), z)


def cubbies(s: Sketch, x: Span, y: Span, z: Span, rows: int, backed: bool, twin: bool = False) -> None:
    """Open shelves between two sides."""
    for side in x:
        block(s, "Side", (side - 0.01, side + 0.01), y, z, twin=twin)
    for row in range(rows + 1):
        level = z[0] + (z[1] - z[0] - 0.02) * (row + s.between(-0.2, 0.2) * (0 < row < rows)) / rows
        if row or s.chance(0.7):
            block(s, "Shelf", x, y, (level, level + 0.02), twin=twin)
    if backed:
        block(s, "Back", x, (y[1] - 0.012, y[1]), z, twin=twin)
