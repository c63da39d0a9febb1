"""The pictures of docs/reproduction.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from partwise.arrays import Floats
from partwise.geometry.transforms import X, Z, apply, rotation

_VIEW = rotation(X, 0.35) @ rotation(Z, -0.6)  # looks along +Y


def draw_parts(path: Path, clouds: Floats) -> None:
    """A row of (shapes, parts, n, 3) clouds, with a colour for each part."""
    figure = Figure((1.6 * len(clouds), 1.6))
    figure.subplots_adjust(0, 0, 1, 1, 0)
    for axes, cloud in zip(figure.subplots(1, len(clouds)), clouds, strict=True):
        points, colours = apply(_VIEW, cloud.reshape(-1, 3)), np.arange(len(cloud)).repeat(cloud.shape[1])
        order = np.argsort(-points[:, 1])
        axes.scatter(*points[order][:, [0, 2]].T, s=3, c=colours[order], cmap="tab10", vmax=10, linewidths=0)
        axes.set(xlim=(-0.5, 0.5), ylim=(-0.5, 0.5))
        axes.set_axis_off()
    figure.savefig(path)
