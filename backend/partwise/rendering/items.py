"""The items of a job, each with a fingerprint of all that decides its files."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .. import __version__
from ..core.card import BUNDLED, CARD_NAME
from ..core.errors import PartwiseError
from .spec import Spec


class Item(NamedTuple):
    name: str  # of its folder
    about: dict[str, Any]  # what to make, as the manifest records it
    fingerprint: str
    scan: Path | None = None


def list_items(spec: Spec) -> list[Item]:
    look = spec.model_dump(exclude={"generate", "complete"}) | {"pack": (spec.pack or BUNDLED) / CARD_NAME}
    shared = _digest([__version__, look])
    items = [Item(name, about, _digest([shared, about, scan]), scan) for name, about, scan in _wanted(spec)]
    name, count = Counter(item.name.casefold() for item in items).most_common(1)[0]
    if count > 1:
        raise PartwiseError(
            f"The job makes {name} twice. Give each piece its own seed, and each scan its own name."
        )
    return items


def _wanted(spec: Spec) -> Iterator[tuple[str, dict[str, Any], Path | None]]:
    for pieces in spec.generate:
        size = [pieces.width, pieces.depth, pieces.height]
        for category in pieces.category:
            for seed in range(pieces.seed, pieces.seed + pieces.count):
                yield f"{category}_{seed}", {"category": category, "seed": seed, "size": size}, None
    for scans in spec.complete:
        for path in scans.scans:
            yield f"scan_{path.stem}", {"scan": path.name} | scans.model_dump(exclude={"scans"}), path


def _digest(value: Any) -> str:
    """A file counts by its content, so a job may be moved, but its stage may not change unnoticed."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_content).encode()).hexdigest()[:16]


def _content(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # whatever reads it will say what is wrong
