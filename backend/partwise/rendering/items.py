"""The items of a job, each with a fingerprint of all that decides its files."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..core.card import BUNDLED, CARD_NAME
from ..core.errors import PartwiseError
from ..io.digests import file_digest, linked_digest
from .spec import Spec

# Of the card that Partwise 0.1.0 bundled. Its fingerprints held this, and left out all linked files.
_FIRST_CARD = "001cd0846307a5fb0c913398a27e2d5b7c04833dd0c73bf3689c5f3cc58e67b4"


class Item(NamedTuple):
    name: str  # of its folder
    about: dict[str, Any]  # what to make, as the manifest records it
    fingerprint: str
    old_fingerprint: str  # as Partwise 0.1.0 made it
    scan: Path | None = None

    def depending_on(self, digests: list[str]) -> "Item":
        return self._replace(fingerprint=_digest([self.fingerprint, digests]))


def list_items(spec: Spec) -> list[Item]:
    look, pack = spec.model_dump(exclude={"generate", "complete", "room"}), spec.pack or BUNDLED
    shared = _digest(look | {"pack": pack / CARD_NAME})
    old = _digest(["0.1.0", look | {"pack": _FIRST_CARD if pack == BUNDLED else pack / CARD_NAME}])
    items: dict[str, Item] = {}
    for name, about, scan in _wanted(spec):
        if twin := items.get(name.casefold()):
            raise PartwiseError(
                f"The job makes {name} twice"
                + (f", of {twin.scan} and of {scan}" if scan else "")
                + ". Give each piece its own seed, and each scan its own name."
            )
        content, linked = scan and file_digest(scan), scan and linked_digest(scan)
        fingerprints = _digest([shared, about, content, linked]), _digest([old, about, content])
        items[name.casefold()] = Item(name, about, *fingerprints, scan)
    return list(items.values())


def _wanted(spec: Spec) -> Iterator[tuple[str, dict[str, Any], Path | None]]:
    for pieces in spec.generate:
        size = [pieces.width, pieces.depth, pieces.height]
        for category in pieces.category:
            for seed in range(pieces.seed, pieces.seed + pieces.count):
                yield f"{category}_{seed}", {"category": category, "seed": seed, "size": size}, None
    for scans in spec.complete:
        for path in scans.scans:
            about = {"scan": path.name} | scans.model_dump(exclude={"scans"})
            yield f"scan_{path.stem}", about, _source(path)
    for rooms in spec.room:
        for path in rooms.scans:
            yield f"room_{path.stem}", {"room": path.name, "up": rooms.up}, _source(path)


def _source(scan: Path) -> Path:
    """A link's textures lie beside its target. But a target in a store of hashes does not tell its format."""
    target = scan.resolve()
    return target if target.suffix.lower() == scan.suffix.lower() else scan


def _digest(value: Any) -> str:
    """A file counts by its content, so a job may be moved, but its stage may not change unnoticed."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=file_digest).encode()).hexdigest()[:16]
