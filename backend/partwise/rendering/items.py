"""The items of a job, each with a fingerprint of all that decides its files."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ..core.card import BUNDLED, CARD_NAME
from ..core.errors import PartwiseError
from ..io.digests import file_digest, linked_digest
from .exhibits import Source
from .spec import SUBJECTS, Interiors, OwnPieces, Pieces, Spec

# Of the card that Partwise 0.1.0 bundled. Its fingerprints held this, and left out all linked files.
_FIRST_CARD = "001cd0846307a5fb0c913398a27e2d5b7c04833dd0c73bf3689c5f3cc58e67b4"
_LONGEST_NAME = 80  # characters of a sentence


class Item(NamedTuple):
    name: str  # of its folder
    about: dict[str, Any]  # what to make, as the manifest records it
    fingerprint: str
    old_fingerprint: str  # as Partwise 0.1.0 made it
    scan: Path | None = None
    sources: tuple[Source, ...] = ()  # the user's own pieces

    def depending_on(self, digests: list[str]) -> "Item":
        return self._replace(fingerprint=_digest([self.fingerprint, digests]))


def list_items(spec: Spec) -> list[Item]:
    look, pack = spec.model_dump(exclude=set(SUBJECTS)), spec.pack or BUNDLED
    shared = _digest(look | {"pack": pack / CARD_NAME})
    old = _digest(["0.1.0", look | {"pack": _FIRST_CARD if pack == BUNDLED else pack / CARD_NAME}])
    items: dict[str, Item] = {}
    digests = cache(lambda path: (file_digest(path), linked_digest(path)))
    for name, about, origin in _wanted(spec):
        scan, sources = (origin, ()) if isinstance(origin, Path) else (None, origin)
        if twin := items.get(name.casefold()):
            raise PartwiseError(
                f"The job makes {name} twice"
                + (f", of {twin.scan} and of {scan}" if scan else "")
                + ". Give each piece its own seed, and each file its own name."
            )
        content, linked = digests(scan) if scan else ([digests(each.path) for each in sources] or None, None)
        fingerprints = _digest([shared, about, content, linked]), _digest([old, about, content])
        items[name.casefold()] = Item(name, about, *fingerprints, scan, sources)
    return list(items.values())


def _wanted(spec: Spec) -> Iterator[tuple[str, dict[str, Any], Path | tuple[Source, ...]]]:
    for pieces in spec.generate:
        size = [pieces.width, pieces.depth, pieces.height]
        asked = [(name, {"category": name}) for name in pieces.category]
        asked += [(_plain(sentence), {"prompt": sentence}) for sentence in pieces.prompt]
        for (name, about), seed, (ending, look) in product(asked, pieces.all_seeds(), _looks(pieces)):
            yield f"{name}_{seed}{ending}", about | {"seed": seed, "size": size} | look, ()
    for own in spec.piece:
        for source, (ending, look) in product(_sources(own), _looks(own)):
            name = "_".join(filter(None, ("piece", source.path.stem, source.name and _plain(source.name))))
            yield name + ending, _about(source) | look, (source,)
    for interiors in spec.interior:
        sources = _sources(interiors)
        held = {"prompts": interiors.prompt, "pieces": list(map(_about, sources)), "lens": interiors.lens}
        for kind, seed in product(interiors.kind, interiors.all_seeds()):
            yield f"interior_{kind}_{seed}", {"interior": kind, "seed": seed} | held, sources
    for scans in spec.complete:
        for path in scans.scans:
            about = {"scan": path.name} | scans.model_dump(exclude={"scans"})
            yield f"scan_{path.stem}", about, _source(path)
    for rooms in spec.room:
        for path in rooms.scans:
            yield f"room_{path.stem}", {"room": path.name, "up": rooms.up}, _source(path)


def _looks(group: Pieces | OwnPieces) -> list[tuple[str, dict[str, Any]]]:
    """The ending of each one's name, and what to do to the piece."""
    ending, opened = ("_open", {"open": group.open}) if group.open else ("", {})
    looks = [(f"_{_plain(each)}{ending}", {"colourway": each} | opened) for each in group.colourways]
    return looks or [(ending, opened)]


def _plain(text: str) -> str:
    """Fit for a folder's name."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub(r"\W+", "-", unaccented.lower()).strip("-")[:_LONGEST_NAME] or "unnamed"


def _sources(group: OwnPieces | Interiors) -> tuple[Source, ...]:
    """Where `generate` wrote a piece as both, and a pattern took both, its assembly serves."""
    assemblies = {path.with_suffix("") for path in group.files if path.suffix.lower() == ".json"}
    files = (p for p in group.files if p.suffix.lower() != ".glb" or p.with_suffix("") not in assemblies)
    names = {".blend": group.objects}
    return tuple(Source(path, name) for path in files for name in names.get(path.suffix.lower()) or [""])


def _about(source: Source) -> dict[str, Any]:
    return {"file": source.path.name} | ({"object": source.name} if source.name else {})


def _source(scan: Path) -> Path:
    """A link's textures lie beside its target. But a target in a store of hashes does not tell its format."""
    target = scan.resolve()
    return target if target.suffix.lower() == scan.suffix.lower() else scan


def _digest(value: Any) -> str:
    """A file counts by its content, so a job may be moved, but its stage may not change unnoticed."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=file_digest).encode()).hexdigest()[:16]
