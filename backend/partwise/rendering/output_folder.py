"""A job's output folder. An item's folder appears whole, with its record, or not at all."""

import json
import shutil
import warnings
from itertools import count
from pathlib import Path
from typing import Any

from PIL import Image

from ..core.errors import Notice, PartwiseError
from ..core.files import whole_file
from . import annotations
from .fields import RECORD
from .intact import is_intact
from .items import Item

VERSION = 1
MANIFEST, SHEET, COCO, LOCK = "manifest.jsonl", "sheet.jpg", "coco.json", ".partwise-lock"
_STAGING = ".partwise-unfinished"
_SHEET_PICTURES, _SHEET_WIDTH = 120, 1920

Record = dict[str, Any]


class OutputFolder:
    def __init__(self, folder: Path, items: list[Item], coco: bool) -> None:
        """Finds what earlier runs finished. Nothing that is there is ever replaced by another job."""
        self._folder, self._items = folder, items
        listed = _read_manifest(folder / MANIFEST)
        found = self._earlier_records(listed)
        for path in (folder / MANIFEST, folder / SHEET, *[folder / COCO] * coco):
            if not listed and not (found and path.name != MANIFEST) and path.exists() and path.stat().st_size:
                raise PartwiseError(f"The job would replace {path}. Choose another --out folder.")
        # An item with a lost or damaged file is made again; its other files are left alone.
        self.records = {
            name: record
            for name, record in found.items()
            if all(is_intact(folder / f) for f in record["files"])
        }
        self._renew_records(found)

    def _earlier_records(self, listed: dict[str, Record]) -> dict[str, Record]:
        wanted, found = {item.name: (item.fingerprint, item.old_fingerprint) for item in self._items}, {}
        for path in filter(_holds_anything, sorted(self._folder.iterdir())):
            record = _read_record(path / RECORD) or listed.get(path.name)
            if record and record["files"] and record["fingerprint"] in wanted.get(path.name, ()):
                found[path.name] = record
            elif record or path.name in wanted:
                raise PartwiseError(
                    f"{path} is from another job, or from this one before it or its files changed."
                    " Choose another --out folder, or move the old results away."
                )
        return found

    def _renew_records(self, found: dict[str, Record]) -> None:
        """Restores those that were damaged, and gives old ones the fingerprint that covers linked files."""
        items = [item for item in self._items if item.name in found]
        if old := sum(found[item.name]["fingerprint"] != item.fingerprint for item in items):
            warnings.warn(f"Items that Partwise 0.1.0 rendered are kept as it made them: {old:,}.", Notice, 4)
        for item in items:
            found[item.name]["fingerprint"], path = item.fingerprint, self._folder / item.name / RECORD
            if _read_record(path) != found[item.name]:
                with whole_file(path) as file:
                    file.write(json.dumps(found[item.name]).encode())

    def add(self, item: Item, files: dict[str, bytes], error: str) -> None:
        record = {"version": VERSION, "name": item.name, **item.about, "fingerprint": item.fingerprint}
        record |= {"error": error or None, "files": [f"{item.name}/{name}" for name in files]}
        if not error:
            self._store(self._folder / item.name, files | {RECORD: json.dumps(record).encode()})
        self.records[item.name] = record

    def _store(self, target: Path, files: dict[str, bytes]) -> None:
        staging = self._folder / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        for name, content in files.items():
            (staging / name).write_bytes(content)
        if target.exists():
            for name, content in files.items():
                if not is_intact(target / name):
                    _set_aside(target / name, content)
                    (staging / name).replace(target / name)
            shutil.rmtree(staging)
        else:
            staging.rename(target)

    def write_manifest(self) -> None:
        """In the job's order, whatever order the items were finished in."""
        with whole_file(self._folder / MANIFEST) as file:
            file.writelines(json.dumps(record).encode() + b"\n" for record in self._in_order())

    def write_coco(self) -> None:
        names = [name for record in self._in_order() for name in record["files"]]
        with whole_file(self._folder / COCO) as file:
            annotations.write_coco(file, self._folder, [n for n in names if n.endswith(annotations.ENDING)])

    def write_sheet(self) -> None:
        names = [name for record in self._in_order() for name in record["files"]]
        pictures = [name for name in names if name.endswith(("_before.png", "_colour.png"))][:_SHEET_PICTURES]
        if not pictures:
            return
        columns = min(len(pictures), 2 * round((1.5 * len(pictures)) ** 0.5 / 2 + 0.01))
        with Image.open(self._folder / pictures[0]) as first:
            width = min(first.width, _SHEET_WIDTH // columns)
            height = max(1, min(round(width * first.height / first.width), 2 * width))
        sheet = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), "white")
        for number, name in enumerate(pictures):
            with Image.open(self._folder / name) as picture:
                small = picture.convert("RGBA").resize((width, height), reducing_gap=2)
            sheet.paste(small, (number % columns * width, number // columns * height), small)
        with whole_file(self._folder / SHEET) as file:
            sheet.save(file, "JPEG", quality=88)

    def _in_order(self) -> list[Record]:
        return [self.records[item.name] for item in self._items if item.name in self.records]


def _holds_anything(path: Path) -> bool:
    """A power cut can leave an item's folder with nothing but empty files."""
    try:
        return any(entry.is_dir() or entry.stat().st_size for entry in path.iterdir())
    except OSError:
        return True


def _set_aside(damaged: Path, whole: bytes) -> None:
    """Unless it is only the beginning of what replaces it, it may hold something of the user's."""
    if damaged.is_dir() or (damaged.exists() and not whole.startswith(damaged.read_bytes().rstrip(b"\0"))):
        places = (damaged.with_name(f"{damaged.name}.damaged-{number}") for number in count(1))
        damaged.rename(next(place for place in places if not place.exists()))


def _read_manifest(path: Path) -> dict[str, Record]:
    lines = path.read_bytes().splitlines() if path.is_file() else []
    return {record["name"]: record for record in map(_parse_record, lines) if record}


def _read_record(path: Path) -> Record | None:
    try:
        return _parse_record(path.read_bytes())
    except OSError:
        return None


def _parse_record(text: bytes) -> Record | None:
    try:
        record = json.loads(text)
    except ValueError:
        return None
    return record if isinstance(record, dict) and record.keys() >= {"name", "fingerprint", "files"} else None
