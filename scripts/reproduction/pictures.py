"""The pictures of docs/reproduction.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from partwise.core.arrays import Floats
from partwise.core.transforms import apply
from partwise.training.pictures import VIEW, write_curves

_METHODS = {
    "uncompleted": "Uncompleted",
    "similarity": "Completion-S",
    "reconstruction": "Completion-R",
    "auto": "Complete's default",
}


def draw_parts(path: Path, clouds: Floats) -> None:
    """A row of (shapes, parts, n, 3) clouds, with a colour for each part."""
    figure = Figure((1.6 * len(clouds), 1.6))
    figure.subplots_adjust(0, 0, 1, 1, 0)
    for axes, cloud in zip(figure.subplots(1, len(clouds)), clouds, strict=True):
        points, colours = apply(VIEW, cloud.reshape(-1, 3)), np.arange(len(cloud)).repeat(cloud.shape[1])
        order = np.argsort(-points[:, 1])
        axes.scatter(*points[order][:, [0, 2]].T, s=3, c=colours[order], cmap="tab10", vmax=10, linewidths=0)
        axes.set(xlim=(-0.5, 0.5), ylim=(-0.5, 0.5))
        axes.set_axis_off()
    figure.savefig(path)


def draw_curves(path: Path, runs: list[Path]) -> None:
    """For each run, the sum of its last stage's losses."""
    logs = {run.name: log for run in runs for log in run.glob("*.jsonl") if log.stem != "primitives"}
    write_curves(path, logs)


def draw_completions(path: Path, scores: dict[str, dict[str, float]], counts: tuple[int, ...]) -> None:
    """Table 6, for each of the named models."""
    figure = Figure((12, 3.2), layout="constrained")
    panels = [(model, corruption) for model in scores for corruption in ("cut", "hole")]
    for axes, (model, corruption) in zip(figure.subplots(1, len(panels), sharey=True), panels, strict=True):
        for method, label in _METHODS.items():
            if f"{corruption}_{method}_{counts[0]}" in scores[model]:
                errors = [1e4 * scores[model][f"{corruption}_{method}_{count}"] for count in counts]
                axes.plot(counts, errors, marker="o", label=label)
        axes.set(title=f"{model}, {corruption.upper()}", xlabel="points removed", yscale="log", ylim=(1, 150))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(_METHODS))
    figure.supylabel("Chamfer x 10,000", size="medium")
    figure.savefig(path, dpi=80)
