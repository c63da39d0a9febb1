"""Rebuilds the bundled model pack. Stop it at any time: the same command resumes.

The models are independent, so each may be trained by a process of its own with --only.
A run without --only finishes whatever is left, and writes the pack.
"""

import argparse
from pathlib import Path
from typing import Any

from partwise.core.card import BUNDLED
from partwise.core.errors import PartwiseError
from partwise.models.pack import Pack, write_pack
from partwise.training import provenance
from partwise.training.loop import train, validate
from partwise.training.recipe import MODELS, Data, model_stages, starting_model

LIMITS = [
    "The generator knows nine categories, and few designs beyond those of the furniture programs.",
    "Its parts are superquadrics: no carving, and no free-form shells.",
    "The completer expects one piece of furniture. What a scan hides entirely is a guess.",
    "It was trained on simulated scans, and checked on five real pieces, 11 room scans and 7 depth images.",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("furniture", type=Path, help="the open furniture: CATEGORY/*.ply, and credits.csv")
    parser.add_argument("run", type=Path, help="a folder for prepared data (15 GB) and checkpoints")
    parser.add_argument("--only", choices=MODELS)
    parser.add_argument("--start", type=Path, metavar="PACK", help="give this pack another round of training")
    parser.add_argument(
        "--keep", nargs="+", default=[], choices=MODELS, help="take these from --start as they are"
    )
    parser.add_argument(
        "--budget", type=float, default=1, help="a factor on steps, batches and data; 4 for a GPU"
    )
    parser.add_argument("--out", type=Path, default=BUNDLED)
    arguments = parser.parse_args()

    try:
        data = Data(arguments.furniture, arguments.run, arguments.budget)
        trained_from = provenance.record(arguments.run, data.sha256)
    except PartwiseError as error:
        parser.error(str(error))
    models: dict[str, Any] = {}
    start = Pack(arguments.start) if arguments.start else None
    if arguments.keep and not start:
        parser.error("--keep needs --start")
    stages = dict(start.card["training"]) if start else {}
    for name in [arguments.only] if arguments.only else [n for n in MODELS if n not in arguments.keep]:
        models[name] = starting_model(name, start)
        for stage in model_stages(name, models[name], data, arguments.budget):
            train(stage, arguments.run)
            before = stages[stage.name]["steps"] if stage.name in stages else 0
            stages[stage.name] = {"steps": before + stage.steps, "validation": validate(stage)}
    if not arguments.only:
        rounds = [
            *(start.card.get("provenance", []) if start else []),
            {"models": list(models)} | trained_from,
        ]
        write_pack(arguments.out, models, start, training=stages, provenance=rounds, **about(data.credits))


def about(rows: list[provenance.Credit]) -> dict[str, Any]:
    titles: dict[tuple[str, str, str], list[str]] = {}
    for row in rows:
        titles.setdefault((row.author, row.licence, row.source), []).append(row.title)
    return {
        "data": f"Partwise's furniture programs, and {len(rows)} openly licensed meshes, altered",
        "limits": LIMITS,
        "credits": [
            {"author": author, "licence": licence, "source": source, "titles": "; ".join(names)}
            for (author, licence, source), names in sorted(titles.items())
        ],
    }


if __name__ == "__main__":
    main()
