"""A training run's folder. It remembers what was asked for and how many steps that came to."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.card import CARD_NAME
from ..core.errors import PartwiseError
from ..core.files import whole_file
from . import distributed, loop, pictures
from .loop import Stage

_VERSION = 1


class Run:
    def __init__(self, pack: Path, request: dict[str, Any]) -> None:
        """Refuses a folder that holds anything but an unfinished run of the same request."""
        self.folder = pack / "training"
        self.work, self._plan_path = self.folder / "unfinished", self.folder / "plan.json"
        self.summary: dict[str, Any] = {}
        if (pack / CARD_NAME).exists():
            raise PartwiseError(
                f"{pack} already holds a pack. To train it further, give it as --pack, with a new --out."
            )
        if self._plan_path.exists():
            if self._plan()["request"] != request:
                raise PartwiseError(f"{pack} holds a run with other shapes or options. Choose another --out.")
        elif pack.exists() and any(path.is_file() for path in pack.rglob("*")):
            raise PartwiseError(f"{pack} is not empty. Choose a new folder for --out.")
        else:
            self._write_plan({"version": _VERSION, "request": request, "steps": {}})

    def train(self, stage: Stage, seconds: float) -> None:
        """For about so long. The steps are settled once, so that a resumed run repeats exactly."""
        with distributed.leader_first():
            plan = self._plan()
            if stage.name not in plan["steps"]:
                plan["steps"][stage.name] = max(1, round(seconds / loop.seconds_per_step(stage)))
                self._write_plan(plan)
        stage = replace(stage, steps=plan["steps"][stage.name])
        loop.train(stage, self.work)
        self.summary[stage.name] = {"steps": stage.steps, "validation": loop.validate(stage)}
        if distributed.leads():
            shutil.copy(self.work / f"{stage.name}.jsonl", self.folder)
            logs = {name: self.folder / f"{name}.jsonl" for name in self.summary}
            pictures.write_curves(self.folder / "losses.png", logs)

    def clear_away(self) -> None:
        """Deletes the prepared data and the checkpoints; and the plan, if nothing was trained."""
        shutil.rmtree(self.work, ignore_errors=True)
        if not self._plan()["steps"]:
            self._plan_path.unlink()

    def _plan(self) -> dict[str, Any]:
        return json.loads(self._plan_path.read_bytes())

    def _write_plan(self, plan: dict[str, Any]) -> None:
        with whole_file(self._plan_path) as file:
            file.write(json.dumps(plan, indent=1).encode())
