"""What a training run shows of itself: its loss curves, and a sheet of shapes. Needs no Blender."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ..core.files import whole_file
from ..core.mesh import Mesh
from ..core.transforms import X, Z, rotation
from ..geometry.points import normalising

_TILE, _COLUMNS, _SPLATS = 160, 8, 250_000
VIEW = rotation(X, 0.35) @ rotation(Z, -0.6)  # looks along +Y
_LIGHT = np.array([-0.35, -0.7, 0.62])
_PLOTS_ACROSS = 4


def write_sheet(path: Path, shapes: Sequence[Mesh]) -> None:
    sheet = Image.new("L", (_COLUMNS * _TILE, -(-len(shapes) // _COLUMNS) * _TILE), 255)
    for number, shape in enumerate(shapes):
        sheet.paste(_picture(shape), (number % _COLUMNS * _TILE, number // _COLUMNS * _TILE))
    with whole_file(path) as file:
        sheet.save(file, "PNG")


def _picture(shape: Mesh) -> Image.Image:
    """Points of the surface, painted from back to front."""
    shape = shape.moved(VIEW @ normalising(shape.vertices))
    points, shades = shape.vertices, 110 + 250 * shape.vertices[:, 1]
    if len(shape.faces):
        shape = Mesh(shape.vertices, shape.faces[shape.area_vectors()[:, 1] < 0])  # those that face the eye
        values = np.column_stack([shape.vertices, 40 + 180 * np.abs(shape.normals() @ _LIGHT)])
        points = shape.sample(_SPLATS, np.random.default_rng(0), values)
        shades = points[:, 3]
    order, pixels = np.argsort(-points[:, 1]), np.full((_TILE, _TILE), 255, np.uint8)
    columns, rows = (
        ((points[order][:, [0, 2]] * (1, -1) + 0.5) * (_TILE - 1)).clip(0, _TILE - 1).astype(int).T
    )
    pixels[rows, columns] = shades[order].clip(0, 230)
    return Image.fromarray(pixels)


def write_curves(path: Path, logs: Mapping[str, Path]) -> None:
    """A plot for each titled log: the sum of its losses, on a logarithmic scale."""
    columns = min(len(logs), _PLOTS_ACROSS)
    rows = -(-len(logs) // columns)
    figure = Figure((3.6 * columns, 2.8 * rows), dpi=90, layout="constrained")
    for number, (title, log) in enumerate(logs.items(), 1):
        entries = list(map(json.loads, log.read_bytes().splitlines()))
        axes = figure.add_subplot(rows, columns, number, title=title, xlabel="step", yscale="log")
        for name in filter(entries[0].get, ("training", "validation")):
            axes.plot(
                [e["step"] for e in entries], [sum(e[name].values()) for e in entries], ".-", label=name
            )
        axes.legend()
    with whole_file(path) as file:
        figure.savefig(file, format="png")
