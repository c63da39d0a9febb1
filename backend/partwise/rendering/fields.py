"""How the values of a job file are read: words, lists, and the files that patterns name."""

import glob
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

RECORD = "item.json"  # in the folder of each rendered item


def word(value: Any) -> Any:
    """Either case, and either spelling of colour."""
    return value.strip().lower().replace("color", "colour") if isinstance(value, str) else value


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def pair(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else (value, value)


def one_of(choices: Any) -> AfterValidator:
    def check(value: str) -> str:
        if value and value not in choices:
            raise ValueError(f"should be one of {', '.join(choices)}")
        return value

    return AfterValidator(check)


def beside_the_job(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str) or not info.context:
        return value
    path = info.context / Path(value).expanduser()
    if not path.exists():
        raise ValueError(f"there is no {path}")
    return path.resolve()


def files(suffixes: Collection[str]) -> BeforeValidator:
    def matches(patterns: Any, info: ValidationInfo) -> Any:
        found: dict[tuple[str, str], Path] = {}  # two patterns, or a linked folder, may lead to one file
        for pattern in listed(patterns):
            if not isinstance(pattern, str) or not info.context:
                return patterns
            if not (paths := _matching(Path(pattern).expanduser(), info.context, suffixes)):
                raise ValueError(f"no file matches {pattern!r}")
            for path in paths:
                found.setdefault((os.path.realpath(path), path.name), path)
        return list(found.values())

    return BeforeValidator(matches)


def _matching(pattern: Path, folder: Path, suffixes: Collection[str]) -> list[Path]:
    """A link keeps its own name. A wildcard takes neither textures nor what a job has rendered."""
    if (folder / pattern).exists():
        return [folder / pattern]
    paths = (folder / name for name in sorted(glob.glob(str(pattern), root_dir=folder, recursive=True)))
    return [
        path
        for path in paths
        if path.suffix.lower() in (*suffixes, pattern.suffix.lower() or None)
        and not path.is_dir()
        and not _is_rendered(path.parent)
    ]


def _is_rendered(folder: Path) -> bool:
    return (folder / RECORD).is_file() and b'"fingerprint"' in (folder / RECORD).read_bytes()
