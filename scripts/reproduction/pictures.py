"""The pictures of docs/reproduction.md."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from partwise.core.arrays import Floats, Indices
from partwise.core.transforms import apply
from partwise.training.pictures import VIEW, write_curves

_METHODS = {
    "uncompleted": "Uncompleted",
    "similarity": "Completion-S",
    "reconstruction": "Completion-R",
    "auto": "Complete's default",
}


def draw_parts(path: Path, clouds: list[tuple[Floats, Indices, Indices]]) -> None:
    """A row of (n, 3) clouds, each with its points' parts and its parts' shapes. Twins are red and orange."""
    figure = Figure((1.3 * len(clouds), 1.3))
    figure.subplots_adjust(0, 0, 1, 1, 0)
    for axes, (cloud, parts, shapes) in zip(figure.subplots(1, len(clouds)), clouds, strict=True):
        warm, cool = (
            cycle(["tab:red", "tab:orange"]),
            cycle(["tab:gray", "tab:blue", "tab:cyan", "tab:green"]),
        )
        colours = np.array([next(warm if count > 1 else cool) for count in np.bincount(shapes)[shapes]])
        points = apply(VIEW, cloud)
        order = np.argsort(-points[:, 1])
        axes.scatter(*points[order][:, [0, 2]].T, s=2, c=to_rgba_array(colours)[parts[order]], linewidths=0)
        axes.set(xlim=(-0.5, 0.5), ylim=(-0.5, 0.5))
        axes.set_axis_off()
    figure.savefig(path)


def draw_curves(path: Path, runs: list[Path]) -> None:
    write_curves(path, {run.name: log for run in runs for log in run.glob("*.jsonl")})


def draw_completions(path: Path, scores: dict[str, float], counts: tuple[int, ...]) -> None:
    """Table 6, for the bundled weights."""
    figure = Figure((6.4, 3.2), layout="constrained")
    for axes, corruption in zip(figure.subplots(1, 2, sharey=True), ("cut", "hole"), strict=True):
        for method, label in _METHODS.items():
            errors = [1e4 * scores[f"{corruption}_{method}_{count}"] for count in counts]
            axes.plot(counts, errors, marker="o", label=label)
        axes.set(title=f"bundled, {corruption.upper()}", xlabel="points removed", yscale="log", ylim=(1, 150))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(_METHODS))
    figure.supylabel("Chamfer x 10,000", size="medium")
    figure.savefig(path, dpi=80)
