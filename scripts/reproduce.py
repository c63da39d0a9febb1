"""Trains and scores the papers' experiments. Stop it at any time: the same command resumes.

Runs are independent, so several processes may each take some. docs/reproduction.md has the results.
"""

import argparse
import json
from pathlib import Path

from partwise.core import card
from partwise.jobs.evaluate import Scores
from partwise.training.loop import train
from reproduction import factor_runs, factor_scores, pictures, spa_runs, spa_scores
from reproduction.data import Data

ON_CARD = ["chair", *spa_runs.MAIN, *factor_runs.MAIN]  # the bundled weights also meet ModelNet's chairs
BUNDLED = [f"bundled-{name}" for name in ON_CARD]
HEADLINES = ("jsd", "mmd_cd", "cov_cd", "one_nna", "mcd", "uhd", "tmd", "chamfer", "iou", "f_score")
NAMES = [*spa_runs.RUNS, *factor_runs.RUNS, *BUNDLED]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="holds modelnet/, and the airplanes' and PartNet's .npz files"
    )
    parser.add_argument("out", type=Path, help="a folder for prepared data, checkpoints, scores and pictures")
    parser.add_argument(
        "--only", nargs="+", choices=NAMES, default=NAMES, metavar="RUN", help=", ".join(NAMES)
    )
    parser.add_argument(
        "--split", choices=("test", "validation"), default="test", help="the shapes to score on"
    )
    parser.add_argument("--card", action="store_true", help="put the bundled weights' scores on their card")
    arguments = parser.parse_args()

    data = Data(arguments.data, arguments.out / "data")
    paths = {name: arguments.out / name / f"{arguments.split}.json" for name in NAMES}
    for name in arguments.only:
        if not (path := paths[name]).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(carry_out(name, data, arguments.split, path.parent), indent=1))
        print(name, json.dumps(json.loads(path.read_bytes())), flush=True)
    if arguments.card:
        put_on_card({name: json.loads(paths[f"bundled-{name}"].read_bytes()) for name in ON_CARD})
    if all(paths[name].exists() for name in factor_runs.MAIN):
        pictures.draw_curves(
            arguments.out / "curves.png", [arguments.out / name for name in factor_runs.MAIN]
        )


def put_on_card(scores: dict[str, Scores]) -> None:
    brief = {name: {m: float(f"{row[m]:.3g}") for m in HEADLINES if m in row} for name, row in scores.items()}
    method = "On ModelNet's and PartNet's test shapes, as docs/reproduction.md describes"
    card.write_card(card.BUNDLED, card.read_card() | {"scores": {"method": method, **brief}})


def carry_out(name: str, data: Data, split: str, folder: Path) -> Scores:
    if name in BUNDLED:
        plain = name.removeprefix("bundled-")
        return (factor_scores if plain in factor_runs.RUNS else spa_scores).of_bundled(
            plain, data, split, folder
        )
    if name in spa_runs.RUNS:
        spa = spa_runs.RUNS[name]
        return spa_scores.of_run(spa, spa.trained(data, folder), data, split, folder)
    run = factor_runs.RUNS[name]
    model = run.model()
    for stage in run.stages(model, data):
        train(stage, folder)
    return factor_scores.of_run(run, model, data, split, folder)


if __name__ == "__main__":
    main()
