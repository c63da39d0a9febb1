"""A training run's folder. It remembers what was asked for and how many steps that came to."""

import gc
import json
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, PositiveInt

from ..core.card import CARD_NAME
from ..core.errors import PartwiseError
from ..core.files import whole_file
from . import distributed, loop, pictures
from .loop import Stage

_VERSION = 1


class _Plan(BaseModel):
    version: PositiveInt
    request: dict[str, Any]
    steps: dict[str, PositiveInt]


class Run:
    def __init__(
        self, pack: Path, request: dict[str, Any], old_request: dict[str, Any] | None = None
    ) -> None:
        """Refuses a folder that is in use, or holds anything but an unfinished run of the same request.

        `old_request` is the same as Partwise 0.1.0 put it. The folder is this run's until `close`.
        """
        self._pack, self.folder = pack, pack / "training"
        self.work, self._plan_path = self.folder / "unfinished", self.folder / "plan.json"
        self._lock = FileLock(self.folder / ".partwise-lock", blocking=False)
        self.summary: dict[str, Any] = {}
        if not distributed.leads():
            return
        self._earlier_plan(request, old_request)  # so that no lock is left in a folder that is refused
        try:
            self._lock.acquire()
        except Timeout as error:
            raise PartwiseError(f"Another training is running in {pack}. Choose another --out.") from error
        plan = self._earlier_plan(request, old_request)
        if plan and plan.request != request:
            self._forget_prepared_data()  # the old request could not tell whether the shapes had changed
        self._write_plan(_Plan(version=_VERSION, request=request, steps=plan.steps if plan else {}))

    def train(self, stage: Stage, seconds: float) -> None:
        """For about so long. The steps are settled once, so that a resumed run repeats exactly."""
        with distributed.leader_first():
            plan = self._plan()
            if stage.name not in plan.steps:
                plan.steps[stage.name] = max(1, round(seconds / loop.seconds_per_step(stage)))
                self._write_plan(plan)
        stage = replace(stage, steps=plan.steps[stage.name])
        loop.train(stage, self.work)
        self.summary[stage.name] = {"steps": stage.steps, "validation": loop.validate(stage)}
        if distributed.leads():
            shutil.copy(self.work / f"{stage.name}.jsonl", self.folder)
            logs = {name: self.folder / f"{name}.jsonl" for name in self.summary}
            pictures.write_curves(self.folder / "losses.png", logs)

    def clear_away(self) -> None:
        """Deletes the prepared data and the checkpoints; and the plan, if nothing was trained."""
        gc.collect()  # Windows cannot delete a corpus that is still mapped
        shutil.rmtree(self.work, ignore_errors=True)
        if not self._plan().steps:
            self._plan_path.unlink()
        self.close()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()

    def abandon(self) -> None:
        """After a failure: keeps whatever was trained, and otherwise leaves no file."""
        if distributed.leads() and not self._plan().steps:
            self.clear_away()

    def close(self) -> None:
        self._lock.release()

    def _earlier_plan(self, *requests: dict[str, Any] | None) -> _Plan | None:
        pack, lock = self._pack, Path(self._lock.lock_file).name
        if (pack / CARD_NAME).exists():
            raise PartwiseError(
                f"{pack} already holds a pack. To train it further, give it as --pack, with a new --out."
            )
        if self._plan_path.exists():
            if (plan := self._plan()).request not in requests:
                raise PartwiseError(f"{pack} holds a run with other shapes or options. Choose another --out.")
            return plan
        if pack.is_file() or any(path.is_file() and path.name != lock for path in pack.rglob("*")):
            raise PartwiseError(f"{pack} is not empty. Choose a new folder for --out.")
        return None

    def _forget_prepared_data(self) -> None:
        for path in self.work.glob("*"):
            if path.suffix in (".bin", ".npy"):
                path.unlink()

    def _plan(self) -> _Plan:
        try:
            plan = json.loads(self._plan_path.read_bytes())
            if isinstance(plan, dict) and isinstance(plan.get("version"), int) and plan["version"] > _VERSION:
                raise PartwiseError(f"{self._plan_path} needs a newer Partwise.")
            return _Plan.model_validate(plan)
        except ValueError as error:
            raise PartwiseError(
                f"{self._plan_path} is damaged, or is not a training plan. Choose another --out."
            ) from error

    def _write_plan(self, plan: _Plan) -> None:
        with whole_file(self._plan_path) as file:
            file.write(json.dumps(plan.model_dump(), indent=1).encode())
