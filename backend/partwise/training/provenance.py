"""What the bundled models are trained from: openly licensed meshes, and a commit of this code."""

import csv
import hashlib
import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import PartwiseError
from ..core.files import whole_file

# They allow any use, and ask for no more than the credit that the card gives.
OPEN_LICENCES = ("CC0", "CC0-1.0", "CC-BY-3.0", "CC-BY-4.0")


class Credit(NamedTuple):
    file: str  # CATEGORY/NAME.ply
    title: str
    author: str
    licence: str
    source: str


def open_meshes(folder: Path) -> list[Credit]:
    """One for each of the folder's meshes, by name. Refuses any that credits.csv does not list as open."""
    files = [path.relative_to(folder).as_posix() for path in sorted(folder.glob("*/*.ply"))]
    if not files:
        raise PartwiseError(f"{folder} holds no CATEGORY/*.ply.")
    listed = _read_credits(folder / "credits.csv")
    for file in files:
        if not (licences := {credit.licence for credit in listed if credit.file == file}):
            raise PartwiseError(f"credits.csv does not list {file}. Credit it, or take it out of {folder}.")
        if closed := licences.difference(OPEN_LICENCES):
            raise PartwiseError(
                f"{file} has the licence '{closed.pop()}'. The recipe takes only {', '.join(OPEN_LICENCES)}."
            )
    by_file = {credit.file: credit for credit in listed}
    return [by_file[file] for file in files]


def _read_credits(path: Path) -> list[Credit]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [
                Credit(*(row[name] for name in Credit._fields)) for row in csv.DictReader(file, restval="")
            ]
    except (OSError, ValueError, KeyError) as error:
        raise PartwiseError(
            f"{path} must be a table with the columns {', '.join(Credit._fields)}."
        ) from error


def data_hash(folder: Path, credits: list[Credit]) -> str:
    """The SHA-256 of what `sha256sum */*.ply credits.csv` prints there."""
    names = [*(credit.file for credit in credits), "credits.csv"]
    lines = (f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n" for name in names)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def current_commit() -> str:
    """With "-dirty" if tracked files differ from it, and "unknown" away from a checkout."""
    is_tracked = "ls-files", "--error-unmatch", __file__
    describe = "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*"
    try:
        answers = [
            subprocess.check_output(["git", *query], cwd=Path(__file__).parent, stderr=subprocess.DEVNULL)
            for query in (is_tracked, describe)
        ]
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
    return answers[-1].decode().strip()


def record(run: Path, data_sha256: str) -> dict[str, Any]:
    """Kept in the run's folder, since a run may be resumed on a later commit, but not on other data."""
    path = run / "provenance.json"
    before = json.loads(path.read_bytes()) if path.exists() else {"commits": [], "data_sha256": data_sha256}
    if before["data_sha256"] != data_sha256:
        raise PartwiseError(f"{run} was begun on other meshes or credits. Name a new folder.")
    facts = before | {"commits": list(dict.fromkeys([*before["commits"], current_commit()]))}
    with whole_file(path) as file:
        file.write(json.dumps(facts).encode())
    return facts
