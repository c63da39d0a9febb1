"""What a training run shows of itself: its loss curves, and a sheet of shapes. Needs no Blender."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..files import whole_file
from ..geometry.mesh import Mesh
from ..geometry.points import normalising
from ..geometry.transforms import X, Z, rotation

_TILE, _COLUMNS, _SPLATS = 160, 8, 250_000
VIEW = rotation(X, 0.35) @ rotation(Z, -0.6)  # looks along +Y
_LIGHT = np.array([-0.35, -0.7, 0.62])
_PLOT, _MARGIN = (400, 280), 44
_CURVES = {"training": "steelblue", "validation": "darkorange"}


def write_sheet(path: Path, shapes: Sequence[Mesh]) -> None:
    sheet = Image.new("L", (_COLUMNS * _TILE, -(-len(shapes) // _COLUMNS) * _TILE), 255)
    for number, shape in enumerate(shapes):
        sheet.paste(_picture(shape), (number % _COLUMNS * _TILE, number // _COLUMNS * _TILE))
    _write(path, sheet)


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


def write_curves(path: Path, logs: Sequence[Path]) -> None:
    """A plot for each stage's log: the sum of its losses, on a logarithmic scale."""
    page = Image.new("RGB", (len(logs) * _PLOT[0], _PLOT[1]), "white")
    for number, log in enumerate(logs):
        entries = list(map(json.loads, log.read_text("utf-8").splitlines()))
        page.paste(_plot(log.stem, entries), (number * _PLOT[0], 0))
    _write(path, page)


def _plot(title: str, entries: list[dict]) -> Image.Image:
    image = Image.new("RGB", _PLOT, "white")
    pen, steps = ImageDraw.Draw(image), np.array([entry["step"] for entry in entries])
    left, top, right, bottom = _MARGIN, _MARGIN, _PLOT[0] - _MARGIN / 2, _PLOT[1] - _MARGIN
    curves = {
        name: np.array([sum(e[name].values()) for e in entries]) for name in _CURVES if entries[0][name]
    }
    low, high = 0.95 * min(map(min, curves.values())), 1.05 * max(map(max, curves.values()))
    pen.rectangle((left, top, right, bottom), outline="grey")
    pen.text((left, top - 6), title, "black", anchor="lb")
    pen.text((right, bottom + 6), f"{steps[-1]:,} steps", "black", anchor="rt")
    for value, height in ((low, bottom), (high, top)):
        pen.text((left - 4, height), f"{value:.3g}", "black", anchor="rm")
    for number, (name, values) in enumerate(curves.items()):
        heights = np.interp(np.log(values), np.log([low, high]), (bottom, top))
        pen.line(
            list(zip(np.interp(steps, (0, steps[-1]), (left, right)), heights, strict=True)), _CURVES[name], 2
        )
        pen.text((right - 70 * number, top - 6), name, _CURVES[name], anchor="rb")
    return image


def _write(path: Path, image: Image.Image) -> None:
    with whole_file(path) as file:
        image.save(file, "PNG")
