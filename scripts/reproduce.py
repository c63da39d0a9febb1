"""Trains and scores the papers' experiments. Stop it at any time: the same command resumes.

Runs are independent, so several processes may each take some. docs/reproduction.md has the results.
"""

import argparse
import json
from pathlib import Path

from partwise.jobs.evaluate import Scores
from partwise.training.loop import train
from reproduction import factor_runs, factor_scores, spa_runs, spa_scores
from reproduction.data import Data

BUNDLED = [f"bundled-{name}" for name in (*spa_runs.MAIN, *factor_runs.MAIN)]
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
    arguments = parser.parse_args()

    data = Data(arguments.data, arguments.out / "data")
    for name in arguments.only:
        path = arguments.out / name / f"{arguments.split}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(carry_out(name, data, arguments.split, path.parent), indent=1))
        print(name, json.dumps(json.loads(path.read_bytes())), flush=True)


def carry_out(name: str, data: Data, split: str, folder: Path) -> Scores:
    plain = name.removeprefix("bundled-")
    runs, scores = (
        (spa_runs.RUNS, spa_scores) if plain in spa_runs.RUNS else (factor_runs.RUNS, factor_scores)
    )
    if name in BUNDLED:
        return scores.of_bundled(plain, data, split, folder)
    model = runs[name].model()
    for stage in runs[name].stages(model, data):
        train(stage, folder)
    return scores.of_run(runs[name], model, data, split, folder)


if __name__ == "__main__":
    main()
